package lesson

import (
	"slices"
	"strings"

	"github.com/ragrev/ragrev-lsp/internal/base/text"
	"github.com/ragrev/ragrev-lsp/internal/java/lex"
	"github.com/ragrev/ragrev-lsp/internal/java/syntax"
	"github.com/ragrev/ragrev-lsp/internal/java/types"
	"github.com/ragrev/ragrev-lsp/internal/java/verify"
	"github.com/ragrev/ragrev-lsp/internal/lesson/pattern"
)

// fits makes an edit and reads the result, to see that it is what the authors did. Package verify says whether it is safe.
func (m Match) fits(fix *Fix, edit text.Edit) bool {
	f, n := m.Site.File, m.Site.Node
	covered, holes := fix.Before.Match(n)
	if len(fix.After) == 0 {
		return len(covered) == 1 && isSafeToDelete(f, n)
	}
	member := n.Member()
	switch {
	case !m.mayBeSafe(*fix):
		return false
	case fix.Before[0].Kind == "variable_declarator" && setsDefaultValue(fix.Before) && !hasValueAnyway(f, n):
		return false
	case member == nil || member.IsType() || isInSignature(n, member):
		return false // a signature has callers
	case isWildcardImport(member):
		return false // the file does not show which names it supplies
	}
	// The member is read by itself, before and after, and a large one only in part, which costs the same in a file of any size.
	excerpt := verify.ExcerptFor(f, edit)
	source, offset := syntax.CompleteFile(excerpt.Text(f.Source, member.Span))
	start := offset + len(excerpt.Text(f.Source, text.Span{Start: member.Start, End: max(edit.Span.Start, member.Start)})) + min(edit.Span.Start-member.Start, 0)
	edit.Span = text.Span{Start: start, End: start + min(edit.Span.End, member.End) - edit.Span.Start}
	fixed, err := syntax.Parse(f.Path, text.Apply(source, []text.Edit{edit}))
	if err != nil || len(fixed.Problems) > 0 || !sameComments(source, fixed.Source) {
		return false
	}
	for _, result := range fixed.At(edit.Span.Start + len(edit.Text) - len(strings.TrimLeft(edit.Text, " \t\r\n"))) {
		// An operand that needed parentheses would make another tree than the template's.
		made, newHoles := fix.After.Match(result)
		if made == nil || result.Role() != n.Role() || !sameHoles(holes, newHoles) {
			continue
		}
		if _, stillMatches := m.MatchAt(fixed, result); stillMatches {
			return false
		}
		if m.Origin == FromRule { // which means what it says, so that only its form is in question
			return true
		}
		return keepsVariables(f, excerpt, member, fixed, result.Member()) && keepsExceptions(covered, made, fixed) && keepsFlow(covered, made)
	}
	return false
}

// hasValueAnyway reports whether a declarator's value is the one that it would have
// without being given any. Only a field that is not final has one.
func hasValueAnyway(f *syntax.File, declarator *syntax.Node) bool {
	if !declarator.Parent.Is("field_declaration") || declarator.Parent.Has("final") {
		return false
	}
	return types.For(f).Of(declarator).IsPrimitive() || declarator.Child("value").Text == "null"
}

func isInSignature(n, member *syntax.Node) bool {
	body := member.Child("body")
	return body != nil && n.Start < body.Start
}

func isWildcardImport(n *syntax.Node) bool {
	return n.Is("import_declaration") && slices.Contains(syntax.Tokens(n), "*")
}

func sameHoles(before, after pattern.Holes) bool {
	for i, hole := range after {
		if hole != nil && (i >= len(before) || !pattern.Equal(before[i], hole)) {
			return false
		}
	}
	// What is dropped must have had no effect.
	for i, hole := range before {
		if (i >= len(after) || after[i] == nil) && slices.ContainsFunc(hole, hasEffect) {
			return false
		}
	}
	return true
}

func hasEffect(n *syntax.Node) bool {
	return n.HasDescendant("argument_list", "assignment_expression", "update_expression")
}

// isSafeToDelete reports whether a node declares something that nothing can be using.
func isSafeToDelete(f *syntax.File, n *syntax.Node) bool {
	if n.Is("import_declaration") {
		return !isWildcardImport(n) && f.ContainsOnce(n.Name())
	}
	v := f.Variable(n)
	if v == nil || !n.Parent.IsBlock() || slices.Contains(syntax.Tokens(n), ",") {
		return false
	}
	isHidden := v.Kind == syntax.Local || isPrivateToFile(n) && !n.Has("static")
	return isHidden && f.Count(v.Name.Text) == 1 && !hasEffect(n)
}

func sameComments(before, after string) bool {
	comments := func(code string) (all []string) {
		for _, t := range lex.All(code) {
			if t.Kind == lex.Comment {
				all = append(all, strings.Join(strings.Fields(t.Text), " "))
			}
		}
		return slices.Sorted(slices.Values(all))
	}
	return slices.Equal(comments(before), comments(after))
}

