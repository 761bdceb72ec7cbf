package lesson

import (
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/ragrev/ragrev-lsp/internal/base/text"
	"github.com/ragrev/ragrev-lsp/internal/java/lex"
	"github.com/ragrev/ragrev-lsp/internal/java/syntax"
	"github.com/ragrev/ragrev-lsp/internal/lesson/pattern"
)

// javaLang are the commoner names that need no import.
var javaLang = strings.Fields(`ArithmeticException AssertionError Boolean Byte Character Deprecated Double Exception Float
	IllegalArgumentException IllegalStateException Integer Long Math NullPointerException Object Override RuntimeException
	Short String StringBuilder System Thread UnsupportedOperationException`)

// freeNames returns the names in a template that the file must supply.
func freeNames(r pattern.Run) []string {
	var names []string
	leaves := r.Leaves()
	for i, leaf := range leaves {
		if leaf.IsName() && !isQualified(leaves, i) && !lex.IsKeyword(leaf.Text) {
			names = append(names, leaf.Text)
		}
	}
	return names
}

func isQualified(leaves pattern.Run, i int) bool {
	return i > 0 && (leaves[i-1].Text == "." || leaves[i-1].Text == "::")
}

// unqualified returns the names that a fix takes out from behind their qualifier.
func unqualified(fix *Fix, site *syntax.Node) []string {
	var names []string
	_, holes := fix.Before.Match(site)
	leaves := fix.After.Leaves()
	for i, leaf := range leaves {
		if leaf.Hole == 0 || leaf.Hole > len(holes) || isQualified(leaves, i) {
			continue
		}
		if n := holes[leaf.Hole-1][0]; n.Index > 0 && n.Parent.Children[n.Index-1].Is(".") {
			names = append(names, n.Text)
		}
	}
	return names
}

// importsFor returns which of the known imports a file lacks for some names. It
// fails if a name may mean something else there, or nothing.
func importsFor(f *syntax.File, names, known []string) (needed []string, ok bool) {
	return importsAmong(f, names, known, false)
}

// importsAmong is importsFor for a caller that may know them to be on the file's class path.
func importsAmong(f *syntax.File, names, known []string, areOnClassPath bool) (needed []string, ok bool) {
	has := f.Imports()
	for _, name := range names {
		i := slices.IndexFunc(known, func(imported string) bool { return strings.HasSuffix(imported, "."+name) })
		if i < 0 {
			if !f.ImportsName(name) && !f.UsesUnqualified(name) && !slices.Contains(javaLang, name) {
				return nil, false
			}
			continue
		}
		path, static := strings.CutPrefix(known[i], "static ")
		home := strings.TrimSuffix(path, "."+name)
		supplies := func(im syntax.Import) bool { return im.Static == static && (im.Path == path || im.Path == home+".*") }
		switch {
		case slices.Contains(needed, known[i]), slices.ContainsFunc(has, supplies):
		case packageOf(f) == home:
		case f.ImportsName(name), declares(f, name):
			return nil, false
		case f.UsesUnqualified(name): // it is inherited, or comes by another wildcard
		case !areOnClassPath && !isOnClassPath(path, f):
			return nil, false
		default:
			needed = append(needed, known[i])
		}
	}
	return needed, true
}

func declares(f *syntax.File, name string) bool {
	isDeclaration := func(n *syntax.Node) bool {
		return (n.IsType() || n.IsMethod() || n.Is("type_parameter")) && n.Name() == name
	}
	type key struct{ name string }
	return f.Count(name) > 0 && syntax.Remember(f, key{name}, func() bool { return f.Root.Find(isDeclaration) != nil }) || len(f.Variables()[name]) > 0
}

// isOnClassPath reports whether a class is the platform's, or from a package that the file uses already.
func isOnClassPath(path string, f *syntax.File) bool {
	parts := strings.Split(path, ".")
	home := strings.Join(parts[:max(slices.IndexFunc(parts, syntax.Capitalised), 1)], ".") + "."
	return parts[0] == "java" || packageOf(f)+"." == home ||
		slices.ContainsFunc(f.Imports(), func(im syntax.Import) bool { return strings.HasPrefix(im.Path, home) })
}

func packageOf(f *syntax.File) string {
	if len(f.Root.Children) == 0 || !f.Root.Children[0].Is("package_declaration") {
		return ""
	}
	parts := f.Root.Children[0].Children
	return strings.Join(syntax.Tokens(parts[len(parts)-2]), "")
}

// importEdits adds imports in order among their kind, and removes those whose last use an edit takes away.
// A wildcard stays, since the text does not show what it supplies.
func importEdits(f *syntax.File, needed []string, cause text.Edit) []text.Edit {
	var edits []text.Edit
	has, end := f.Imports(), newline(f.Source)
	for _, imported := range slices.Sorted(slices.Values(needed)) {
		path, static := strings.CutPrefix(imported, "static ")
		line := "import " + imported + ";"
		peers := slices.DeleteFunc(slices.Clone(has), func(im syntax.Import) bool { return im.Static != static })
		root, _, _ := strings.Cut(path, ".")
		if near := slices.DeleteFunc(slices.Clone(peers), func(im syntax.Import) bool { return !strings.HasPrefix(im.Path, root+".") }); len(near) > 0 {
			peers = near
		}
		insert := func(at int, s string) { edits = append(edits, insertion(at, s)) }
		switch next := slices.IndexFunc(peers, func(im syntax.Import) bool { return im.Path > path }); {
		case next >= 0:
			insert(peers[next].Node.Start, line+end)
		case len(peers) > 0:
			insert(syntax.WithTrailingComment(f.Source, peers[len(peers)-1].Node.End), end+line)
		case len(has) > 0:
			insert(has[0].Node.Start, line+end+end)
		case packageOf(f) != "":
			insert(syntax.WithTrailingComment(f.Source, f.Root.Children[0].End), end+end+line)
		default:
			insert(f.Doc(f.Root.Children[0]).Start, line+end+end)
		}
	}
	for _, im := range importsNamedIn(f, cause.Span) {
		name, span := im.Name(), wholeLines(f.Source, im.Node.Span)
		if cause.Span.Overlaps(span) || strings.Contains(cause.Text, name) {
			continue
		}
		gone := strings.Count(cause.Span.Of(f.Source), name)
		losesLastUse := f.Mentions(name) <= gone+1 && strings.Count(f.Source, name) == gone+1
		startsInside := func(e text.Edit) bool { return span.Start < e.Span.Start && e.Span.Start < span.End }
		if losesLastUse && !slices.ContainsFunc(edits, startsInside) {
			edits = append(edits, text.Edit{Span: span})
		}
	}
	return edits
}

// importsNamedIn returns, in order, the imports whose names are words of some code or its comments.
func importsNamedIn(f *syntax.File, code text.Span) (named []syntax.Import) {
	type key struct{}
	byName := syntax.Remember(f, key{}, func() map[string][]syntax.Import {
		all := map[string][]syntax.Import{}
		for _, im := range f.Imports() {
			all[im.Name()] = append(all[im.Name()], im)
		}
		return all
	})
	for word := range strings.FieldsFuncSeq(code.Of(f.Source), func(r rune) bool { return r < utf8.RuneSelf && !isWordByte(byte(r)) }) {
		named = append(named, byName[word]...)
	}
	slices.SortFunc(named, func(a, b syntax.Import) int { return a.Node.Start - b.Node.Start })
	return slices.Compact(named)
}
