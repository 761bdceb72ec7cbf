package lesson

import (
	"strings"

	"github.com/ragrev/ragrev-lsp/internal/base/text"
	"github.com/ragrev/ragrev-lsp/internal/java/facts"
	"github.com/ragrev/ragrev-lsp/internal/java/syntax"
)

// lineStrategy handles requests about a line's traits, such as trailing whitespace.
type lineStrategy struct{}

func (lineStrategy) isMet(r Request, site facts.Site) bool {
	return traitsAreMet(r, func(label string) bool { return findTrait(site.File, site.Node, label) != nil })
}

func (lineStrategy) isPossible(Request, facts.Site) bool { return true }

func (lineStrategy) anchor(r Request, f *syntax.File, line *syntax.Node) text.Span {
	if trait := findTrait(f, line, r.Remove); trait != nil {
		return text.Span{Start: trait.Span.Start, End: min(max(trait.Span.End, trait.Span.Start+1), line.End)}
	}
	return text.Span{Start: line.Start + len(text.Indent(line.Of(f.Source))), End: line.End}
}

func (lineStrategy) verifiability(l *Lesson) Verifiability {
	if strings.HasPrefix(l.Remove, syntax.MarkerPrefix) {
		return Unverifiable // a marker such as TODO stands for work that the file cannot show to be done
	}
	return AlwaysVerified
}

// fix needs no verdict, since it changes only white space between tokens.
func (lineStrategy) fix(m Match) (proposal, bool) {
	trait := findTrait(m.Site.File, m.Site.Node, m.Remove)
	if trait == nil || !trait.Removable || m.Add != "" {
		return proposal{}, false
	}
	return proposal{edit: text.Edit{Span: trait.Span, Text: trait.Without}, fits: true}, true
}

func findTrait(f *syntax.File, line *syntax.Node, label string) *syntax.Trait {
	traits := f.Traits(line)
	for i := range traits {
		if traits[i].Label == label {
			return &traits[i]
		}
	}
	return nil
}
