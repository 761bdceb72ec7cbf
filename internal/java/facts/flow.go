package facts

import (
	"cmp"
	"slices"
	"strings"

	"github.com/ragrev/ragrev-lsp/internal/base/lazy"
	"github.com/ragrev/ragrev-lsp/internal/java/syntax"
	"github.com/ragrev/ragrev-lsp/internal/java/types"
)

// carried says whether a variable keeps its value from one turn of the loop around it to the next.
func carried(f file, n node) string {
	v, loop := f.Variable(n), within(n, loops...)
	if v == nil || loop == nil {
		return ""
	}
	if v.Kind != syntax.Field && v.Name.Start > loop.Start {
		return "no"
	}
	type key struct {
		block    node
		variable *syntax.Variable
	}
	isRead := func(part node) bool { return part.Is("identifier") && f.Variable(part) == v }
	startsAfresh := func(block node) bool {
		return slices.ContainsFunc(assignmentsIn(f, block, v), func(assignment node) bool {
			return isStatementOf(block, assignment) && assignment.Child("operator").Is("=") && assignment.Child("right").Find(isRead) == nil
		})
	}
	for block := n; block != loop; block = block.Parent {
		if !block.Is("block") || len(block.Children) < 3 {
			continue
		}
		last := block.Children[len(block.Children)-2]
		leaves := last.Is("return_statement", "throw_statement") || last.Is("break_statement") && within(last, "switch_block") == nil
		if leaves || syntax.Remember(f, key{block, v}, func() bool { return startsAfresh(block) }) {
			return "no"
		}
	}
	return "yes"
}

// conditions returns the code of the conditions on which it depends whether a node is reached.
func conditions(f file, n node) string {
	var all []string
	for ; n.Parent != nil && !n.IsMember(); n = n.Parent {
		if tested := n.Parent.Child("condition"); tested != nil && tested != n {
			all = append(all, tested.Of(f.Source))
		}
		for _, exit := range earlyExits(f, n.Parent) {
			if exit.Index >= n.Index {
				break
			}
			all = append(all, exit.Child("condition").Of(f.Source))
		}
	}
	return strings.Join(all, " ")
}

// earlyExits returns those of a node's children that jump on some condition.
func earlyExits(f file, parent node) []node {
	type key struct{ parent node }
	return syntax.Remember(f, key{parent}, func() []node {
		return slices.DeleteFunc(slices.Clone(parent.Children), func(n node) bool { return !n.Is("if_statement") || !n.Child("consequence").Exits() })
	})
}

// catches lists the types that the try statements around a node catch.
func catches(f file, n node) string {
	var names []string
	for ; n != nil && !n.IsMember(); n = n.Parent {
		if n.Field == "body" && n.Parent.Is("try_statement", "try_with_resources_statement") {
			for _, t := range types.For(f).Caught(n.Parent) {
				names = append(names, t.Simple())
			}
		}
	}
	return strings.Join(names, " ")
}

var presenceTest = lazy.Regexp(`^(is(Present|Empty|NotEmpty)|size|length|count|anyMatch|noneMatch|orElseThrow|add|(exists|contains|has|assert|check|require)([A-Z]\w*)?)$`)

// checked says whether earlier code of the member asks whether there is anything in what an expression comes from.
func checked(f file, n node) string {
	sources := []string{origin(n).Name(), origin(held(f, n)).Name()}
	v := f.Variable(origin(n))
	comesFromStream := v != nil && v.Kind == syntax.Parameter && function(v.Name).Is("lambda_expression")
	if sources = slices.DeleteFunc(sources, func(name string) bool { return name == "" }); comesFromStream {
		sources = []string{""}
	}
	ends := presenceTests(f, n.Member())
	return yesOrNo(slices.ContainsFunc(sources, func(name string) bool { return ends[name] > 0 && ends[name] <= n.Start }))
}

// presenceTests returns, by word, where the first of a member's tests of presence ends that has the word. All have "".
func presenceTests(f file, member node) map[string]int {
	type key struct{ member node }
	return syntax.Remember(f, key{member}, func() map[string]int {
		ends := map[string]int{}
		member.Walk(func(test node) bool {
			if test.Is("method_invocation", "method_reference", "field_access") && presenceTest().MatchString(test.Name()) {
				for _, word := range append(syntax.Tokens(test), "") {
					ends[word] = min(cmp.Or(ends[word], test.End), test.End)
				}
			}
			return true
		})
		return ends
	})
}

