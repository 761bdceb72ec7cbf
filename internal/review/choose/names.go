package choose

import (
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/ragrev/ragrev-lsp/internal/base/lazy"
	"github.com/ragrev/ragrev-lsp/internal/java/lex"
	"github.com/ragrev/ragrev-lsp/internal/java/syntax"
)

var (
	// vague matches a name that says nothing of what it holds.
	vague = lazy.Regexp(`^(?:[a-z]{1,2}|tmp|temp|obj|str|val|foo|res|ret|flag|arr|list|num|bool)$`)
	// usual matches the short names that everyone reads at once.
	usual = lazy.Regexp(`^(?:[ijknxyz]|id|in|to|db|io|ip|op|os|ns|tx)$`)
	// getter matches a method whose name ends with that of its result.
	getter = lazy.Regexp(`^(?:get|find|read|create|new|build|load|fetch|parse|compute|make|to|as|extract|resolve|generate)(\p{Lu}\w*)$`)
	setter = lazy.Regexp(`^(?:set|with)(\p{Lu}\w*)$`)
	// qualifier matches the end of a method's name that tells how the result is found.
	qualifier = lazy.Regexp(`(?:By|From|For|With|Or|If|At|In|Of)(?:\p{Lu}\w*)?$`)
)

// poorNames asks whether a variable should have a name that the code around it suggests.
func (c *Code) poorNames(known dictionary) (questions []question) {
	for _, v := range c.variables() {
		if v.Type == nil || !v.Declaration.Is("local_variable_declaration", "formal_parameter") || v.Declaration.Parent.Is("for_statement") {
			continue
		}
		name, uses := v.Name.Text, c.uses(v)
		q := question{notice: "vague name", at: v.Name.Start, old: name}
		var names []string
		switch parts := lex.Parts(name); {
		case len(uses) == 0 || len(parts) == 0:
		case vague().MatchString(name) && !usual().MatchString(name):
			names = c.namesFor(v, uses)
		case holdsMany(v.Type) && known[parts[len(parts)-1]+"s"] && isNameOfElement(parts[len(parts)-1], v.Type):
			q.notice, names = "singular name", []string{name + "s"}
		}
		for _, better := range names {
			if better != name && c.isFree(better, v.Name) {
				q.options = append(q.options, option{edits: replacing(slices.Concat([]*syntax.Node{v.Name}, uses), better), new: better})
			}
		}
		questions = append(questions, q)
	}
	return questions
}

// namesFor draws on where a variable's value comes from, where it goes, and its type.
func (c *Code) namesFor(v *syntax.Variable, uses []*syntax.Node) (names []string) {
	add := func(name string) {
		if name != "" && !vague().MatchString(name) && !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	if v.Type.Is("type_identifier", "scoped_type_identifier") && !isPlain(v.Type.Text) {
		return nil // its class says what it holds
	}
	add(resultName(v.Value))
	for _, use := range uses {
		add(destinationName(use))
	}
	if element := elementOf(v.Type); element.Is("type_identifier") && !isPlain(element.Text) {
		add(uncapitalise(element.Text) + "s")
	}
	return names
}

// isPlain reports whether a type's name says nothing of what its values stand for.
func isPlain(class string) bool {
	return len(class) == 1 || slices.Contains([]string{"var", "String", "Object", "Integer", "Long", "Boolean", "Double"}, class)
}

// resultName returns the name that a call gives its result, as "port" for getPort(), or "".
func resultName(call *syntax.Node) string {
	if match := getter().FindStringSubmatch(call.Name()); match != nil && call.Is("method_invocation") {
		return uncapitalise(qualifier().ReplaceAllString(match[1], ""))
	}
	return ""
}

// destinationName returns the name of what a value is stored in, or "".
func destinationName(value *syntax.Node) string {
	parent := value.Parent
	switch {
	case parent.Is("argument_list") && len(parent.Items()) == 1:
		if match := setter().FindStringSubmatch(parent.Parent.Name()); match != nil {
			return uncapitalise(match[1])
		}
	case parent.Is("assignment_expression") && value.Field == "right" && parent.Children[1].Text == "=":
		return parent.Child("left").Name()
	}
	return ""
}

// elementOf returns the type of what an array or a collection holds, or nil.
func elementOf(t *syntax.Node) *syntax.Node {
	if t.Is("array_type") {
		return t.Child("element")
	}
	if t.Is("generic_type") && slices.Contains([]string{"List", "Set", "Collection", "Iterable", "ArrayList", "HashSet"}, t.Children[0].Text) {
		if arguments := t.Children[1].Items(); len(arguments) == 1 {
			return arguments[0]
		}
	}
	return nil
}

func holdsMany(t *syntax.Node) bool { return elementOf(t) != nil }

func isNameOfElement(word string, t *syntax.Node) bool {
	parts := lex.Parts(elementOf(t).Text)
	if len(parts) == 0 {
		return false
	}
	element, mayNameWhole := parts[len(parts)-1], slices.Contains([]string{"list", "set", "string", "array", "result"}, word)
	return element == word || element == "string" && !mayNameWhole
}

// isFree reports whether a new variable could take a name, in the member that has a node.
func (c *Code) isFree(name string, at *syntax.Node) bool {
	return !lex.IsKeyword(name) && at.Member().Find(func(n *syntax.Node) bool { return n.Text == name && n.IsVariableName() }) == nil
}

// uncapitalise turns a class's name into a variable's, as URLDecoder into urlDecoder.
func uncapitalise(name string) string {
	parts := lex.Parts(name)
	if len(parts) == 0 || !strings.HasPrefix(strings.ToLower(name), parts[0]) {
		return ""
	}
	return parts[0] + string([]rune(name)[utf8.RuneCountInString(parts[0]):]) // a letter's cases may differ in size
}
