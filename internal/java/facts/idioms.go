package facts

import (
	"slices"
	"strings"

	"github.com/ragrev/ragrev-lsp/internal/java/decl"
	"github.com/ragrev/ragrev-lsp/internal/java/syntax"
	"github.com/ragrev/ragrev-lsp/internal/java/types"
)

// Narrow questions about whether some code has a shorter form. None looks beyond its own statement and the next.

// shadowed says whether the field of a "this.name" is hidden by another variable of its name.
func shadowed(f file, n node) string {
	v := f.Lookup(n.Name(), n.Start)
	return yesOrNo(v != nil && v != f.Variable(n))
}

// importable says whether a name is a class with its package, and the file uses the simple name for nothing else.
func importable(f file, n node) string {
	if !n.Is("scoped_type_identifier", "field_access") || !syntax.Capitalised(n.Name()) || style(n.Name()) == "upper" && n.Is("field_access") {
		return ""
	}
	tokens := syntax.Tokens(n)
	isNoPackage := func(token string) bool { return token != "." && (token[0] < 'a' || token[0] > 'z' || token == "this") }
	if len(tokens) < len("a.b.C") || slices.ContainsFunc(tokens[:len(tokens)-1], isNoPackage) || f.Lookup(tokens[0], n.Start) != nil {
		return ""
	}
	isImported := types.For(f).Lookup(n.Name(), n).Name == strings.Join(tokens, "")
	return yesOrNo(isImported || !f.UsesUnqualified(n.Name()) && !types.For(f).Lookup(n.Name(), n).IsKnown())
}

// recast says whether a cast is to the type that a variable is declared with.
func recast(f file, cast node) string {
	v := f.Variable(bare(cast.Child("value")))
	if !cast.Is("cast_expression") || v == nil || v.Type == nil || v.Name.Parent.Child("dimensions") != nil {
		return ""
	}
	return yesOrNo(isSameCode(v.Type, cast.Child("type")))
}

// restated says whether a declaration's value spells out its type: it creates it, casts to it, or gets it from its class.
func restated(f file, declaration node) string {
	written, value := declaration.Child("type"), bare(declaration.Child("declarator").Child("value"))
	if value.Is("method_invocation") && written.Is("type_identifier") {
		return yesOrNo(value.Child("object").Name() == written.Text && types.For(f).Of(value).String() == types.For(f).Of(written).String())
	}
	return yesOrNo(isSameCode(written, value.Child("type")) && isOneOf(kind(value), "object_creation_expression", "cast_expression"))
}

// enum says whether an expression's type is an enum.
func enum(f file, n node) string {
	t := types.For(f).Of(n)
	if c := types.For(f).Class(t.Name); c != nil && t.Dims == 0 {
		return yesOrNo(c.Kind == decl.Enum)
	}
	return ""
}

// functional says whether an anonymous class is only the one method of a functional interface, and does not refer to itself.
func functional(f file, n node) string {
	if kind(n) != "anonymous_class" {
		return ""
	}
	r, members := types.For(f), n.Children[len(n.Children)-1].Items()
	if len(members) != 1 || !members[0].Is("method_declaration") || members[0].Child("type_parameters") != nil || members[0].Has("synchronized") {
		return "no"
	}
	t, method := r.Of(n.Child("type")), members[0]
	if c, abstract := r.Class(t.Name), r.Functional(t); c == nil || c.Kind != decl.Interface || abstract == nil || abstract.Name != method.Name() {
		return "no"
	}
	return yesOrNo(method.Find(func(part node) bool {
		isRecursive := part.Is("method_invocation") && part.Child("object") == nil && part.Name() == method.Name()
		return isRecursive || part.Is("this", "super") && (part.Index == 0 || !part.Parent.Is("field_access"))
	}) == nil)
}

// returned says whether the statement after a declaration of one variable only returns it.
func returned(f file, declaration node) string {
	next, v := step(f, declaration, "next"), f.Variable(declaration)
	if v == nil || v.Value == nil || !next.Is("return_statement") || slices.ContainsFunc(declaration.Children, func(n node) bool { return n.Is(",") }) {
		return "no"
	}
	value := step(f, next, "1")
	return yesOrNo(value.Is("identifier") && value.Text == v.Name.Text && !v.Value.Is("array_initializer"))
}

