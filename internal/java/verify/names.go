package verify

import (
	"fmt"
	"slices"

	"github.com/ragrev/ragrev-lsp/internal/java/decl"
	"github.com/ragrev/ragrev-lsp/internal/java/syntax"
)

// names checks that each name that stays means what it meant, and that each new one means something that can be used there.
func (c *change) names() doubt {
	var names []*syntax.Node
	c.newMember.Walk(func(n *syntax.Node) bool {
		if n.Is("identifier", "type_identifier", "field_access", "this") {
			names = append(names, n)
		}
		return !c.excerpt.isBackdrop(c.origin[n])
	})
	return firstDoubt(names, func(n *syntax.Node) doubt {
		old := c.origin[n]
		switch v := c.after.file.Variable(n); {
		case v != nil && v.Name == n:
			return unless(!c.after.redeclares(n) || old != nil && c.before.redeclares(old), wrong)
		case old == nil:
			return c.newName(n)
		case n.Is("identifier") && isValue(n):
			return gravest(unless(c.meansSame(old, n), wrong), c.captured(old, n))
		}
		return ""
	})
}

// redeclares reports whether a variable has the name of a local that is in scope.
func (s side) redeclares(name *syntax.Node) bool {
	v := s.file.Variable(name)
	if v == nil || v.Kind == syntax.Field {
		return false
	}
	outer := s.file.Lookup(name.Text, v.Scope.Start-1)
	return outer != nil && outer != v && outer.Kind != syntax.Field && outer.Name.Class() == name.Class()
}

func (c *change) meansSame(old, made *syntax.Node) bool {
	was, is := c.before.file.Variable(old), c.after.file.Variable(made)
	switch {
	case was == nil || is == nil:
		return was == nil && is == nil
	case c.oldMember.Contains(was.Name.Span) || c.newMember.Contains(is.Name.Span):
		return c.origin[is.Name] == was.Name
	}
	return true
}

// captured checks a name that has moved into a lambda.
func (c *change) captured(old, made *syntax.Node) doubt {
	lambda := made.Enclosing(isDeferred)
	v := c.before.file.Variable(old)
	if !lambda.Is("lambda_expression") || c.origin[lambda] != nil || v == nil || c.before.isInLambdaWith(old, v) {
		return ""
	}
	if v.Kind == syntax.Field {
		return c.after.readsTooEarly(made)
	}
	return unless(len(c.before.writes(v)) == 0, fmt.Sprintf("A lambda can use `%s` only if that is assigned once.", old.Text))
}

// isInLambdaWith reports whether a use of a variable is in a lambda already.
func (s side) isInLambdaWith(use *syntax.Node, v *syntax.Variable) bool {
	lambda := use.Enclosing(isDeferred)
	return lambda.Is("lambda_expression") && (v.Kind == syntax.Field || lambda.Contains(v.Name.Span))
}

func (c *change) newName(n *syntax.Node) doubt {
	s, missing := c.after, fmt.Sprintf("Check that `%s` is known here.", n.Name())
	switch {
	case n.Is("this"):
		isTooEarly := n.Enclosing(ofKind("explicit_constructor_invocation")) != nil
		return unless(n.Field == "field" || !isStatic(memberOf(n)) && !isTooEarly, wrong)
	case n.Is("type_identifier"):
		t := s.Of(n)
		return unless(n.Text == "var" || t.IsVariable || s.Class(t.Name) != nil, missing)
	case !isValue(n):
		return ""
	}
	if field := s.FieldOf(n); field != nil {
		needsInstance := !field.Has(decl.Static) && (n.Is("identifier") && isStatic(memberOf(n)) || s.NamesClass(n.Child("object")))
		return gravest(unless(!needsInstance, wrong), unless(s.canSee(field.Header, field.Owner), missing), s.readsTooEarly(n))
	}
	if n.Is("identifier") && s.file.Variable(n) != nil || s.Of(n).IsKnown() && n.Is("field_access") {
		return ""
	}
	for name := n; name.Is("identifier", "field_access"); name = name.Parent { // a class, perhaps after its package
		if s.NamesClass(name) && s.Class(s.Qualifier(name).Name) != nil {
			return ""
		}
	}
	return missing
}

