// Package types gives the names and expressions of one file their types, from the file
// itself, its world and the JDK. It runs no compiler. What it cannot resolve is unknown.
package types

import (
	"maps"
	"strconv"
	"strings"

	"github.com/ragrev/ragrev-lsp/internal/java/decl"
	"github.com/ragrev/ragrev-lsp/internal/java/jdk"
	"github.com/ragrev/ragrev-lsp/internal/java/syntax"
)

// The names of classes that the language itself knows.
const (
	Object = "java.lang.Object"
	String = "java.lang.String"
)

// An Answer is Yes or No only if that is certain.
type Answer uint8

// The answers.
const (
	Unknown Answer = iota
	No
	Yes
)

func answer(yes bool) Answer {
	if yes {
		return Yes
	}
	return No
}

// both says whether two things hold together.
func both(a, b Answer) Answer {
	if a == No || b == No {
		return No
	}
	return min(a, b)
}

func (a Answer) String() string { return [...]string{Unknown: "", No: "no", Yes: "yes"}[a] }

// A Resolver answers for one file. Like the file, it is for one goroutine at a time.
type Resolver struct {
	file  *syntax.File
	world decl.World
	unit  *decl.Unit
	// isSnippet is set for code with no package and no imports, as a review comment's often is.
	// A name in it that nothing else has is looked for in the whole JDK.
	isSnippet bool
	// own has the classes that the file declares outside its code. If it is an excerpt, they are those of whole.
	own   map[string]*decl.Class
	whole *Resolver

	dependencies Dependencies

	classes    map[string]*decl.Class // nil for one that is missing
	declared   map[*syntax.Node]*decl.Class
	locals     map[*decl.Class]*syntax.Node
	localNames map[string]bool
	names      map[nameInClass]decl.Type
	imports    map[*decl.Unit]*imports
	ancestry   map[*decl.Class]ancestry
	methods    map[nameInClass][]Method
	inherited  map[[2]string]overloads // by the names of a type without arguments, and of the methods
	types      map[*syntax.Node]decl.Type
	overloads  map[*syntax.Node]overloads
	constants  map[*syntax.Variable]Answer
}

type nameInClass struct {
	name  string
	class *decl.Class
}

// Attach tells a file what lies beyond it, which may be nil. It must be called before anything is asked of the file.
func Attach(f *syntax.File, world decl.World) {
	f.Resolver = &Resolver{file: f, world: world}
}

// AttachExcerpt is Attach for some of a file's text, which may have other imports and other code, but declares no other member.
// It sees the classes of the whole file with all their members.
func AttachExcerpt(excerpt, whole *syntax.File) {
	r := For(whole)
	excerpt.Resolver = &Resolver{file: excerpt, world: r.world, own: r.own, whole: r}
}

// For returns a file's resolver. Without Attach it knows the file and the JDK.
func For(f *syntax.File) *Resolver {
	if f.Resolver == nil {
		Attach(f, nil)
	}
	r, _ := f.Resolver.(*Resolver)
	if r.unit == nil {
		r.start()
	}
	return r
}

func (r *Resolver) start() {
	r.unit = decl.UnitOf(r.file)
	r.isSnippet = r.unit.Package == "" && len(r.unit.Imports) == 0 && len(r.unit.Modules) == 0
	r.classes, r.declared, r.locals = map[string]*decl.Class{}, map[*syntax.Node]*decl.Class{}, map[*decl.Class]*syntax.Node{}
	r.names, r.ancestry, r.methods = map[nameInClass]decl.Type{}, map[*decl.Class]ancestry{}, map[nameInClass][]Method{}
	r.types, r.overloads, r.constants = map[*syntax.Node]decl.Type{}, map[*syntax.Node]overloads{}, map[*syntax.Variable]Answer{}
	r.localNames, r.inherited = map[string]bool{}, map[[2]string]overloads{}
	r.imports, r.dependencies = map[*decl.Unit]*imports{}, Dependencies{}
	for _, n := range r.file.Types() {
		if n.Parent == r.file.Root {
			r.Declared(n)
		} else if isLocal(n) {
			r.localNames[n.Name()] = true
		}
	}
	if r.whole == nil {
		r.own = maps.Clone(r.classes)
	}
}

// isLocal reports whether a class is declared in code, with a name or without.
func isLocal(class *syntax.Node) bool {
	isMember := class.IsType() && class.Parent.Is("class_body", "interface_body", "enum_body_declarations", "annotation_type_body")
	return !isMember && class.Parent.Parent != nil
}

// World returns what was attached, or nil. What is asked of it directly is not among the Dependencies, so that counts as a look at everything.
func (r *Resolver) World() decl.World {
	r.file.LookEverywhere()
	return r.world
}

// Dependencies are the classes that a world was asked for, with nil for each that it lacks.
type Dependencies map[string]*decl.Class

// Dependencies returns those of all answers so far.
func (r *Resolver) Dependencies() Dependencies { return maps.Clone(r.dependencies) }

// StillHas reports whether the world has the very same classes. It asks for each, so that they are this file's too.
func (r *Resolver) StillHas(earlier Dependencies) bool {
	if len(r.dependencies) == 0 {
		r.dependencies = make(Dependencies, len(earlier))
	}
	for name, c := range earlier {
		if r.ofWorld(name) != c {
			return false
		}
	}
	return true
}

func (r *Resolver) ofWorld(name string) *decl.Class {
	c, isAsked := r.dependencies[name]
	if !isAsked && r.world != nil {
		c = r.world.Class(name)
		r.dependencies[strings.Clone(name)] = c // a part of the source would keep all of it in memory
	}
	return c
}

// Release returns the Java release that the file is compiled for, or 0 if that is not known.
func (r *Resolver) Release() int {
	if r.world == nil {
		return 0
	}
	return r.world.Release()
}

// Class returns the class with a full name, or nil.
func (r *Resolver) Class(name string) *decl.Class {
	c, isKnown := r.classes[name]
	if !isKnown && name != "" {
		if own := r.own[name]; own != nil {
			c = new(*own)
			c.Unit = r.unit
		} else if c = r.ofWorld(name); c == nil {
			c = jdk.Class(name)
		}
		r.classes[name] = c
	}
	return c
}

// Declared returns the class of a type's declaration, or of a node that syntax.Node.Class gives. For nil it is nil.
func (r *Resolver) Declared(n *syntax.Node) *decl.Class {
	if c, isKnown := r.declared[n]; isKnown || n == nil {
		return c
	}
	outer := r.Declared(n.Class())
	name := r.unit.Package
	if outer != nil {
		name = outer.Name
	}
	if isLocal(n) { // its place makes its name unique
		name = decl.Qualify(name, strconv.Itoa(n.Start))
	}
	name = decl.Qualify(name, n.Name())
	if r.whole != nil && r.own[name] != nil {
		r.Class(name)
	} else if outer == nil || isLocal(n) || r.classes[name] == nil {
		for _, c := range decl.FromNode(r.file, r.unit, n, name) {
			c.Path, r.classes[c.Name] = r.file.Path, c
		}
	}
	c := r.classes[name]
	if r.declared[n] = c; isLocal(n) {
		r.locals[c] = n
	}
	if n.Is("enum_constant") && outer != nil {
		c.Supers = []decl.Type{outer.Self()}
	}
	c.IsPartial = c.IsPartial || n.Name() == syntax.FragmentClass
	return c
}
