package decl

import (
	"slices"
	"sort"
	"strings"

	"github.com/ragrev/ragrev-lsp/internal/base/text"
	"github.com/ragrev/ragrev-lsp/internal/java/syntax"
)

// FromSource returns the classes that a file declares outside its bodies, each before those
// nested in it. Their strings are parts of the source, which they keep in memory.
func FromSource(f *syntax.File) []*Class {
	unit := UnitOf(f)
	var classes []*Class
	for _, n := range f.Root.Children {
		if n.IsType() && n.Name() != "" {
			classes = append(classes, FromNode(f, unit, n, Qualify(unit.Package, n.Name()))...)
		}
	}
	return classes
}

// Qualify puts a package, which may be the unnamed one, before a name.
func Qualify(pkg, name string) string { return strings.TrimPrefix(pkg+"."+name, ".") }

// UnitOf reads a file's package and imports.
func UnitOf(f *syntax.File) *Unit {
	unit := &Unit{Modules: f.Modules()}
	for _, n := range f.Root.Children {
		if !n.Is("package_declaration") {
			continue
		} else if items := n.Items(); len(items) > 0 {
			unit.Package = syntax.Joined(items[len(items)-1])
		}
	}
	for _, i := range f.Imports() {
		if i.Static {
			unit.StaticImports = append(unit.StaticImports, i.Path)
		} else {
			unit.Imports = append(unit.Imports, i.Path)
		}
	}
	return unit
}

var kinds = map[string]Kind{"interface_declaration": Interface, "enum_declaration": Enum, "record_declaration": Record, "annotation_type_declaration": Annotation}

// FromNode returns the class of a type's declaration or of an anonymous class, and then those nested in it.
func FromNode(f *syntax.File, unit *Unit, n *syntax.Node, name string) []*Class {
	c := &Class{Header: headerOf(n, name), Kind: kinds[n.Kind], Package: unit.Package, Unit: unit, TypeParams: TypeParamsOf(n), Supers: supersOf(n)}
	classes := []*Class{c}
	members := n.Members()
	for _, m := range members {
		switch {
		case m.IsType() && m.Name() != "":
			classes = append(classes, FromNode(f, unit, m, name+"."+m.Name())...)
		case m.Is("field_declaration", "constant_declaration"):
			c.Fields = append(c.Fields, fieldsOf(m)...)
		case m.Is("enum_constant"):
			c.Fields = append(c.Fields, Field{Header: Header{Name: m.Name(), Modifiers: Public | Static | Final}, Type: Named(n.Name())})
		case m.Is("method_declaration", "constructor_declaration", "annotation_type_element_declaration"):
			c.Methods = append(c.Methods, MethodOf(m))
		}
	}
	c.IsPartial = hasBrokenMember(f, n, members)
	classes = append(classes, addLombokMembers(c)...)
	addImpliedMembers(c, n)
	return classes
}

// hasBrokenMember reports whether a syntax problem lies in a class, but in no method's body.
func hasBrokenMember(f *syntax.File, class *syntax.Node, members []*syntax.Node) bool {
	return slices.ContainsFunc(f.ProblemsIn(class.Span), func(p text.Span) bool {
		i := sort.Search(len(members), func(i int) bool { return members[i].Start >= p.Start }) - 1
		if i < 0 {
			return true
		}
		body := members[i].Child("body")
		return body == nil || p.Start <= body.Start || body.End <= p.End
	})
}

var keywords = map[string]Modifiers{"public": Public, "protected": Protected, "private": Private, "static": Static, "final": Final, "abstract": Abstract}

func headerOf(n *syntax.Node, name string) Header {
	h := Header{Name: name}
	for _, modifier := range n.Modifiers() {
		if h.Modifiers |= keywords[modifier.Text]; modifier.Text == "" {
			h.Annotations = append(h.Annotations, modifier.Name())
		}
	}
	inInterface := n.Parent.Is("interface_body", "annotation_type_body")
	if inInterface && !h.Has(Private) {
		h.Modifiers |= Public
	}
	switch {
	case n.Is("constant_declaration"), n.Is("record_declaration"):
		h.Modifiers |= Static | Final
	case n.IsType() && (inInterface || !n.Is("class_declaration")):
		h.Modifiers |= Static
	case inInterface && n.Child("body") == nil:
		h.Modifiers |= Abstract
	}
	return h
}

func supersOf(n *syntax.Node) (supers []Type) {
	if n.Is("object_creation_expression") {
		return []Type{TypeOf(n.Child("type"))}
	}
	for _, clause := range n.Children {
		if clause.Is("superclass", "super_interfaces", "extends_interfaces") {
			supers = append(supers, typesIn(clause)...)
		}
	}
	return supers
}

