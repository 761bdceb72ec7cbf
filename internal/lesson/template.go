package lesson

import (
	"slices"
	"strings"

	"github.com/ragrev/ragrev-lsp/internal/java/syntax"
	"github.com/ragrev/ragrev-lsp/internal/lesson/pattern"
)

// mayBeSafe reports whether a fix could be safe anywhere. One that drops a condition,
// or changes an operator, a value or a type, rests on what its author knew of other code.
func (l *Lesson) mayBeSafe(fix Fix) bool {
	kind := fix.Before[0].Kind
	isName := func(p *pattern.Pattern) bool { return p.Kind == "identifier" }
	addsName := slices.ContainsFunc(texts(fix.After, isName), func(name string) bool { return !slices.Contains(texts(fix.Before, isName), name) })
	switch {
	case l.Origin.IsStated():
		return true
	case kind == "formal_parameters", kind == "throws", !namesNoVariable(fix.After):
		return false
	case strings.Contains(kind, "type"):
		return kind == "type_arguments" || fix.After.String() == "var"
	case kind == "object_creation_expression" && len(fix.After) > 0:
		return fix.After[0].Kind == kind
	case addsName, kind == "variable_declarator" && len(fix.After.Leaves()) == 1 && setsDefaultValue(fix.Before):
		return true
	case dropsCall(fix):
		return false // what is left of a call has another type
	case kind == "if_statement":
		return len(texts(fix.After, isCondition)) >= len(texts(fix.Before, isCondition))
	}
	return slices.Equal(texts(fix.Before, affectsBehaviour), texts(fix.After, affectsBehaviour))
}

// dropsCall reports whether a fix leaves code with fewer calls. The close() that a try-with-resources saves does not count.
func dropsCall(fix Fix) bool {
	calls := func(r pattern.Run) int { return strings.Count(r.Key(), "method_invocation[") }
	return len(fix.After) > 0 && fix.After[0].Kind != "try_with_resources_statement" && calls(fix.After) < calls(fix.Before)
}

// texts returns the text of each leaf that has one and passes a test.
func texts(r pattern.Run, test func(*pattern.Pattern) bool) []string {
	var all []string
	for _, leaf := range r.Leaves() {
		if leaf.Text != "" && test(leaf) {
			all = append(all, leaf.Text)
		}
	}
	return all
}

func isCondition(p *pattern.Pattern) bool {
	return slices.Contains([]string{"if", "&&", "||", "?", "==", "!="}, p.Text)
}

// affectsBehaviour reports whether a leaf is an operator, a value or a keyword of control flow, rather than a name or a matter of form.
func affectsBehaviour(p *pattern.Pattern) bool {
	return isCondition(p) || strings.HasSuffix(p.Kind, "_literal") || slices.Contains(strings.Fields("true false ! + - * / % <= >= catch throw return"), p.Text)
}

// setsDefaultValue reports whether a declarator gives the value that a field has anyway.
func setsDefaultValue(declarator pattern.Run) bool {
	leaves := declarator.Leaves()
	return len(leaves) == 3 && slices.Contains([]string{"false", "0", "null"}, leaves[2].Text)
}

// namesNoVariable reports whether a template is free of the variables of the code that it was learned from.
func namesNoVariable(r pattern.Run) bool {
	leaves := r.Leaves()
	for i, leaf := range leaves {
		isLowerCaseName := leaf.Kind == "identifier" && leaf.Text != "" && !syntax.Capitalised(leaf.Text)
		isCalled := i+1 < len(leaves) && (leaves[i+1].Text == "(" || leaves[i+1].Hole > 0)
		if isLowerCaseName && !isCalled && !isQualified(leaves, i) {
			return false
		}
	}
	return true
}
