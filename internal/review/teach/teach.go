// Package teach makes written rules of edits, and shows what one would flag in a repository.
// It generalises an edit as the miner does, and keeps a rule only if that flags the old code and
// passes the new. It asks nobody anything, and saves nothing.
package teach

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/ragrev/ragrev-lsp/internal/base/diff"
	"github.com/ragrev/ragrev-lsp/internal/base/text"
	"github.com/ragrev/ragrev-lsp/internal/java/decl"
	"github.com/ragrev/ragrev-lsp/internal/java/syntax"
	"github.com/ragrev/ragrev-lsp/internal/java/types"
	"github.com/ragrev/ragrev-lsp/internal/lesson/pattern"
	"github.com/ragrev/ragrev-lsp/internal/workspace/rules"
)

// maxTried is how many different edits are tried as rules.
const maxTried = 1000

// The reasons for which an edit makes no rule.
var (
	errUnchanged = errors.New("no Java code was changed")
	errLayout    = errors.New("it changes only layout or comments; `ragrev-lsp teach --points` lists such rules that are ready to switch on")
	errAddition  = errors.New("it only adds code, so there is nothing to look for")
	errRename    = errors.New("it only renames something")
	errTooLarge  = errors.New("it is too large to recur; show one expression, or a few short statements")
	errTooWide   = errors.New("nothing in the old code, such as a name, marks it out from any other")
	errSameAfter = errors.New("the new code has the form of the old, so a rule would flag both")
	errUnwritten = errors.New("it changes no expression, statement, type or modifier in a way that a rule can state")
	errTooMany   = errors.New("it is past the limit of 1,000 different edits; name a smaller commit")
)

// A NoRuleError says why no rule can be made.
type NoRuleError struct{ Cause error }

func (e *NoRuleError) Error() string { return "no rule can be made of this edit: " + e.Cause.Error() }
func (e *NoRuleError) Unwrap() error { return e.Cause }

// A Proposal is a rule that some edits would have followed. Its name and its sentence are only placeholders.
type Proposal struct {
	*rules.Rule
	Places []Place
}

// A Place is where an edit was made. Its lines, from 0, are those of the new text; a deletion has the next.
type Place struct {
	Path        string
	First, Last int
}

// Sketch says in one line what the rule does.
func (p *Proposal) Sketch() string {
	switch {
	case p.Add+p.Remove != "":
		return p.Say
	case p.Fix == "":
		return text.OneLine(p.Match, 100)
	}
	return text.OneLine(p.Match, 100) + "  →  " + text.OneLine(p.Fix, 100)
}

// A Teacher gathers proposals from the edits that it is shown. The zero value is ready.
type Teacher struct {
	proposals []*Proposal
	// tried has the outcome of each general edit, by its match and its fix.
	tried map[string]outcome
	// refusal is why the first edit that made no rule made none.
	refusal error
}

type outcome struct {
	*Proposal
	err error
}

// Proposals returns the rules, those of the most edits first, or a NoRuleError.
func (t *Teacher) Proposals() ([]*Proposal, error) {
	if len(t.tried) > maxTried {
		return nil, &NoRuleError{errTooMany}
	} else if len(t.proposals) == 0 {
		return nil, &NoRuleError{cmp.Or(t.refusal, errUnchanged)}
	}
	slices.SortStableFunc(t.proposals, func(a, b *Proposal) int { return len(b.Places) - len(a.Places) })
	return t.proposals, nil
}

// An edit is two versions of a file.
type edit struct {
	old, updated *syntax.File
	// world is nil if the project is not known.
	world decl.World
	// isPiece says that the code was given by itself, so that its imports have to be guessed.
	isPiece bool
	// line is that of the new text, from 0, whose edit alone counts, or nil for all.
	line *int
}

// ShowFiles shows the teacher two versions of a file. The world may be nil.
func (t *Teacher) ShowFiles(path, before, after string, world decl.World) {
	t.showFiles(path, before, after, edit{world: world})
}

// ShowLine is ShowFiles for only the edit that left one line of the new version, counted from 0.
func (t *Teacher) ShowLine(path, before, after string, world decl.World, line int) {
	t.showFiles(path, before, after, edit{world: world, line: &line})
}

