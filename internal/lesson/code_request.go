package lesson

import (
	"slices"
	"strings"

	"github.com/ragrev/ragrev-lsp/internal/base/text"
	"github.com/ragrev/ragrev-lsp/internal/java/facts"
	"github.com/ragrev/ragrev-lsp/internal/java/syntax"
	"github.com/ragrev/ragrev-lsp/internal/java/types"
	"github.com/ragrev/ragrev-lsp/internal/java/verify"
	"github.com/ragrev/ragrev-lsp/internal/lesson/pattern"
)

// codeStrategy handles requests to rewrite code. Its fixes are the templates that were learned.
type codeStrategy struct{}

func (codeStrategy) isMet(r Request, site facts.Site) bool {
	n := site.Node
	switch {
	case r.Add != "":
		return hasOwnToken(n, r.Add) || isArgumentOf(n, r.Add)
	case r.Remove != "" && r.Shape[0].Children == nil && r.Shape[0].Text == "":
		return childWithText(n, r.Remove) == nil
	}
	return false
}

// hasOwnToken looks for a token in a node, but not inside the blocks that it has.
func hasOwnToken(n *syntax.Node, token string) (found bool) {
	n.Walk(func(below *syntax.Node) bool {
		found = found || below.Text == token
		isOwnBrace := token == "{" && below.Parent == n
		return !found && (below == n || !below.IsBlock() || isOwnBrace)
	})
	return found
}

// isArgumentOf reports whether a node is passed to a method of this name, or to one of an object of this name.
func isArgumentOf(n *syntax.Node, name string) bool {
	call := n.Parent.Parent
	return n.Parent.Is("argument_list") && (call.Name() == name || call.Child("object").Name() == name)
}

func childWithText(n *syntax.Node, token string) *syntax.Node {
	if i := slices.IndexFunc(n.Children, func(child *syntax.Node) bool { return child.Text == token }); i >= 0 {
		return n.Children[i]
	}
	return nil
}

func (codeStrategy) isPossible(r Request, site facts.Site) bool {
	return r.Add != "var" || canUseVar(site.File, site.Node)
}

func (codeStrategy) anchor(r Request, _ *syntax.File, n *syntax.Node) text.Span {
	if n.IsNestedStatement() && n.Field != "init" && n.Index > 0 {
		// A body is pointed at by what introduces it.
		intro := n.Parent.Children[n.Index-1]
		if intro.Is("else") {
			return intro.Span
		}
		return text.Span{Start: n.Parent.Start, End: intro.End}
	}
	if n.IsStatement() && r.Remove != "" {
		if keyword := childWithText(n, r.Remove); keyword != nil {
			return keyword.Span
		}
	}
	if name := n.NameNode(); name != nil && n.IsMember() {
		return name.Span
	}
	return n.Span
}

func (codeStrategy) verifiability(l *Lesson) Verifiability {
	if slices.ContainsFunc(l.Fixes, l.mayBeSafe) {
		return VerifiedByFix
	}
	return Unverifiable
}

