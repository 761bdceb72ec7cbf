package pattern

import (
	"slices"
	"strconv"
)

// A Spelling is another way to write what a run matches, or its opposite.
type Spelling struct {
	Run
	// IsMirrored says that the operands of the run's comparison have changed places, and IsNegated that it has the opposite value.
	IsMirrored, IsNegated bool
	// Inverted is the number of a hole that holds the opposite condition, or 0.
	Inverted int
}

var (
	mirrored = map[string]string{"==": "==", "!=": "!=", "<": ">", ">": "<", "<=": ">=", ">=": "<="}
	opposite = map[string]string{"==": "!=", "!=": "=="}
	// leastResults are the least numbers that methods of these names return, by Java's conventions.
	leastResults = map[string]int{"size": 0, "length": 0, "count": 0, "indexOf": -1, "lastIndexOf": -1}
)

// Spellings returns the run itself, and then the other ways to write it.
func (r Run) Spellings() []Spelling {
	all := []Spelling{{Run: r}}
	if len(r) == 0 {
		return all
	}
	if choice := choiceSpellings(r); choice != nil {
		return append(all, choice...)
	}
	for _, s := range spellingsOf(r[0])[1:] {
		s.Run = append(s.Run, r[1:]...)
		all = append(all, s)
	}
	return all
}

// spellingsOf returns those of one node, itself first. One part at a time is written otherwise.
func spellingsOf(p *Pattern) []Spelling {
	all := []Spelling{{Run: Run{p}}}
	switch {
	case p.IsComparison():
		all = append(all, comparisonSpellings(p)...)
	case p.Kind == "assignment_expression" && len(p.Children) == 3:
		all = append(all, updateSpellings(p)...)
	}
	for i, child := range p.Children {
		if child.Children == nil {
			continue
		}
		for _, s := range spellingsOf(child)[1:] {
			if !s.IsNegated && !child.isSymmetrical() {
				all = append(all, Spelling{Run: Run{p.with(i, s.Run[0])}})
			}
		}
	}
	return all
}

// IsComparison reports whether the pattern compares two operands.
func (p *Pattern) IsComparison() bool {
	return p.Kind == "binary_expression" && len(p.Children) == 3 && mirrored[p.Children[1].Text] != ""
}

// isSymmetrical reports whether nothing but guards tells a comparison's operands apart.
func (p *Pattern) isSymmetrical() bool {
	return p.IsComparison() && p.Children[0].Hole > 0 && p.Children[2].Hole > 0
}

func comparisonSpellings(p *Pattern) []Spelling {
	left, operator, right := p.Children[0], p.Children[1].Text, p.Children[2]
	if _, isNumber := left.number(); isNumber {
		if _, both := right.number(); !both {
			all := append([]Spelling{{Run: Run{binary(right, mirrored[operator], left)}}}, comparisonSpellings(binary(right, mirrored[operator], left))...)
			for i := range all {
				all[i].IsMirrored = !all[i].IsMirrored
			}
			return all
		}
	}
	forms := boundSpellings(left, operator, right)
	if forms == nil && opposite[operator] != "" {
		forms = []Spelling{{Run: Run{binary(left, opposite[operator], right)}, IsNegated: true}}
	}
	all := slices.Clone(forms)
	for _, s := range append([]Spelling{{Run: Run{p}}}, forms...) {
		parts := s.Run[0].Children
		all = append(all, Spelling{Run: Run{binary(parts[2], mirrored[parts[1].Text], parts[0])}, IsMirrored: true, IsNegated: s.IsNegated})
	}
	return all
}

// boundSpellings returns the other ways to ask whether a call gives its least result, if a comparison asks that.
func boundSpellings(call *Pattern, operator string, limit *Pattern) (all []Spelling) {
	if call.Kind != "method_invocation" || len(call.Children) < 2 {
		return nil
	}
	least, isBounded := leastResults[call.Children[len(call.Children)-2].Text]
	number, isNumber := limit.number()
	type form struct {
		operator string
		limit    int
	}
	forms := []form{{"==", least}, {"<=", least}, {"<", least + 1}, {"!=", least}, {">", least}, {">=", least + 1}}
	own := slices.Index(forms, form{operator, number})
	if !isBounded || !isNumber || own < 0 {
		return nil
	}
	for i, f := range forms {
		if i != own {
			all = append(all, Spelling{Run: Run{binary(call, f.operator, integer(f.limit))}, IsNegated: i/3 != own/3})
		}
	}
	return all
}

