package verify

import (
	"slices"
	"strings"

	"github.com/ragrev/ragrev-lsp/internal/java/decl"
	"github.com/ragrev/ragrev-lsp/internal/java/syntax"
	"github.com/ragrev/ragrev-lsp/internal/java/types"
)

// qualifier recognises "this" or a class's name that is put before a member, or taken away.
func (c *change) qualifier() (doubt, bool) {
	isField := c.old.Is("identifier", "field_access") && c.new.Is("identifier", "field_access")
	isMethod := c.old.Is("method_invocation") && c.new.Is("method_invocation") && same(c.old.Child("arguments"), c.new.Child("arguments"))
	if !isField && !isMethod || c.old.Name() != c.new.Name() || c.old.Child("type_arguments") != nil {
		return "", false
	}
	was, is := c.old.Child("object"), c.new.Child("object")
	isPlain := func(s side, object *syntax.Node) bool {
		return object == nil || object.Is("this") || s.NamesClass(object)
	}
	swapsThis := (was == nil) == (is == nil) && (was.Is("this") || is.Is("this"))
	if swapsThis || !isPlain(c.before, was) || !isPlain(c.after, is) {
		return "", false
	}
	const other doubt = "Check that the name still means the same member."
	if isMethod {
		// Without a qualifier, the innermost class that has a method of the name is searched.
		old, _ := c.before.Candidates(c.old)
		made, isComplete := c.after.Candidates(c.new)
		isSame := isComplete && len(made) > 0 && slices.EqualFunc(old, made, func(a, b types.Method) bool { return nameOf(a.Owner) == nameOf(b.Owner) })
		dropsThis := was.Is("this") && is == nil
		if !isSame && !dropsThis || is == nil && c.new.Name() == "yield" {
			return other, true
		}
		c.link(c.old, c.new)
		isStatic := every(made, func(m types.Method) bool { return m.Has(decl.Static) })
		return unless(isStatic || was.Is("this") || is.Is("this"), other), true
	}
	if v := c.before.file.Variable(c.old); is.Is("this") && v != nil && v.Kind != syntax.Field {
		return "", false // it is meant to become another variable
	}
	if v := c.after.file.Variable(c.new); v != nil && v.Kind != syntax.Field {
		return wrong, true
	}
	return unless(c.before.namesSameField(c.old, c.after, c.new), other), true
}

func nameOf(class *decl.Class) string { return erased(decl.Named(class.Name)) }

func (s side) namesSameField(n *syntax.Node, other side, otherName *syntax.Node) bool {
	if !n.Is("identifier", "field_access") {
		return false
	}
	a, b := s.FieldOf(n), other.FieldOf(otherName)
	return a != nil && b != nil && a.Name == b.Name && nameOf(a.Owner) == nameOf(b.Owner)
}

// aliases are pairs of the JDK's methods of which one only calls the other.
var aliases = map[string]string{"java.nio.file.Paths.get": "java.nio.file.Path.of"}

// alias recognises a call of the same static method under another name.
func (c *change) alias() (doubt, bool) {
	if !c.old.Is("method_invocation") || !c.new.Is("method_invocation") || !same(c.old.Child("arguments"), c.new.Child("arguments")) {
		return "", false
	}
	was, is := c.before.Receiver(c.old).Name+"."+c.old.Name(), c.after.Receiver(c.new).Name+"."+c.new.Name()
	return "", aliases[was] == is || aliases[is] == was
}

// diamond recognises type arguments of a "new" that are left to the compiler, whether they were written or missing.
func (c *change) diamond() (doubt, bool) {
	if !c.old.Is("object_creation_expression") || !c.new.Is("object_creation_expression") || len(c.old.Children) != len(c.new.Children) {
		return "", false
	}
	s, was, is := c.before, c.before.Of(c.old), c.after.Of(c.new)
	olds, news := withoutCommonEnds(c.old.Children, c.new.Children)
	if len(olds) != 1 || len(news) != 1 || news[0].Find(isDiamond) == nil || erased(was) != erased(is) {
		return "", false
	}
	const inferred doubt = "The compiler may infer other type arguments here."
	c.link(c.old, c.new)
	c.link(olds[0].NameNode(), news[0].NameNode())
	n := wrapped(c.old)
	target := s.Target(n)
	isAssigned := n.Parent.Is("variable_declarator", "assignment_expression") || n.Parent.Is("return_statement") && owner(n).Is("method_declaration")
	if !isAssigned || !target.IsKnown() {
		return inferred, true
	}
	if len(arguments(c.old)) == 0 && !hasClassBody(c.old) && (len(was.Args) > 0 || isPlatform(was.Name)) {
		return "", true // with nothing else to go by, the compiler takes what fits
	}
	// The variable's type must give every argument, and must not leave a choice of constructor.
	isGiven := len(was.Args) > 0 && len(was.Args) == len(target.Args) && !hasWildcard(target) && spelled(s.As(was, target.Name)) == spelled(target)
	constructors, _ := s.Candidates(c.old)
	rivals := slices.DeleteFunc(slices.Clone(constructors), func(m types.Method) bool { return len(m.Params) != len(arguments(c.old)) && !m.Has(decl.Varargs) })
	isPlain := every(arguments(c.old), func(argument *syntax.Node) bool {
		class := s.Class(s.Of(argument).Name)
		isRaw := class != nil && len(class.TypeParams) > len(s.Of(argument).Args)
		return s.hasOwnType(argument) && s.Of(argument).IsKnown() && !isRaw
	})
	addsMethod := hasClassBody(c.old) && slices.ContainsFunc(c.old.Members(), func(m *syntax.Node) bool {
		return m.IsMethod() && !m.Has("private") && s.Overrides(m) != types.Yes
	})
	hasOneConstructor := len(rivals) == 1 || isPlatform(was.Name)
	return unless(isGiven && isPlain && !addsMethod && hasOneConstructor, inferred), true
}

