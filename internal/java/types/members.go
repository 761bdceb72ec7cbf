package types

import (
	"cmp"
	"slices"

	"github.com/ragrev/ragrev-lsp/internal/java/decl"
	"github.com/ragrev/ragrev-lsp/internal/java/syntax"
)

// A Field is a field with its type resolved, as the type that it was asked of sees it.
type Field struct {
	decl.Field
	Owner *decl.Class
}

// A Method is a method or a constructor with its types resolved, as the type that it was asked of sees them.
type Method struct {
	decl.Method
	Owner *decl.Class
}

// Field returns the field that a type has or inherits, or nil.
func (r *Resolver) Field(t decl.Type, name string) *Field {
	all, _ := r.Supertypes(t)
	for _, owner := range all {
		c := r.Class(owner.Name)
		if c == nil || owner.Dims > 0 {
			continue
		}
		if named := positionsOf(r, c.Fields, name, func(f *decl.Field) string { return f.Name }); len(named) > 0 {
			field := c.Fields[named[0]]
			field.Type = captured(bindingsOf(c, owner).apply(r.resolveAll([]decl.Type{field.Type}, r.inClass(c, nil))[0]))
			return &Field{field, c}
		}
	}
	return nil
}

// fewMembers is how many fields or methods are searched faster than they are indexed.
const fewMembers = 200

// positionsOf returns where a class's fields, or its methods, have a name.
func positionsOf[Member any](r *Resolver, all []Member, name string, nameOf func(*Member) string) (positions []int) {
	if len(all) <= fewMembers {
		for i := range all {
			if nameOf(&all[i]) == name {
				positions = append(positions, i)
			}
		}
		return positions
	}
	return syntax.Remember(cmp.Or(r.whole, r).file, membersKey[Member]{&all[0]}, func() map[string][]int {
		byName := map[string][]int{}
		for i := range all {
			byName[nameOf(&all[i])] = append(byName[nameOf(&all[i])], i)
		}
		return byName
	})[name]
}

type membersKey[Member any] struct{ first *Member }

// FieldOf returns the field that a name or a field access refers to, or nil.
func (r *Resolver) FieldOf(n *syntax.Node) *Field {
	if n.Is("field_access") {
		return r.Field(r.Qualifier(n.Child("object")), n.Name())
	}
	v := r.file.Variable(n)
	if !n.Is("identifier") {
		return nil
	}
	if n.Parent.Is("switch_label") {
		selector := r.Of(n.Enclosing(func(a *syntax.Node) bool { return a.Is("switch_expression") }).Child("condition"))
		if c := r.Class(selector.Name); c != nil && c.Kind == decl.Enum {
			return r.Field(selector, n.Text)
		}
	}
	for class := n.Class(); class != nil; class = class.Class() {
		if v != nil && v.Kind != syntax.Field && class.Contains(v.Name.Span) {
			return nil
		}
		c := r.Declared(class)
		if field := r.Field(r.self(c), n.Text); field != nil && isInherited(field.Modifiers, field.Owner, c) {
			return field
		}
	}
	for _, owner := range r.staticOwners(r.unit, n.Text) {
		if field := r.Field(decl.Named(owner), n.Text); field != nil && v == nil {
			return field
		}
	}
	return nil
}

// isInherited reports whether a class has a member that it or one of its supertypes declares.
func isInherited(member decl.Modifiers, owner, c *decl.Class) bool {
	return owner == c || member.Has(decl.Public|decl.Protected) || !member.Has(decl.Private) && owner.Package == c.Package
}

// self returns the type of "this" in a class of this file.
func (r *Resolver) self(c *decl.Class) decl.Type {
	if c == nil {
		return decl.Type{}
	}
	return decl.Named(c.Name, r.resolveAll(c.TypeParams, r.inClass(c, nil))...)
}

// Methods returns the methods of a name that a type has or inherits, without those that are
// overridden. IsComplete says that there is no other. Constructors are named decl.Constructor.
func (r *Resolver) Methods(t decl.Type, name string) (methods []Method, isComplete bool) {
	if len(t.Args) > 0 || t.IsVariable || t.Dims > 0 || t.Variance != decl.Exact {
		return r.findMethods(t, name)
	}
	key := [2]string{t.Name, name}
	known, isKnown := r.inherited[key]
	if !isKnown {
		known.methods, known.isComplete = r.findMethods(t, name)
		r.inherited[key] = known
	}
	return slices.Clone(known.methods), known.isComplete
}