// updateSpellings turns "a += b" into "a = a + b", and back.
func updateSpellings(p *Pattern) []Spelling {
	left, operator, right := p.Children[0], p.Children[1].Text, p.Children[2]
	assignment := func(operator string, value *Pattern) []Spelling {
		return []Spelling{{Run: Run{node(p.Kind, left, token(operator, " "), value)}}}
	}
	startsWithLeft := right.Kind == "binary_expression" && len(right.Children) == 3 && right.Children[0].Hole == left.Hole
	switch {
	case left.Hole == 0:
	case len(operator) == 2:
		return assignment("=", binary(left, operator[:1], right))
	case operator == "=" && startsWithLeft && !right.IsComparison():
		return assignment(right.Children[1].Text+"=", right.Children[2])
	}
	return nil
}

// choiceSpellings returns the ways to choose between true and false, if a run does that by a ternary or by returning.
func choiceSpellings(r Run) (all []Spelling) {
	condition, first, second := choiceOf(r)
	areOpposites := first.isBoolean() && second.isBoolean() && first.Text != second.Text
	if condition == nil || condition.Hole == 0 || !areOpposites {
		return nil
	}
	write := returningChoices
	if r[0].Kind == "ternary_expression" {
		write = func(condition, first, second *Pattern) []Run {
			return []Run{{node("ternary_expression", condition, token("?", " "), first, token(":", " "), second)}}
		}
	}
	for _, run := range append(write(condition, first, second), write(not(condition), second, first)...) {
		all = append(all, Spelling{Run: run})
	}
	for _, run := range write(condition, second, first) {
		all = append(all, Spelling{Run: run, Inverted: condition.Hole})
	}
	return all
}

func choiceOf(r Run) (condition, first, second *Pattern) {
	parts := r[0].Children
	switch isIf := r[0].Kind == "if_statement" && len(parts) >= 3 && len(parts[1].Children) == 3; {
	case r[0].Kind == "ternary_expression" && len(parts) == 5 && len(r) == 1:
		return parts[0], parts[2], parts[4]
	case isIf && len(parts) == 5 && len(r) == 1:
		return parts[1].Children[1], parts[2].returned(), parts[4].returned()
	case isIf && len(parts) == 3 && len(r) == 2:
		return parts[1].Children[1], parts[2].returned(), r[1].returned()
	}
	return nil, nil, nil
}

// returningChoices writes an "if" that returns one of two values: with braces and without, with "else" and without.
func returningChoices(condition, first, second *Pattern) (all []Run) {
	branches := func(value *Pattern) Run {
		statement := node("return_statement", token("return", " "), value, token(";", ""))
		return Run{statement, node("block", token("{", " "), statement, token("}", " "))}
	}
	for _, consequence := range branches(first) {
		head := Run{token("if", ""), parenthesised(condition), consequence}
		all = append(all, Run{node("if_statement", head...), branches(second)[0]})
		for _, alternative := range branches(second) {
			all = append(all, Run{node("if_statement", slices.Concat(head, Run{token("else", " "), alternative})...)})
		}
	}
	return all
}

// returned returns the value of a return statement, or of a block that has only one.
func (p *Pattern) returned() *Pattern {
	switch {
	case len(p.Children) != 3:
		return nil
	case p.Kind == "block":
		return p.Children[1].returned()
	case p.Kind == "return_statement":
		return p.Children[1]
	}
	return nil
}

func (p *Pattern) isBoolean() bool { return p != nil && (p.Text == "true" || p.Text == "false") }

func (p *Pattern) number() (int, bool) {
	if p.Kind == "unary_expression" && len(p.Children) == 2 && p.Children[0].Text == "-" {
		n, ok := p.Children[1].number()
		return -n, ok
	}
	n, err := strconv.Atoi(p.Text)
	return n, err == nil
}
