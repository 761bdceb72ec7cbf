package verify

import (
	"slices"
	"strings"

	"github.com/ragrev/ragrev-lsp/internal/java/syntax"
	"github.com/ragrev/ragrev-lsp/internal/java/types"
)

const reflected doubt = "Reflection, serialization or a framework may depend on this member."

// inferredType recognises a local's type that has become "var", or the reverse.
func (c *change) inferredType() (doubt, bool) {
	if !c.old.Is("local_variable_declaration", "enhanced_for_statement", "resource") || c.old.Kind != c.new.Kind {
		return "", false
	}
	olds, news := withoutCommonEnds(c.old.Children, c.new.Children)
	isOfType := len(olds) == 1 && len(news) == 1 && olds[0].Field == "type"
	if !isOfType || olds[0].Text != "var" && news[0].Text != "var" {
		return "", false
	}
	was, is := c.before.file.Variable(c.old), c.after.file.Variable(c.new)
	if was == nil || is == nil || len(declarators(c.old)) > 1 || was.Name.Parent.Child("dimensions") != nil {
		return wrong, true
	}
	a, b := c.before.Of(was.Name), c.after.Of(is.Name)
	value := was.Name.Parent.Child("value")
	class := c.before.Class(a.Name)
	isRaw := class != nil && len(class.TypeParams) > len(a.Args) && !bare(value).Is("object_creation_expression", "cast_expression")
	isInferredAlone := c.old.Is("enhanced_for_statement") || c.before.hasOwnType(value)
	isSame := isComplete(a) && spelled(a) == spelled(b) && !isRaw && isInferredAlone
	return unless(isSame, "The variable may get another type than it had."), true
}

// defaultValue recognises a field's initialiser that gave it the value which it has anyway.
func (c *change) defaultValue() (doubt, bool) {
	if !c.old.Is("variable_declarator") || !c.new.Is("variable_declarator") || c.new.Child("value") != nil || c.old.Name() != c.new.Name() {
		return "", false
	}
	s, v := c.before, c.before.file.Variable(c.old)
	if v == nil || v.Kind != syntax.Field || !isLiteral(v.Value) {
		return "", false
	}
	isZero := v.Value.Is("false") || v.Value.Text[0] == '0' && strings.Trim(v.Value.Text, "0.lLfFdD") == ""
	if !v.Value.Is("null_literal") && (!isZero || !s.Of(v.Name).IsPrimitive()) {
		return "", false
	}
	if v.Declaration.Has("final") || v.Declaration.Is("constant_declaration") {
		return wrong, true
	}
	isOnlySetLate := v.Declaration.Has("private") && every(s.writes(v), func(use *syntax.Node) bool {
		return owner(use).Is("constructor_declaration") && !isStatic(v.Declaration)
	})
	isGenerated := v.Declaration.Has("@Default") || v.Declaration.Class().Has("@Builder", "@SuperBuilder", "@Value", "@RequiredArgsConstructor", "@FieldDefaults")
	return gravest(
		unless(isOnlySetLate || !s.runsCodeBefore(v), "Code that runs earlier may set the field, which the initialiser undid."),
		unless(!isGenerated, reflected),
	), true
}

// runsCodeBefore reports whether code that can reach a field may run before its initialiser:
// a superclass's constructor, or an earlier initialiser.
func (s side) runsCodeBefore(v *syntax.Variable) bool {
	class := v.Declaration.Class()
	if class.Child("superclass") != nil || !class.IsType() {
		return true
	}
	reaches := func(n *syntax.Node) bool {
		if !isCall(n) {
			return n.Is("this") || n.Text == v.Name.Text && n != v.Name
		}
		methods, _ := s.Callees(n)
		isOwn := slices.ContainsFunc(methods, func(m types.Method) bool { return m.Owner.Unit != nil })
		return isOwn || len(methods) == 0 && n.Child("object") == nil || hasClassBody(n)
	}
	if isStatic(v.Declaration) && class.Is("enum_declaration") {
		return true // its constants are made first
	}
	return slices.ContainsFunc(v.Declaration.Parent.Children[:v.Declaration.Index+1], func(member *syntax.Node) bool {
		isInitialiser := member.Is("field_declaration", "static_initializer") || isInitialiserBlock(member)
		return isInitialiser && isStatic(member) == isStatic(v.Declaration) && member.Find(func(n *syntax.Node) bool { return n.Start < v.Name.Start && reaches(n) }) != nil
	})
}

// deletion recognises the removal of an empty statement, or of a declaration that nothing uses.
func (s side) deletion(n *syntax.Node) (d doubt, isRecognised bool) {
	if len(s.file.Problems) > 0 && !n.Is("import_declaration") {
		return "", false
	}
	isUnused := func(name string) bool { return s.file.Count(name) == 1 }
	switch {
	case n.Is(";"):
		return "", !n.Parent.Is("enum_body_declarations") || n.Index > 0
	case n.Is("import_declaration"):
		isRepeated := s.repeatedImports()[n]
		return unless(isRepeated || !s.isLinked(n.Name()), linked), isRepeated || !slices.Contains(syntax.Tokens(n), "*") && isUnused(n.Name())
	case n.Is("method_declaration") && n.Has("private") && isUnused(n.Name()):
		return gravest(unless(!s.isReflected(n), reflected), unless(!s.isLinked("#"+n.Name()), linked)), true
	case !n.Is("local_variable_declaration", "field_declaration") || len(declarators(n)) != 1:
		return "", false
	}
	v := s.file.Variable(n)
	if v == nil || len(s.uses(v)) > 0 || v.Kind == syntax.Field && !n.Has("private") {
		return "", false
	}
	isHeld := v.Value != nil && !isLiteral(v.Value) && !s.Of(v.Name).IsPrimitive() && s.namesIdentity()
	d = gravest(
		unless(s.isInert(v.Value) && (v.Value == nil || s.keepsBoxing(v.Value)), "Working out its value may have an effect, or throw."),
		unless(!isHeld, "The variable may be there to keep its object alive."),
	)
	if v.Kind == syntax.Field { // any object's fields can be written out by a library
		d = gravest(d, unless(isStatic(n) && !s.isReflected(n) && !s.mayBeSerialized(n.Class()), reflected), unless(!s.isLinked("#"+v.Name.Text), linked))
	}
	return d, true
}

func (s side) repeatedImports() map[*syntax.Node]bool {
	type key struct{}
	return syntax.Remember(s.file, key{}, func() map[*syntax.Node]bool {
		isSeen, repeated := map[uint64]bool{}, map[*syntax.Node]bool{}
		for _, im := range s.file.Imports() {
			repeated[im.Node], isSeen[im.Node.Hash] = isSeen[im.Node.Hash], true
		}
		return repeated
	})
}
