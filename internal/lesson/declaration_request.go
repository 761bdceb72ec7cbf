package lesson

import (
	"slices"
	"strings"

	"github.com/ragrev/ragrev-lsp/internal/base/text"
	"github.com/ragrev/ragrev-lsp/internal/java/facts"
	"github.com/ragrev/ragrev-lsp/internal/java/syntax"
	"github.com/ragrev/ragrev-lsp/internal/java/verify"
	"github.com/ragrev/ragrev-lsp/internal/lesson/pattern"
)

// declarationStrategy handles requests about modifiers, annotations and Javadoc.
type declarationStrategy struct{}

func (declarationStrategy) isMet(r Request, site facts.Site) bool { return labelsAreMet(r, site) }

func (declarationStrategy) isPossible(r Request, site facts.Site) bool {
	f, n := site.File, site.Node
	switch {
	case r.Add == syntax.DocLabel: // an overriding method inherits its documentation
		return !n.Has("@Override")
	case strings.HasPrefix(r.Add, syntax.TagPrefix):
		return f.Doc(n).Of(f.Source) != "" && !n.Has("@Override")
	case r.Add == "final":
		return canBeFinal(f, n)
	case r.Add == "static":
		return canBeStatic(f, n)
	case pattern.IsAccess(r.Add) && r.Remove == "" && n.Has("public", "protected", "private"):
		return false
	case r.narrowsAccess(n):
		return canBeNarrowed(f, n) && (r.Add != "private" || canBePrivate(n))
	}
	return true
}

func (r Request) narrowsAccess(n *syntax.Node) bool {
	dropsWideAccess := r.Add != "public" && (r.Remove == "public" || r.Remove == "protected")
	return r.Add == "private" || dropsWideAccess && !isInInterface(n)
}

// NarrowsAccess reports whether a match asks for less access to a declaration.
func (m Match) NarrowsAccess() bool { return m.Kind == Declaration && m.narrowsAccess(m.Site.Node) }

// IsReordering reports whether a request only changes the order of modifiers.
// That is one matter on every kind of declaration, so its shape names none.
func (r Request) IsReordering() bool { return r.Kind == Declaration && r.Shape[0].Kind == "" }

func (declarationStrategy) anchor(r Request, _ *syntax.File, n *syntax.Node) text.Span {
	modifiers, removed := n.Modifiers(), strings.Split(r.Remove, " ")
	if i := slices.IndexFunc(modifiers, func(m *syntax.Node) bool { return m.Label() == removed[0] }); i >= 0 {
		return text.Span{Start: modifiers[i].Start, End: modifiers[i+len(removed)-1].End}
	}
	if name := n.NameNode(); name != nil {
		return name.Span
	}
	return n.Span
}

func (declarationStrategy) verifiability(l *Lesson) Verifiability {
	switch {
	case l.IsReordering(), syntax.IsDocLabel(l.Add), syntax.IsDocLabel(l.Remove):
		return AlwaysVerified
	case l.Add == "final", l.Remove == "final", l.Add == "static":
		return AlwaysVerified
	}
	return Unverifiable // a narrower access or another annotation may break what is elsewhere
}

func (declarationStrategy) fix(m Match) (proposal, bool) {
	f, n := m.Site.File, m.Site.Node
	p := proposal{fits: isSafeModifierChange(m.Request, f, n), verdict: verify.Modifiers(f, n, m.Remove, m.Add)}
	isOrdered := m.Origin == FromRule && !syntax.IsDocLabel(m.Add) && !syntax.IsDocLabel(m.Remove)
	if !p.fits && p.verdict.Caution != "" && !isOrdered {
		return proposal{}, false
	}
	p.edit = modifierEdit(m)
	if name, isAnnotation := strings.CutPrefix(m.Add, "@"); isAnnotation {
		imports, ok := importsAmong(f, []string{name}, []string{m.Import}, m.Origin == FromRule)
		p.imports = importEdits(f, imports, p.edit)
		return p, ok
	}
	return p, true
}

func modifierEdit(m Match) text.Edit {
	source, n := m.Site.File.Source, m.Site.Node
	switch {
	case m.Remove != "" && m.Add != "":
		return text.Edit{Span: m.Span, Text: m.Add}
	case m.Remove != "":
		rest := strings.TrimLeft(source[m.Span.End:], " \t\r\n")
		return text.Edit{Span: text.Span{Start: m.Span.Start, End: len(source) - len(rest)}}
	case m.Add[0] == '@' && n.IsMember():
		return insertion(n.Start, m.Add+newline(source)+pattern.IndentAt(source, n.Start))
	case n.Is("enhanced_for_statement"):
		return insertion(n.Child("type").Start, m.Add+" ")
	}
	return insertion(n.Children[modifierPosition(n.Modifiers(), m.Add)].Start, m.Add+" ")
}

// modifierOrder is the one that the language specification recommends.
var modifierOrder = strings.Fields("public protected private abstract default static final transient volatile synchronized native strictfp")

// modifierPosition returns where a keyword goes: among the other keywords, or else after the annotations.
func modifierPosition(modifiers []*syntax.Node, keyword string) int {
	position := len(modifiers)
	for i, modifier := range modifiers {
		if modifier.Text == "" {
			continue
		}
		if slices.Index(modifierOrder, modifier.Text) > slices.Index(modifierOrder, keyword) {
			return i
		}
		position = i + 1
	}
	return position
}

// isSafeModifierChange reports whether no other file, and no framework, can depend on the modifiers that change.
func isSafeModifierChange(r Request, f *syntax.File, n *syntax.Node) bool {
	v := f.Variable(n)
	isLocal := v != nil && v.Kind != syntax.Field
	switch {
	case strings.Contains(r.Add, " ") && strings.Contains(r.Remove, " "):
		return true // only their order changes
	case r.Add == "" && r.Remove == "final":
		// With a literal it may be a constant, as a case label must be.
		return isLocal && (v.Value == nil || v.Value.HasDescendant("argument_list"))
	case r.Remove != "":
		return false
	case r.Add == "final" && v != nil:
		return isLocal || isPrivateToFile(n) && isSetByEveryConstructor(f, v)
	case r.Add == "final":
		return isPrivateToFile(n) && n.Is("method_declaration")
	case r.Add == "static":
		if !isPrivateToFile(n) || !n.Is("method_declaration") {
			return false
		}
		classAllowsStatic := n.Class().Class() == nil || n.Class().Has("static")
		isQualifiedSomewhere := f.Contains("::"+n.Name()) || f.Contains("."+n.Name())
		return classAllowsStatic && !isQualifiedSomewhere
	}
	return r.Add == "@Override" && isObjectMethod(f, n)
}
