package lesson

import (
	"slices"
	"strings"

	"github.com/ragrev/ragrev-lsp/internal/java/facts"
	"github.com/ragrev/ragrev-lsp/internal/java/syntax"
	"github.com/ragrev/ragrev-lsp/internal/lesson/pattern"
)

// Reasons are the facts of its surroundings for which code may have to go, the most telling first.
var Reasons = []facts.Fact{
	{Subject: facts.Self, Question: "exit"},
	{Subject: facts.Self, Question: "next"},
	{Subject: facts.Self, Question: "previous"},
	{Subject: facts.Self, Question: "within"},
	{Subject: facts.Self, Question: "loop"},
	{Subject: facts.Self, Question: "position"},
}

var surroundings = map[string]string{
	"within catch_clause": "in a `catch`", "within finally_clause": "in a `finally`", "within lambda_expression": "in a lambda",
	"within synchronized_statement": "in a `synchronized` block", "within try_with_resources_statement": "in a try-with-resources",
	"loop yes": "in a loop", "position first": "at the start of a block", "position last": "at the end of a block", "position only": "as the only statement of a block",
}

// DescribeReason words an answer to one of Reasons, as in "before a `throw`". It is empty for one that explains nothing.
func DescribeReason(fact facts.Fact, answer string) string {
	switch {
	case answer == "" || !slices.Contains(Reasons, fact):
		return ""
	case fact.Question == "exit":
		return "before a " + inlineCode(answer)
	case fact.Question == "next":
		return "before a call of " + inlineCode(answer)
	case fact.Question == "previous":
		return "after a call of " + inlineCode(answer)
	}
	return surroundings[fact.Question+" "+answer]
}

// IsReason reports whether a guard says why the lesson deletes code.
func (l *Lesson) IsReason(g Guard) bool {
	isOwn := slices.ContainsFunc(l.Guards, func(own Guard) bool { return own.Fact == g.Fact })
	hasOneAnswer := len(g.Values) == 1 && !g.Not
	return isOwn && l.deletes() && hasOneAnswer && DescribeReason(g.Fact, g.Values[0]) != ""
}

// deletes reports whether all that a lesson asks is that some code go.
func (l *Lesson) deletes() bool {
	keepsCode := slices.ContainsFunc(l.Fixes, func(fix Fix) bool { return len(fix.After) > 0 })
	return l.Kind == Code && (l.Becomes == Nothing || len(l.Fixes) > 0 && !keepsCode)
}

// deletionInstruction names the statement that is to go, with the reason for it. It is empty for any other lesson.
func (l *Lesson) deletionInstruction(site facts.Site) string {
	kind := l.Shape[0].Kind
	if !l.deletes() || !strings.HasSuffix(kind, "_statement") || l.Origin.IsStated() {
		return ""
	}
	article, what := "each ", inlineCode(strings.TrimSuffix(kind, "_statement"))+" statement"
	if site.Node != nil {
		article = "the "
	}
	switch names := texts(l.Shape, (*pattern.Pattern).IsName); {
	case kind != "expression_statement":
	case site.Node != nil && site.Node.Children[0].Is("method_invocation"):
		what = "call of " + inlineCode(calleeText(site.Node.Children[0]))
	case len(names) > 0:
		what = "statement that uses " + inlineCode(strings.Join(names[:min(len(names), 3)], "."))
	default:
		what = "statement"
	}
	for _, g := range l.Guards {
		if l.IsReason(g) {
			what += " " + DescribeReason(g.Fact, g.Values[0])
		}
	}
	return "Remove " + article + what + "."
}

// calleeText returns a call's name, after its receiver if that is only a name.
func calleeText(call *syntax.Node) string {
	if object := call.Child("object"); object != nil && !hasEffect(object) {
		return strings.Join(syntax.Tokens(object), "") + "." + call.Name()
	}
	return call.Name()
}
