package teach

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/ragrev/ragrev-lsp/internal/base/text"
	"github.com/ragrev/ragrev-lsp/internal/java/decl"
	"github.com/ragrev/ragrev-lsp/internal/java/facts"
	"github.com/ragrev/ragrev-lsp/internal/java/lex"
	"github.com/ragrev/ragrev-lsp/internal/java/syntax"
	"github.com/ragrev/ragrev-lsp/internal/java/types"
	"github.com/ragrev/ragrev-lsp/internal/lesson"
	"github.com/ragrev/ragrev-lsp/internal/lesson/pattern"
	"github.com/ragrev/ragrev-lsp/internal/workspace/rules"
)

// placeholder names a rule until the user has.
const placeholder = "rule"

// A draft is a rule about code while it is being made.
type draft struct {
	edit
	pattern.Rewrite
	rule rules.Rule
	// holes hold the old code of the rule's, and guarded has the type of those that need one.
	holes   pattern.Holes
	guarded map[int]decl.Type
}

func (t *Teacher) ofRewrite(e edit, rewrite pattern.Rewrite) (*Proposal, error) {
	d := &draft{edit: e, Rewrite: rewrite, rule: rules.Rule{Name: placeholder}}
	if err := cmp.Or(d.checkEdit(), d.generalise()); err != nil {
		return nil, err
	}
	d.guardTypes()
	return t.once(strings.Join(append([]string{d.rule.Match, d.rule.Fix}, d.rule.Where...), "\n"), d.finish)
}

func (d *draft) checkEdit() error {
	if d.old.HasProblemIn(spanOf(d.Before)) || len(d.After) > 0 && d.updated.HasProblemIn(spanOf(d.After)) {
		return fmt.Errorf("%s has a syntax error there", d.updated.Path)
	}
	before, after := syntax.Leaves(d.Before...), syntax.Leaves(d.After...)
	had := map[string]bool{}
	for _, leaf := range before {
		had[leaf.Text] = true
	}
	isNew := func(leaf *syntax.Node) bool { return !had[leaf.Text] }
	if slices.ContainsFunc(after, isNew) && slices.EqualFunc(before, after, isSameOrRenamed) {
		return errRename
	}
	for _, leaf := range after {
		v := d.updated.Variable(leaf)
		isLocal := v != nil && leaf.IsVariableName() && v.Kind != syntax.Field
		if isLocal && isNew(leaf) && !spanOf(d.After).Contains(v.Name.Span) {
			return fmt.Errorf("it brings in the variable `%s`, which other code will not have", leaf.Text)
		}
	}
	return nil
}

func isSameOrRenamed(a, b *syntax.Node) bool {
	isDeclared := a.Parent.Is("variable_declarator") && a.Field == "name"
	return a.Text == b.Text || isDeclared || a.IsVariableName() && b.IsVariableName()
}

// generalise writes the rule's match and its fix.
func (d *draft) generalise() error {
	n, level := d.Before[0], pattern.Exact
	if n.Is("import_declaration") {
		d.rule.Match, d.rule.Fix = n.Of(d.old.Source), d.After[0].Of(d.updated.Source)
		return nil
	}
	if len(d.After) == 0 { // what goes does so whatever its arguments
		level = pattern.Loose
	}
	before, after := pattern.Generalise(d.Rewrite, level, d.old.Source, d.updated.Source)
	if before == nil || after == nil {
		return errTooLarge
	}
	w := &writer{}
	if _, w.matched = before.Match(n); len(w.matched) > 0 && len(before) == 1 && len(before.Leaves()) <= 2 {
		whole := w.matched[0][0]
		if whole.Is("expression_statement") {
			whole = whole.Children[0]
		}
		if whole.Is("method_invocation", "object_creation_expression") {
			w.whole = whole
		}
	}
	if slices.ContainsFunc(before.Leaves(), func(p *pattern.Pattern) bool { return p.Hole > len(w.matched) }) {
		return errUnwritten
	}
	d.rule.Match, d.rule.Fix = w.write(before), w.write(after)
	if d.holes = w.holes; len(d.After) == 0 && n.IsStatement() {
		d.rule.Fix = lesson.Nothing
	}
	return nil
}

// guardTypes keeps the rule to the types that have the methods which either side calls on a hole.
func (d *draft) guardTypes() {
	r := types.For(d.old)
	d.guarded = map[int]decl.Type{}
	for i, hole := range d.holes {
		called := d.calledOn(hole[0])
		if len(called) > 0 && strings.HasSuffix(hole[0].Kind, "_literal") { // which is called on since it cannot be null
			d.rule.Where = append(d.rule.Where, fmt.Sprintf("$%d.kind is %s", i+1, hole[0].Kind))
			continue
		}
		t := r.Of(hole[0])
		if len(called) == 0 || !t.IsKnown() || t.IsPrimitive() || t.Dims > 0 {
			continue
		}
		if declarer := r.Declarer(t, called...); declarer.IsKnown() {
			t = declarer
		}
		d.guarded[i] = t
		d.rule.Where = append(d.rule.Where, fmt.Sprintf("$%d.type is %s", i+1, facts.TypeName(d.old, t)))
	}
}

// isHeld reports whether a node is like the code of a hole, or the start of it.
func (d *draft) isHeld(n *syntax.Node) bool {
	return slices.ContainsFunc(d.holes, func(hole []*syntax.Node) bool { return hole[0].Hash == n.Hash })
}

// calledOn returns the methods that either side calls on a node, or on one like it, outside the holes.
func (d *draft) calledOn(receiver *syntax.Node) (names []string) {
	for _, n := range slices.Concat(d.Before, d.After) {
		n.Walk(func(call *syntax.Node) bool {
			if d.isHeld(call) {
				return false
			}
			if object := call.Child("object"); call.Is("method_invocation") && object != nil && object.Hash == receiver.Hash {
				names = append(names, call.Name())
			}
			return true
		})
	}
	return names
}

