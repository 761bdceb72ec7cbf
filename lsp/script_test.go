package lsp

import (
	"context"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/ragrev/ragrev-lsp/internal/base/chat"
	"github.com/ragrev/ragrev-lsp/internal/base/text"
	"github.com/ragrev/ragrev-lsp/internal/lesson"
	"github.com/ragrev/ragrev-lsp/internal/review"
	"github.com/ragrev/ragrev-lsp/javaparse"
)

const deliberatePanic = "a test's own panic"

// A script replaces the parts of the engine that a test must control: what is
// found, and when. It finds every word like "bad1", and searches the real memory.
type script struct {
	// onCheck and onDraft, if set, run first and may block.
	onCheck func(context.Context, *review.Document)
	onDraft func(context.Context) error
	// wrap, if set, stands between the server and the engine.
	wrap func(engine) engine

	mu       sync.Mutex
	searched []string
	drafted  []string
}

func (s *script) open(ctx context.Context, opts review.Options) (engine, error) {
	opts.NoStarter = true
	actual, err := review.Open(ctx, opts)
	if s.wrap != nil {
		return s.wrap(&scripted{actual, s}), err
	}
	return &scripted{actual, s}, err
}

// take returns the names in one of the script's lists, and empties it.
func (s *script) take(list *[]string) (names []string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	names, *list = *list, nil
	return names
}

func (s *script) note(list *[]string, name string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	*list = append(*list, name)
}

type scripted struct {
	*review.Engine
	*script
}

var badWord = regexp.MustCompile(`bad\d`)

func (s *scripted) Check(ctx context.Context, doc *review.Document, scope review.Scope) (findings []review.Finding, _ error) {
	if s.onCheck != nil {
		s.onCheck(ctx, doc)
	}
	for _, at := range badWord.FindAllStringIndex(doc.File.Source, -1) {
		span := text.Span{Start: at[0], End: at[1]}
		if scope.Spans != nil && !slices.ContainsFunc(scope.Spans, span.Overlaps) {
			continue
		}
		word := span.Of(doc.File.Source)
		fix := []text.Edit{{Span: span, Text: strings.Replace(word, "bad", "good", 1)}}
		if i := slices.IndexFunc(findings, func(f review.Finding) bool { return f.ID == word }); i >= 0 {
			findings[i].Repeats = append(findings[i].Repeats, review.Repeat{ID: word + "-again", Span: span, Message: "Rename " + word, Fix: fix})
			continue
		}
		findings = append(findings, review.Finding{
			ID: word, Kind: review.Lesson, Category: lesson.Style, Severity: review.Warning, Span: span, Message: "Rename " + word, Fix: fix, Changes: 3,
			Evidence: []review.Evidence{{Comment: "Find a better name.", Reviewer: "Ada", URL: "https://review.example.com/c/1?tab=a+b"}},
		})
	}
	return findings, nil
}

func (s *scripted) Precedents(ctx context.Context, doc *review.Document, m *javaparse.Member) ([]review.Finding, error) {
	s.note(&s.searched, m.Name)
	return s.Engine.Precedents(ctx, doc, m)
}

// Generator stands in for one that is installed.
func (s *scripted) Generator() (review.Generator, error) {
	_, err := s.Engine.Generator()
	return scriptedModel{s.script}, err
}

// A scriptedModel comments on a method's last statement, and has nothing to say without one.
type scriptedModel struct{ *script }

func (scriptedModel) Name() string { return "script" }

func (scriptedModel) Limits(context.Context) (chat.Limits, error) {
	return chat.Limits{Tokens: 8000, AtOnce: 1}, nil
}

func (m scriptedModel) Answer(ctx context.Context, request chat.Request) (string, error) {
	name, lines := underReview(request.User)
	m.note(&m.drafted, name)
	if m.onDraft != nil {
		if err := m.onDraft(ctx); err != nil {
			return "", err
		}
	}
	for _, line := range slices.Backward(lines) {
		if strings.HasSuffix(line, ";") {
			return answerOf(object{"code": line, "comment": "Look at " + name, "category": "bug"}), nil
		}
	}
	return answerOf(), nil
}

var briefRow, declaredName = regexp.MustCompile(`(?m)^ *\d+ [+ ] +(.*)$`), regexp.MustCompile(`(\w+)(?:\(|;| \{)`)

// underReview returns the lines that a brief asks about, and the name that the first declares.
func underReview(brief string) (name string, lines []string) {
	_, section, _ := strings.Cut(brief, "## The code under review")
	for _, row := range briefRow.FindAllStringSubmatch(section, -1) {
		lines = append(lines, row[1])
	}
	if match := declaredName.FindStringSubmatch(strings.Join(lines, "\n")); match != nil {
		name = match[1]
	}
	return name, lines
}

func answerOf(comments ...object) string {
	return string(raw(object{"comments": append([]object{}, comments...)}))
}

// A gate holds up the engine until a test lets it through.
type gate struct{ reached, opened, cancelled chan struct{} }

func newGate() *gate {
	return &gate{make(chan struct{}, 100), make(chan struct{}), make(chan struct{}, 100)}
}

func (g *gate) pass(ctx context.Context) error {
	g.reached <- struct{}{}
	select {
	case <-g.opened:
		return nil
	case <-ctx.Done():
		g.cancelled <- struct{}{}
		return ctx.Err()
	}
}
