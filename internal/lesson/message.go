package lesson

import (
	"cmp"
	"strings"

	"github.com/ragrev/ragrev-lsp/internal/java/facts"
	"github.com/ragrev/ragrev-lsp/internal/java/syntax"
)

// maxSnippet is the longest code that a sentence quotes.
const maxSnippet = 60

// Message says what a match asks for: in a reviewer's words where those fit any
// code, and otherwise in a sentence built from the edit.
func (m Match) Message() string {
	if instruction := m.instruction(m.Site); instruction != "" && (m.Kind.IsDetail() || m.Rule.Comment == "") {
		return instruction
	}
	if m.Rule.Comment != "" {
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
		name = ""
	}
	return m.sentence(name)
}

// Title says what a lesson asks for, of no code in particular.
func (l *Lesson) Title() string {
	if instruction := l.Instruction(); instruction != "" && (l.Kind.IsDetail() || l.Best().Comment == "") {
		return instruction
	}
	if best := l.Best(); best.Comment != "" {
		return best.Comment
	}
	if len(l.Fixes) > 0 && l.Becomes != Nothing {
		before, after := l.Fixes[0].Before.String(), l.Fixes[0].After.String()
		if max(len(before), len(after)) <= maxSnippet && after != "" {
			return "Write " + inlineCode(after) + " instead of " + inlineCode(before) + "."
		}
	}
	return l.sentence("")
}

// Where names the kind of code that a lesson is about, as in "field declaration".
func (t Target) Where() string {
	if t.Given != "" {
		return t.Given
	}
	if t.Shape[0].Children != nil || t.Shape[0].Text != "" {
		return inlineCode(t.Shape.String())
	}
	kind, field, _ := strings.Cut(t.Role, ".")
	if field != "" {
		kind = field + " of " + kind
	}
	return strings.ReplaceAll(cmp.Or(kind, t.Shape[0].Kind, "declaration"), "_", " ")
}

// sentence words a request, of something with this name if it has one.
func (r Request) sentence(name string) string {
	of := func(preposition string) string {
		if name == "" {
			return "."
		}
		return " " + preposition + " " + inlineCode(name) + "."
	}
	switch {
	case r.Becomes == Nothing && name != "":
		return "Remove " + inlineCode(name) + "."
	case r.Becomes == Nothing:
		return "Remove this."
	case r.Becomes != "":
		return "Write this as " + inlineCode(r.Becomes) + "."
	case r.Kind == Line && r.Add == "" && !strings.HasPrefix(r.Remove, syntax.MarkerPrefix):
		return strings.ToUpper(r.Remove[:1]) + r.Remove[1:] + "."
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
	}
	return "Use " + describeLabel(r.Add) + " here."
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
