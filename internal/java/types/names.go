package types

import (
	"slices"
	"strings"

	"github.com/ragrev/ragrev-lsp/internal/java/decl"
	"github.com/ragrev/ragrev-lsp/internal/java/jdk"
	"github.com/ragrev/ragrev-lsp/internal/java/syntax"
)

// A scope returns what the simple name of a type means in some place, or the unknown type.
type scope func(simple string) decl.Type

// Resolve returns what a type that is written as t would mean at a node. A name that
// means nothing known stays as it is, and has no class.
func (r *Resolver) Resolve(t decl.Type, at *syntax.Node) decl.Type {
	return r.resolve(t, func(simple string) decl.Type { return r.Lookup(simple, at) })
}

func (r *Resolver) resolve(t decl.Type, in scope) decl.Type {
	if !t.IsKnown() || decl.Named(t.Name).IsPrimitive() {
		return t
	}
	part, rest, isQualified := strings.Cut(t.Name, ".")
	resolved := in(part)
	if !resolved.IsKnown() {
		resolved = decl.Named(part)
	}
	for isQualified {
		part, rest, isQualified = strings.Cut(rest, ".")
		member := r.memberClass(r.Class(resolved.Name), part)
		if resolved = decl.Named(resolved.Name + "." + part); member != nil {
			resolved.Name = member.Name
		}
	}
	if !resolved.IsVariable {
		for _, arg := range t.Args {
			resolved.Args = append(resolved.Args, r.resolve(arg, in))
		}
	}
	resolved.Dims, resolved.Variance = t.Dims, t.Variance
	return resolved
}

// inClass returns the scope of a class's members, with a method's type parameters. It is nil where names are resolved already.
func (r *Resolver) inClass(c *decl.Class, params []decl.Type) scope {
	if c.Unit == nil {
		return nil
	}
	return r.withVariables(params, func(simple string) decl.Type { return r.lookupInClass(simple, c) })
}

func (r *Resolver) resolveAll(types []decl.Type, in scope) []decl.Type {
	resolved := slices.Clone(types)
	for i, t := range types {
		if in != nil {
			resolved[i] = r.resolve(t, in)
		}
	}
	return resolved
}

// withVariables puts type variables in front of a scope. A bound loses its arguments, in which the variable may recur.
func (r *Resolver) withVariables(params []decl.Type, outer scope) scope {
	return func(simple string) decl.Type {
		i := slices.IndexFunc(params, func(p decl.Type) bool { return p.Name == simple })
		if i < 0 {
			return outer(simple)
		}
		variable := decl.Type{Name: simple, IsVariable: true}
		for _, bound := range params[i].Args {
			others := slices.Delete(slices.Clone(params), i, i+1)
			variable.Args = []decl.Type{r.resolve(decl.Named(bound.Name), r.withVariables(others, outer))}
		}
		return variable
	}
}

// Lookup returns what the simple name of a type means at a node, or the unknown type.
func (r *Resolver) Lookup(simple string, at *syntax.Node) decl.Type {
	for n := at; n != nil && n.Parent != nil; n = n.Parent {
		switch parent := n.Parent; {
		case parent.IsClassBody():
			return r.lookupInClass(simple, r.Declared(parent.Parent))
		case parent.IsMethod() || parent.IsType():
			params := decl.TypeParamsOf(parent)
			if slices.ContainsFunc(params, func(p decl.Type) bool { return p.Name == simple }) {
				return r.withVariables(params, func(other string) decl.Type { return r.Lookup(other, parent) })(simple)
			}
		case parent.IsBlock() && parent.Parent != nil && r.localNames[simple]:
			if i := slices.IndexFunc(parent.Children, func(other *syntax.Node) bool { return other.IsType() && other.Name() == simple }); i >= 0 {
				return decl.Named(r.Declared(parent.Children[i]).Name)
			}
		}
	}
	return r.lookupInUnit(simple, r.unit)
}

func (r *Resolver) lookupInClass(simple string, c *decl.Class) decl.Type {
	key := nameInClass{simple, c}
	t, isKnown := r.names[key]
	if !isKnown {
		t = r.withVariables(c.TypeParams, func(simple string) decl.Type {
			if member := r.memberClass(c, simple); member != nil {
				return decl.Named(member.Name)
			}
			return r.lookupAround(simple, c)
		})(simple)
		r.names[key] = t
	}
	return t
}

