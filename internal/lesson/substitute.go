package lesson

import (
	"path"
	"slices"
	"strings"

	"github.com/ragrev/ragrev-lsp/internal/java/decl"
	"github.com/ragrev/ragrev-lsp/internal/java/syntax"
	"github.com/ragrev/ragrev-lsp/internal/java/types"
	"github.com/ragrev/ragrev-lsp/internal/lesson/pattern"
)

// A Substitute says where code can give way to particular classes and members, as a migration or a reuse asks.
type Substitute struct {
	// Replaces is what the target's names must mean.
	Replaces []Symbol `json:"replaces,omitempty"`
	// Needs is what the project must still declare.
	Needs []Symbol `json:"needs,omitempty"`
	// Roots are the source roots that are compiled against the substitute. Without any, all are.
	Roots []string `json:"roots,omitempty"`
	// Reused is set if it is a helper or a constant, which is the first of Needs.
	Reused *Reused `json:"reused,omitempty"`
}

// SourceRoot returns the folder in which a file's package starts.
func SourceRoot(file, pkg string) string {
	root, _ := strings.CutSuffix("/"+path.Dir(file), "/"+strings.ReplaceAll(pkg, ".", "/"))
	return path.Clean("./" + root)
}

// canSubstitute reports whether a match's code means what its lesson is about, and can reach what is to replace it.
func (m Match) canSubstitute() bool {
	s, f := m.Substitute, m.Site.File
	if s == nil {
		return true
	}
	if s.Roots != nil && !slices.Contains(s.Roots, SourceRoot(f.Path, packageOf(f))) {
		return false
	}
	if slices.ContainsFunc(s.Needs, func(needed Symbol) bool { return !isVisible(f, needed) }) {
		return false
	}
	if m.Site.Node.Is("import_declaration") {
		return !m.implementsSubstitute() && !m.servesOldAPI()
	} else if len(m.Fixes) == 0 {
		return false
	}
	covered, holes := m.Fixes[0].Before.Match(m.Site.Node)
	references := ReferencesOf(f, m.Fixes[0].Before, covered)
	if !references.IsPortable || !slices.Equal(references.Symbols, s.Replaces) {
		return false
	} else if s.Reused != nil {
		return m.canReuse(covered, holes, references)
	}
	return !m.implementsSubstitute() && !m.servesOldAPI()
}

// servesOldAPI reports whether a site is deprecated itself, or is an import for code that says it uses what is deprecated.
func (m Match) servesOldAPI() bool {
	f, n := m.Site.File, m.Site.Node
	if n.Is("import_declaration") {
		if slices.ContainsFunc(m.SuppressedBy, f.HasString) {
			return true
		}
		n = f.Root.Find((*syntax.Node).IsType)
	}
	return n.Enclosing(func(declaration *syntax.Node) bool { return declaration.Has("@Deprecated") }) != nil
}

// implementsSubstitute reports whether a site is part of the old or the new API itself, either of which may rest on the other.
func (m Match) implementsSubstitute() bool {
	f := m.Site.File
	isOwnClass := func(s Symbol) bool {
		name, _ := s.Parts()
		class := types.For(f).Class(name)
		return class != nil && class.Unit != nil && class.Path == f.Path
	}
	method := m.Site.Node.Enclosing((*syntax.Node).IsMethod).Name()
	return slices.ContainsFunc(slices.Concat(m.Substitute.Needs, m.Substitute.Replaces), isOwnClass) ||
		slices.ContainsFunc(m.Fixes, func(fix Fix) bool { return slices.Contains(texts(fix.After, (*pattern.Pattern).IsName), method) })
}

// isVisible reports whether a symbol is declared, and may be named in a file.
func isVisible(f *syntax.File, s Symbol) bool {
	r := types.For(f)
	name, member := s.Parts()
	class := r.Class(name)
	if class == nil {
		return false
	}
	for c := class; c != nil; c = r.Class(c.Outer()) {
		if !canAccess(f, c.Header, c) {
			return false
		}
	}
	if member == "" {
		return true
	} else if field := r.Field(decl.Named(name), member); field != nil && canAccess(f, field.Header, field.Owner) {
		return true
	}
	methods, _ := r.Methods(decl.Named(name), member)
	return slices.ContainsFunc(methods, func(m types.Method) bool { return canAccess(f, m.Header, m.Owner) })
}

// canAccess takes what is protected for package-private.
func canAccess(f *syntax.File, declared decl.Header, owner *decl.Class) bool {
	return declared.Has(decl.Public) || owner.Path == f.Path || owner.Package == packageOf(f) && !declared.Has(decl.Private)
}

// Word returns a name or a literal that all code has which matches a target, the longer the better, or "".
// A class before a call is none, since a static import makes it needless.
func (t Target) Word() (word string) {
	leaves := t.Shape.Leaves()
	for i, leaf := range leaves {
		isQualifier := i+1 < len(leaves) && leaves[i+1].Text == "."
		if (leaf.IsName() && !isQualifier || len(leaves) == 1) && len(leaf.Text) > len(word) {
			word = leaf.Text
		}
	}
	return word
}

// NamesCommonClass reports whether the target names a well-known class, of which a project may have a namesake.
func (t Target) NamesCommonClass() bool {
	return slices.ContainsFunc(t.Shape.Leaves(), func(p *pattern.Pattern) bool {
		return p.IsName() && syntax.Capitalised(p.Text) && types.CommonClass(p.Text).IsKnown()
	})
}
