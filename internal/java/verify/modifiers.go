package verify

import (
	"slices"
	"strings"

	"github.com/ragrev/ragrev-lsp/internal/base/text"
	"github.com/ragrev/ragrev-lsp/internal/java/decl"
	"github.com/ragrev/ragrev-lsp/internal/java/syntax"
	"github.com/ragrev/ragrev-lsp/internal/java/types"
)

// Modifiers judges a change of a declaration's modifiers. Each of remove and add is labels with spaces between them.
func Modifiers(f *syntax.File, n *syntax.Node, remove, add string) Verdict {
	footprint := Footprint{Span: n.Span}
	if body := n.Child("body"); body != nil {
		footprint.Span = text.Span{Start: n.Start, End: body.Start}
	}
	if add == "final" || add == "static" {
		footprint.Alters = []string{n.Name()}
	}
	d, isKnown := sideOf(f).modifiers(n, remove, add)
	if !isKnown {
		d = unknownKind
	} else if f.HasProblemIn(n.Span) {
		d = gravest(d, "The code around it has a syntax error, so this was not checked.")
	}
	return verdict(d, isKnown, footprint)
}

func (s side) modifiers(n *syntax.Node, remove, add string) (d doubt, isRecognised bool) {
	sorted := func(labels string) []string { return slices.Sorted(slices.Values(strings.Fields(labels))) }
	variables := s.variablesOf(n)
	switch {
	case slices.Equal(sorted(remove), sorted(add)):
		return "", true
	case remove == "final" && add == "" && len(variables) > 0 && variables[0].Kind != syntax.Field:
		for _, v := range variables {
			isNeeded := s.Release() > 0 && s.Release() < oldestRelease
			isConstant := s.canHoldConstant(v) && s.mayBeConstant(v.Value, 0)
			d = gravest(d, unless(!isNeeded, "Before Java 8, an inner class can use only final variables."), unless(!isConstant, losesConstant))
		}
		return d, true
	case remove != "":
		return "", false
	case add == "final" && len(variables) > 0:
		for _, v := range variables {
			d = gravest(d, s.finalVariable(v))
		}
		return d, variables[0].Kind != syntax.Field || n.Has("private")
	case add == "@Override":
		return "", n.Is("method_declaration") && s.Overrides(n) == types.Yes
	case !n.Is("method_declaration") || !n.Has("private"):
		return "", false
	case add == "static":
		return s.staticMethod(n), true
	}
	return "", add == "final"
}

func (s side) variablesOf(n *syntax.Node) (all []*syntax.Variable) {
	names := declarators(n)
	if len(names) == 0 {
		names = []*syntax.Node{n}
	}
	for _, name := range names {
		if v := s.file.Variable(name); v != nil {
			all = append(all, v)
		}
	}
	return all
}

func (s side) finalVariable(v *syntax.Variable) doubt {
	isBlank := v.Value == nil && v.Declaration.Is("field_declaration", "local_variable_declaration")
	switch {
	case v.Declaration.Has("volatile"), !isBlank && len(s.writes(v)) > 0:
		return wrong
	case isBlank && !s.isSetOnceByEachConstructor(v):
		return "Check that it is assigned exactly once, before it is read."
	}
	becomesConstant := s.canHoldConstant(v) && s.mayBeConstant(v.Value, 0)
	if becomesConstant && slices.ContainsFunc(s.uses(v), func(use *syntax.Node) bool { return s.constantMatters(use, 0) }) {
		return gainsConstant
	}
	if v.Kind != syntax.Field {
		return ""
	}
	isEarly := func(use *syntax.Node) bool { return use.Start < v.Name.Parent.End && !memberOf(use).IsMethod() }
	switch class := v.Declaration.Class(); {
	case s.isReflected(v.Declaration), s.mayBeSerialized(class), s.hasInjectedField(class):
		return reflected
	case slices.ContainsFunc(s.uses(v), isEarly):
		return "An initialiser uses the field before it has its value."
	case becomesConstant && !isStatic(v.Declaration):
		return "The compiler copies a constant to its uses, so a library that sets this field would no longer be heard."
	case becomesConstant && (s.runsCodeBefore(v) || slices.ContainsFunc(s.uses(v), func(use *syntax.Node) bool { return use.Class() != class })):
		return gainsConstant // reading it no longer sets off the class's initialiser, nor sees it unset
	}
	return ""
}