func (codeStrategy) fix(m Match) (proposal, bool) {
	if m.isReuse() {
		return m.reuseFix(), true
	}
	f := m.Site.File
	fix, edit, ok := m.rewrite()
	if !ok || edit.Text == edit.Span.Of(f.Source) {
		return proposal{}, false
	}
	isVouched := m.Substitute != nil || m.Origin == FromRule
	if isVouched && m.Site.Node.Is("import_declaration") {
		return proposal{edit: edit, fits: true, verdict: verify.Code(f, edit, nil, verify.Claims{Caution: m.Caution})}, true
	}
	// A substitute's roots have shown that its imports are on the class path, and a written rule says so.
	needed, ok := importsAmong(f, append(freeNames(fix.After), unqualified(fix, m.Site.Node)...), fix.Imports, isVouched)
	if !ok || m.skipsVerdict {
		return proposal{fits: ok && m.fits(fix, edit)}, ok
	}
	propose := func(edit text.Edit, fits bool) proposal {
		// A team's authors have compiled what they merged, also where a known point now stands for their edit.
		isTeamsEdit := m.Origin == FromReviews || m.Origin == FromMigration || len(m.FormerAsks) > 0 && slices.Contains(m.FormerAsks, m.Actions[0])
		claims := verify.Claims{MendsOnlyFlaw: m.MendsOnlyFlaw && fits, Caution: m.Caution, FitsRelease: isTeamsEdit, MeansOverload: m.Origin == FromRule || m.Origin == FromMigration}
		imports := importEdits(f, needed, edit)
		return proposal{edit, imports, fits, verify.Code(f, edit, imports, claims)}
	}
	p := propose(edit, m.fits(fix, edit))
	if covered, _ := fix.Before.Match(m.Site.Node); p.verdict.IsWrong {
		for _, other := range keepingScope(f, covered, edit) {
			if q := propose(other, false); q.verdict.Caution == "" {
				q.fits = p.fits
				return q, true
			}
		}
	}
	// A written rule's deletion, or its swap of a type, is never what fits, and is left to the verdict.
	isOrdered := m.Origin == FromRule && (len(fix.After) == 0 || strings.Contains(m.Site.Node.Kind, "type"))
	return p, isOrdered || p.fits || p.verdict.Caution == "" || p.verdict.IsKnownKind && !m.mayBeSafe(*fix)
}

// rewrite fills in the first of the lesson's fixes that matches.
func (m Match) rewrite() (*Fix, text.Edit, bool) {
	f, n := m.Site.File, m.Site.Node
	for i := range m.Fixes {
		fix := &m.Fixes[i]
		covered, holes := fix.Before.Match(n)
		if covered == nil {
			continue
		}
		// The guards list the types that were closed in the history; the file may show another.
		isCloseable := m.Origin.IsStated() && types.For(f).IsA(types.For(f).Of(n), "java.lang.AutoCloseable") == types.Yes
		isKnownResource := len(fix.After) > 0 && fix.After[0].Kind == "try_with_resources_statement" && (isCloseable || f.IsResource(types.Name(f, n)))
		if isKnownResource || allHold(fix.Guards, facts.Site{File: f, Node: n, Holes: holes}) {
			return fix, fillTemplate(f, fix.After, covered, holes), true
		}
	}
	return nil, text.Edit{}, false
}

// fillTemplate returns the edit that replaces some nodes with a template, in the file's own layout.
func fillTemplate(f *syntax.File, template pattern.Run, covered []*syntax.Node, holes pattern.Holes) text.Edit {
	n, siblings := covered[0], covered[0].Parent.Children
	span := text.Span{Start: n.Start, End: covered[len(covered)-1].End}
	if len(template) == 0 {
		return text.Edit{Span: wholeLines(f.Source, text.Span{Start: f.Doc(n).Start, End: span.End})}
	}
	layout := pattern.Layout{Indent: pattern.IndentAt(f.Source, n.Start), Step: indentStep(f, n), Newline: newline(f.Source)}
	lead := ""
	if first := template.Leaves()[0]; first.Text == "{" && n.Index > 0 {
		// A new block opens where the authors opened theirs, and closes under its statement.
		layout.Indent, span.Start, lead = pattern.IndentAt(f.Source, n.Parent.Start), siblings[n.Index-1].End, first.Gap
		if lead == "\n" {
			lead = layout.Newline + layout.Indent
		}
	}
	filled := lead + template.Fill(holes, f.Source, layout)
	if end := syntax.WithTrailingComment(f.Source, span.End); strings.Contains(filled, f.Source[span.End:end]) {
		span.End = end
	}
	// An "else" that follows a new block joins the line of its closing brace.
	next := n.Index + len(covered)
	if lead == " " && next < len(siblings) && strings.TrimSpace(f.Source[span.End:siblings[next].Start]) == "" {
		span.End, filled = siblings[next].Start, filled+" "
	}
	return text.Edit{Span: span, Text: filled}
}