// finish makes a rule that holds on the edit itself, and on its own examples.
func (d *draft) finish() (*rules.Rule, error) {
	d.rule.Imports = d.importsFor(d.After)
	d.rule.Say = d.sentence()
	r, err := reread(&d.rule)
	if err != nil {
		return nil, errUnwritten
	}
	if again, isFlagged := d.matchInNewCode(r); isFlagged {
		d.guardKinds(again)
		if r, err = reread(&d.rule); err != nil {
			return nil, errUnwritten
		} else if _, isFlagged := d.matchInNewCode(r); isFlagged {
			return nil, errSameAfter
		}
	}
	if _, isFlagged := r.Lesson.MatchAt(d.old, d.Before[0]); !isFlagged {
		return nil, errUnwritten
	} else if len(r.Where) == 0 && !isDistinct(r.Lesson.Shape) {
		return nil, errTooWide
	}
	// The code as it was is the better example, unless its types come from elsewhere.
	for _, renamed := range []map[int]decl.Type{nil, d.guarded} {
		if done, ok := withExamples(r, d.example(d.Before, renamed, ""), d.example(d.Before, d.guarded, "Other"), d.example(d.After, nil, "")); ok {
			return done, nil
		}
	}
	return nil, errUnwritten
}

// reread returns a rule as its file will give it.
func reread(r *rules.Rule) (*rules.Rule, error) { return rules.Parse(r.Name, r.String()) }

func (d *draft) matchInNewCode(r *rules.Rule) (m lesson.Match, found bool) {
	matchAt := r.Lesson.Matcher()
	for _, top := range d.After {
		top.Walk(func(n *syntax.Node) bool {
			// What a hole holds may have more of the same, which is another edit's to mend.
			isKept := n != top && d.isHeld(n)
			if !found && !isKept {
				m, found = matchAt(d.updated, n)
			}
			return !found && !isKept
		})
	}
	return m, found
}

// guardKinds tells the old code from the new by a hole that has another kind of code in each.
func (d *draft) guardKinds(again lesson.Match) {
	old := facts.Site{File: d.old, Node: d.Before[0], Holes: d.holes}
	for i, hole := range d.holes {
		fact := facts.Fact{Subject: "$" + strconv.Itoa(i+1), Question: "kind"}
		switch was, is := old.Answer(fact), again.Site.Answer(fact); {
		case was == is || was == "" || is == "":
		case strings.HasSuffix(was, "_literal"):
			d.rule.Where = append(d.rule.Where, fact.String()+" is "+was)
		case is == "block" && hole[0].IsStatement():
			d.rule.Where = append(d.rule.Where, fact.String()+" is not block empty_block")
		case strings.HasSuffix(is, "_literal"):
			d.rule.Where = append(d.rule.Where, fact.String()+" is not "+is)
		}
	}
}

// isDistinct reports whether a pattern has a name, a literal, a repeated hole or several keywords.
func isDistinct(shape pattern.Run) bool {
	keywords, seen := 0, map[int]bool{}
	return slices.ContainsFunc(shape.Leaves(), func(leaf *pattern.Pattern) bool {
		isRepeated := leaf.Hole > 0 && seen[leaf.Hole]
		if seen[leaf.Hole] = true; lex.IsKeyword(leaf.Text) {
			keywords++
		}
		isLiteral := strings.HasSuffix(leaf.Kind, "_literal") || leaf.Text == "true" || leaf.Text == "false"
		return leaf.IsName() || isLiteral || isRepeated || keywords > 1
	})
}

// sentence is what the rule says unless the user gives it words.
func (d *draft) sentence() string {
	quote := func(code string) string {
		return "`" + strings.ReplaceAll(text.OneLine(holeNames.Replace(code), 80), "`", "'") + "`"
	}
	switch d.rule.Fix {
	case "":
		return "Avoid " + quote(d.rule.Match) + "."
	case lesson.Nothing:
		return "Remove " + quote(d.rule.Match) + "."
	}
	return "Write " + quote(d.rule.Fix) + " instead of " + quote(d.rule.Match) + "."
}

// holeNames spells the holes of a rule's text as people read those of a pattern.
var holeNames = func() *strings.Replacer {
	var pairs []string
	for hole := 99; hole > 0; hole-- { // the longer numbers first
		pairs = append(pairs, fmt.Sprintf("$%d...", hole), "…", fmt.Sprintf("$%d", hole), pattern.HoleLetter(hole))
	}
	return strings.NewReplacer(append(pairs, "...", "…")...)
}()

// withExamples gives a rule an example that it flags, what its fix makes of that, and the first of some
// others that is quiet and is not just that.
func withExamples(r *rules.Rule, flagged string, quiet ...string) (*rules.Rule, bool) {
	copied, example := *r, rules.Example{Code: flagged}
	count, fixed, err := r.Try(example)
	if err != nil || count == 0 {
		return nil, false
	}
	example.Fixed = fixed
	copied.Examples = []rules.Example{example}
	for _, code := range quiet {
		isNew := code != "" && (fixed == nil || !strings.HasSuffix(*fixed, code[strings.LastIndexByte(code, '\n')+1:]))
		if count, _, err := r.Try(rules.Example{Code: code}); err == nil && count == 0 && isNew {
			copied.Examples = append(copied.Examples, rules.Example{Code: code, IsQuiet: true})
			break
		}
	}
	done, err := reread(&copied)
	return done, err == nil && len(done.Check()) == 0
}
