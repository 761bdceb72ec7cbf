package review

import (
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/ragrev/ragrev-lsp/internal/java/lex"
	"github.com/ragrev/ragrev-lsp/internal/lesson"
	"github.com/ragrev/ragrev-lsp/internal/workspace/config"
	"github.com/ragrev/ragrev-lsp/internal/workspace/suppress"
	"github.com/ragrev/ragrev-lsp/javaparse"
)

// A suppressor applies to one document what the user does not want to hear at some place:
// dismissals, the baseline and ignore comments. None of them bears on any other place.
type suppressor struct {
	doc        *Document
	scope      Scope
	rules      teamRules
	checkout   config.Checkout
	dismissals []suppress.Dismissal
	tokens     func() string
	// others has the tokens of the other files that were read, by path.
	others map[string]string
}

func (e *Engine) suppressor(doc *Document, scope Scope) *suppressor {
	return &suppressor{
		doc: doc, scope: scope, rules: e.rules(), checkout: e.checkout(), dismissals: e.dismissals(),
		tokens: sync.OnceValue(func() string { return spacedTokens(doc.File.Source) }), others: map[string]string{},
	}
}

// dismissed reports whether a request was dismissed at a location. A lesson's mute is for mutedLessons to apply.
func (s *suppressor) dismissed(request suppress.Request, location suppress.Location) bool {
	return slices.ContainsFunc(s.dismissals, func(d suppress.Dismissal) bool { return s.hides(d, request, location) })
}

func (s *suppressor) hides(d suppress.Dismissal, request suppress.Request, location suppress.Location) bool {
	return !isMute(d) && d.Silences(request) && d.Covers(location, s)
}

// hidesSuccessor reports whether a known point, which may be nil, was dismissed here as the learned lesson whose place it took.
func (s *suppressor) hidesSuccessor(d suppress.Dismissal, l *lesson.Lesson, location suppress.Location) bool {
	return l != nil && len(l.FormerAsks) > 0 && slices.Contains(l.Aliases, d.Lesson) && !isMute(d) && d.Covers(location, s)
}

func (s *suppressor) baselined(id string, aliases ...string) bool {
	if s.rules.baseline.HasElsewhere(s.doc.Path, id, aliases...) {
		s.doc.dependsOnOtherFiles.Store(true)
	}
	return !s.scope.Baselined && s.rules.baseline.Has(s.doc.Path, id, aliases...)
}

// spacedTokens puts a space on each side of every token, so that whole ones can be looked for.
func spacedTokens(source string) string { return " " + suppress.Normalise(source) + " " }

func hasTokens(spaced, some string) bool { return strings.Contains(spaced, " "+some+" ") }

// FileHas implements suppress.Surroundings.
func (s *suppressor) FileHas(code string) bool { return hasTokens(s.tokens(), code) }

// MayHaveMovedHere implements suppress.Surroundings. Out of a file that is still there only a
// method moves: an import or a field that has gone was most likely deleted, and many files have its like.
func (s *suppressor) MayHaveMovedHere(old suppress.Location) bool {
	if !filepath.IsLocal(old.Path) {
		return false
	}
	s.doc.dependsOnOtherFiles.Store(true)
	if presence := s.rules.presence(old.Path); presence != config.OnDisk {
		return presence == config.Gone
	}
	if !slices.ContainsFunc(s.doc.File.Members, func(m *javaparse.Member) bool { return m.Name == old.Member && m.IsMethod() }) {
		return false
	}
	tokens, isRead := s.others[old.Path]
	if !isRead {
		content, err := s.checkout.ReadFile(old.Path)
		if err != nil {
			return false
		}
		tokens = spacedTokens(content)
		s.others[old.Path] = tokens
	}
	return !hasTokens(tokens, old.Member) && !hasTokens(tokens, old.Code)
}

const ignoreDirective = "ragrev:ignore"

// ignored reports whether an ignore comment is on a line from first to last, or alone on the line above.
func (s *suppressor) ignored(first, last int) bool {
	for line := max(first-1, 0); line <= last; line++ {
		if content := s.doc.Lines.Text(line); strings.Contains(content, ignoreDirective) {
			tokens := lex.All(content)
			isDirective := func(t lex.Token) bool { return t.Kind == lex.Comment && strings.Contains(t.Text, ignoreDirective) }
			if i := slices.IndexFunc(tokens, isDirective); i == 0 || i > 0 && line >= first {
				return true
			}
		}
	}
	return false
}
