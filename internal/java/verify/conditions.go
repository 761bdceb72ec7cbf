package verify

import (
	"slices"

	"github.com/ragrev/ragrev-lsp/internal/java/decl"
	"github.com/ragrev/ragrev-lsp/internal/java/syntax"
	"github.com/ragrev/ragrev-lsp/internal/java/types"
)

// A test is a condition in a form that is the same for all its spellings.
type test struct {
	// question is "empty", "contains", "any", "==", or "" for the truth of the one operand.
	question  string
	operands  []*syntax.Node
	isNegated bool
	// allowsNull says that this spelling answers for a null first operand, where others throw.
	allowsNull bool
	// doubt is about whether this spelling asks the question.
	doubt doubt
}

func (t test) equals(other test) bool {
	return t.question == other.question && t.isNegated == other.isNegated && slices.EqualFunc(t.operands, other.operands, same)
}

func (t test) negatedIf(isNegated bool) test {
	t.isNegated = t.isNegated != isNegated
	return t
}

// condition recognises two spellings of one test.
func (c *change) condition() (doubt, bool) {
	if !isValue(c.old) || !isValue(c.new) {
		return "", false
	}
	was, is := c.before.testOf(c.old), c.after.testOf(c.new)
	if !was.equals(is) {
		return "", false
	}
	throwsAlike := was.allowsNull == is.allowsNull || c.before.isNonNull(was.operands[0])
	declares := c.old.Find(func(n *syntax.Node) bool {
		return n.Is("instanceof_expression") && n.Child("right") != n.Children[len(n.Children)-1]
	}) != nil
	return gravest(
		unless(throwsAlike, "One of the two spellings throws on null, and the other does not."),
		unless(!declares, "The pattern's variable may come to be in scope elsewhere."),
		was.doubt, is.doubt, c.after.staysPrimitive(c.new), c.before.ownAnswers(was, c.old),
	), true
}

// staysPrimitive checks that a Boolean which takes the place of a boolean is unboxed where it stands.
func (s side) staysPrimitive(n *syntax.Node) doubt {
	isUnboxed := isCondition(wrapped(n)) || s.Target(n).Is("boolean")
	t := s.Of(n)
	return unless(t.Is("boolean") || t.Is("java.lang.Boolean") && isUnboxed, "The value may be a Boolean that is null, which is no longer unboxed.")
}

func (s side) testOf(n *syntax.Node) test {
	n = bare(n)
	left, right, op := bare(n.Child("left")), bare(n.Child("right")), operator(n)
	isTruth := ofKind("true", "false")
	switch {
	case op == "!":
		return s.testOf(n.Child("operand")).negatedIf(true)
	case n.Is("ternary_expression"):
		if yes, no := bare(n.Child("consequence")), bare(n.Child("alternative")); isTruth(yes) && isTruth(no) && yes.Kind != no.Kind {
			return s.testOf(n.Child("condition")).negatedIf(yes.Is("false"))
		}
	case n.Is("binary_expression") && isOneOf(op, "== != < <= > >="):
		if isTruth(left) || number(left) != "" || left.Is("null_literal") {
			left, right, op = right, left, mirrored[op]
		}
		if isTruth(right) {
			t := s.testOf(left).negatedIf(right.Is("false") == (op == "=="))
			t.doubt = gravest(t.doubt, unless(types.Unboxed(s.Of(left)).Is("boolean"), otherType))
			return t
		} else if t, ok := s.countTest(left, op+" "+number(right)); ok {
			return t
		} else if isOneOf(op, "== !=") {
			return test{question: "==", operands: []*syntax.Node{left, right}, isNegated: op == "!="}
		}
	case n.Is("method_invocation") && n.Child("object") != nil:
		if t, ok := s.callTest(n); ok {
			return t
		}
	}
	return test{operands: []*syntax.Node{n}}
}

var mirrored = map[string]string{"==": "==", "!=": "!=", "<": ">", "<=": ">=", ">": "<", ">=": "<="}

// number returns "-1", "0" or "1" for those literals, and otherwise "".
func number(n *syntax.Node) string {
	if n.Is("unary_expression") && operator(n) == "-" && n.Child("operand").Text == "1" {
		return "-1"
	} else if isOneOf(n.Text, "0 1") {
		return n.Text
	}
	return ""
}

// The comparisons of a size that mean "none", and those of an index that mean "found", each with whether it means the opposite.
var (
	sizeComparisons  = map[string]bool{"== 0": false, "<= 0": false, "< 1": false, "!= 0": true, "> 0": true, ">= 1": true}
	indexComparisons = map[string]bool{">= 0": false, "> -1": false, "!= -1": false, "< 0": true, "<= -1": true, "== -1": true}
)

func (s side) countTest(call *syntax.Node, comparison string) (test, bool) {
	if isNegated, ok := sizeComparisons[comparison]; ok && isCallOf(call, "size length", 0) {
		return s.ask("empty", call).negatedIf(isNegated), true
	}
	if isNegated, ok := sizeComparisons[comparison]; ok && isCallOf(call, "count", 0) && isCallOf(bare(call.Child("object")), "filter", 1) {
		t := s.ask("any", bare(call.Child("object"))).negatedIf(!isNegated)
		t.doubt = gravest(t.doubt, unless(s.onlyLooks(call), "The stream now stops at the first match, so its later elements are not worked on."))
		return t, true
	}
	if isNegated, ok := indexComparisons[comparison]; ok && isCallOf(call, "indexOf", 1) {
		return s.ask("contains", call).negatedIf(isNegated), true
	}
	return test{}, false
}

