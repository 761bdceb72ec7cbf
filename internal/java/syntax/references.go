package syntax

import (
	"slices"
	"strings"
)

// Callees returns the methods of the classes around a call that it could mean.
// A call on another object has none. The caller must not change them.
func (f *File) Callees(call *Node) []*Node {
	if object := call.Child("object"); object != nil && !object.Is("this") {
		return nil
	}
	name := call.Name()
	for class := call.Class(); class != nil; class = class.Class() {
		if methods := f.Methods(class, name); len(methods) > 0 {
			return methods
		}
	}
	if f.IsCompact {
		return f.Methods(f.Root, name)
	}
	return nil
}

// Methods returns the methods of a name that a type, or the root of a compact file, declares directly.
func (f *File) Methods(class *Node, name string) []*Node {
	return f.MembersNamed(class, "method_declaration", name)
}

// A memberTable has the members of one type.
type memberTable struct {
	byKind map[string][]*Node
	byName map[[2]string][]*Node
}

func (f *File) membersOf(class *Node) memberTable {
	type key struct{ class *Node }
	return Remember(f, key{class}, func() memberTable {
		table := memberTable{map[string][]*Node{}, map[[2]string][]*Node{}}
		for _, m := range class.Members() {
			name := [2]string{m.Kind, m.Name()}
			table.byKind[m.Kind], table.byName[name] = append(table.byKind[m.Kind], m), append(table.byName[name], m)
		}
		return table
	})
}

// MembersOfKind returns those of a type's Members that are of a kind. The caller must not change them.
func (f *File) MembersOfKind(class *Node, kind string) []*Node {
	return slices.Clip(f.membersOf(class).byKind[kind])
}

// MembersNamed returns those of MembersOfKind that have a name.
func (f *File) MembersNamed(class *Node, kind, name string) []*Node {
	return slices.Clip(f.membersOf(class).byName[[2]string{kind, name}])
}

// An Import is one import declaration.
type Import struct {
	Node *Node
	// Path is the dotted name, which may end in ".*".
	Path   string
	Static bool
}

// Name returns the last part of the path.
func (i Import) Name() string { return i.Path[strings.LastIndexByte(i.Path, '.')+1:] }

// Modules returns the modules that the file imports, with the one that a compact file implies.
func (f *File) Modules() (names []string) {
	for _, n := range f.Root.Children {
		if n.Is("module_import_declaration") {
			names = append(names, Joined(n.Child("module")))
		}
	}
	if f.IsCompact {
		names = append(names, "java.base")
	}
	return names
}

// Imports returns the file's imports in order, without those of modules. The caller must not change them.
func (f *File) Imports() []Import {
	type key struct{}
	return Remember(f, key{}, f.readImports)
}

// ImportsName reports whether one of the imports ends in a name.
func (f *File) ImportsName(name string) bool {
	type key struct{}
	return Remember(f, key{}, func() map[string]bool {
		names := map[string]bool{}
		for _, i := range f.Imports() {
			names[i.Name()] = true
		}
		return names
	})[name]
}

func (f *File) readImports() []Import {
	var imports []Import
	for _, n := range f.Root.Children {
		if n.Is("import_declaration") {
			imports = append(imports, Import{n, Joined(n.Children[1 : len(n.Children)-1]...), n.Children[1].Is("static")})
			if last := &imports[len(imports)-1]; last.Static {
				last.Path = strings.TrimPrefix(last.Path, "static")
			}
		}
	}
	return slices.Clip(imports)
}
