package syntax

import (
	"slices"
	"strings"
)

// Callees returns the methods of the classes around a call that it could mean.
// A call on another object has none.
func (f *File) Callees(call *Node) []*Node {
	if object := call.Child("object"); object != nil && !object.Is("this") {
		return nil
	}
	name := call.Name()
	for class := call.Class(); class != nil; class = class.Class() {
		if methods := class.Methods(name); len(methods) > 0 {
			return methods
		}
	}
	if f.IsCompact {
		return f.Root.Methods(name)
	}
	return nil
}

// Methods returns the methods of a name that a type, or the root of a compact file, declares directly.
func (n *Node) Methods(name string) []*Node {
	return slices.DeleteFunc(n.Members(), func(m *Node) bool { return m.Kind != "method_declaration" || m.Name() != name })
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

// Imports returns the file's imports in order, without those of modules.
func (f *File) Imports() []Import {
	var imports []Import
	for _, n := range f.Root.Children {
		if n.Is("import_declaration") {
			imports = append(imports, Import{n, Joined(n.Children[1:len(n.Children)-1]...), n.Children[1].Is("static")})
			if last := &imports[len(imports)-1]; last.Static {
				last.Path = strings.TrimPrefix(last.Path, "static")
			}
		}
	}
	return imports
}
