package facts

import (
	"regexp"
	"slices"
	"strings"

	"github.com/ragrev/ragrev-lsp/internal/base/lazy"
	"github.com/ragrev/ragrev-lsp/internal/java/decl"
	"github.com/ragrev/ragrev-lsp/internal/java/lex"
	"github.com/ragrev/ragrev-lsp/internal/java/syntax"
	"github.com/ragrev/ragrev-lsp/internal/java/types"
)

// ignoredName is how authors name a variable that they mean not to use.
var ignoredName = lazy.Regexp(`(?i)^_|ignor|unused|expected|dummy|tolerated|swallow|cannot|canthappen|impossible|^ok`)

// dictated says whether other code may fix a method's signature: it overrides, can be overridden,
// is documented API, or is found by its name or its annotations. A hidden constructor's may only tell it from another.
func dictated(f file, method node) string {
	if !method.Is("method_declaration", "constructor_declaration") {
		return ""
	}
	name, class := method.Name(), method.Class()
	isForFramework := func(label string) bool { return !isOneOf(label, "@Deprecated", "@SuppressWarnings", "@SafeVarargs") }
	if slices.ContainsFunc(method.Annotations(), isForFramework) || method.Child("body") == nil || slices.Contains(calledByName, name) || f.HasString(name) {
		return "yes"
	}
	if method.Has("public", "protected") && f.Doc(method).Of(f.Source) != "" {
		return "yes"
	}
	if method.Is("constructor_declaration") {
		isOverloaded := slices.ContainsFunc(f.MembersOfKind(class, method.Kind), func(other node) bool { return other != method })
		return yesOrNo(isOverloaded && !method.Has("public") || f.Contains(name+"::new") || len(class.Annotations()) > 0)
	}
	isClosed := method.Has("private", "static") || (method.Has("final") || class.Has("final")) && types.For(f).Overrides(method) == types.No
	return yesOrNo(!isClosed || f.Contains("::"+name))
}

// inherited says whether a method is marked as overriding another, or is known to.
func inherited(f file, method node) string {
	return yesOrNo(method.Is("method_declaration") && (method.Has("@Override") || types.For(f).Overrides(method) == types.Yes))
}

// signature spells a method's name and the types of its parameters, as in "equals(Object)".
func signature(f file, method node) string {
	var names []string
	for _, parameter := range method.Child("parameters").Items() {
		names = append(names, TypeName(f, types.For(f).Of(parameter)))
	}
	return method.Name() + "(" + strings.Join(names, ", ") + ")"
}

// hashes says whether a class has a hashCode other than Object's: its own, an inherited or a generated one.
func hashes(f file, class node) string {
	r := types.For(f)
	if !class.IsType() && kind(class) != "anonymous_class" {
		return ""
	}
	c := r.Declared(class)
	methods, isComplete := r.Methods(c.Self(), "hashCode")
	if c.Kind == decl.Record || class.Has("@EqualsAndHashCode", "@Data", "@Value") || slices.ContainsFunc(methods, func(m types.Method) bool {
		return len(m.Params) == 0 && m.Owner.Name != types.Object && (m.Owner == c || m.Owner.Kind != decl.Interface)
	}) {
		return "yes"
	}
	if !isComplete && (class.Child("superclass") != nil || !class.IsType()) {
		return ""
	}
	return "no"
}

// reassigned says whether another file of the project assigns to something of a variable's name.
func reassigned(f file, v *syntax.Variable) string {
	world := types.For(f).World()
	if world == nil {
		return "no"
	}
	paths, _ := world.Users(v.Name.Text)
	assignment := regexp.MustCompile(`\.\s*` + regexp.QuoteMeta(v.Name.Text) + `\s*([-+*/|&^]?=[^=]|\+\+|--)`)
	return yesOrNo(slices.ContainsFunc(paths, func(path string) bool {
		source, _ := world.Source(path)
		return assignment.MatchString(source)
	}))
}

// launches says whether the file has a main method.
func launches(f file, _ node) string {
	return yesOrNo(slices.ContainsFunc(f.Identifiers("main"), func(n node) bool { return n.Parent.Is("method_declaration") }))
}

// heading returns a declaration's annotations, and the comments above it.
func heading(f file, n node) string {
	start := n.Start
	if previous := step(f, n, "previous"); previous != nil {
		start = previous.End
	}
	return strings.Join(append(n.Annotations(), f.Source[start:n.Start]), " ")
}

// comments returns the comments in a node.
func comments(f file, n node) string {
	var all []string
	for _, t := range f.CommentsIn(n) {
		all = append(all, t.Text)
	}
	return strings.Join(all, " ")
}

// explained says whether a comment in the member speaks of the type of a variable, as "if out of memory" does of OutOfMemoryError.
func explained(f file, n node) string {
	words := slices.DeleteFunc(lex.Parts(types.Name(f, n)), func(word string) bool { return isOneOf(strings.ToLower(word), "error", "exception") })
	if len(words) < 2 || n.Member() == nil { // one word may be there by chance
		return "no"
	}
	type key struct {
		member node
		words  string
	}
	asked := key{n.Member(), strings.ToLower(strings.Join(words, ""))}
	return syntax.Remember(f, asked, func() string {
		return yesOrNo(strings.Contains(strings.ToLower(strings.ReplaceAll(comments(f, asked.member), " ", "")), asked.words))
	})
}

// libraries lists the packages and classes that the file imports, with the qualifier of a call.
func libraries(f file, n node) string {
	type key string
	qualifier := syntax.Joined(n.Child("object"))
	return syntax.Remember(f, key(qualifier), func() string {
		paths := []string{qualifier}
		for _, i := range f.Imports() {
			paths = append(paths, i.Path)
		}
		return strings.Join(paths, " ")
	})
}
