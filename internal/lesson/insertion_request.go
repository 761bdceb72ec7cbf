package lesson

import (
	"cmp"
	"slices"
	"strings"

	"github.com/ragrev/ragrev-lsp/internal/base/text"
	"github.com/ragrev/ragrev-lsp/internal/java/facts"
	"github.com/ragrev/ragrev-lsp/internal/java/syntax"
	"github.com/ragrev/ragrev-lsp/internal/java/verify"
	"github.com/ragrev/ragrev-lsp/internal/lesson/pattern"
)

// insertionStrategy handles requests for a statement or a member that is missing. A site is the call that it goes
// beside, or the catch or the class that it goes into. A label is a place and a name, as in "after flush".
type insertionStrategy struct{}

// The places of an insertion.
const (
	placeAfter, placeBefore, placeInside = "after", "before", "inside"

	// These stand for a name.
	anyLogCall, privateConstructor = "log call", "private constructor"
)

// insertedName returns what a statement calls or a member declares, or "" for one that a lesson cannot ask for.
func insertedName(n *syntax.Node) string {
	switch {
	case n.Is("expression_statement") && n.Children[0].Is("method_invocation"):
		return calledName(n.Children[0])
	case n.Is("constructor_declaration") && n.Has("private") && len(n.Child("parameters").Items()) == 0:
		return privateConstructor
	case n.Is("field_declaration", "method_declaration"):
		return n.Name()
	}
	return ""
}

func calledName(call *syntax.Node) string {
	if isLogCall(call) {
		return anyLogCall
	}
	return call.Name()
}

// callOf returns the call whose value a statement of a block drops, declares or assigns, or nil.
func callOf(statement *syntax.Node) *syntax.Node {
	value := statement.Child("declarator").Child("value")
	if statement.Is("expression_statement") {
		value = cmp.Or(statement.Children[0].Child("right"), statement.Children[0])
	}
	if value.Is("method_invocation", "object_creation_expression") && statement.Parent.IsBlock() && statement.IsStatement() {
		return value
	}
	return nil
}

func statementOf(n *syntax.Node) *syntax.Node { return n.Enclosing((*syntax.Node).IsStatementOrMember) }

// namesAt returns the code at a site that an insertion may refer to, as the holes of its template.
func namesAt(site *syntax.Node) pattern.Holes {
	names := []*syntax.Node{site.NameNode()}
	if site.Is("catch_clause") {
		names[0] = site.Children[2].NameNode()
	} else if !site.IsType() {
		statement := statementOf(site)
		names = append([]*syntax.Node{site.Child("object"), cmp.Or(statement.NameNode(), statement.Children[0].Child("left"))}, site.Child("arguments").Items()...)
	}
	holes := make(pattern.Holes, len(names))
	for i, name := range names {
		if name != nil && !hasEffect(name) {
			holes[i] = []*syntax.Node{name}
		}
	}
	return holes
}

// ReadInsertion returns the requests that a statement or member, which is in source, meets beside or inside some old code.
// That is a catch, a class, or a statement that it follows or else precedes. The readings are of the site that is returned.
func ReadInsertion(old, inserted *syntax.Node, follows bool, source string) (site *syntax.Node, readings []Reading) {
	name := insertedName(inserted)
	r := Request{Target: Target{Shape: pattern.Run{{Kind: old.Kind}}}, Kind: Insertion, Add: placeInside + " " + name}
	switch site = old; {
	case name == "":
		return nil, nil
	case old.Is("catch_clause"):
		readings = underEach(r, catchPremises(old))
	case old.Is("class_declaration"):
		for _, premise := range classPremises(old) {
			readings = append(readings, underEach(r, []string{premise})...)
		}
	default:
		if site = callOf(old); site == nil || isLogCall(site) || site.Name() == name {
			return nil, nil
		}
		r.Shape, r.Add = pattern.Callee(site), map[bool]string{true: placeAfter, false: placeBefore}[follows]+" "+name
		readings = []Reading{{Request: r}}
	}
	if !old.Is("catch_clause") || inserted.Index == 1 { // which is where a fix would put it
		for i := range readings {
			readings[i].Fixes = templateFix(pattern.Template(inserted, namesAt(site), source))
		}
	}
	return site, readings
}

// isMet is generous: the call may be anywhere on the right side of the site, or anywhere in the catch.
func (insertionStrategy) isMet(r Request, site facts.Site) bool {
	n := site.Node
	place, name, _ := strings.Cut(r.Add, " ")
	if n.IsType() {
		return slices.ContainsFunc(n.Members(), func(m *syntax.Node) bool { return insertedName(m) == name })
	}
	around := n
	if place != placeInside {
		around = n.Member()
	}
	switch ends := callEnds(site.File, around)[name]; {
	case len(ends) == 0:
		return false
	case place == placeAfter:
		return ends[len(ends)-1] > n.End
	case place == placeBefore:
		return ends[0] < n.End
	}
	return true
}

// callEnds returns where the calls in some code end, in order, by their calledName.
func callEnds(f *syntax.File, code *syntax.Node) map[string][]int {
	type key struct{ code *syntax.Node }
	return syntax.Remember(f, key{code}, func() map[string][]int {
		ends := map[string][]int{}
		for _, call := range f.OfKind(code, "method_invocation") {
			name := calledName(call)
			ends[name] = append(ends[name], call.End)
		}
		for _, some := range ends {
			slices.Sort(some)
		}
		return ends
	})
}