func (t *Teacher) showFiles(path, before, after string, e edit) {
	old, err := syntax.Parse(path, text.UnixLines(before))
	updated, otherErr := syntax.Parse(path, text.UnixLines(after))
	if err = cmp.Or(err, otherErr); err != nil {
		t.refuse(fmt.Errorf("%s: %w", path, err))
		return
	}
	e.old, e.updated = old, updated
	t.show(e)
}

// ShowPieces shows the teacher code as an example may be written. With no after, such code is to be flagged, and has no fix.
func (t *Teacher) ShowPieces(before string, after *string, world decl.World) error {
	before = strings.TrimSpace(text.UnixLines(before))
	if after == nil || strings.TrimSpace(*after) == "" { // what goes is a statement
		if _, err := rules.ParseExample("", before+";"); err == nil && !strings.HasSuffix(before, ";") {
			before += ";"
		}
	}
	old, err := rules.ParseExample("", before)
	if err != nil {
		return fmt.Errorf("the code before %w", err)
	}
	if after == nil {
		t.showBan(edit{old, old, world, true, nil})
		return nil
	}
	updated, err := rules.ParseExample("", text.UnixLines(*after))
	if err != nil {
		return fmt.Errorf("the code after %w", err)
	}
	t.show(edit{old, updated, world, true, nil})
	return nil
}

func (t *Teacher) refuse(cause error) {
	if t.refusal == nil || errors.Is(t.refusal, errLayout) || errors.Is(t.refusal, errAddition) {
		t.refusal = cause
	}
}

// showBan takes the last call in some code, whatever its arguments.
func (t *Teacher) showBan(e edit) {
	types.Attach(e.old, e.world)
	var call *syntax.Node
	e.old.Root.Walk(func(n *syntax.Node) bool {
		isCall := n.Is("method_invocation", "object_creation_expression")
		if isCall {
			call = n
		}
		return !isCall
	})
	if call == nil {
		t.refuse(errors.New("without code after, it must be a call or a `new`"))
	} else if p, err := t.ofRewrite(e, pattern.Rewrite{Before: []*syntax.Node{call}}); err != nil {
		t.refuse(err)
	} else {
		t.add(p, Place{})
	}
}

func (t *Teacher) show(e edit) {
	if e.old.Source == e.updated.Source {
		return
	}
	types.Attach(e.old, e.world)
	types.Attach(e.updated, e.world)
	lines, hunks := text.NewLines(e.old.Source), diff.Lines(e.old.Source, e.updated.Source)
	var taken []text.Span
	placeOf := func(span text.Span) (at Place, counts bool) {
		first, end := diff.Forward(hunks, lines.Line(span.Start), lines.Line(span.End-1)+1)
		at = Place{e.updated.Path, first, max(first, end-1)}
		return at, (e.line == nil || at.First <= *e.line && *e.line <= at.Last) && len(t.tried) <= maxTried
	}
	changes := pattern.DiffAll(e.old, e.updated)
	for _, rewrite := range inOrderOfTrial(changes.Rewrites) {
		span := spanOf(rewrite.Before)
		// An import comes last, since most change only because some code has.
		isImportOfCode := rewrite.Before[0].Is("import_declaration") && len(taken) > 0
		at, counts := placeOf(span)
		if !counts || isImportOfCode || slices.ContainsFunc(taken, span.Overlaps) {
			continue
		}
		if p, err := t.ofRewrite(e, rewrite); err != nil {
			t.refuse(err)
		} else {
			taken = append(taken, span)
			t.add(p, at)
		}
	}
	for _, change := range changes.Labels {
		at, counts := placeOf(text.Span{Start: change.Before.Start, End: change.Before.NameNode().End})
		if !counts {
			continue
		}
		if p, err := t.ofLabels(e, change); err != nil {
			t.refuse(err)
		} else {
			t.add(p, at)
		}
	}
	switch old, updated := syntax.Tokens(e.old.Root), syntax.Tokens(e.updated.Root); {
	case t.refusal != nil:
	case slices.Equal(old, updated):
		t.refusal = errLayout
	case !slices.ContainsFunc(diff.Hunks(old, updated), func(h diff.Hunk) bool { return h.OldEnd > h.Old }):
		t.refusal = errAddition
	default:
		t.refusal = errUnwritten
	}
}

