package verify

import (
	"cmp"
	"slices"
	"sort"
	"strings"

	"github.com/ragrev/ragrev-lsp/internal/base/text"
	"github.com/ragrev/ragrev-lsp/internal/java/decl"
	"github.com/ragrev/ragrev-lsp/internal/java/lex"
	"github.com/ragrev/ragrev-lsp/internal/java/syntax"
)

// A Footprint is what a verdict rests on, and what its edit changes for others. Two edits whose footprints
// clash may each be fine and yet not be together, so the second must be judged again after the first is made.
type Footprint struct {
	// Span is the code that must stay as it is.
	Span text.Span
	// Alters are the names whose declaration or import is changed or removed, and Uses those that get a new use.
	Alters, Uses []string
	// Imports are the paths that are imported.
	Imports []string
}

// Footprints are those of some edits that are made together. The zero value has none.
type Footprints struct {
	spans        []text.Span // in order
	alters, uses map[string]bool
	// imports has their paths by their simple names.
	imports map[string]string
}

// Clashes reports whether a further edit and one of them could change the verdict on each other.
func (all *Footprints) Clashes(f Footprint) bool {
	isNamesake := func(path string) bool { return cmp.Or(all.imports[decl.SimpleName(path)], path) != path }
	next := sort.Search(len(all.spans), func(i int) bool { return all.spans[i].End > f.Span.Start })
	return next < len(all.spans) && all.spans[next].Overlaps(f.Span) || slices.ContainsFunc(f.Imports, isNamesake) ||
		hasAny(all.uses, f.Alters) || hasAny(all.alters, f.Uses)
}

func hasAny(set map[string]bool, names []string) bool {
	return slices.ContainsFunc(names, func(name string) bool { return set[name] })
}

// Add takes a footprint that does not clash.
func (all *Footprints) Add(f Footprint) {
	if all.uses == nil {
		all.alters, all.uses, all.imports = map[string]bool{}, map[string]bool{}, map[string]string{}
	}
	if f.Span != (text.Span{}) {
		next := sort.Search(len(all.spans), func(i int) bool { return all.spans[i].End > f.Span.Start })
		all.spans = slices.Insert(all.spans, next, f.Span)
	}
	for _, name := range f.Alters {
		all.alters[name] = true
	}
	for _, name := range f.Uses {
		all.uses[name] = true
	}
	for _, path := range f.Imports {
		all.imports[decl.SimpleName(path)] = path
	}
}

func importFootprint(f *syntax.File, edit text.Edit, imports []text.Edit) Footprint {
	footprint := Footprint{Span: edit.Span}
	path := func(line string) string {
		words := strings.Fields(strings.ReplaceAll(line, ";", " "))
		return words[len(words)-1]
	}
	for _, e := range imports {
		if e.Text != "" {
			footprint.Imports = append(footprint.Imports, path(e.Text))
		} else {
			footprint.Alters = append(footprint.Alters, decl.SimpleName(path(e.Span.Of(f.Source))))
		}
	}
	old := lex.Texts(lex.Code(edit.Span.Of(f.Source)))
	for _, t := range lex.Code(edit.Text) {
		if t.Kind == lex.Word && !slices.Contains(old, t.Text) {
			footprint.Uses = append(footprint.Uses, t.Text)
		}
	}
	return footprint
}

func (c *change) footprint(f Footprint) Footprint {
	for _, n := range c.added() {
		if n.Is("method_reference", "field_access") || n.Is("identifier") && isValue(n) {
			f.Uses = append(f.Uses, n.Name())
		}
	}
	switch old := c.olds[0]; {
	case c.old == nil && slices.ContainsFunc(c.news, ofKind("local_variable_declaration")): // a block may declare a name once
		f.Span = cmp.Or(old.Parent.Enclosing(ofKind("block", "constructor_body", "switch_block")), c.oldMember).Span
	case isValue(old), old.Is("variable_declarator"):
		for isValue(old.Parent) || old.Parent.Is("argument_list", "variable_declarator", "local_variable_declaration", "field_declaration") {
			old = old.Parent
		}
		f.Span = old.Span
	default:
		f.Span = text.Span{Start: old.Start, End: c.olds[len(c.olds)-1].End}
	}
	if try := c.tryAtStake(); try != nil && try.Contains(f.Span) { // a catch may have one call left to catch
		f.Span = try.Span
	}
	return f
}
