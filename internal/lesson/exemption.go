package lesson

import (
	"cmp"
	"slices"
	"strings"

	"github.com/ragrev/ragrev-lsp/internal/java/decl"
	"github.com/ragrev/ragrev-lsp/internal/java/syntax"
	"github.com/ragrev/ragrev-lsp/internal/java/types"
	"github.com/ragrev/ragrev-lsp/internal/lesson/pattern"
)

// isSuppressed reports whether an annotation around a match turns its lesson off. A class's also covers the imports above it.
func (m Match) isSuppressed() bool {
	f, n := m.Site.File, m.Site.Node
	if f.Count("SuppressWarnings")+f.Count("SuppressFBWarnings") == 0 {
		return false
	}
	if n.Is(syntax.LineKind) {
		n = f.Root.Innermost(m.Span.Start)
	} else if n.Is("import_declaration") {
		n = cmp.Or(firstType(f), n)
	}
	return n.Enclosing(func(declaration *syntax.Node) bool {
		return slices.ContainsFunc(declaration.Modifiers(), func(annotation *syntax.Node) bool {
			return slices.ContainsFunc(suppressedKeys(f, annotation), m.isNamedBy)
		})
	}) != nil
}

// firstType returns the first of a file's top-level types, or nil.
func firstType(f *syntax.File) *syntax.Node {
	type key struct{}
	return syntax.Remember(f, key{}, func() *syntax.Node {
		if i := slices.IndexFunc(f.Root.Children, (*syntax.Node).IsType); i >= 0 {
			return f.Root.Children[i]
		}
		return nil
	})
}

// suppressedKeys returns the strings of a @SuppressWarnings, or of SpotBugs's annotation for the same.
func suppressedKeys(f *syntax.File, annotation *syntax.Node) (keys []string) {
	if annotation.Text != "" {
		return nil
	}
	if name := syntax.Tokens(annotation.Child("name")); len(name) == 0 || !slices.Contains([]string{"SuppressWarnings", "SuppressFBWarnings"}, name[len(name)-1]) {
		return nil
	}
	annotation.Child("arguments").Walk(func(n *syntax.Node) bool {
		if literal := types.For(f).Literal(n); literal != "" {
			keys = append(keys, strings.Trim(literal, `"`))
		}
		return n.Child("key").Name() != "justification"
	})
	return keys
}

// isNamedBy reports whether a key of @SuppressWarnings covers a match. What is before a colon, as in "java:S1155", is a tool's name.
func (m Match) isNamedBy(key string) bool {
	key = strings.ToLower(key[strings.IndexByte(key, ':')+1:])
	isGeneral := key == "all" || key == "unused" && m.IsAboutUnused()
	return isGeneral || m.HasID(key) || slices.ContainsFunc(m.SuppressedBy, func(own string) bool {
		own = strings.ToLower(own)
		return own == key || strings.HasPrefix(own, key+".") // "PMD" covers each of its rules
	})
}

// suitsRelease reports whether the file's Java release still has the flaw, and has the classes and methods that are asked for.
func (m Match) suitsRelease() bool {
	if m.ObsoleteFrom == 0 && m.Kind != Code {
		return true
	}
	r, n := types.For(m.Site.File), m.Site.Node
	release := r.Release()
	if release == 0 {
		return true
	} else if m.ObsoleteFrom > 0 && release >= m.ObsoleteFrom {
		return false
	}
	if len(m.Fixes) == 0 {
		return !areAllNewer(r, r.Qualifier(n.Child("object")), m.Add, -1, release)
	}
	_, holes := m.Fixes[0].Before.Match(n)
	return !m.usesNewerAPI(m.Fixes[0], m.Fixes[0].After, holes, release)
}

// usesNewerAPI reports whether part of a fix's template names a class or a method that the JDK got after a release.
func (m Match) usesNewerAPI(fix Fix, part pattern.Run, holes pattern.Holes, release int) bool {
	r := types.For(m.Site.File)
	typeOf := func(p *pattern.Pattern) decl.Type {
		if p.Hole > 0 && p.Hole <= len(holes) && holes[p.Hole-1] != nil {
			return r.Qualifier(holes[p.Hole-1][0])
		} else if !p.IsName() || !syntax.Capitalised(p.Text) {
			return decl.Type{}
		} else if i := slices.IndexFunc(fix.Imports, func(path string) bool { return decl.SimpleName(path) == p.Text }); i >= 0 {
			return decl.Named(fix.Imports[i])
		} else if t := r.Lookup(p.Text, m.Site.Node); t.IsKnown() {
			return t
		}
		return types.CommonClass(p.Text)
	}
	return slices.ContainsFunc(part, func(p *pattern.Pattern) bool {
		if c := r.Class(typeOf(p).Name); c != nil && p.Hole == 0 && c.Since > release {
			return true
		}
		if p.Kind == "method_invocation" && len(p.Children) == 4 {
			arguments := -1
			if list := p.Children[3].Children; list != nil {
				arguments = (len(list) - 1) / 2
			}
			if areAllNewer(r, typeOf(p.Children[0]), p.Children[2].Text, arguments, release) {
				return true
			}
		}
		return m.usesNewerAPI(fix, p.Children, holes, release)
	})
}

// areAllNewer reports whether a type has methods of a name for so many arguments (any, if that is negative), and none that a release has.
func areAllNewer(r *types.Resolver, t decl.Type, name string, arguments, release int) bool {
	methods, _ := r.Methods(t, name)
	methods = slices.DeleteFunc(methods, func(m types.Method) bool {
		return arguments >= 0 && len(m.Params) != arguments && !m.Has(decl.Varargs)
	})
	return len(methods) > 0 && !slices.ContainsFunc(methods, func(m types.Method) bool { return m.Since <= release })
}
