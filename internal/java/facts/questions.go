package facts

import (
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/ragrev/ragrev-lsp/internal/java/lex"
	"github.com/ragrev/ragrev-lsp/internal/java/syntax"
	"github.com/ragrev/ragrev-lsp/internal/java/types"
)

type (
	file     = *syntax.File
	node     = *syntax.Node
	question = func(file, node) string
)

func questionNamed(name string) question {
	if ask := questions[name]; ask != nil {
		return ask
	}
	return narrowQuestions[name]
}

// narrowQuestions each bear on few kinds of code. The miner does not try them on a history, where
// each further question makes a chance guard likelier; a starter point can name them.
var narrowQuestions = map[string]question{
	"owner": ofType("owner"), "target": ofType("target"), "raw": raw, "fits": fits, "wraps": wraps,

	"code": code,
	"text": stringText, "terminates": terminates, "exact": binaryExact, "constant": constant,
	"grows": grows, "same": sameSides, "confirmed": confirmed,

	"condition": condition, "field": field, "logger": logger, "logs": logs, "placeholders": placeholders,
	"foreign": foreign, "calls": calls, "makers": ofVariable(makers),

	"finally": func(_ file, n node) string {
		return yesOrNo(within(n, "finally_clause", "lambda_expression").Is("finally_clause"))
	},
	"conditions": conditions, "catches": catches, "checked": checked, "indexes": indexes, "fate": ofVariable(fate),
	"reported": ofVariable(reported), "onlycall": ofVariable(onlyCall), "identified": ofVariable(identified), "locked": ofVariable(locked),

	"spelled":  func(_ file, n node) string { return n.Name() },
	"dictated": dictated, "inherited": inherited, "signature": signature, "hashes": hashes,
	"launches": launches, "reassigned": ofVariable(reassigned), "heading": heading, "comments": comments, "explained": explained, "libraries": libraries,

	"labels": labels, "source": source, "doc": doc, "opening": opening, "length": length, "arity": arity, "depth": depth, "release": release,
	"repeats": repeats, "exported": exported, "settled": ofVariable(settled), "utility": utility, "overloaded": overloaded, "misdocumented": misdocumented,
	"shadowed": shadowed, "importable": importable, "recast": recast, "restated": restated, "enum": enum, "functional": functional,
	"returned": returned, "iterates": iterates, "refetches": refetches, "narrows": narrows, "twin": twin, "defaulted": defaulted, "asserts": asserts,

	"imported": imported, "sorted": sorted, "margin": margin, "path": func(f file, _ node) string { return f.Path },
}

func ofType(name string) question {
	return func(f file, n node) string { return TypeName(f, typeQuestions[name](f, n)) }
}

