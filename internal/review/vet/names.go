package vet

import (
	"slices"
	"strings"
	"sync"

	"github.com/ragrev/ragrev-lsp/internal/base/lazy"
	"github.com/ragrev/ragrev-lsp/internal/java/decl"
	"github.com/ragrev/ragrev-lsp/internal/java/jdk"
	"github.com/ragrev/ragrev-lsp/internal/java/lex"
	"github.com/ragrev/ragrev-lsp/internal/java/syntax"
	"github.com/ragrev/ragrev-lsp/internal/java/types"
)

// A File is one that comments are checked against. It is for one goroutine at a time.
type File struct {
	*syntax.File
	resolver *types.Resolver
	// known are texts whose names exist too, or did.
	known []string
	// classes are those that the file names, or has values of.
	classes func() []decl.Type
}

// NewFile takes a file, its world, which may be nil, and other texts that a comment may take names from.
func NewFile(file *syntax.File, world decl.World, known ...string) *File {
	types.Attach(file, world)
	f := &File{File: file, resolver: types.For(file), known: append(slices.Clip(known), file.Source)}
	f.classes = sync.OnceValue(func() (all []decl.Type) {
		seen := map[string]bool{"": true}
		add := func(t decl.Type) {
			if !seen[t.Name] {
				seen[t.Name], all = true, append(all, decl.Named(t.Name))
			}
		}
		for _, i := range file.Imports() {
			if add(decl.Named(i.Path)); i.Static {
				add(decl.Named(strings.TrimSuffix(i.Path, "."+i.Name())))
			}
		}
		file.Root.Walk(func(n *syntax.Node) bool {
			if n.Is("type_identifier", "method_invocation") {
				add(f.resolver.Of(n))
			}
			return true
		})
		return all
	})
	return f
}

var (
	// qualified matches a member after a class, as in "Objects.hash" or "List#of".
	qualified = lazy.Regexp(`\b(\p{Lu}[\pL\pN_]*)(?:\.|#|::)(\p{Ll}[\pL\pN_]*)`)
	// notNames matches what a comment may set off as code, but which names nothing: literals, Javadoc's tags, numbers, the start of several names,
	// and paths and variables of the shell.
	notNames = lazy.Regexp(`"[^"\n]*"|'[^'\n]*'|@\p{Ll}\w*|\b\d\w*|\\\w|%\w|\b\p{Ll}\w*(?:\.\.\.|…|\*)|[\w.~$-]*(?:/[\w.$-]+)+|\B\$\{?\w+`)
)

// UnknownName returns a name in a comment that neither the project, its libraries nor
// the JDK has, or "". The comment may propose some new ones, and use them.
func (f *File) UnknownName(comment string, proposed []string, at int) string {
	comment = notNames().ReplaceAllString(comment, " ")
	isProposed := map[string]bool{}
	for word := range strings.FieldsFuncSeq(strings.Join(proposed, " "), func(r rune) bool { return !isInWord(r) && r != '$' }) {
		isProposed[word] = true
	}
	for _, match := range qualified().FindAllStringSubmatch(comment, -1) {
		if class := f.classNamed(match[1], at); class.IsKnown() && !isProposed[match[2]] && f.surelyLacks(class, match[2]) {
			return match[0]
		}
	}
	mentions, code := lex.Mentions(comment), strings.Join(codeSpan().FindAllString(comment, -1), " ")
	classes := sync.OnceValue(func() []decl.Type {
		all := slices.Clone(f.classes())
		for _, name := range mentions {
			if class := f.classNamed(name, at); class.IsKnown() {
				all = append(all, class)
			}
		}
		return all
	})
	for _, name := range mentions {
		if len(name) <= 2 || isProposed[name] {
			continue
		}
		isCode := strings.Contains(code, name) || strings.Contains(comment, name+"(")
		isProduct := !isCode && syntax.Capitalised(name) // such as "GitHub" or "JavaDoc"
		if !isProduct && !f.exists(name, classes, at) {
			return name
		}
	}
	return ""
}

// classNamed also finds a class that the file would have to import: a well-known one, or one from beside its imports.
func (f *File) classNamed(simple string, at int) decl.Type {
	if !syntax.Capitalised(simple) {
		return decl.Type{}
	}
	candidates := []decl.Type{f.resolver.Lookup(simple, f.nodeAt(at)), types.CommonClass(simple)}
	for _, i := range f.Imports() {
		candidates = append(candidates, decl.Named(strings.TrimSuffix(i.Path, i.Name())+simple))
	}
	if i := slices.IndexFunc(candidates, func(t decl.Type) bool { return t.IsKnown() && f.resolver.Class(t.Name) != nil }); i >= 0 {
		return candidates[i]
	}
	return decl.Type{}
}

func (f *File) nodeAt(offset int) *syntax.Node {
	innermost := f.Root
	f.Root.Walk(func(n *syntax.Node) bool {
		holds := n.Start <= offset && offset < n.End
		if holds {
			innermost = n
		}
		return holds
	})
	return innermost
}

func (f *File) has(class decl.Type, member string) (found, isComplete bool) {
	methods, isComplete := f.resolver.Methods(class, member)
	return len(methods) > 0 || f.resolver.Field(class, member) != nil, isComplete
}

func (f *File) surelyLacks(class decl.Type, member string) bool {
	found, isComplete := f.has(class, member)
	return !found && isComplete && !lex.IsKeyword(member) && member != "java"
}

// exists also takes a member of any of some classes.
func (f *File) exists(name string, classes func() []decl.Type, at int) bool {
	if slices.ContainsFunc(f.known, func(code string) bool { return hasWord(code, name) }) || f.classNamed(name, at).IsKnown() {
		return true
	}
	if world := f.resolver.World(); world != nil {
		if users, _ := world.Users(name); len(users) > 0 {
			return true
		}
	}
	return jdk.HasName(name) || slices.ContainsFunc(classes(), func(class decl.Type) bool {
		found, _ := f.has(class, name)
		return found
	})
}
