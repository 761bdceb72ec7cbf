package lesson

import (
	"strings"

	"github.com/ragrev/ragrev-lsp/internal/base/text"
	"github.com/ragrev/ragrev-lsp/internal/java/facts"
	"github.com/ragrev/ragrev-lsp/internal/lesson/pattern"
)

// A detailStrategy is that of a kind of request whose labels only it can read, and put in words.
type detailStrategy interface {
	kindStrategy
	// instruction says what to do at a site or, if that has no node, wherever the lesson holds.
	instruction(*Lesson, facts.Site) string
}

// IsDetail reports whether requests of a kind are about a name, a message, an annotation's argument or something missing.
func (k Kind) IsDetail() bool {
	_, is := k.strategy().(detailStrategy)
	return is
}

// Instruction says what a detail or a deletion asks for, of no code in particular. It is empty for any other lesson.
func (l *Lesson) Instruction() string { return l.instruction(facts.Site{}) }

func (l *Lesson) instruction(site facts.Site) string {
	if s, is := l.Kind.strategy().(detailStrategy); is {
		return s.instruction(l, site)
	}
	return l.deletionInstruction(site)
}

// A Reading is a request that an edit would have met.
type Reading struct {
	Request
	// Instance is what the edit had where the request leaves something open. Only edits that differ there earn the request.
	Instance string
	// Fixes are the templates that the edit shows.
	Fixes []Fix
}

// underEach returns a request under each of some premises, of which the first is the most general.
func underEach(r Request, premises []string) []Reading {
	readings := make([]Reading, len(premises))
	for i, premise := range premises {
		r.Given = premise
		readings[i].Request = r
	}
	if len(premises) > 1 {
		readings[0].Instance = premises[len(premises)-1]
	}
	return readings
}

// templateFix holds a template that goes beside or into a site, and so has nothing to match.
func templateFix(template pattern.Run) []Fix {
	if template == nil {
		return nil
	}
	return []Fix{{Before: pattern.Run{{}}, After: template}}
}

// traitsAreMet is isMet for a request whose labels are traits that a site has or lacks.
func traitsAreMet(r Request, has func(label string) bool) bool {
	return r.Remove != "" && !has(r.Remove) || r.Add != "" && has(r.Add)
}

// merged returns one edit that makes several, which are in order.
func merged(source string, edits []text.Edit) text.Edit {
	span := text.Span{Start: edits[0].Span.Start, End: edits[0].Span.Start}
	var out strings.Builder
	for _, e := range edits {
		out.WriteString(source[span.End:e.Span.Start] + e.Text)
		span.End = e.Span.End
	}
	return text.Edit{Span: span, Text: out.String()}
}
