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
)

// A suppressor applies to one document what the user does not want to hear at some place:
// dismissals, the baseline and ignore comments. None of them bears on any other place.
type suppressor struct {
	doc        *Document
	scope      Scope
	rules      teamRules
	checkout   config.Checkout
	dismissals suppress.Index
	tokens     func() string
	methods    func() map[string]bool
	// has keeps the answers of FileHas.
	has map[string]bool
	// others has the tokens of the other files that were read, by path.
	others map[string]string
}

func (e *Engine) suppressor(doc *Document, scope Scope) *suppressor {
	s := &suppressor{
		doc: doc, scope: scope, rules: e.rules(), checkout: e.checkout(), dismissals: e.dismissals().Remembering(),
		tokens: sync.OnceValue(func() string { return spacedTokens(doc.File.Source) }), has: map[string]bool{}, others: map[string]string{},
	}
	s.rules.baseline = s.rules.baseline.Remembering()
	s.methods = sync.OnceValue(func() map[string]bool {
		names := map[string]bool{}
		for _, m := range doc.File.Members {
			names[m.Name] = names[m.Name] || m.IsMethod()
		}
		return names
	})
	return s
}

// judge notes on a hit whether it is dismissed, and whether it is silenced.
func (s *suppressor) judge(h *hit) {
	h.isDismissed = s.dismissed(h.request, h.Lesson, h.location)
	h.isSilenced = h.isDismissed && !s.scope.Dismissed || s.baselined(h.id, h.aliases...) ||
		s.ignored(s.doc.Lines.Line(h.unit.Start), s.doc.Lines.Line(h.Span.Start))
}

// dismissed reports whether a request, of a lesson that may be nil, was dismissed at a location.
func (s *suppressor) dismissed(request suppress.Request, l *lesson.Lesson, location suppress.Location) bool {
	if s.dismissals.IsLikeElsewhere(location) {
		s.doc.dependsOnOtherFiles.Store(true)
	}
	return s.dismissals.Any(request, location, s, func(d suppress.Dismissal) bool { return isAbout(d, request, l) })
}

// isAbout reports whether a dismissal is of a request or, for a known point, of the learned lesson whose place
// it took. A lesson's mute is for mutedLessons to apply.
func isAbout(d suppress.Dismissal, request suppress.Request, l *lesson.Lesson) bool {
	isOfPredecessor := l != nil && len(l.FormerAsks) > 0 && slices.Contains(l.Aliases, d.Lesson)
	return !isMute(d) && (isOfPredecessor || d.Silences(request))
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
func (s *suppressor) FileHas(code string) bool {
	has, isKnown := s.has[code]
	if !isKnown {
		has = hasTokens(s.tokens(), code)
		s.has[code] = has
	}
	return has
}

// HasMethod implements suppress.Surroundings.
func (s *suppressor) HasMethod(name string) bool { return s.methods()[name] }

// HasLeft implements suppress.Surroundings.
func (s *suppressor) HasLeft(old suppress.Location, isMethod bool) bool {
	if !filepath.IsLocal(old.Path) {
		return false
	}
	s.doc.dependsOnOtherFiles.Store(true)
	if presence := s.rules.presence(old.Path); presence != config.OnDisk || !isMethod {
		return presence == config.Gone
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