// onlyLooks reports whether a stream, from its source on, does nothing to its elements but ask plain questions.
func (s side) onlyLooks(stream *syntax.Node) bool {
	const harmless = "stream of filter count isEmpty isBlank startsWith endsWith contains equals equalsIgnoreCase length size"
	return stream.Find(func(n *syntax.Node) bool {
		switch {
		case n.Is("method_invocation"):
			isInSight := n.Name() != "filter" || n.Child("object").Is("method_invocation") && types.IsFunction(first(n.Child("arguments")))
			return !isOneOf(n.Name(), harmless) || !s.callsPlatform(n) || !isInSight
		case n.Is("method_reference"):
			return !isOneOf(n.Name(), harmless) || !s.Qualifier(n.Children[0]).Is(types.String)
		}
		return isStatementExpression(n) || n.Is("block", "array_access", "cast_expression") || isOneOf(operator(n), "/ %")
	}) == nil
}

func (s side) callTest(call *syntax.Node) (test, bool) {
	object := bare(call.Child("object"))
	switch {
	case isCallOf(call, "isPresent isEmpty", 0) && isCallOf(object, "findFirst findAny", 0) && isCallOf(bare(object.Child("object")), "filter", 1):
		return s.ask("any", bare(object.Child("object"))).negatedIf(call.Name() == "isEmpty"), true
	case isCallOf(call, "anyMatch noneMatch", 1):
		return s.ask("any", call).negatedIf(call.Name() == "noneMatch"), true
	case isCallOf(call, "isEmpty isPresent", 0):
		return s.ask("empty", call).negatedIf(call.Name() == "isPresent"), true
	case isCallOf(call, "contains", 1):
		return s.ask("contains", call), true
	case isCallOf(call, "equals", 1):
		subject, other := object, bare(arguments(call)[0])
		if subject.Text == `""` {
			subject, other = other, subject
		}
		t := test{question: "empty", operands: []*syntax.Node{subject}, allowsNull: subject != object}
		t.doubt = unless(s.Of(subject).Is(types.String), "Only a String is equal to \"\" whenever it is empty.")
		return t, other.Text == `""`
	}
	return test{}, false
}

// askable are the types whose contracts say that the spellings agree.
var askable = []string{
	"java.util.Collection", "java.util.Map", "java.lang.CharSequence", "java.util.stream.BaseStream",
	"java.util.Optional", "java.util.OptionalInt", "java.util.OptionalLong", "java.util.OptionalDouble",
}

func (s side) ask(question string, call *syntax.Node) test {
	object := call.Child("object")
	isStandard := s.callsPlatform(call) && s.IsA(s.Of(object), askable...) == types.Yes
	return test{
		question: question, operands: append([]*syntax.Node{object}, arguments(call)...),
		doubt: unless(isStandard, "Check that both methods of this type give the same answer."),
	}
}

// ownAnswers checks for a collection of the file's own, in which one spelling may disagree with the other.
func (s side) ownAnswers(t test, at *syntax.Node) doubt {
	if !isOneOf(t.question, "empty contains") {
		return ""
	}
	subject := s.Of(t.operands[0])
	redefines := func(m *syntax.Node) bool {
		isOwnCode := m.Class() == at.Class() && s.file.Variable(bare(t.operands[0])) != nil && m.Name() != memberOf(at).Name()
		return !isOwnCode && s.IsA(s.Declared(m.Class()).Self(), subject.Name) == types.Yes
	}
	if class := s.Class(subject.Name); class != nil && class.Has(decl.Final) && isPlatform(class.Name) {
		return ""
	}
	type key struct{}
	answers := syntax.Remember(s.file, key{}, func() []*syntax.Node {
		return slices.DeleteFunc(slices.Clone(s.file.OfKind(s.file.Root, "method_declaration")), func(m *syntax.Node) bool {
			return !isOneOf(m.Name(), "size length isEmpty indexOf contains") || m.Class() == nil
		})
	})
	return unless(!slices.ContainsFunc(answers, redefines), "A class in this file defines these methods itself; check that they agree.")
}

// literalFirst recognises equals with its two strings swapped. That a null no longer throws is what the edit is for.
func (c *change) literalFirst() (doubt, bool) {
	if !isCallOf(c.old, "equals equalsIgnoreCase", 1) || !isCallOf(c.new, c.old.Name(), 1) {
		return "", false
	}
	s, subject, literal := c.before, c.old.Child("object"), arguments(c.old)[0]
	if !same(subject, arguments(c.new)[0]) || !same(literal, c.new.Child("object")) {
		return "", false
	}
	if !s.Of(subject).Is(types.String) || !s.Of(literal).Is(types.String) || s.IsConstant(literal) != types.Yes {
		return "Check that equals gives the same answer both ways round, also for null.", true
	}
	return unless(!s.mayExpectNull(subject), "A null now compares as unequal, where it threw."), true
}
