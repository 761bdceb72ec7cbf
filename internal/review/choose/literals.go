package choose

import (
	"cmp"
	"slices"
	"strings"

	"github.com/ragrev/ragrev-lsp/internal/java/lex"
	"github.com/ragrev/ragrev-lsp/internal/java/syntax"
)

// bareLiterals asks whether a literal should be a constant: one that the file has, or a new one.
func (c *Code) bareLiterals() (questions []question) {
	constants := map[string][]string{}
	for name, variables := range c.Variables() {
		for _, v := range variables {
			isConstant := v.Kind == syntax.Field && v.Declaration.Has("static") && v.Declaration.Has("final")
			if isConstant && v.Value != nil && v.Value.Text != "" {
				constants[v.Value.Text] = append(constants[v.Value.Text], name)
			}
		}
	}
	c.walk(func(n *syntax.Node) bool {
		if n.Is("field_declaration", "constant_declaration", "annotation", "enum_constant", "array_initializer") {
			return false
		}
		isNumber := n.Is("decimal_integer_literal", "decimal_floating_point_literal") && !slices.Contains([]string{"0", "1", "2", "0.0", "1.0"}, strings.TrimRight(n.Text, "LlfFdD"))
		if !isNumber && (!n.Is("string_literal") || len(n.Text) < 4 || strings.Contains(n.Text, "\n")) {
			return true
		}
		q := question{notice: "value of a constant", at: n.Start, old: n.Text}
		for _, name := range slices.Sorted(slices.Values(constants[n.Text])) {
			if c.Lookup(name, n.Start) != nil {
				q.options = append(q.options, option{edits: replacing([]*syntax.Node{n}, name), new: name, isFix: true})
			}
		}
		if isNumber && len(q.options) == 0 && !isInTest(n) {
			q.notice = "bare number"
			for _, name := range constantNames(n) {
				q.options = append(q.options, option{edits: replacing([]*syntax.Node{n}, name), new: name})
			}
		}
		questions = append(questions, q)
		return true
	})
	return questions
}

func isInTest(n *syntax.Node) bool {
	return n.Enclosing(func(a *syntax.Node) bool {
		return a.IsType() && (strings.HasSuffix(a.Name(), "Test") || strings.HasSuffix(a.Name(), "IT"))
	}) != nil
}

// constantNames draws on what a number is compared with, or given to.
func constantNames(number *syntax.Node) (names []string) {
	upper := func(name string) string { return strings.ToUpper(strings.Join(lex.Parts(name), "_")) }
	parent := number.Parent
	if name := destinationName(number); len(name) > 3 {
		return []string{upper(name), "DEFAULT_" + upper(name)}
	}
	switch {
	case parent.Is("binary_expression") && slices.Contains([]string{"<", "<=", ">", ">=", "==", "!="}, parent.Children[1].Text):
		other := number.OtherOperand()
		if name := cmp.Or(resultName(other), other.Name()); len(name) > 3 {
			return []string{"MAX_" + upper(name), "MIN_" + upper(name), "EXPECTED_" + upper(name)}
		}
	case parent.Is("argument_list"):
		items := parent.Items()
		if i := slices.Index(items, number); i+1 < len(items) && strings.HasSuffix(items[i+1].Name(), "S") {
			unit := items[i+1].Name()
			return []string{"TIMEOUT_" + unit, "DELAY_" + unit, "INTERVAL_" + unit}
		}
		if name := parent.Parent.Name(); name == "sleep" {
			return []string{"DELAY_MILLIS", "POLL_INTERVAL_MILLIS"}
		} else if strings.HasPrefix(name, "of") && strings.HasSuffix(name, "s") {
			return []string{"TIMEOUT_" + upper(name[2:]), "DELAY_" + upper(name[2:]), "INTERVAL_" + upper(name[2:])}
		}
	case parent.Is("dimensions_expr"):
		return []string{"BUFFER_SIZE", "HEADER_SIZE", "MAX_LENGTH"}
	}
	return nil
}