// iterates says whether a loop counts from 0 through an array or a list, and uses its index only to read that one's elements.
func iterates(f file, loop node) string {
	index, test := f.Variable(loop.Child("init")), bare(loop.Child("condition"))
	startsAtZero := index != nil && index.Value != nil && index.Value.Text == "0"
	if !startsAtZero || !test.Child("operator").Is("<") || loop.Child("update") == nil {
		return "no"
	}
	name, size := index.Name.Text, test.Child("right")
	container := size.Child("object")
	countsUp := test.Child("left").Text == name && isOneOf(code(f, loop.Child("update")), name+"++", "++"+name)
	if !countsUp || !container.Is("identifier", "field_access") || !isOneOf(size.Name(), "size", "length") {
		return "no"
	}
	if size.Is("method_invocation") && types.For(f).IsA(types.For(f).Of(container), "java.util.List") != types.Yes {
		return "no"
	}
	reads := 0
	otherUse := loop.Child("body").Find(func(n node) bool {
		if n.Text != name && n.Hash != container.Hash {
			return false
		}
		element := n.Parent
		if element.Is("argument_list") {
			element = element.Parent
		}
		reads++
		if element.Is("array_access") {
			isWritten := element.Field == "left" && element.Parent.Is("assignment_expression") || element.Parent.Is("update_expression")
			return isWritten || !isSameCode(element.Child("array"), container) || element.Child("index").Text != name
		}
		return !isCallOf(element, container, "get", index.Name)
	})
	return yesOrNo(otherUse == nil && reads > 0)
}

// isCallOf reports whether a node calls a method of some object with one argument.
func isCallOf(n, object node, method string, argument node) bool {
	if !n.Is("method_invocation") || n.Name() != method || !isSameCode(n.Child("object"), object) {
		return false
	}
	arguments := n.Child("arguments").Items()
	return len(arguments) == 1 && isSameCode(arguments[0], argument)
}

// refetches says whether a loop over a map's keys looks each one up in it.
func refetches(f file, loop node) string {
	keys := loop.Child("value")
	return yesOrNo(keys.Name() == "keySet" && f.HasOfKind(loop.Child("body"), func(call node) bool {
		return isCallOf(call, keys.Child("object"), "get", loop.Child("name"))
	}, "method_invocation"))
}

// narrows says whether an instanceof without a pattern is the condition of a branch that casts the same variable to the same type.
func narrows(f file, test node) string {
	if !test.Is("instanceof_expression") || test.Child("name") != nil || !test.Child("left").Is("identifier") {
		return ""
	}
	isSameCast := func(cast node) bool {
		return isSameCode(cast.Child("value"), test.Child("left")) && isSameCode(cast.Child("type"), test.Child("right"))
	}
	branch := outer(test)
	for branch.Child("operator").Is("&&") {
		branch = outer(branch)
	}
	return yesOrNo(f.HasOfKind(branch.Child("consequence"), isSameCast, "cast_expression"))
}

// twin says whether a catch clause has the body of the one before it, comments included.
func twin(f file, clause node) string {
	previous := step(f, clause, "previous")
	if !previous.Is("catch_clause") || !isSameCode(previous.Child("body"), clause.Child("body")) {
		return "no"
	}
	return yesOrNo(comments(f, previous) == comments(f, clause))
}

// defaulted says whether a switch with colons, which the compiler does not hold to cover every value, has a default.
func defaulted(_ file, n node) string {
	groups := n.Child("body").Items()
	if len(groups) == 0 || !groups[0].Is("switch_block_statement_group") {
		return ""
	}
	for _, group := range groups {
		for _, label := range group.Children {
			if label.Is("switch_label") && (label.Text == "default" || label.HasDescendant("default", "pattern")) {
				return "yes"
			}
		}
	}
	return "no"
}
