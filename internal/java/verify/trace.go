package verify

import (
	"maps"
	"slices"

	"github.com/ragrev/ragrev-lsp/internal/java/decl"
	"github.com/ragrev/ragrev-lsp/internal/java/syntax"
	"github.com/ragrev/ragrev-lsp/internal/java/types"
)

// maxDeclarers is how many files with a method of some name are all searched for implementations of it.
const maxDeclarers = 16

// A trace is the code of one file that a call may run.
type trace struct {
	// reached has members, lambdas and method references.
	reached map[*syntax.Node]bool
	// callsFunction says that a lambda or a method reference from anywhere may run.
	callsFunction bool
	// isLost says that the call leads into more files than are read, or into one that cannot be.
	isLost bool
}

// A tracer follows calls through the project's source. It does not see what a library calls back.
type tracer struct {
	*trace
	home  side
	files map[string]side
	// waiting has the work on each file that is yet to be parsed, and queue their paths.
	waiting map[string][]func(side)
	queue   []string
	visited map[*syntax.Node]bool
	// isSetUp has the classes whose superclass's constructors have been visited.
	isSetUp map[string]bool
}

func newTracer(home side) *tracer {
	return &tracer{
		trace: &trace{reached: map[*syntax.Node]bool{}}, home: home, files: map[string]side{home.file.Path: home},
		waiting: map[string][]func(side){}, visited: map[*syntax.Node]bool{}, isSetUp: map[string]bool{},
	}
}

// in has some work done on a file. One that is not parsed waits for finish, so that a
// trace which leads into too many files is given up before most of them are parsed.
func (t *tracer) in(path string, work func(side)) {
	if s, isOpen := t.files[path]; isOpen {
		work(s)
	} else if t.home.World() != nil {
		if t.waiting[path] == nil {
			t.queue = append(t.queue, path)
		}
		t.waiting[path] = append(t.waiting[path], work)
		t.isLost = t.isLost || len(t.files)+len(t.queue) > 1+maxUsers
	}
}

// finish does the work that waits, and all that it leads to.
func (t *tracer) finish() *trace {
	for len(t.queue) > 0 && !t.isLost {
		path := t.queue[0]
		t.queue = t.queue[1:]
		source, isOpen := t.home.World().Source(path)
		if isOpen {
			t.files[path], isOpen = t.home.other(path, source)
		}
		if t.isLost = !isOpen; isOpen {
			for _, work := range t.waiting[path] {
				work(t.files[path])
			}
		}
	}
	return t.trace
}

// declarers returns the other files that declare a method of some name. Of many, it keeps those that name one of some classes.
func (t *tracer) declarers(name string, classes []string) []string {
	world := t.home.World()
	if world == nil {
		return nil
	}
	paths, isKnown := world.Users(decl.Declaring(name))
	if t.isLost = t.isLost || !isKnown; len(paths) <= maxDeclarers {
		return paths
	}
	isNear := map[string]bool{}
	for _, class := range classes {
		users, _ := world.Users(class)
		for _, path := range users {
			isNear[path] = true
		}
	}
	return slices.DeleteFunc(paths, func(path string) bool { return !isNear[path] })
}

// implementations visits the methods of some name, in the tracer's own file and some others, that an object of some classes may have.
func (t *tracer) implementations(name string, classes, paths []string) {
	for _, path := range slices.Concat([]string{t.home.file.Path}, paths) {
		t.in(path, func(s side) {
			if s.file.Count(name) == 0 {
				return
			}
			for _, m := range below(s.file.Root, func(n *syntax.Node) bool { return n.Is("method_declaration") && n.Name() == name && !n.Has("static") }) {
				if class := s.Declared(m.Class()); class != nil && s.IsA(class.Self(), classes...) != types.No {
					t.visit(s, m)
				}
			}
		})
	}
}

func (t *tracer) visit(s side, code *syntax.Node) {
	if t.visited[code] || t.isLost {
		return
	}
	if t.visited[code] = true; s.file == t.home.file {
		t.reached[code] = true
	}
	walk([]*syntax.Node{code}, func(n *syntax.Node) {
		switch {
		case isCall(n):
			methods, isComplete := s.Callees(n)
			t.call(s, n, methods, isComplete)
		case n.Is("method_reference"):
			name := n.Name()
			if n.Children[len(n.Children)-1].Is("new") {
				name = decl.Constructor
			}
			methods, isComplete := s.Methods(s.Qualifier(n.Children[0]), name)
			t.call(s, n, methods, isComplete)
		case n.Is("enhanced_for_statement"):
			methods, _ := s.Methods(s.Of(n.Child("value")), "iterator")
			t.call(s, n, methods, true)
		}
	})
}

// call visits what may run where some methods are called.
func (t *tracer) call(s side, n *syntax.Node, methods []types.Method, isComplete bool) {
	if !isComplete { // it could mean any of its name
		t.declarations(t.home, n.Name())
	}
	for _, m := range methods {
		isOwn := m.Owner.Unit != nil
		if isOwn {
			t.in(m.Owner.Path, func(home side) { t.definition(home, m) })
		}
		if !isOverridable(m) || n.Child("object").Is("super") || s.isPlainContainer(n.Child("object")) {
			continue
		}
		paths := append(slices.Sorted(maps.Keys(t.files)), t.queue...)
		if isOwn {
			paths = t.declarers(m.Name, []string{decl.SimpleName(m.Owner.Name)})
		}
		t.implementations(m.Name, []string{m.Owner.Name}, paths)
		if function := s.Functional(m.Owner.Self()); function != nil && function.Name == m.Name && m.Name != "iterator" {
			t.functions(s)
			t.functions(t.home)
		}
	}
}

// definition visits a method of a file, with its overloads. A constructor runs the initialisers, and those of the superclasses.
func (t *tracer) definition(s side, m types.Method) {
	isOwner := func(n *syntax.Node) bool {
		class := s.Declared(n.Class())
		return class == nil || class.Name == m.Owner.Name
	}
	isRun := func(n *syntax.Node) bool { return n.Is("method_declaration") && n.Name() == m.Name && isOwner(n) }
	if m.Name == decl.Constructor {
		isRun = func(n *syntax.Node) bool {
			isSetUp := n.Is("constructor_declaration", "compact_constructor_declaration", "field_declaration") || isInitialiserBlock(n)
			return isSetUp && !isStatic(n) && isOwner(n)
		}
		if above, _ := s.Supertypes(m.Owner.Self()); len(above) > 1 && !t.isSetUp[m.Owner.Name] {
			t.isSetUp[m.Owner.Name] = true
			constructors, _ := s.Methods(above[1], decl.Constructor)
			t.call(s, s.file.Root, constructors, true)
		}
	}
	for _, n := range below(s.file.Root, isRun) {
		t.visit(s, n)
	}
}

// declarations visits every method of some name in a file.
func (t *tracer) declarations(s side, name string) {
	for _, m := range below(s.file.Root, func(n *syntax.Node) bool { return n.IsMethod() && n.Name() == name }) {
		t.visit(s, m)
	}
}

// functions visits every lambda and method reference of a file.
func (t *tracer) functions(s side) {
	t.callsFunction = true
	for _, function := range below(s.file.Root, types.IsFunction) {
		t.visit(s, function)
	}
}
