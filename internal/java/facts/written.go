package facts

import (
	"slices"
	"strconv"
	"strings"

	"github.com/ragrev/ragrev-lsp/internal/base/lazy"
	"github.com/ragrev/ragrev-lsp/internal/java/syntax"
	"github.com/ragrev/ragrev-lsp/internal/java/types"
)

// Narrow questions about how a declaration is written. Those that read the source hold in a body that was not parsed, too.

// labels lists a declaration's Javadoc and its tags, its modifiers and its annotations.
func labels(f file, n node) string { return strings.Join(f.Labels(n), " ") }

// source returns a node as it is written, with its comments.
func source(f file, n node) string { return n.Of(f.Source) }

func doc(f file, n node) string { return f.Doc(n).Of(f.Source) }

// opening returns the start of the file, where a licence would be.
func opening(f file, _ node) string {
	f.LookEverywhere()
	return f.Source[:min(len(f.Source), 1000)]
}

// length counts a node's lines.
func length(f file, n node) string { return strconv.Itoa(strings.Count(n.Of(f.Source), "\n") + 1) }

// margin counts the spaces before a node that starts its line, unless that has a tab.
func margin(f file, n node) string {
	before := strings.TrimRight(f.Source[:n.Start], " ")
	if !strings.HasSuffix(before, "\n") {
		return ""
	}
	return strconv.Itoa(n.Start - len(before))
}

// arity counts a method's parameters.
func arity(_ file, n node) string { return strconv.Itoa(len(n.Child("parameters").Items())) }

// depth counts the branches and loops that a statement is in, with itself. An "else if" is no deeper than its "if".
func depth(_ file, n node) string {
	levels := 0
	for ; n != nil && !n.IsMember(); n = n.Parent {
		if n.Is(loops...) || n.Is("switch_expression") || n.Is("if_statement") && n.Field != "alternative" {
			levels++
		}
	}
	return strconv.Itoa(levels)
}

// release gives the Java release that the file is compiled for.
func release(f file, _ node) string {
	if number := types.For(f).Release(); number > 0 {
		return strconv.Itoa(number)
	}
	return ""
}

// repeats says how often the file has a string literal.
func repeats(f file, n node) string { return smallCount(f.Repeats(n.Text)) }

// exported says whether code in any package could name a member.
func exported(_ file, n node) string {
	return yesOrNo(n.IsMember() && !n.Has("private") && isExported(n))
}

// settled says whether a field has a value where it is declared, or gets one from a statement of each constructor.
func settled(f file, v *syntax.Variable) string {
	if v.Value != nil {
		return "yes"
	}
	constructors := f.MembersOfKind(v.Declaration.Class(), "constructor_declaration")
	return yesOrNo(len(constructors) > 0 && !slices.ContainsFunc(constructors, func(c node) bool {
		isStatementOfBody := func(assignment node) bool { return isStatementOf(c.Child("body"), assignment) }
		return !delegates(f, c) && !slices.ContainsFunc(assignmentsIn(f, c, v), isStatementOfBody)
	}))
}

// IsSetAfterDelegating reports whether a constructor assigns a field after calling another, which would have had to set it if it were final.
func IsSetAfterDelegating(f *syntax.File, v *syntax.Variable) bool {
	return v.Kind == syntax.Field && v.Value == nil && slices.ContainsFunc(f.MembersOfKind(v.Declaration.Class(), "constructor_declaration"), func(c node) bool {
		return delegates(f, c) && len(assignmentsIn(f, c, v)) > 0
	})
}

// delegates reports whether a constructor calls another of its class.
func delegates(f file, constructor node) bool {
	body := constructor.Child("body")
	return f.HasOfKind(body, func(call node) bool {
		return call.Parent == body && call.Child("constructor").Is("this")
	}, "explicit_constructor_invocation")
}

// isStatementOf reports whether an expression is by itself one of a block's statements.
func isStatementOf(block, expression node) bool {
	return expression.Parent.Is("expression_statement") && expression.Parent.Parent == block
}

// assignmentsIn returns the assignments to a variable that are in some code.
func assignmentsIn(f file, code node, v *syntax.Variable) (found []node) {
	for _, n := range f.IdentifiersIn(code.Span, v.Name.Text) {
		if n.Field == "field" {
			n = n.Parent
		}
		if n.Field == "left" && n.Parent.Is("assignment_expression") && f.Variable(n) == v {
			found = append(found, n.Parent)
		}
	}
	return found
}

// utility says of a class with only static members whether it is "open" to being created, or "closed" by a private constructor.
func utility(f file, class node) string {
	isShared := func(m node) bool { return !m.Has("private") }
	constructors := f.MembersOfKind(class, "constructor_declaration")
	switch {
	case !HasOnlyStatics(class), !slices.ContainsFunc(fieldsAndMethods(class), isShared), slices.ContainsFunc(constructors, isShared):
		return ""
	case len(constructors) > 0:
		return "closed"
	}
	return "open"
}

// HasOnlyStatics reports whether a class is no more than a place for static fields and methods, and is no program.
func HasOnlyStatics(class *syntax.Node) bool {
	if !class.Is("class_declaration") || class.Child("superclass") != nil || class.Child("interfaces") != nil || class.Has("abstract") {
		return false
	}
	members := fieldsAndMethods(class)
	return len(members) > 0 && !slices.ContainsFunc(members, func(m node) bool { return !m.Has("static") || m.Name() == "main" })
}

func fieldsAndMethods(class node) []node {
	return slices.DeleteFunc(class.Members(), func(m node) bool { return m.IsType() || m.Is("constructor_declaration", "static_initializer") })
}

// overloaded says whether a method's or a constructor's class has another of its name.
func overloaded(f file, n node) string {
	if !n.IsMethod() {
		return ""
	}
	return yesOrNo(len(f.MembersNamed(n.Parent, n.Kind, n.Name())) > 1)
}

var parameterTag = lazy.Regexp(`(?m)^[ \t/*]*@param\s+(\w+)`)

// misdocumented says whether a method's Javadoc describes a parameter that it does not have.
func misdocumented(f file, n node) string {
	if n.Child("parameters") == nil {
		return ""
	}
	return yesOrNo(slices.ContainsFunc(parameterTag().FindAllStringSubmatch(doc(f, n), -1), func(tag []string) bool {
		return !slices.ContainsFunc(n.Child("parameters").Items(), func(p node) bool { return p.Name() == tag[1] })
	}))
}

var checkingWord = lazy.Regexp(`(?i)assert|verif|expect|check|fail|should|validat|ensure|await|throw|\bthen|\bmust`)

// asserts says whether a test may check anything: it has a word for that, or calls a helper of its own class.
func asserts(f file, method node) string {
	body := method.Child("body")
	if body == nil || method.Child("parameters") == nil || len(body.Items()) == 0 {
		return ""
	}
	isHelperCall := func(call node) bool { return call.Child("object") == nil || call.Child("object").Is("this", "super") }
	header := f.Source[method.Start:method.Child("parameters").End]
	return yesOrNo(checkingWord().MatchString(body.Of(f.Source)) || checkingWord().MatchString(header) || f.HasOfKind(body, isHelperCall, "method_invocation"))
}
