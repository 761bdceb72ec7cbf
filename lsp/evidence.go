package lsp

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"sync"

	"go.lsp.dev/jsonrpc2"
	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"

	"github.com/ragrev/ragrev-lsp/internal/base/safefile"
	"github.com/ragrev/ragrev-lsp/internal/base/text"
	"github.com/ragrev/ragrev-lsp/internal/review"
)

// hover speaks only on an underline, and on the name of a method with
// precedents. Everywhere else the hover is the Java language server's alone.
func (s *server) hover(params *protocol.HoverParams) (answer, error) {
	return about(s.snapshotOf(params.TextDocument.URI), func(ctx context.Context, a *analysis) (any, error) {
		offset := s.client.offset(a.lines, params.Position)
		here, span := text.Span{Start: offset, End: offset}, text.Span{}
		var err error
		if a, err = a.withFixesIn(here); err != nil { // which have cautions
			return nil, err
		}
		p, told := page{markdown: s.client.can.markdown, brief: true}, map[string]bool{}
		for _, m := range a.marks() {
			if touches(m.Span, here) && !told[m.ID] {
				span, told[m.ID] = m.Span, true
				if p.finding(m.Finding, s.client.can.mergedHover); m.Model != "" {
					p.suggestion(a.lines, a.fixOf(ctx, m.Finding), m.Caution)
				}
			}
		}
		if m := a.methodAt(offset); m != nil && touches(a.file.NameSpan(m), here) {
			precedents, err := a.precedents(ctx, m)
			if err != nil {
				return nil, err
			}
			for _, f := range precedents[:min(len(precedents), maxCited)] {
				if span = a.file.NameSpan(m); !told[f.ID] {
					p.finding(&f, false)
				}
			}
			if more := len(precedents) - maxCited; more > 0 {
				p.blocks = append(p.blocks, fmt.Sprintf("And %d more: the lens above the method opens them all.", more))
			}
		}
		if len(p.blocks) == 0 {
			return nil, nil
		}
		contents := &protocol.MarkupContent{Kind: protocol.MarkupKindPlainText, Value: p.String()}
		if p.markdown {
			contents.Kind = protocol.MarkupKindMarkdown
		}
		return &protocol.Hover{Contents: contents, Range: new(s.client.rangeOf(a.lines, span))}, nil
	}), nil
}

// evidenceFor returns the finding that a call names or, if it names none, the
// precedents, the lessons and the model's comments of the method at its position.
func (s *server) evidenceFor(ctx context.Context, c call) ([]review.Finding, error) {
	if c.ID != "" {
		_, m, err := s.markOf(c)
		if err != nil {
			return nil, err
		}
		return []review.Finding{*m.Finding}, nil
	}
	a, offset, err := s.offsetOf(c)
	if err == nil {
		a, err = a.withFixes()
	}
	if err != nil {
		return nil, err
	}
	m := a.methodAt(offset)
	if m == nil {
		return a.lessonsIn(a.lines.Span(a.lines.Line(offset))), nil
	}
	findings, err := a.precedents(ctx, m)
	lessons := a.lessonsIn(text.Span(m.Span))
	comments := a.comments.on(a.engine, a.file, m)
	findings = slices.DeleteFunc(findings, func(f review.Finding) bool { // the model has chosen that precedent
		return slices.ContainsFunc(comments, func(chosen review.Finding) bool { return chosen.ID == f.ID })
	})
	return slices.Concat(findings, lessons, comments), err
}

// lessonsIn returns the lessons that are underlined in a span, each once.
func (a *analysis) lessonsIn(span text.Span) []review.Finding {
	return slices.DeleteFunc(a.findingsAt(span.Overlaps), func(f review.Finding) bool { return f.Kind != review.Lesson })
}

// findingsAt returns the findings that have an underline which passes a test.
func (a *analysis) findingsAt(test func(text.Span) bool) (found []review.Finding) {
	for i := range a.findings {
		f := &a.findings[i]
		if test(f.Span) || slices.ContainsFunc(f.Repeats, func(r review.Repeat) bool { return test(r.Span) }) {
			found = append(found, *f)
		}
	}
	return found
}

// markOf returns the underline with a call's ID, the one at its position if there are several.
func (s *server) markOf(c call) (*analysis, mark, error) {
	a, err := c.analysis()
	if err == nil {
		a, err = a.withFixes()
	}
	if err != nil {
		return nil, mark{}, err
	}
	if c.ID == "" {
		return nil, mark{}, jsonrpc2.NewError(jsonrpc2.InvalidParams, `the command needs the "id" of a finding, which is in its diagnostic's data`)
	}
	marks := slices.DeleteFunc(a.marks(), func(m mark) bool { return m.ID != c.ID })
	if len(marks) == 0 {
		return nil, mark{}, errors.New("that finding is no longer in the file")
	}
	at := s.client.offset(a.lines, orZero(c.Position))
	return a, marks[max(slices.IndexFunc(marks, func(m mark) bool { return m.Span.Start == at }), 0)], nil
}

// An evidenceResult is MarkupContent, with the name of the method that it is about.
type evidenceResult struct {
	Kind   protocol.MarkupKind `json:"kind"`
	Value  string              `json:"value"`
	Method string              `json:"method,omitempty"`
}

// evidence answers ragrev/evidence, for editors that have a place to show a page.
func (s *server) evidence(ctx context.Context, c call) (any, error) {
	findings, err := s.evidenceFor(ctx, c)
	if err != nil || len(findings) == 0 {
		return nil, err
	}
	p := &page{markdown: true}
	result := evidenceResult{Kind: protocol.MarkupKindMarkdown, Value: p.explain(findings).String()}
	if _, m, err := s.methodOf(c); err == nil { // a finding can lie outside any
		result.Method = m.Name
	}
	return result, nil
}

// showEvidence shows the same page in any editor.
func (s *server) showEvidence(ctx context.Context, c call) (any, error) {
	findings, err := s.evidenceFor(ctx, c)
	if err != nil {
		return nil, err
	}
	if len(findings) == 0 {
		s.client.show(protocol.MessageTypeInfo, "No past review is about code like this.")
		return nil, nil
	}
	return nil, s.showPage(ctx, "evidence.md", (&page{markdown: true}).explain(findings).String()+"\n", (&page{}).explain(findings).String())
}

// showPage opens a page as a file or, in an editor that cannot be asked to,
// shows the start of its plain text as a message.
func (s *server) showPage(ctx context.Context, name, markdown, plain string) error {
	if s.client.can.showDocument {
		path, err := s.pages.write(name, markdown)
		if err != nil {
			return err
		}
		var result protocol.ShowDocumentResult
		params := &protocol.ShowDocumentParams{URI: uri.File(path), TakeFocus: new(true)}
		if s.client.call(ctx, protocol.MethodWindowShowDocument, params, &result) == nil && result.Success {
			return nil
		}
	}
	s.client.show(protocol.MessageTypeInfo, plain)
	return nil
}

// A pageFolder is a private folder that lasts as long as the session.
type pageFolder struct {
	mu  sync.Mutex
	dir string
}

func (f *pageFolder) write(name, content string) (path string, err error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.dir == "" {
		if f.dir, err = os.MkdirTemp("", "ragrev-"); err != nil {
			return "", err
		}
	}
	path = filepath.Join(f.dir, name)
	return path, safefile.Write(path, []byte(content), 0o600)
}

func (f *pageFolder) remove() {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.dir != "" {
		_ = os.RemoveAll(f.dir) // the system clears what is left
	}
}