var questions = map[string]question{
	"kind":     func(_ file, n node) string { return kind(n) },
	"role":     func(_ file, n node) string { return n.Role() },
	"name":     name,
	"type":     ofType("type"),
	"declarer": ofType("declarer"),
	"typeword": func(f file, n node) string { return word(types.Name(f, n), -1) },
	"verb":     func(_ file, n node) string { return word(n.Name(), 0) },
	"style":    func(_ file, n node) string { return style(n.Name()) },
	"receiver": func(_ file, n node) string { return strings.ToLower(n.Child("object").Name()) },
	"test":     func(f file, _ node) string { return yesOrNo(IsTest(f)) },
	"nested":   func(_ file, n node) string { return yesOrNo(n.Class() != nil) },
	"lines": func(f file, n node) string {
		return smallCount(len(strings.SplitN(n.Of(f.Source), "\n", maxCounted+1)))
	},
	"loop":     func(_ file, n node) string { return yesOrNo(within(n, loops...) != nil) },
	"count":    func(_ file, n node) string { return count(n) },
	"position": func(_ file, n node) string { return position(n) },
	"prose":    func(_ file, n node) string { return prose(n) },
	"fields":   fields,
	"within": func(_ file, n node) string {
		return kind(within(n, "catch_clause", "finally_clause", "lambda_expression", "synchronized_statement", "try_with_resources_statement"))
	},
	"primitive": func(f file, n node) string {
		if name := types.Name(f, n); name != "" && !n.IsMethod() {
			if strings.HasSuffix(name, "[]") {
				return "array"
			}
			return yesOrNo(types.For(f).Of(n).IsPrimitive())
		}
		return ""
	},
	"exits": func(_ file, n node) string {
		if n.Field == "consequence" {
			return yesOrNo(n.Exits())
		}
		return ""
	},
	"instance": func(f file, n node) string {
		if n.Is("method_declaration", "class_declaration") && n.Class() != nil {
			return yesOrNo(f.UsesInstance(n))
		}
		return ""
	},
	"exit":     exit,
	"next":     func(_ file, n node) string { return neighbouringCall(n, 1) },
	"previous": func(_ file, n node) string { return neighbouringCall(n, -1) },
	"used":     used,
	"commented": func(f file, n node) string {
		if n.Is("block") {
			block := f.Source[n.Start:syntax.WithTrailingComment(f.Source, n.End)]
			return yesOrNo(strings.Contains(block, "//") || strings.Contains(block, "/*"))
		}
		return ""
	},
	"carried": carried,
	// The core of a creation is the class of the innermost object that it wraps.
	"core": func(_ file, n node) (name string) {
		for ; n.Is("object_creation_expression"); n = n.Child("arguments").Children[1] {
			name = n.Name()
		}
		return name
	},
	// The callee of a static call has its class.
	"callee": func(_ file, n node) string {
		switch class := n.Child("object"); {
		case n.Child("arguments") == nil:
			return ""
		case class.Is("identifier") && style(class.Text) == "capitalised":
			return class.Text + "." + n.Name()
		}
		return n.Name()
	},
	"remark": func(f file, n node) string {
		line, _, _ := strings.Cut(f.Source[n.End:min(n.End+200, len(f.Source))], "\n")
		return yesOrNo(strings.Contains(line, "//"))
	},
	"resource": func(f file, n node) string {
		if name := types.Name(f, n); name != "" && f.Variable(n) != nil {
			return yesOrNo(f.IsResource(name))
		}
		return ""
	},
	"holds": lineContent,

	"variable": ofVariable(func(_ file, v *syntax.Variable) string { return string(v.Kind) }),
	"assigned": ofVariable(func(f file, v *syntax.Variable) string { return string(f.Usage(v).Assigned) }),
	"nullable": ofVariable(func(f file, v *syntax.Variable) string { return yesOrNo(f.IsUsedWithNull(v.Name.Text)) }),
	"ignored":  ofVariable(func(_ file, v *syntax.Variable) string { return yesOrNo(ignoredName().MatchString(v.Name.Text)) }),
	"closed":   ofVariable(func(f file, v *syntax.Variable) string { return yesOrNo(f.Usage(v).Closed) }),
	"escapes":  ofVariable(func(f file, v *syntax.Variable) string { return yesOrNo(f.Usage(v).Escapes) }),
	"value":    ofVariable(func(_ file, v *syntax.Variable) string { return kind(v.Value) }),
	"maker":    ofVariable(func(_ file, v *syntax.Variable) string { return v.Value.Name() }),

	"access":     ofDeclaration(access),
	"static":     ofDeclaration(func(_ file, d node) string { return yesOrNo(d.Has("static")) }),
	"final":      ofDeclaration(func(_ file, d node) string { return yesOrNo(d.Has("final")) }),
	"overrides":  ofDeclaration(func(_ file, d node) string { return yesOrNo(d.Has("@Override")) }),
	"documented": ofDeclaration(func(f file, d node) string { return yesOrNo(f.Doc(d).Of(f.Source) != "") }),
}

var loops = []string{"for_statement", "enhanced_for_statement", "while_statement", "do_statement"}

func ofVariable(ask func(file, *syntax.Variable) string) question {
	return func(f file, n node) string {
		if v := f.Variable(n); v != nil {
			return ask(f, v)
		}
		return ""
	}
}

// ofDeclaration asks about a member, or about the field that a name refers to.
func ofDeclaration(ask question) question {
	return func(f file, n node) string {
		if v := f.Variable(n); v != nil {
			n = v.Declaration
		}
		if !n.IsMember() {
			return ""
		}
		return ask(f, n)
	}
}

func yesOrNo(answer bool) string {
	if answer {
		return "yes"
	}
	return "no"
}

// maxCounted is the largest count that an answer spells out.
const maxCounted = 3

func smallCount(n int) string {
	if n > maxCounted {
		return "many"
	}
	return strconv.Itoa(n)
}

func kind(n node) string {
	switch {
	case n == nil:
		return "none"
	case n.Is("object_creation_expression") && n.Children[len(n.Children)-1].Is("class_body"):
		return "anonymous_class"
	case n.Is("object_creation_expression") && n.Child("type").Is("generic_type") && len(n.Child("type").Children[1].Children) == 2:
		return "diamond_creation"
	case n.Is("block") && len(n.Children) == 2 && n.End-n.Start > 2:
		return "empty_block"
	}
	return n.Kind
}