// origin returns the variable or the call that a chain of calls starts from. For a call on a class, that is its first argument's.
func origin(n node) node {
	for object := n.Child("object"); object != nil && !object.Is("this"); object = n.Child("object") {
		if arguments := n.Child("arguments").Items(); len(arguments) > 0 && style(object.Text) == "capitalised" {
			object = arguments[0]
		}
		n = bare(object)
	}
	return n
}

var keepingMethod = lazy.Regexp(`^(add|put|set|offer|push|register|submit|execute|start|attach|of|accept|complete)([A-Z]\w*)?$`)

// fate says what becomes of a local variable's value: a finally or a try "manages" it, it is "handed" to other code to keep, or it "stays".
func fate(f file, v *syntax.Variable) string {
	r, answer := types.For(f), "stays"
	for _, use := range uses(f, v) {
		if use.Parent.Is("resource") || within(use, "finally_clause", "resource") != nil {
			return "managed"
		}
		returned := within(use, "return_statement")
		isKept := use.Parent.Is("argument_list") && keepingMethod().MatchString(use.Parent.Parent.Name())
		isClosedOnFailure := within(use, "catch_clause") != nil && use.Parent.Name() == "close"
		isReturned := returned != nil && r.IsA(r.Of(step(f, returned, "1")), "java.lang.AutoCloseable") == types.Yes
		if isKept || isClosedOnFailure || isReturned || function(use) != function(v.Name) {
			answer = "handed"
		}
	}
	return answer
}

// reported says whether a caught exception is used as a whole, rather than for its message alone.
func reported(f file, v *syntax.Variable) string {
	return yesOrNo(slices.ContainsFunc(uses(f, v), func(use node) bool {
		isMessage := use.Field == "object" && isOneOf(use.Parent.Name(), "getMessage", "getLocalizedMessage", "toString")
		return !isMessage && !use.Parent.Is("binary_expression")
	}))
}

// onlyCall returns the method that is called on a variable, if that is its one use and it is not repeated.
func onlyCall(f file, v *syntax.Variable) string {
	all := uses(f, v)
	if len(all) != 1 || all[0].Field != "object" || within(all[0], loops...) != within(v.Name, loops...) || function(all[0]) != function(v.Name) {
		return ""
	}
	return all[0].Parent.Name()
}

// identified says whether a variable's identity matters: it is compared by "==" or locked on.
func identified(f file, v *syntax.Variable) string {
	return yesOrNo(slices.ContainsFunc(uses(f, v), func(use node) bool {
		return outer(use).Child("operator").Is("==", "!=") || outer(use).Is("synchronized_statement")
	}))
}

// locked says whether a variable is used, and only while a lock is held or its class is set up.
func locked(f file, v *syntax.Variable) string {
	isLocking := func(n node) bool { return n.Is("synchronized_statement") || n.Has("synchronized") }
	all := slices.DeleteFunc(uses(f, v), func(use node) bool { return use.Member().Is("static_initializer") })
	return yesOrNo(len(all) > 0 && !slices.ContainsFunc(all, func(use node) bool { return use.Enclosing(isLocking) == nil }))
}

// indexes says whether a loop's body takes, with no further test, the element at one operand of a comparison from what the other is the size of.
func indexes(f file, comparison node) string {
	loop := within(comparison, loops...)
	index, size := bare(comparison.Child("left")), bare(comparison.Child("right"))
	if comparison.Child("operator").Is(">", ">=") {
		index, size = size, index
	}
	size = held(f, size)
	if tested := loop.Child("condition"); tested == nil || !tested.Contains(comparison.Span) || !isOneOf(size.Name(), "size", "length") {
		return ""
	}
	body, container := loop.Child("body"), size.Child("object")
	isIndex := func(n node) bool {
		return isSameCode(n, index) || n.Is("update_expression") && isSameCode(n.Children[0], index)
	}
	isTestedAgain := body.Find(func(n node) bool {
		operands := []node{bare(n.Child("left")), bare(n.Child("right"))}
		return n.Is("binary_expression") && slices.ContainsFunc(operands, isIndex) && slices.ContainsFunc(operands, func(other node) bool { return isSameCode(held(f, other), size) })
	}) != nil
	return yesOrNo(!isTestedAgain && body.Find(func(n node) bool {
		if n.Is("array_access") {
			return isSameCode(n.Child("array"), container) && isIndex(n.Child("index"))
		}
		takesElement := n.Is("method_invocation") && isOneOf(n.Name(), "get", "set", "charAt", "codePointAt", "elementAt") && isIndex(step(f, n, "1"))
		return takesElement && isSameCode(n.Child("object"), container) && types.For(f).IsA(types.For(f).Of(container), "java.util.Map") != types.Yes
	}) != nil)
}
