package choose

import (
	"slices"
	"strings"

	"github.com/ragrev/ragrev-lsp/internal/base/lazy"
	"github.com/ragrev/ragrev-lsp/internal/base/text"
	"github.com/ragrev/ragrev-lsp/internal/java/lex"
	"github.com/ragrev/ragrev-lsp/internal/java/syntax"
)

// repeats asks whether a chain of getters that a method calls again and again should be kept in a variable.
func (c *Code) repeats() (questions []question) {
	same := map[string][]*syntax.Node{}
	var chains []string
	c.walk(func(n *syntax.Node) bool {
		isGetterChain := n.Child("object") != nil && getters(n) > 0 && resultName(n) != ""
		if isGetterChain && !strings.Contains(n.Of(c.Source), "\n") {
			chain := spelled(n)
			if same[chain] = append(same[chain], n); len(same[chain]) == 1 {
				chains = append(chains, chain)
			}
		}
		return true
	})
	for _, chain := range chains {
		calls := same[chain]
		if len(calls) < 2 || len(calls)*getters(calls[0]) < 3 || isInTest(calls[0]) || !c.isSteady(calls) {
			continue
		}
		q := question{notice: "repeated getter", at: calls[0].Start, count: len(calls), old: chain}
		name := resultName(calls[0])
		names := []string{name}
		if owner := calls[0].Child("object"); owner.Is("identifier") {
			names = append(names, uncapitalise(owner.Text)+text.Capitalise(name))
		}
		for _, name := range names {
			if !c.isFree(name, calls[0]) {
				continue
			}
			start := c.Lines.Trimmed(c.Lines.Line(calls[0].Start)).Start
			declaration := text.Edit{Span: text.Span{Start: start, End: start}, Text: "var " + name + " = " + chain + ";\n"}
			q.options = append(q.options, option{edits: append([]text.Edit{declaration}, replacing(calls, name)...), new: name})
		}
		questions = append(questions, q)
	}
	return questions
}

// getters returns how many getters are called in turn on a name, or 0 if an expression does anything else.
func getters(n *syntax.Node) (count int) {
	for ; n.Is("method_invocation"); n, count = n.Child("object"), count+1 {
		if !strings.HasPrefix(n.Name(), "get") || slices.ContainsFunc(lex.Parts(n.Name()), isFleeting) || len(n.Child("arguments").Items()) > 0 {
			return 0
		}
	}
	if n != nil && !n.Is("identifier", "this") {
		return 0
	}
	return count
}

// isFleeting reports whether a getter with a word in its name may give another result each time.
func isFleeting(word string) bool {
	return slices.Contains([]string{"and", "next", "new", "random", "current", "time", "elapsed", "position", "long", "int", "short"}, word)
}

// isSteady reports whether some calls in one member start from one variable, which is only read between them.
func (c *Code) isSteady(calls []*syntax.Node) bool {
	root := func(call *syntax.Node) *syntax.Variable { return c.Variable(syntax.Leaves(call)[0]) }
	first, last := calls[0], calls[len(calls)-1]
	v := root(first)
	if slices.ContainsFunc(calls, func(call *syntax.Node) bool { return root(call) != v || call.Member() != first.Member() }) {
		return false
	}
	between := text.Span{Start: c.Lines.Span(c.Lines.Line(first.Start)).Start, End: last.End}
	return v == nil || !slices.ContainsFunc(c.uses(v), func(use *syntax.Node) bool {
		isAssigned := use.Parent.Is("assignment_expression") && use.Field == "left"
		mayChange := use.Parent.Is("method_invocation") && use.Field == "object" && !reader().MatchString(use.Parent.Name())
		return between.Contains(use.Span) && (isAssigned || mayChange)
	})
}

var reader = lazy.Regexp(`^(?:get|is|has)\p{Lu}|^(?:equals|toString)$`)