// typesIn returns the types that a clause lists.
func typesIn(clause *syntax.Node) (types []Type) {
	for _, item := range clause.Items() {
		if item.Is("type_list") {
			return typesIn(item)
		}
		types = append(types, TypeOf(item))
	}
	return types
}

// TypeOf returns a type as it is written, or the unknown one for a node that is no type.
func TypeOf(n *syntax.Node) Type {
	if n.Is("type_identifier", "integral_type", "floating_point_type", "boolean_type", "void_type", "identifier") {
		return Named(n.Text)
	}
	switch items := n.Items(); {
	case n.Is("array_type"):
		return WithDimensions(TypeOf(n.Child("element")), n)
	case n.Is("wildcard"):
		return wildcardOf(n)
	case len(items) == 0:
	case n.Is("annotated_type"):
		return TypeOf(items[len(items)-1])
	case n.Is("scoped_type_identifier"):
		return Named(TypeOf(items[0]).Name + "." + n.Name())
	case n.Is("generic_type") && len(items) == 2:
		return Named(TypeOf(items[0]).Name, typesIn(items[1])...)
	}
	return Type{}
}

func wildcardOf(n *syntax.Node) Type {
	t := TypeOf(n.Children[len(n.Children)-1])
	if !t.IsKnown() {
		t = Named("java.lang.Object")
	}
	t.Variance = Extends
	if slices.ContainsFunc(n.Children, func(child *syntax.Node) bool { return child.Is("super") }) {
		t.Variance = Super
	}
	return t
}

// WithDimensions adds to a type the brackets that a node has, as in "int a[]" or "new int[2][]".
func WithDimensions(t Type, n *syntax.Node) Type {
	for _, child := range n.Children {
		if child.Is("dimensions", "dimensions_expr") {
			for _, bracket := range child.Children {
				if bracket.Is("[") {
					t.Dims++
				}
			}
		}
	}
	return t
}

// TypeParamsOf returns the type variables that a class or a method declares, each with its first bound.
func TypeParamsOf(n *syntax.Node) (params []Type) {
	list := slices.IndexFunc(n.Children, func(child *syntax.Node) bool { return child.Is("type_parameters") })
	if list < 0 {
		return nil
	}
	for _, param := range n.Children[list].Items() {
		variable := Type{IsVariable: true}
		for _, part := range param.Items() {
			if part.Is("type_identifier") {
				variable.Name = part.Text
			} else if bounds := typesIn(part); part.Is("type_bound") && len(bounds) > 0 {
				variable.Args = bounds[:1]
			}
		}
		params = append(params, variable)
	}
	return params
}

func fieldsOf(n *syntax.Node) (fields []Field) {
	for _, d := range n.Children {
		if d.Field != "declarator" {
			continue
		}
		field := Field{Header: headerOf(n, d.Name()), Type: WithDimensions(TypeOf(n.Child("type")), d)}
		if value := d.Child("value"); value != nil && field.Has(Final) && (field.Type.IsPrimitive() || field.Type.Is("String", "java.lang.String")) {
			field.IsConstant = !value.HasDescendant("argument_list", "array_access", "null_literal", "this", "assignment_expression", "update_expression", "switch_expression")
			if field.IsConstant && !value.Is("identifier") {
				field.Value = value.Text
			}
		}
		fields = append(fields, field)
	}
	return fields
}

// MethodOf reads the declaration of a method or a constructor.
func MethodOf(n *syntax.Node) Method {
	m := Method{Header: headerOf(n, n.Name()), TypeParams: TypeParamsOf(n), Result: WithDimensions(TypeOf(n.Child("type")), n)}
	if n.Is("constructor_declaration") {
		m.Name = Constructor
	}
	for _, param := range n.Child("parameters").Items() {
		if param.Is("formal_parameter", "spread_parameter") {
			m.Params = append(m.Params, ParameterType(param))
		}
		if param.Is("spread_parameter") {
			m.Modifiers |= Varargs
		}
	}
	for _, clause := range n.Children {
		if clause.Is("throws") {
			m.Throws = typesIn(clause)
		}
	}
	return m
}

// ParameterType returns a parameter's type as it is written. That of "T... a" is an array.
func ParameterType(param *syntax.Node) Type {
	if !param.Is("spread_parameter") {
		return WithDimensions(TypeOf(param.Child("type")), param)
	}
	t := TypeOf(param.Children[len(param.Modifiers())])
	t.Dims++
	return t
}