func (insertionStrategy) isPossible(r Request, site facts.Site) bool {
	switch n := site.Node; {
	case n.Is("catch_clause"): // an exception that is passed on is logged where it ends up
		return n.Child("body") != nil && (!strings.HasSuffix(r.Add, anyLogCall) || !n.HasDescendant("throw_statement"))
	case n.IsType():
		hasConstructor := slices.ContainsFunc(n.Members(), func(m *syntax.Node) bool { return m.Is("constructor_declaration") })
		return n.Child("body") != nil && (!hasConstructor || !strings.HasSuffix(r.Add, privateConstructor))
	default:
		return statementOf(n) != nil && callOf(statementOf(n)) == n
	}
}

func (insertionStrategy) anchor(_ Request, _ *syntax.File, n *syntax.Node) text.Span {
	switch {
	case n.Is("catch_clause"):
		return text.Span{Start: n.Start, End: n.Children[len(n.Children)-2].End}
	case n.IsType():
		return n.NameNode().Span
	}
	return n.Span
}

func (insertionStrategy) verifiability(*Lesson) Verifiability { return AlwaysVerified }

// template returns the agreed one, if the site has all that it refers to.
func (insertionStrategy) template(l *Lesson, site *syntax.Node) (pattern.Run, pattern.Holes) {
	holes := namesAt(site)
	if len(l.Fixes) == 0 || slices.ContainsFunc(l.Fixes[0].After.Leaves(), func(p *pattern.Pattern) bool {
		return p.Hole > len(holes) || p.Hole > 0 && holes[p.Hole-1] == nil
	}) {
		return nil, nil
	}
	return l.Fixes[0].After, holes
}

func (s insertionStrategy) fix(m Match) (proposal, bool) {
	f, n := m.Site.File, m.Site.Node
	template, holes := s.template(m.Lesson, n)
	if template == nil {
		return proposal{}, false
	}
	place, name, _ := strings.Cut(m.Add, " ")
	layout := pattern.Layout{Indent: pattern.IndentAt(f.Source, n.Start), Step: indentStep(f, n), Newline: newline(f.Source)}
	var edit text.Edit
	if place == placeInside {
		edit = insertInside(f, n.Child("body"), template, holes, layout)
	} else {
		statement := statementOf(n)
		layout.Indent = pattern.IndentAt(f.Source, statement.Start)
		code, gap := template.Fill(holes, f.Source, layout), layout.Newline+layout.Indent
		if edit = insertion(statement.Start, code+gap); place == placeAfter {
			edit = insertion(syntax.WithTrailingComment(f.Source, statement.End), gap+code)
		}
	}
	free := slices.DeleteFunc(freeNames(template), func(free string) bool { return n.IsType() && free == name })
	needed, ok := importsFor(f, free, m.Fixes[0].Imports)
	if !ok {
		return proposal{}, false
	}
	imports := importEdits(f, needed, edit)
	const caution = "This adds code, as other authors did; see that it suits this place."
	verdict := verify.Code(f, edit, imports, verify.Claims{Caution: caution, FitsRelease: true})
	verdict.Caution = cmp.Or(verdict.Caution, caution)
	return proposal{edit, imports, true, verdict}, true
}

// insertInside puts a template at the start of a body or, if it is a method or a constructor, after the body's first fields.
func insertInside(f *syntax.File, body *syntax.Node, template pattern.Run, holes pattern.Holes, layout pattern.Layout) text.Edit {
	previous, items := body.Children[0], body.Items()
	for _, item := range items {
		if !item.Is("field_declaration") || template[0].Kind == "field_declaration" {
			break
		}
		previous = item
	}
	outer := layout.Indent
	if layout.Indent += layout.Step; len(items) > 0 && pattern.IndentAt(f.Source, items[0].Start) != outer {
		layout.Indent = pattern.IndentAt(f.Source, items[0].Start)
	}
	at, next := syntax.WithTrailingComment(f.Source, previous.End), body.Children[previous.Index+1]
	code := layout.Newline + layout.Indent + template.Fill(holes, f.Source, layout)
	if previous.IsMember() {
		code = layout.Newline + code
	}
	if gap := f.Source[at:next.Start]; next.Is("}") && strings.Trim(gap, " \t") == "" {
		return text.Edit{Span: text.Span{Start: at, End: next.Start}, Text: code + layout.Newline + outer}
	}
	return insertion(at, code)
}

func (s insertionStrategy) instruction(l *Lesson, site facts.Site) string {
	place, name, _ := strings.Cut(l.Add, " ")
	what := inlineCode(name)
	switch {
	case name == anyLogCall, name == privateConstructor:
		what = "a " + name
	case l.Shape[0].Kind != "class_declaration":
		what = "a call of " + what
	}
	where := place + " each call of " + inlineCode(strings.Join(texts(l.Shape, (*pattern.Pattern).IsName), "."))
	if place == placeInside {
		where = "to each " + l.Given
	}
	if site.Node == nil {
		return "Add " + what + " " + where + "."
	}
	if template, holes := s.template(l, site.Node); template != nil && name != privateConstructor {
		code := template.Fill(holes, site.File.Source, pattern.Layout{Newline: "\n"})
		if len(code) <= maxSnippet && !strings.ContainsAny(code, "\r\n`") {
			what = inlineCode(code)
		}
	}
	if site.Node.IsType() {
		return "Add " + what + " to " + inlineCode(site.Node.Name()) + ", as " + where + "."
	}
	return "Add " + what + " " + strings.Replace(where, "each", "the", 1) + "."
}

// insertsWhatIsNamedBy reports whether a match asks for something that another's message names, at the same site.
func (m Match) insertsWhatIsNamedBy(other Match) bool {
	_, name, _ := strings.Cut(m.Add, " ")
	return m.Kind == Insertion && m.Site.Node == other.Site.Node && other.Rule != nil && strings.Contains(other.Rule.Comment, name)
}