// hasInjectedField reports whether a class has a field that a framework knows, which may then set the others too.
func (s side) hasInjectedField(class *syntax.Node) bool {
	type key struct{ class *syntax.Node }
	return syntax.Remember(s.file, key{class}, func() bool {
		return slices.ContainsFunc(s.file.MembersOfKind(class, "field_declaration"), hasFrameworkAnnotation)
	})
}

// isSetOnceByEachConstructor reports whether a field without a value could be final.
func (s side) isSetOnceByEachConstructor(v *syntax.Variable) bool {
	if v.Kind != syntax.Field || isStatic(v.Declaration) {
		return false
	}
	class, uses, set := v.Declaration.Class(), s.uses(v), 0
	if slices.ContainsFunc(uses, func(use *syntax.Node) bool { return use.Class() == class && !memberOf(use).IsMethod() }) {
		return false
	}
	for _, constructor := range s.file.MembersOfKind(class, "constructor_declaration") {
		body := constructor.Child("body")
		if first(body).Child("constructor").Is("this") {
			continue
		}
		within := slices.DeleteFunc(slices.Clone(uses), func(use *syntax.Node) bool { return !body.Contains(use.Span) })
		if len(within) == 0 || s.file.Variable(within[0]) != v {
			return false
		}
		assignment := within[0].Parent
		isPlain := operator(assignment) == "=" && within[0].Index == 0 && assignment.Parent.Parent == body
		returnsFirst := body.Find(func(n *syntax.Node) bool { return n.Is("return_statement") && n.Start < assignment.Start }) != nil
		if !isPlain || returnsFirst || len(within) > 1 && assignment.Contains(within[1].Span) {
			return false
		}
		set++
	}
	return set > 0 && set == len(s.writes(v))
}

func (s side) staticMethod(method *syntax.Node) doubt {
	class := method.Class()
	isInner := class.Class() != nil && !class.Has("static") && !class.Is("enum_declaration", "record_declaration", "interface_declaration")
	if isInner && s.Release() < 16 || !class.IsType() || class.Parent.Is("block") {
		return "An inner class can have a static method only from Java 16, and it cannot use what is around the class."
	}
	calls := s.callsOf(method.Name())
	if slices.ContainsFunc(calls, ofKind("method_reference")) || method.Has("synchronized", "native") {
		return wrong
	}
	isQualified := func(call *syntax.Node) bool { return call.Child("object") != nil }
	return gravest(
		unless(method.Find(func(n *syntax.Node) bool { return s.mayNeedInstance(n, method) }) == nil, "Check that nothing in the method needs an instance."),
		unless(!slices.ContainsFunc(calls, isQualified), "It is called on an object, which would no longer be needed, nor throw if it is null."),
		unless(!s.isReflected(method), reflected),
	)
}

// mayNeedInstance reports whether a part of a method may be of use only with an instance of its class.
func (s side) mayNeedInstance(n, method *syntax.Node) bool {
	switch {
	case n.Is("this", "super"):
		return !n.Parent.Is("wildcard")
	case n.Is("method_invocation") && n.Child("object") == nil:
		methods, isComplete := s.Callees(n)
		return s.declarationOf(n) != method && (!isComplete || !every(methods, func(m types.Method) bool { return m.Has(decl.Static) }))
	case n.Is("object_creation_expression"), n.Is("method_reference") && n.Children[len(n.Children)-1].Is("new"):
		t := s.Of(n)
		if n.Is("method_reference") {
			t = s.Qualifier(n.Children[0])
		}
		class := s.Class(t.Name)
		if class == nil {
			return method.Class().Child("superclass") != nil
		}
		return class.Outer() != "" && !class.Has(decl.Static) && class.Kind == decl.PlainClass
	case n.Is("type_identifier"):
		if class := s.Class(s.Of(n).Name); class != nil { // an inner class of a generic one has that one's variables
			outer := s.Class(class.Outer())
			return outer != nil && len(outer.TypeParams) > 0 && !class.Has(decl.Static) && class.Kind == decl.PlainClass
		}
		isOwn := slices.ContainsFunc(decl.TypeParamsOf(method), func(t decl.Type) bool { return t.Name == n.Text })
		return s.Of(n).IsVariable && !isOwn
	case n.Is("identifier") && isValue(n):
		if v := s.file.Variable(n); v != nil && method.Contains(v.Name.Span) {
			return false
		} else if field := s.FieldOf(n); field != nil {
			return !field.Has(decl.Static)
		}
		_, isComplete := s.Supertypes(s.Declared(method.Class()).Self())
		return !isComplete && !s.NamesClass(n)
	}
	return false
}