func (t *Teacher) add(p *Proposal, at Place) {
	if p.Places = append(p.Places, at); len(p.Places) == 1 {
		t.proposals = append(t.proposals, p)
	}
}

// once makes each general edit's rule only the first time that it is seen.
func (t *Teacher) once(key string, makeRule func() (*rules.Rule, error)) (*Proposal, error) {
	known, isTried := t.tried[key]
	if !isTried {
		r, err := makeRule()
		if known.err = err; err == nil {
			known.Proposal = &Proposal{Rule: r}
		}
		if t.tried == nil {
			t.tried = map[string]outcome{}
		}
		t.tried[key] = known
	}
	return known.Proposal, known.err
}

func spanOf(nodes []*syntax.Node) text.Span {
	return text.Span{Start: nodes[0].Start, End: nodes[len(nodes)-1].End}
}

// inOrderOfTrial returns the rewrites that could stand alone, the smallest first. Before them
// come statements that were merged or split, of which no part is a rule by itself.
func inOrderOfTrial(rewrites []pattern.Rewrite) []pattern.Rewrite {
	for _, e := range rewrites {
		if n := e.Before[0]; len(e.After) == 1 && n.IsNestedStatement() && e.After[0].IsNestedStatement() { // as when it gains braces
			rewrites = append(rewrites, pattern.Rewrite{Before: []*syntax.Node{n.Parent}, After: []*syntax.Node{e.After[0].Parent}})
		}
		if len(e.Before) == len(e.After) && len(e.Before) > 1 { // too unlike for the diff to pair them
			for i, before := range e.Before {
				rewrites = append(rewrites, pattern.Rewrite{Before: e.Before[i : i+1], After: e.After[i : i+1]})
				if before.Is("expression_statement") && e.After[i].Is("expression_statement") {
					rewrites = append(rewrites, pattern.Rewrite{Before: before.Children[:1], After: e.After[i].Children[:1]})
				}
			}
		}
	}
	rewrites = slices.DeleteFunc(rewrites, func(e pattern.Rewrite) bool { return !canStandAlone(e) })
	rank := func(e pattern.Rewrite) int {
		isReshaped := len(e.After) > 0 && len(e.Before) != len(e.After)
		return slices.Index([]bool{isReshaped, !e.Before[0].Is("import_declaration"), true}, true)
	}
	size := func(e pattern.Rewrite) int { return spanOf(e.Before).End - spanOf(e.Before).Start }
	slices.SortStableFunc(rewrites, func(a, b pattern.Rewrite) int { return cmp.Or(rank(a)-rank(b), size(a)-size(b)) })
	return rewrites
}

// canStandAlone leaves out the parts, such as a name or a literal, that mean something only in the code around them.
func canStandAlone(e pattern.Rewrite) bool {
	n := e.Before[0]
	switch {
	case n.Is("import_declaration"):
		return len(e.Before) == 1 && len(e.After) == 1 && n.Name() == e.After[0].Name()
	case len(e.After) == 0:
		return n.Is("expression_statement")
	case n.Is("type_identifier", "generic_type"):
		around := n.Enclosing(func(outer *syntax.Node) bool { return !strings.Contains(outer.Kind, "type") })
		return !around.Is("object_creation_expression") && !n.Parent.Is("scoped_type_identifier") && e.IsSelfContained()
	case n.Children == nil, n.Is("parenthesized_expression", "block"), n.IsMember() && !n.Is("field_declaration"):
		return false
	}
	return (isExpression(n) || n.IsStatementOrMember()) && e.IsSelfContained()
}

func isExpression(n *syntax.Node) bool {
	return strings.HasSuffix(n.Kind, "_expression") || strings.HasSuffix(n.Kind, "_literal") ||
		n.Is("identifier", "method_invocation", "method_reference", "field_access", "array_access", "this", "true", "false")
}
