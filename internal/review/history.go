package review

import (
	"context"
	"path"
	"slices"
	"strings"

	"github.com/ragrev/ragrev-lsp/internal/history/thread"
	"github.com/ragrev/ragrev-lsp/internal/java/lex"
	"github.com/ragrev/ragrev-lsp/javaparse"
)

// minSameMethod is the similarity by which a moved or renamed method is known.
const minSameMethod = 0.6

// history returns every thread on a member: those that still explain it, and then the
// outdated ones, each newest first. It must be called with the team's index acquired.
func (e *Engine) history(ctx context.Context, doc *Document, m *javaparse.Member) (current, outdated []neighbour, _ error) {
	all, err := e.neighboursIn(ctx, e.team, doc, m, false)
	all = slices.DeleteFunc(all, func(n neighbour) bool { return !n.sameMethod })
	slices.SortStableFunc(all, func(a, b neighbour) int { return b.Date.Compare(a.Date) })
	code := spacedWords(doc.code(m))
	for _, n := range all {
		if stillExplains(n.Thread, code) {
			current = append(current, n)
		} else {
			outdated = append(outdated, n)
		}
	}
	return current, outdated, err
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
