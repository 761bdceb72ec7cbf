package lesson

import (
	"slices"

	"github.com/ragrev/ragrev-lsp/internal/base/text"
	"github.com/ragrev/ragrev-lsp/internal/java/facts"
	"github.com/ragrev/ragrev-lsp/internal/java/syntax"
	"github.com/ragrev/ragrev-lsp/internal/java/types"
)

// A Recall is what the search of one text of a file leaves for that of the next. It never changes.
//
// It holds no match. It knows, of each method, the few sites that are open: those that matched, and those that
// failed on something beyond the method and the file's outline. While both stay the same, only those are tried again.
type Recall struct {
	// Searched counts the methods that had to be searched whole.
	Searched int

	basis        basis
	dependencies types.Dependencies
	// room is how many dependencies may gather, with each name that is half typed, before the next search starts afresh.
	room int
	// methods are in the order of the outline's.
	methods []recalledMethod
}

// A basis is what every method's sites depend on, but for other files' classes.
type basis struct {
	set           *Set
	minConfidence float64
	path          string
	outline       uint64
	release       int
	isTest        bool
}

type recalledMethod struct {
	// text is its syntax.File.OwnText, or "" if nothing is known of it.
	text string
	hash uint64
	open []openSite
}

type openSite struct {
	// path has the place of each node among its siblings, from the site up to the method.
	path   []int
	lesson *spelledLesson
}

// spareDependencies is the room that even a file with none gets.
const spareDependencies = 200

// FindAgain returns what Find does. It saves most of the work on the methods that are as they were when
// it returned the earlier recall. That may be nil, and so is the next if none could be of use.
func (s *Set) FindAgain(f *syntax.File, spans []text.Span, minConfidence float64, earlier *Recall) ([]Match, *Recall) {
	if isSmallPart(spans, f) || f.Outline() == nil {
		return s.Find(f, spans, minConfidence), nil
	}
	outline, resolver := f.Outline(), types.For(f)
	r := &recaller{
		search: search{file: f, spans: spans, minConfidence: minConfidence}, places: make(map[*syntax.Node]int, len(outline.Methods)),
		next: &Recall{basis: basis{s, minConfidence, f.Path, outline.Hash, resolver.Release(), facts.IsTest(f)}},
	}
	holds := earlier != nil && earlier.basis == r.next.basis && len(earlier.dependencies) <= earlier.room && resolver.StillHas(earlier.dependencies)
	r.next.methods = make([]recalledMethod, len(outline.Methods))
	for i, method := range outline.Methods {
		r.places[method] = i
		if now := f.OwnText(method); holds && now == earlier.methods[i].text && method.Hash == earlier.methods[i].hash {
			r.next.methods[i] = recalledMethod{now, method.Hash, earlier.methods[i].open}
		}
	}
	for _, n := range f.Root.Children {
		r.visit(n)
	}
	s.targets.visitLines(f, spans, r.tryOnce)
	r.next.dependencies = resolver.Dependencies()
	if r.next.room = 2*len(r.next.dependencies) + spareDependencies; holds {
		r.next.room = earlier.room
	}
	return r.matches, r.next
}

// isSmallPart reports whether some spans are searched in less time than it takes to compare all of a file's methods.
func isSmallPart(spans []text.Span, f *syntax.File) bool {
	size := 0
	for _, span := range spans {
		size += span.End - span.Start
	}
	return spans != nil && size < len(f.Source)/10
}

// A recaller is a search that fills in a recall.
type recaller struct {
	search
	next *Recall
	// places has that of each method in next.
	places map[*syntax.Node]int
}

func (r *recaller) tryOnce(n *syntax.Node, l *spelledLesson) { r.try(n, l) }

func (r *recaller) visit(n *syntax.Node) {
	targets := &r.next.basis.set.targets
	switch place, isMethod := r.places[n]; {
	case isMethod && r.covers(n.Span) && r.next.methods[place].text != "":
		for _, site := range r.next.methods[place].open {
			r.try(site.in(n), site.lesson)
		}
	case isMethod && r.covers(n.Span):
		r.next.methods[place] = r.searchMethod(n)
		r.next.Searched++
	case targets.visitNode(n, r.spans, r.tryOnce):
		for _, child := range n.Children {
			r.visit(child)
		}
	}
}

// covers reports whether all of a span is to be searched.
func (r *recaller) covers(span text.Span) bool {
	i, _ := slices.BinarySearchFunc(r.spans, span.End, func(s text.Span, end int) int { return s.End - end })
	return r.spans == nil || i < len(r.spans) && r.spans[i].Contains(span)
}

func (r *recaller) searchMethod(method *syntax.Node) recalledMethod {
	found := recalledMethod{text: r.file.OwnText(method), hash: method.Hash}
	r.next.basis.set.targets.visitNodes(method, nil, func(n *syntax.Node, l *spelledLesson) {
		var holds bool
		reach := r.file.Reach(func() { holds = r.try(n, l) })
		if isOwn := reach.Start == reach.End || method.Contains(reach); holds || !isOwn {
			site := openSite{lesson: l}
			for ; n != method; n = n.Parent {
				site.path = append(site.path, n.Index)
			}
			found.open = append(found.open, site)
		}
	})
	return found
}

func (s openSite) in(method *syntax.Node) *syntax.Node {
	n := method
	for _, i := range slices.Backward(s.path) {
		n = n.Children[i]
	}
	return n
}