// compoundAssignment recognises "a = a + b" as "a += b", and a statement "a += 1" as "a++".
func (c *change) compoundAssignment() (doubt, bool) {
	if !c.old.Is("assignment_expression") {
		return "", false
	}
	target, op, value := c.old.Child("left"), strings.TrimSuffix(operator(c.old), "="), bare(c.old.Child("right"))
	if op == "" && value.Is("binary_expression") && same(target, value.Child("left")) {
		op, value = operator(value), value.Child("right")
	}
	s := c.before
	switch {
	case op == "":
		return "", false
	case c.new.Is("update_expression"):
		isStep := value.Text == "1" && slices.Contains(syntax.Tokens(c.new), op+op) && same(target, first(c.new))
		if !isStep || !c.old.Parent.Is("expression_statement", "for_statement") || !types.Unboxed(s.Of(target)).IsPrimitive() {
			return "", false
		}
	case operator(c.new) != op+"=" || !same(target, c.new.Child("left")) || !same(value, c.new.Child("right")):
		return "", false
	}
	hasEffect := target.Find(isStatementExpression) != nil
	return unless(!hasEffect, "The left side is evaluated once now, where it was twice."), true
}

// boxing recognises a call that boxes or unboxes as the compiler would.
func (c *change) boxing() (doubt, bool) {
	s := c.before
	if !c.old.Is("method_invocation") || !isValue(c.new) {
		return "", false
	}
	result := s.Of(c.old)
	switch {
	case isCallOf(c.old, "valueOf", 1) && same(arguments(c.old)[0], c.new) && types.Unboxed(result).IsPrimitive() && s.callsPlatform(c.old):
		return unless(s.Of(arguments(c.old)[0]).Is(types.Unboxed(result).Name), "The value has another type than the box that it was put in."), true
	case isCallOf(c.old, result.Name+"Value", 0) && same(c.old.Child("object"), c.new):
		isUnboxed := s.Target(c.old).IsPrimitive() || isCondition(wrapped(c.old))
		return unless(isUnboxed && types.Boxed(result).Is(s.Of(c.old.Child("object")).Name), otherType), true
	}
	return "", false
}

// implicitToString recognises a toString() that a concatenation would call anyway.
func (c *change) implicitToString() (doubt, bool) {
	if !isCallOf(c.old, "toString", 0) || !same(c.old.Child("object"), c.new) {
		return "", false
	}
	s, n, value := c.before, wrapped(c.old), c.old.Child("object")
	t := s.Of(value)
	if !t.Is(types.String) && (operator(n.Parent) != "+" || !s.Of(n.OtherOperand()).Is(types.String)) {
		return "", false
	}
	whole := n
	for operator(whole.Parent) == "+" {
		whole = wrapped(whole.Parent)
	}
	// Some compilers convert the operands only after they have evaluated them all.
	isChangedLater := whole.Find(func(later *syntax.Node) bool { return later.Start >= n.End && isStatementExpression(later) }) != nil
	return gravest(
		unless(s.isNonNull(value), "A null is now written as \"null\", where it threw."),
		unless(!isChangedLater || types.Unboxed(t).IsPrimitive() || t.Is(types.String), "The object may change before it is turned into text."),
	), true
}

// asciiBytes recognises UTF-8 being named for a text of ASCII.
func (c *change) asciiBytes() (doubt, bool) {
	if !isCallOf(c.old, "getBytes", 0) || !isCallOf(c.new, "getBytes", 1) || !same(c.old.Child("object"), c.new.Child("object")) {
		return "", false
	}
	literal, charset := c.before.Literal(c.old.Child("object")), c.after.FieldOf(arguments(c.new)[0])
	isASCII := literal != "" && !strings.ContainsFunc(literal, func(r rune) bool { return r > '~' || r == '\\' })
	return "", isASCII && charset != nil && charset.Name == "UTF_8" && isPlatform(charset.Owner.Name)
}