// keepsVariables reports whether every name still has a declaration, one alone, and of the same type.
func keepsVariables(f *syntax.File, excerpt *verify.Excerpt, member *syntax.Node, fixed *syntax.File, newMember *syntax.Node) bool {
	unknown, declared := map[string]bool{}, map[string]bool{}
	var read func(n *syntax.Node)
	read = func(n *syntax.Node) {
		v := f.Variable(n)
		if isInSight := v != nil && member.Contains(v.Name.Span) && !excerpt.Lacks(v.Name.Span); n.Is("identifier") && !isInSight {
			unknown[n.Text] = true
		} else if v != nil && v.Name == n {
			declared[n.Text+" "+declaredType(v)] = true
		}
		for _, child := range excerpt.Children(n) {
			read(child)
		}
	}
	read(member)
	return newMember.Find(func(n *syntax.Node) bool {
		if !n.IsVariableName() {
			return false
		}
		v := fixed.Variable(n)
		switch {
		case v == nil:
			return !unknown[n.Text] && (n.Field != "field" || !isMutableField(f, n.Text, member))
		case v.Name != n:
			return false
		case v.Declaration.Is("resource") && (fixed.Usage(v).Assigned != syntax.Once || fixed.Usage(v).Escapes):
			return true
		}
		return !declared[n.Text+" "+declaredType(v)] || redeclaresLocal(fixed, v)
	}) == nil
}

func redeclaresLocal(f *syntax.File, v *syntax.Variable) bool {
	outer := f.Lookup(v.Name.Text, v.Scope.Start-1)
	if outer == nil || outer == v {
		return false
	}
	return outer.Kind != syntax.Field && outer.Name.Member() == v.Name.Member()
}

func isMutableField(f *syntax.File, name string, from *syntax.Node) bool {
	if from.Class() == nil || from.Has("static") {
		return false
	}
	v := f.Lookup(name, from.Class().End-1)
	return v != nil && v.Kind == syntax.Field && !v.Declaration.Has("final")
}

// declaredType spells a variable's type, and for "var" the one that is plain from its value.
func declaredType(v *syntax.Variable) string {
	written := strings.Join(syntax.Tokens(v.Type), "")
	switch {
	case written != "var":
		return written
	case v.Value.Is("string_literal"):
		return "String"
	case v.Value.Is("object_creation_expression", "cast_expression") && !v.Value.Children[len(v.Value.Children)-1].Is("class_body"):
		return strings.Join(syntax.Tokens(v.Value.Child("type")), "")
	}
	return written
}

// keepsExceptions reports whether an edit cannot leave a catch with nothing to
// catch, nor an implicit close() with nowhere to throw.
func keepsExceptions(before, after []*syntax.Node, fixed *syntax.File) bool {
	calls := func(nodes []*syntax.Node) (all []string) {
		for _, n := range nodes {
			n.Walk(func(call *syntax.Node) bool {
				if arguments := call.Child("arguments"); arguments != nil && call.Name() != "close" {
					all = append(all, call.Name()+strings.Join(syntax.Tokens(arguments), " "))
				}
				return true
			})
		}
		return all
	}
	kept := calls(after)
	losesCall := slices.ContainsFunc(calls(append(slices.Clip(before), before[0].Enclosing(isCall))), func(call string) bool {
		return !slices.Contains(kept, call) && !slices.Contains(calls([]*syntax.Node{after[0].Enclosing(isCall)}), call)
	})
	catchesSpecificType := func(n *syntax.Node) bool {
		return n.Is("catch_clause") && !slices.Contains([]string{"Exception", "RuntimeException", "Throwable"}, types.Name(fixed, n.Children[2]))
	}
	if losesCall && after[0].Enclosing(func(n *syntax.Node) bool {
		return n.Field == "body" && slices.ContainsFunc(n.Parent.Children, catchesSpecificType)
	}) != nil {
		return false
	}
	addsResource := after[0].Is("try_with_resources_statement") && !before[0].Is("try_with_resources_statement")
	if !addsResource || slices.Contains(syntax.Tokens(before...), "close") {
		return true
	}
	method := after[0].Enclosing(func(n *syntax.Node) bool { return n.IsMember() || n.Is("lambda_expression") })
	namesIOException := func(n *syntax.Node) bool {
		return slices.ContainsFunc(syntax.Tokens(n), func(name string) bool { return name == "IOException" || name == "Exception" })
	}
	handles := func(n *syntax.Node) bool {
		return n.Is("throws") && namesIOException(n) || n.Is("catch_clause") && namesIOException(n.Children[2])
	}
	return after[0].Enclosing(func(n *syntax.Node) bool {
		return n.Field == "body" && method.Contains(n.Span) && slices.ContainsFunc(n.Parent.Children, handles)
	}) != nil
}

func isCall(n *syntax.Node) bool { return n.Child("arguments") != nil }

// keepsFlow reports whether what followed an "else" still runs only when it did.
func keepsFlow(before, after []*syntax.Node) bool {
	if !before[0].Is("if_statement") || len(after) == 1 {
		return true
	}
	return before[0].Parent.IsBlock() && after[0].Child("consequence").Exits()
}