// canSee reports whether a member is sure to be accessible in the file.
func (s side) canSee(member decl.Header, owner *decl.Class) bool {
	isInPackage := owner.Unit != nil && owner.Package == decl.UnitOf(s.file).Package
	isInFile := owner.Unit != nil && owner.Path == s.file.Path
	return member.Has(decl.Public) || isInFile || isInPackage && !member.Has(decl.Private)
}

// readsTooEarly checks the simple name of a field, which an initialiser or a constructor may not always use.
func (s side) readsTooEarly(n *syntax.Node) doubt {
	v, member := s.file.Variable(n), memberOf(n)
	if v == nil || v.Kind != syntax.Field || member.Is("method_declaration") || v.Declaration.Class() != n.Class() {
		return ""
	}
	isForward := n.Is("identifier") && !member.IsMethod() && n.Start < v.Name.Parent.End && isStatic(member) == isStatic(v.Declaration)
	if isForward && (n.Field != "left" || operator(n.Parent) != "=") {
		return wrong
	}
	isBlank := v.Declaration.Has("final") && v.Value == nil
	return unless(!isBlank || !owner(n).Is("lambda_expression"), fmt.Sprintf("`%s` may have no value yet where the lambda is made.", v.Name.Text))
}

// uses returns the names and field accesses in the file that may refer to a variable.
func (s side) uses(v *syntax.Variable) (found []*syntax.Node) {
	reach := v.Scope
	if v.Kind == syntax.Field {
		reach = s.file.Root.Span
	}
	for _, n := range s.file.IdentifiersIn(reach, v.Name.Text) {
		isPlainUse := v.Scope.Contains(n.Span) && isValue(n) && s.file.Variable(n) == v
		if n.Field == "field" && v.Kind == syntax.Field {
			if field := s.FieldOf(n.Parent); field == nil || field.Owner == s.Declared(v.Declaration.Class()) {
				found = append(found, n.Parent)
			}
		} else if isPlainUse || v.Kind == syntax.Field && s.isInheritedUse(n, v) {
			found = append(found, n)
		}
	}
	return found
}

// isInheritedUse reports whether a name outside a field's class means that field.
func (s side) isInheritedUse(n *syntax.Node, v *syntax.Variable) bool {
	if !isValue(n) {
		return false
	}
	field := s.FieldOf(n)
	return field != nil && field.Owner == s.Declared(v.Declaration.Class())
}

// callsOf returns the file's calls of, and references to, any method of a name.
func (s side) callsOf(name string) (found []*syntax.Node) {
	for _, n := range s.file.Identifiers(name) {
		if n.Parent.Is("method_invocation", "method_reference") && n.Parent.NameNode() == n {
			found = append(found, n.Parent)
		}
	}
	return found
}

// invocationsOf is callsOf, with the creations of a class of that name.
func (s side) invocationsOf(name string) []*syntax.Node {
	type key struct{}
	return append(s.callsOf(name), syntax.Remember(s.file, key{}, func() map[string][]*syntax.Node {
		byName := map[string][]*syntax.Node{}
		for _, n := range s.file.OfKind(s.file.Root, "object_creation_expression") {
			byName[n.Name()] = append(byName[n.Name()], n)
		}
		return byName
	})[name]...)
}

func isWritten(use *syntax.Node) bool {
	use = wrapped(use)
	return use.Parent.Is("update_expression") || use.Parent.Is("assignment_expression") && use.Index == 0
}

// writes returns the uses that assign a variable.
func (s side) writes(v *syntax.Variable) []*syntax.Node {
	type key struct{ v *syntax.Variable }
	return syntax.Remember(s.file, key{v}, func() []*syntax.Node {
		return slices.DeleteFunc(s.uses(v), func(use *syntax.Node) bool { return !isWritten(use) })
	})
}
