package verify

import (
	"slices"
	"strings"

	"github.com/ragrev/ragrev-lsp/internal/java/decl"
	"github.com/ragrev/ragrev-lsp/internal/java/syntax"
	"github.com/ragrev/ragrev-lsp/internal/java/types"
)

const closeable = "java.lang.AutoCloseable"

// resource recognises a variable that has become the resource of a try around the statements that followed it.
func (c *change) resource() (doubt, bool) {
	declaration, try := c.olds[0], c.news[len(c.news)-1]
	if !declaration.Is("local_variable_declaration") || !try.Is("try_with_resources_statement") || len(try.Items()) != 2 {
		return "", false
	}
	s, resources := c.before, try.Child("resources").Items()
	v := s.file.Variable(declaration)
	isOneVariable := v != nil && len(resources) == 1 && len(declarators(declaration)) == 1
	if !isOneVariable || !same(v.Value, resources[0].Child("value")) || !same(v.Type, resources[0].Child("type")) || v.Name.Text != resources[0].Name() {
		return "", false
	}
	body, kept := withoutEmpty(c.olds[1:]), try.Child("body").Items()
	closes := func(n *syntax.Node) bool { return isCallOf(n, "close", 0) && s.file.Variable(n.Child("object")) == v }
	isClosed := len(body) == len(kept)+1
	at := len(body)
	if isClosed {
		at = len(kept)
		if last := body[at]; at > 0 && last.Is("return_statement") && s.isInert(first(last)) {
			at-- // nothing can tell whether it is closed before or after such a return
		}
		if !body[at].Is("expression_statement") || !closes(first(body[at])) {
			return "", false
		}
		body = slices.Delete(body, at, at+1)
	}
	hoisted := slices.Clone(c.news[:len(c.news)-1])
	if !slices.EqualFunc(body, kept, func(old, made *syntax.Node) bool { return same(old, made) || c.isHoisted(old, made, &hoisted) }) || len(hoisted) > 0 {
		return "", false
	}
	if len(s.writes(v)) > 0 || s.IsA(s.Of(v.Name), closeable) == types.No {
		return wrong, true
	}
	closesEarly := len(collect(body, closes)) > 0
	if closesEarly && !isPlatform(s.Of(v.Value).Name) {
		return "It is closed twice on some paths.", true
	}
	// If every path reached the close, only an exception makes a difference, and that is the point.
	jumps := collect(body[:at], ofKind("return_statement", "break_statement", "continue_statement", "yield_statement"))
	if isClosed && len(jumps) == 0 && (s.opensItself(v.Value) || !catchesAround(declaration)) {
		return "", true
	}
	return gravest(
		unless(len(s.uses(v)) > 0 && every(s.uses(v), func(use *syntax.Node) bool { return s.isUsedUp(use, 0) }), "It is closed at the end of the block; check that nothing uses it later."),
		unless(s.opensItself(v.Value), "Closing it may close something that other code still uses."),
	), true
}

// isHoisted reports whether a declaration has become an assignment to the next of some variables that are declared earlier, and takes that one.
func (c *change) isHoisted(old, made *syntax.Node, hoisted *[]*syntax.Node) bool {
	if len(*hoisted) == 0 || !old.Is("local_variable_declaration") || len(declarators(old)) != 1 || len(old.Modifiers()) > 0 {
		return false
	}
	v, earlier, assignment := c.before.file.Variable(old), (*hoisted)[0], first(made)
	isBare := slices.Equal(syntax.Tokens(earlier), append(syntax.Tokens(v.Type), v.Name.Text, ";")) && v.Type.Text != "var" && len(v.Name.Parent.Children) == 3
	assignsIt := made.Is("expression_statement") && operator(assignment) == "=" && assignment.Child("left").Text == v.Name.Text
	if !isBare || !assignsIt || !same(v.Value, assignment.Child("right")) {
		return false
	}
	c.pair(v.Type, earlier.Child("type"))
	c.link(v.Name, assignment.Child("left"))
	c.link(v.Name, earlier.NameNode())
	*hoisted = (*hoisted)[1:]
	return true
}

func catchesAround(n *syntax.Node) bool { return n.Enclosing(isTry) != nil }

// opensItself reports whether an expression opens a file or a connection of its own, and wraps none that was open already.
func (s side) opensItself(n *syntax.Node) bool {
	n = bare(n)
	var isOpened bool
	switch {
	case n.Is("object_creation_expression"):
		isOpened = !hasClassBody(n) && s.callsPlatform(n) && !strings.HasPrefix(n.Name(), "Piped")
	case isCallOf(n, "openStream getResourceAsStream", len(arguments(n))):
		isOpened = s.callsPlatform(n)
	case n.Is("method_invocation"):
		isOpened = s.callsPlatform(n, "java.nio.file.Files", "java.nio.channels.FileChannel") && s.NamesClass(n.Child("object"))
	}
	return isOpened && every(arguments(n), func(argument *syntax.Node) bool {
		t := s.Of(argument)
		isHandle := s.IsA(t, closeable, "java.io.FileDescriptor", "java.lang.Appendable", "java.lang.Readable") != types.No
		return !isHandle || s.opensItself(argument)
	})
}

// consumers are the JDK's methods that have finished with a stream when they return.
const consumers = "load loadFromXML store storeToXML transferTo copy writeTo parse read write"

// isUsedUp reports whether a use of a resource leaves nothing behind that could need it after its block.
func (s side) isUsedUp(use *syntax.Node, depth int) bool {
	if v := s.file.Variable(use); v != nil && owner(use) != owner(v.Name) || depth > maxDepth {
		return false
	}
	use = wrapped(use)
	isUsedUp := func(next *syntax.Node) bool { return s.isUsedUp(next, depth+1) }
	if call := callOn(use); call != nil {
		return s.callsPlatform(call) && (s.isDetached(call) || isUsedUp(call))
	}
	switch call, parent := callWith(use), use.Parent; {
	case call.Is("object_creation_expression"):
		return s.callsPlatform(call) && s.IsA(s.Of(call), closeable) == types.Yes && !hasClassBody(call) && isUsedUp(call)
	case call != nil && s.callsPlatform(call):
		return isOneOf(call.Name(), consumers) && s.isDetached(call)
	case call != nil:
		method := s.declarationOf(call)
		parameters := method.Child("parameters").Items()
		if len(parameters) != len(arguments(call)) {
			return false
		}
		parameter := parameters[slices.Index(arguments(call), use)]
		return parameter.Is("formal_parameter") && every(s.uses(s.file.Variable(parameter)), isUsedUp)
	case parent.Is("variable_declarator", "resource"):
		v := s.file.Variable(parent)
		return v != nil && v.Kind == syntax.Local && len(s.uses(v)) > 0 && every(s.uses(v), isUsedUp)
	case parent.Is("expression_statement"): // a result that is thrown away may be a lock, which closing releases
		return s.IsA(s.Of(use), "java.lang.Appendable") == types.Yes
	}
	return use.Parent.Is("enhanced_for_statement", "binary_expression")
}

// isDetached reports whether the result of a call is plain data, which needs no resource to be open.
func (s side) isDetached(call *syntax.Node) bool {
	isData := func(t decl.Type) bool {
		t.Dims = 0
		return t.IsPrimitive() || isValueClass(t)
	}
	isGathered := isOneOf(call.Name(), "collect toList toArray findFirst findAny reduce min max") && s.IsA(s.Receiver(call), "java.util.stream.BaseStream") == types.Yes
	return isData(s.Of(call)) || call.Name() == "readObject" || isGathered && isData(types.Argument(s.Receiver(call), 0))
}