// name also gives the text of a short literal, and the one call that a block makes. A local variable
// or a parameter has none, since its author could as well have chosen another.
func name(f file, n node) string {
	if v := f.Variable(n); v != nil && v.Kind != syntax.Field {
		return ""
	}
	if n.Text != "" && len(n.Text) <= 12 {
		return n.Text
	}
	if n.Is("block") && len(n.Children) == 3 && n.Children[1].Is("expression_statement") {
		return n.Children[1].Children[0].Name()
	}
	return n.Name()
}

// code gives a node's tokens with nothing between them.
func code(_ file, n node) string {
	if n.Text != "" {
		return n.Text
	}
	return syntax.Joined(n)
}

// word returns the first word of a name, or with -1 its last.
func word(name string, i int) string {
	parts := lex.Parts(name)
	if len(parts) == 0 {
		return ""
	}
	return parts[(i+len(parts))%len(parts)]
}

func style(name string) string {
	switch {
	case name == "":
		return ""
	case name == strings.ToUpper(name):
		return "upper"
	case strings.Contains(name, "_"):
		return "snake"
	case syntax.Capitalised(name):
		return "capitalised"
	case utf8.RuneCountInString(name) <= 2:
		return "short"
	}
	return "camel"
}

// within returns the nearest node of the kinds between n and its member.
func within(n node, kinds ...string) node {
	if around := n.Parent.Enclosing(func(a node) bool { return a.Is(kinds...) || a.IsMember() }); !around.IsMember() {
		return around
	}
	return nil
}

func count(n node) string {
	for _, list := range []node{n.Child("arguments"), n.Child("parameters"), n} {
		if list.Is("argument_list", "formal_parameters", "block", "type_arguments") {
			items := 0
			for i := 0; i < len(list.Children) && items <= maxCounted; i++ {
				if !list.Children[i].IsSyntax() {
					items++
				}
			}
			return smallCount(items)
		}
	}
	return ""
}

func position(n node) string {
	if !n.Parent.Is("argument_list", "formal_parameters", "block", "constructor_body") {
		return ""
	}
	switch first, last := n.Index == 1, n.Index == len(n.Parent.Children)-2; {
	case first && last:
		return "only"
	case first:
		return "first"
	case last:
		return "last"
	}
	return "middle"
}

// exit gives the keyword of the jump that ends a statement's block, further on.
func exit(_ file, n node) string {
	if !n.IsStatement() || !n.Parent.Is("block", "constructor_body") {
		return ""
	}
	if last := n.Parent.Children[max(len(n.Parent.Children)-2, 0)]; last != n && last.Exits() && !last.Is("if_statement", "block") {
		return last.Children[0].Text
	}
	return ""
}

// neighbouringCall names the method that the statement after a statement calls, or with -1 the one before it.
func neighbouringCall(n node, step int) string {
	if !n.IsStatement() || !n.Parent.IsBlock() || n.Index+step < 0 || n.Index+step >= len(n.Parent.Children) {
		return ""
	}
	if other := n.Parent.Children[n.Index+step]; other.Is("expression_statement") && other.Children[0].Is("method_invocation") {
		return other.Children[0].Name()
	}
	return ""
}

// prose tells text for people from keys and the like.
func prose(n node) string {
	for n.Is("binary_expression") {
		n = n.Child("left")
	}
	if !n.Is("string_literal") {
		return ""
	}
	return yesOrNo(strings.Contains(n.Text, " "))
}

func fields(f file, class node) string {
	if !class.Is("class_declaration") {
		return ""
	}
	answer := "none"
	for _, m := range f.MembersOfKind(class, "field_declaration") {
		if !m.Has("static") {
			answer = "final"
			if !m.Has("final") {
				return "mutable"
			}
		}
	}
	return answer
}

func access(_ file, d node) string {
	for _, level := range []string{"public", "protected", "private"} {
		if d.Has(level) {
			return level
		}
	}
	return "package"
}

// lineContent says what a line mostly is.
func lineContent(f file, line node) string {
	tokens := f.TokensOn(line)
	switch {
	case len(tokens) == 0:
		return "nothing"
	case tokens[0].Kind == lex.Comment:
		return "comment"
	case tokens[0].Text == "import" || tokens[0].Text == "package":
		return "import"
	case tokens[0].Text == "@":
		return "annotation"
	case slices.ContainsFunc(tokens, func(t lex.Token) bool { return t.Text[0] == '"' && len(strings.Fields(t.Text)) > 2 }):
		return "prose"
	case slices.ContainsFunc(tokens, func(t lex.Token) bool { return t.Text[0] == '"' }):
		return "string"
	}
	return "code"
}