func (r *Resolver) findMethods(t decl.Type, name string) (methods []Method, isComplete bool) {
	all, isComplete := r.Supertypes(t)
	if name == decl.Constructor && len(all) > 0 {
		all, isComplete = all[:1], r.Class(all[0].Name) != nil
	}
	for i, owner := range all {
		c := r.Class(owner.Name)
		if c == nil || owner.Dims > 0 {
			continue
		}
		isComplete = isComplete && !c.IsPartial
		bound, below := bindingsOf(c, owner), methods
		for _, m := range r.ownMethods(c, name) {
			m = m.with(bound)
			isPassedOn := !m.Has(decl.Private) && (c.Kind != decl.Interface || !m.Has(decl.Static))
			if (i == 0 || isPassedOn) && !slices.ContainsFunc(below, func(other Method) bool { return other.Owner != c && other.hasParamsOf(m) }) {
				methods = append(methods, m)
			}
		}
	}
	return methods, isComplete
}

// ownVariable starts the name of a method's own type variable, so that none of its caller's is taken for it.
const ownVariable = "'"

func (r *Resolver) ownMethods(c *decl.Class, name string) []Method {
	key := nameInClass{name, c}
	methods, isKnown := r.methods[key]
	if isKnown {
		return methods
	}
	for _, i := range positionsOf(r, c.Methods, name, func(m *decl.Method) string { return m.Name }) {
		methods = append(methods, r.resolveMethod(c.Methods[i], c))
	}
	r.methods[key] = methods
	return methods
}

func (r *Resolver) resolveMethod(declared decl.Method, c *decl.Class) Method {
	m, in := Method{declared, c}, r.inClass(c, declared.TypeParams)
	m.Params, m.Throws, m.Result = r.resolveAll(m.Params, in), r.resolveAll(m.Throws, in), r.resolveAll([]decl.Type{m.Result}, in)[0]
	renamed := bindings{}
	m.TypeParams = r.resolveAll(m.TypeParams, in)
	for i, variable := range m.TypeParams {
		m.TypeParams[i].Name = ownVariable + variable.Name
		renamed[variable.Name] = m.TypeParams[i]
	}
	return m.with(renamed)
}

func (m Method) with(bound bindings) Method {
	if len(bound) > 0 {
		m.Params, m.Throws, m.Result = bound.applyAll(m.Params), bound.applyAll(m.Throws), bound.apply(m.Result)
	}
	return m
}

// hasParamsOf takes a type that is unknown, as those of a raw type are, to match one that is unknown too.
func (m Method) hasParamsOf(other Method) bool {
	return slices.EqualFunc(m.Params, other.Params, func(a, b decl.Type) bool { return erasure(a) == erasure(b) })
}

// MethodOf returns the method or constructor that a node of this file declares.
func (r *Resolver) MethodOf(n *syntax.Node) Method {
	owner := r.Declared(n.Class())
	if owner == nil {
		owner = &decl.Class{Unit: r.unit, Package: r.unit.Package, IsPartial: true}
	}
	return r.resolveMethod(decl.MethodOf(n), owner)
}

// Overrides says whether a method of this file overrides or implements another.
func (r *Resolver) Overrides(n *syntax.Node) Answer {
	if n.Has("@Override") {
		return Yes
	} else if !n.Is("method_declaration") || n.Has("static", "private") {
		return No
	}
	m := r.MethodOf(n)
	all, isComplete := r.Supertypes(r.self(m.Owner))
	for _, above := range all[min(1, len(all)):] {
		inherited, isListed := r.Methods(above, m.Name)
		for _, other := range inherited {
			if other.Has(decl.Private|decl.Static) || len(other.Params) != len(m.Params) {
				continue
			} else if other.hasParamsOf(m) {
				return Yes
			}
			isListed = isListed && !slices.ContainsFunc(other.Params, func(t decl.Type) bool { return !t.IsKnown() })
		}
		isComplete = isComplete && isListed
	}
	if !isComplete || m.Owner.IsPartial {
		return Unknown
	}
	return No
}

// Functional returns the one abstract method of an interface, which a lambda would implement, or nil.
func (r *Resolver) Functional(t decl.Type) *Method {
	all, _ := r.Supertypes(t)
	var found *Method
	for _, owner := range all {
		c := r.Class(owner.Name)
		if owner.Is(Object) {
			continue
		} else if c == nil || c.Kind != decl.Interface || owner.Dims > 0 {
			return nil
		}
		for _, declared := range c.Methods {
			if !declared.Has(decl.Abstract) || slices.Contains([]string{"equals", "hashCode", "toString"}, declared.Name) || found != nil && found.Name == declared.Name {
				continue
			}
			methods, _ := r.Methods(t, declared.Name)
			if i := slices.IndexFunc(methods, func(m Method) bool { return m.Has(decl.Abstract) }); i >= 0 && found != nil {
				return nil
			} else if i >= 0 {
				found = &methods[i]
			}
		}
	}
	return found
}
