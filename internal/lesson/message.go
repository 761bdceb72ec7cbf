package lesson

import (
	"cmp"
	"strings"

	"github.com/ragrev/ragrev-lsp/internal/base/lazy"
	"github.com/ragrev/ragrev-lsp/internal/java/facts"
	"github.com/ragrev/ragrev-lsp/internal/java/syntax"
)

// maxSnippet is the longest code that a sentence quotes.
const maxSnippet = 60

// Message says what a match asks for, and why.
func (m Match) Message() string { return strings.TrimSpace(m.request() + " " + m.Rule.Why) }

// request is in a reviewer's words where those fit any code, and is otherwise built from the edit.
func (m Match) request() string {
	if m.isReuse() {
		return m.reuseSentence()
	}
	if instruction := m.instruction(m.Site); instruction != "" && (m.Kind.IsDetail() || m.Rule.Comment == "") {
		return instruction
	}
	if name := m.Site.Node.Name(); m.Rule.Comment != "" && m.Kind == Declaration && name != "" {
		return thisDeclaration().ReplaceAllLiteralString(m.Rule.Comment, "to "+inlineCode(name))
	} else if m.Rule.Comment != "" {
		return m.Rule.Comment
	}
	if fix, edit, ok := m.rewrite(); ok {
		isQuotable := len(fix.After) == 1 && len(edit.Text) <= maxSnippet && !strings.ContainsAny(edit.Text, "\r\n")
		if isQuotable && m.Add != "var" {
			return "Write " + inlineCode(strings.TrimSpace(edit.Text)) + " instead."
		}
	}
	name := m.Site.Node.Name()
	if m.Becomes == Nothing && m.Site.Answer(facts.Used) == "no" {
		return inlineCode(name) + " is unused; remove it."
	}
	if m.Kind == Code && m.Becomes != Nothing {
		return m.rewriteSentence(m.Fixes)
	}
	if name != "" {
		name = inlineCode(name)
	}
	return m.sentence(name)
}

// Title says what a lesson asks for, of no code in particular, and why.
func (l *Lesson) Title() string {
	best := l.Best()
	request := best.Comment
	switch instruction := l.Instruction(); {
	case instruction != "" && (l.Kind.IsDetail() || request == ""):
		request = instruction
	case request != "":
	case l.Kind == Code && l.Becomes != Nothing:
		request = l.rewriteSentence(l.Fixes)
	case l.Kind == Declaration && !l.IsReordering():
		request = l.sentence("this " + strings.TrimSuffix(l.Where(), " declaration"))
	default:
		request = l.sentence("")
	}
	return strings.TrimSpace(request + " " + best.Why)
}

// rewriteSentence sketches the shortest of some fixes, unless the request's one word says more.
func (r Request) rewriteSentence(fixes []Fix) string {
	sentence := ""
	for _, fix := range fixes {
		before, after := fix.Before.Readable(), fix.After.Readable()
		sketch := "Write " + inlineCode(after) + " instead of " + inlineCode(before) + "."
		isClear := after != "" && max(len(before), len(after)) <= maxSnippet && r.Add != "var" && r.Add != "{"
		if isClear && (sentence == "" || len(sketch) < len(sentence)) {
			sentence = sketch
		}
	}
	return cmp.Or(sentence, r.sentence(""))
}

// Where names the kind of code that a lesson is about, as in "field declaration".
func (t Target) Where() string {
	if t.Given != "" {
		return t.Given
	}
	if t.Shape[0].Children != nil || t.Shape[0].Text != "" {
		return inlineCode(t.Shape.Readable())
	}
	kind, field, _ := strings.Cut(t.Role, ".")
	if field != "" {
		kind = field + " of " + kind
	}
	return strings.ReplaceAll(cmp.Or(kind, t.Shape[0].Kind, "declaration"), "_", " ")
}

// sentence words a request, of what a phrase names, unless that is empty.
func (r Request) sentence(name string) string {
	of := func(preposition string) string {
		if name == "" {
			return "."
		}
		return " " + preposition + " " + name + "."
	}
	switch {
	case r.Becomes == Nothing && name != "":
		return "Remove " + name + "."
	case r.Becomes == Nothing:
		return "Remove this " + r.Where() + "."
	case r.Becomes != "":
		return "Write this " + r.Where() + " as " + inlineCode(writtenHole().ReplaceAllString(r.Becomes, "…")) + "."
	case r.Kind == Line && r.Add == "" && !strings.HasPrefix(r.Remove, syntax.MarkerPrefix):
		return layoutSentence(r.Remove)
	case strings.HasPrefix(r.Remove, syntax.MarkerPrefix):
		return "Settle this " + inlineCode(r.Remove) + " comment before merging."
	case r.Remove != "" && r.Add != "":
		return "Use " + describeLabel(r.Add) + " instead of " + describeLabel(r.Remove) + "."
	case r.Remove != "":
		return "Remove " + describeLabel(r.Remove) + of("from")
	case syntax.IsDocLabel(r.Add), r.Add == "{":
		return "Add missing " + describeLabel(r.Add) + of("to")
	case r.Kind != Code:
		return "Add " + describeLabel(r.Add) + of("to")
	case r.Role != "" && r.Shape[0].Children == nil && strings.HasSuffix(r.Role, ".type"):
		return "Use " + describeLabel(r.Add) + " as the type."
	}
	return "Use " + describeLabel(r.Add) + " for this " + r.Where() + "."
}

var (
	writtenHole = lazy.Regexp(`\$\d+…?`)
	// thisDeclaration matches the words of a known point that a declaration's own name can replace.
	thisDeclaration = lazy.Regexp(`\bto this (?:loop variable|variable|parameter|field|method)\b`)
)

// layoutSentence says what to do about a line's trait; see syntax.File.Traits.
func layoutSentence(trait string) string {
	if strings.HasPrefix(trait, "missing ") {
		return "Add the " + trait + "."
	} else if strings.HasPrefix(trait, "line longer ") {
		return "Wrap this " + trait + "."
	} else if strings.HasPrefix(trait, "indentation ") {
		return "Replace the " + trait + "."
	}
	return "Remove the " + trait + "."
}

// describeLabel names a token or a label in a sentence.
func describeLabel(label string) string {
	if tag, ok := strings.CutPrefix(label, syntax.TagPrefix); ok {
		return inlineCode(tag) + " tag"
	}
	switch label {
	case syntax.DocLabel:
		return "Javadoc"
	case "{":
		return "braces"
	}
	return inlineCode(label)
}

func inlineCode(s string) string { return "`" + s + "`" }
