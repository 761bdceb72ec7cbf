package pattern

import (
	"slices"
	"strings"
)

// An Edit is what a rewrite applies to, and what it makes of that. After is nil if that is not known.
type Edit struct{ Before, After Run }

type unifier struct {
	// holes numbers each pair of parts that differ, by their code.
	holes map[[2]string]int
	count int
	// opened counts the holes that stand where either edit had code of its own, and values lists those where that was a number or a boolean.
	opened int
	values []int
}

// Unify returns the least general edit of which both are instances (Plotkin's anti-unification), and how many holes
// that took. Before is nil if the two have nothing in common. After is nil if it would need code that Before does not
// hold, or would drop a value in which the two differ: that `size() > 0` and `size() > 1` got one fix says nothing of `size() > 2`.
func Unify(a, b Edit) (general Edit, opened int) {
	u := &unifier{holes: map[[2]string]int{}}
	if len(a.Before) != len(b.Before) {
		return Edit{}, 0
	}
	for i, p := range a.Before {
		unified := u.before(p, b.Before[i])
		if unified == nil || unified.Children == nil && i == 0 {
			return Edit{}, 0
		}
		general.Before = append(general.Before, unified)
	}
	if a.After != nil && b.After != nil {
		general.After = u.after(a.After, b.After)
	}
	leaves := general.After.Leaves()
	if len(leaves) > 0 && slices.ContainsFunc(u.values, func(hole int) bool {
		return !slices.ContainsFunc(leaves, func(p *Pattern) bool { return p.Hole == hole })
	}) {
		general.After = nil
	}
	return general, u.opened
}

// before returns nil for keywords or operators that differ, which no hole can hold.
func (u *unifier) before(p, q *Pattern) *Pattern {
	switch {
	case p.Children == nil && q.Children == nil && p.Hole+q.Hole == 0 && p.Kind == q.Kind && p.Text == q.Text:
		return p
	case p.isSyntax() || q.isSyntax():
		return nil
	case hasSameParts(p, q):
		unified := node(p.Kind)
		for i, child := range p.Children {
			unified.Children = append(unified.Children, u.before(child, q.Children[i]))
		}
		return unified
	}
	hole := &Pattern{Many: p.Many || q.Many, Gap: p.gap()}
	if p.Kind == q.Kind && p.Children == nil && q.Children == nil {
		hole.Kind = p.Kind
	}
	key := [2]string{p.code(), q.code()}
	isAnyCode := strings.Contains(key[0]+key[1], anyCode) // which need not be the same twice
	if hole.Hole = u.holes[key]; hole.Hole == 0 || isAnyCode {
		u.count++
		hole.Hole, u.holes[key] = u.count, u.count
		if p.Hole == 0 || q.Hole == 0 {
			u.opened++
		}
		if p.isValue() || q.isValue() {
			u.values = append(u.values, hole.Hole)
		}
	}
	return hole
}

// hasSameParts reports whether two nodes are of one kind, with the same keywords and operators in the same places.
func hasSameParts(p, q *Pattern) bool {
	return p.Kind == q.Kind && p.Children != nil && slices.EqualFunc(p.Children, q.Children, func(x, y *Pattern) bool {
		return !x.isSyntax() && !y.isSyntax() || x.Text == y.Text
	})
}

func (u *unifier) after(a, b Run) Run {
	if len(a) != len(b) {
		return nil
	}
	run := Run{}
	for i, p := range a {
		q := b[i]
		switch hole := u.holes[[2]string{p.code(), q.code()}]; {
		case hole > 0:
			run = append(run, &Pattern{Hole: hole, Many: p.Many || q.Many, Gap: p.gap()})
		case p.Text != "" && p.Text == q.Text:
			run = append(run, p)
		case !hasSameParts(p, q):
			return nil
		default:
			children := u.after(p.Children, q.Children)
			if children == nil {
				return nil
			}
			run = append(run, node(p.Kind, children...))
		}
	}
	return run
}

func (p *Pattern) isValue() bool {
	return p.isBoolean() || strings.HasSuffix(p.Kind, "integer_literal") || strings.HasSuffix(p.Kind, "point_literal")
}

func (p *Pattern) isSyntax() bool {
	return p.Text != "" && p.Text == p.Kind && !slices.Contains([]string{"this", "super", "true", "false", "identifier"}, p.Kind)
}

// anyCode stands for a wildcard in what code returns.
const anyCode = "\x00"

// code is equal for patterns with the same tokens and holes.
func (p *Pattern) code() string {
	var out strings.Builder
	for _, leaf := range (Run{p}).Leaves() {
		if leaf.IsWildcard() {
			out.WriteString(anyCode)
		}
		out.WriteString(strings.TrimSuffix(leaf.token(), "…") + " ")
	}
	return out.String()
}

// Particularity counts what a run names: two for each name, and one for each other keyword, operator or literal.
func (r Run) Particularity() (count int) {
	for _, leaf := range r.Leaves() {
		if leaf.IsName() {
			count += 2
		} else if leaf.Text != "" && !strings.Contains("(){}[],;.=", leaf.Text) {
			count++
		}
	}
	return count
}
