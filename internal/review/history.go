package review

import (
	"context"
	"path"
	"slices"
	"strings"

	"github.com/ragrev/ragrev-lsp/internal/base/diff"
	"github.com/ragrev/ragrev-lsp/internal/history/thread"
	"github.com/ragrev/ragrev-lsp/internal/java/lex"
	"github.com/ragrev/ragrev-lsp/internal/memory/precedent"
	"github.com/ragrev/ragrev-lsp/internal/review/vet"
	"github.com/ragrev/ragrev-lsp/javaparse"
)

// minSameMethod is the similarity by which a moved or renamed method is known, and minWholeCopy
// that from which a comment on all of some code is about this code too.
const minSameMethod, minWholeCopy = 0.6, 0.8

// A past is the threads on a member's own code.
type past struct {
	// current still explain it, and outdated do not. Each has the newest first.
	current, outdated []neighbour
	// onCopies are on the whole of code that is nearly the same.
	onCopies []neighbour
}

// history finds every thread on a member. It must be called with the team's index acquired.
func (e *Engine) history(ctx context.Context, doc *Document, m *javaparse.Member) (p past, _ error) {
	all, err := e.neighboursIn(ctx, e.team, doc, m, false)
	slices.SortStableFunc(all, func(a, b neighbour) int { return b.Date.Compare(a.Date) })
	code := spacedWords(doc.code(m))
	for _, n := range all {
		switch {
		case n.sameMethod && stillExplains(n.Thread, code):
			p.current = append(p.current, n)
		case n.sameMethod:
			p.outdated = append(p.outdated, n)
		case n.Line == 0 && n.similarity >= minWholeCopy && holdsForCopy(n.Thread, doc.code(m)):
			p.onCopies = append(p.onCopies, n)
		}
	}
	return p, err
}

// holdsForCopy reports whether a comment stands alone, and a copy of its code is no closer to the answer than to the original.
func holdsForCopy(t *thread.Thread, member string) bool {
	likeness := func(code string) float64 {
		return diff.Similarity(lex.Texts(lex.Code(member)), lex.Texts(lex.Code(code)))
	}
	isMet := t.Revision != nil && likeness(t.Revision.Code) > likeness(t.Code)
	return !isMet && t.Outcome() != thread.Declined && precedent.StandsAlone(t.Comment) && !vet.NamesOtherCode(t.Comment, member, vet.Recommended(t))
}

// stillExplains reports whether a member has most of the lines that a thread was on, or of those that answered it.
func stillExplains(t *thread.Thread, member string) bool {
	isHere := func(lines string) bool {
		here, gone := 0, 0
		for line := range strings.Lines(lines) {
			if words := spacedWords(line); strings.Contains(member, words) {
				here += len(strings.TrimSpace(words))
			} else {
				gone += len(strings.TrimSpace(words))
			}
		}
		return here > gone
	}
	return isHere(t.Commented()) || t.Revision != nil && isHere(t.Revision.Lines)
}

// spacedWords returns the words of code and of its comments, with a space on each side of every one.
func spacedWords(code string) string { return " " + strings.Join(lex.Parts(code), " ") + " " }

// isSameMethod recognises a member that kept its name, moved to another class,
// or was renamed within its own.
func isSameMethod(t *thread.Thread, doc *Document, m *javaparse.Member, similarity float64) bool {
	switch {
	case m.Name == "" || t.Member == "":
		return false
	case t.Member == m.QualifiedName():
		return similarity >= minRelated && (m.Parent != nil || m.Kind == javaparse.Type)
	case t.MemberName() == m.Name: // many classes have a field alike, such as their logger
		return similarity >= minSameMethod+0.2 && (m.Kind != javaparse.Field || path.Base(t.Path) == path.Base(doc.Path))
	}
	return similarity >= minSameMethod && path.Base(t.Path) == path.Base(doc.Path) &&
		!slices.ContainsFunc(doc.File.Members, func(other *javaparse.Member) bool { return other.Name == t.MemberName() })
}