// lookupAround looks in the scope in which a class is declared.
func (r *Resolver) lookupAround(simple string, c *decl.Class) decl.Type {
	if n := r.locals[c]; n != nil {
		return r.Lookup(simple, n)
	}
	if outer := r.Class(c.Outer()); outer != nil && outer.Unit != nil {
		return r.lookupInClass(simple, outer)
	}
	return r.lookupInUnit(simple, c.Unit)
}

// memberClass returns the class that another has nested in it or inherits, or nil.
func (r *Resolver) memberClass(c *decl.Class, simple string) *decl.Class {
	if c == nil {
		return nil
	}
	if own := r.Class(c.Name + "." + simple); own != nil {
		return own
	}
	for _, ancestor := range r.ancestryOf(c).types {
		if inherited := r.Class(ancestor.Name + "." + simple); inherited != nil && !inherited.Has(decl.Private) {
			return inherited
		}
	}
	return nil
}

func (r *Resolver) lookupInUnit(simple string, unit *decl.Unit) decl.Type {
	imports := r.importsOf(unit)
	if path, isImported := imports.classes[simple]; isImported {
		return decl.Named(path)
	}
	for _, owner := range r.staticOwners(unit, simple) {
		if member := r.memberClass(r.Class(owner), simple); member != nil {
			return decl.Named(member.Name)
		}
	}
	candidates := []string{decl.Qualify(unit.Package, simple)}
	for _, prefix := range imports.wildcards {
		candidates = append(candidates, prefix+simple)
	}
	candidates = append(candidates, "java.lang."+simple)
	for _, module := range unit.Modules {
		for _, pkg := range jdk.Packages(module) {
			if name := pkg + "." + simple; jdk.Class(name) != nil && !slices.Contains(jdk.Class(name).Annotations, jdk.Removed) {
				candidates = append(candidates, name)
			}
		}
	}
	if unit == r.unit && r.isSnippet {
		candidates = append(candidates, slices.DeleteFunc(slices.Clone(jdk.Named(simple)), isUncommon)...)
	}
	for _, name := range candidates {
		if c := r.Class(name); c != nil && (c.Has(decl.Public|decl.Protected) || c.Package == unit.Package) {
			return decl.Named(name)
		}
	}
	return decl.Type{}
}

// isUncommon reports whether a class of the JDK is less likely to be meant than a project's own of that name, such as Label or Node.
func isUncommon(name string) bool {
	return !slices.ContainsFunc([]string{"java.util.", "java.io.", "java.nio.", "java.math.", "java.time.", "java.text.", "java.net.", "java.sql.", "javax.crypto."},
		func(prefix string) bool { return strings.HasPrefix(name, prefix) })
}

// imports are those of one file, by the names that they supply.
type imports struct {
	classes map[string]string
	// wildcards end in a dot.
	wildcards []string
	// owners has the classes of the static imports, with those of wildcards under "*".
	owners map[string][]string
}

func (r *Resolver) importsOf(unit *decl.Unit) *imports {
	if known := r.imports[unit]; known != nil {
		return known
	}
	all := &imports{classes: make(map[string]string, len(unit.Imports)), owners: map[string][]string{}}
	for _, path := range unit.Imports {
		if prefix, isWildcard := strings.CutSuffix(path, "*"); isWildcard {
			all.wildcards = append(all.wildcards, prefix)
		} else if simple := decl.SimpleName(path); all.classes[simple] == "" {
			all.classes[simple] = path
		}
	}
	for _, path := range unit.StaticImports {
		if dot := strings.LastIndexByte(path, '.'); dot >= 0 {
			all.owners[path[dot+1:]] = append(all.owners[path[dot+1:]], path[:dot])
		}
	}
	r.imports[unit] = all
	return all
}

// staticOwners returns the classes from which a static import may supply a name, those that spell it out first.
func (r *Resolver) staticOwners(unit *decl.Unit, simple string) []string {
	owners := r.importsOf(unit).owners
	return slices.Concat(owners[simple], owners["*"])
}
