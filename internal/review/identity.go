package review

import (
	"slices"
	"strconv"
	"strings"

	"github.com/ragrev/ragrev-lsp/internal/base/text"
	"github.com/ragrev/ragrev-lsp/internal/history/thread"
	"github.com/ragrev/ragrev-lsp/internal/java/syntax"
	"github.com/ragrev/ragrev-lsp/internal/lesson"
	"github.com/ragrev/ragrev-lsp/internal/workspace/suppress"
	"github.com/ragrev/ragrev-lsp/javaparse"
)

// How findings are known again: by an ID in a baseline, and by a request and a location in a dismissal.

func findingID(kind Kind, facts ...string) string {
	return thread.NewKey(append(facts, string(kind))...)[:10]
}

// documentNames are those in a document that IDs depend on.
type documentNames struct {
	// members are in order. Overloads share a name.
	members map[string][]*javaparse.Member
	// firstType is nil if there is none.
	firstType *string
}

func namesOf(doc *Document) documentNames {
	names := documentNames{members: map[string][]*javaparse.Member{}}
	for _, m := range doc.File.Members {
		names.members[m.Name] = append(names.members[m.Name], m)
	}
	for _, n := range doc.File.Root.Children {
		if name := n.Child("name"); name != nil {
			names.firstType = new(doc.File.Text(name.Span))
			break
		}
	}
	return names
}

// withoutType takes the name of the file's first type out of some tokens. It changes
// when the file is renamed, which an ID, and so the baseline, must survive.
func (d documentNames) withoutType(tokens string) string {
	if d.firstType == nil {
		return tokens
	}
	return strings.Join(slices.DeleteFunc(strings.Fields(tokens), func(token string) bool { return token == *d.firstType }), " ")
}

// identify describes a hit's location without its position, and derives its ID from that.
func (h *hit) identify(doc *Document, names documentNames) {
	header := h.unit.Span
	if i := slices.IndexFunc(h.unit.Children, func(n *syntax.Node) bool { return n.Field == "body" || n.Field == "consequence" }); i > 0 {
		header.End = h.unit.Children[i].Start
	}
	h.location = suppress.Location{Path: doc.Path, Nth: 1}
	if h.Site.Node != h.unit {
		h.location.Site = nameAt(h.Site.Node)
	}
	if h.unit.Kind == syntax.LineKind {
		h.location.Code = strings.Join(strings.Fields(doc.text(header)), " ")
	} else {
		h.location.Code = text.OneLine(suppress.Normalise(doc.text(header)), 400)
	}
	before := ""
	if m := doc.File.MemberAt(h.Span.Start); m != nil {
		h.location.Member, before = m.Name, doc.File.Source[min(m.Start, header.Start):header.Start]
	}
	// Equal statements of one member are told apart by their order.
	order := 0
	if h.location.Code != "" {
		order = strings.Count(before, doc.text(header))
	}
	h.location.Nth += order
	for _, namesake := range names.members[h.location.Member] {
		if namesake.End <= h.unit.Start && h.location.Code != "" {
			h.location.Nth += strings.Count(doc.text(text.Span(namesake.Span)), doc.text(header))
		}
	}
	where := []string{h.request.Of, names.withoutType(h.location.Member), names.withoutType(h.location.Code), strconv.Itoa(order)}
	var ids []string
	addIDs := func(asks []string, site *syntax.Node) {
		name := names.withoutType(nameAt(site))
		for _, ask := range asks {
			ids = append(ids, findingID(Lesson, slices.Concat([]string{ask}, where, []string{name})...))
		}
	}
	addIDs(h.request.Asks, h.Site.Node)
	if len(h.FormerAsks) > 0 { // those lessons may have pointed at a little more of the code, or a little less
		for _, child := range h.Site.Node.Children[:min(len(h.Site.Node.Children), maxFormerParts)] {
			addIDs(h.FormerAsks, child)
		}
		for n := h.Site.Node; n != h.unit.Parent; n = n.Parent {
			addIDs(h.FormerAsks, n)
		}
	}
	h.id, h.aliases = ids[0], ids[1:]
}

// maxFormerParts is how many of a site's parts are tried as that of an earlier lesson. Only a list has more.
const maxFormerParts = 6

// nameAt tells apart the sites of one statement.
func nameAt(site *syntax.Node) string {
	if site.Parent.IsBlock() || site.IsMember() {
		return ""
	}
	tokens := syntax.Tokens(site)
	return strings.Join(tokens[:min(len(tokens), 12)], " ")
}

func requestOf(l *lesson.Lesson) suppress.Request {
	if l.Kind != lesson.Code {
		return suppress.Request{Asks: []string{l.Action()}, Of: l.Shape[0].Kind}
	}
	request := suppress.Request{Asks: l.Actions}
	for _, leaf := range l.Shape.Leaves() {
		if leaf.IsName() && !slices.Contains(request.About, leaf.Text) {
			request.About = append(request.About, leaf.Text)
		}
	}
	if request.About == nil {
		request.About = l.FormerNames
	}
	if l.Ask() != l.Action() {
		request.Asks = slices.DeleteFunc(slices.Clone(request.Asks), func(ask string) bool { return ask == l.Action() })
		request.Asks = append([]string{l.Ask()}, request.Asks...)
	}
	return request
}

// unitOf returns the statement, declaration or line by which a site is known.
func unitOf(n *syntax.Node) *syntax.Node {
	if unit := n.Enclosing(func(u *syntax.Node) bool {
		return u.Parent.IsBlock() && !u.IsBlock() || u.IsMember() || u.Is(syntax.LineKind, "formal_parameter", "catch_clause")
	}); unit != nil {
		return unit
	}
	return n
}

// precedentAsk starts the request of a precedent, which its thread's key completes.
const precedentAsk = "precedent "

func precedentRequest(t *thread.Thread) suppress.Request {
	return suppress.Request{Asks: []string{precedentAsk + t.Key}}
}
