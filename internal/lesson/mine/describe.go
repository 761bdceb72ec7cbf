package mine

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/ragrev/ragrev-lsp/internal/base/progress"
	"github.com/ragrev/ragrev-lsp/internal/base/text"
	"github.com/ragrev/ragrev-lsp/internal/history/thread"
	"github.com/ragrev/ragrev-lsp/internal/java/facts"
	"github.com/ragrev/ragrev-lsp/internal/java/lex"
	"github.com/ragrev/ragrev-lsp/internal/java/syntax"
	"github.com/ragrev/ragrev-lsp/internal/java/types"
	"github.com/ragrev/ragrev-lsp/internal/lesson"
)

// describeAsks looks at each asked site in its whole file.
func (m *miner) describeAsks(ctx context.Context, candidates []*candidate) error {
	byComment := map[*comment][]*ask{}
	for _, c := range candidates {
		for _, a := range c.asks {
			byComment[a.comment] = append(byComment[a.comment], a)
		}
	}
	comments := slices.Collect(maps.Keys(byComment))
	task := m.Reporter.Start("Reading commented files", int64(len(comments)), progress.Items)
	defer task.Done()
	return inParallel(ctx, len(comments), func(i int) error {
		defer task.Add(1)
		t, err := m.history.Whole(ctx, comments[i].id)
		if t != nil {
			m.describe(t, comments[i], byComment[comments[i]])
		}
		return err
	})
}

// stillPossible drops the asks whose site is not there as their candidate would see it, and returns the candidates that have enough left.
func (m *miner) stillPossible(candidates []*candidate) []*candidate {
	return slices.DeleteFunc(candidates, func(c *candidate) bool {
		c.asks = slices.DeleteFunc(c.asks, func(a *ask) bool { return a.answers == nil })
		showsEdit := c.point != nil || slices.ContainsFunc(c.asks, func(a *ask) bool { return !a.unedited })
		return !m.mayGetSupport(c) || !showsEdit || c.point == nil && !c.isEarned()
	})
}

// parseCommented parses the file of a thread, whose code stands at offset in it.
func parseCommented(t *thread.Thread) (f *syntax.File, offset int, err error) {
	source, offset := syntax.CompleteFile(t.Code)
	if t.File != "" {
		source, offset = t.File, text.NewLines(t.File).Span(t.Offset).Start
	}
	f, err = syntax.Parse(t.Path, source, text.Span{Start: offset, End: offset + len(t.Code)})
	return f, offset, err
}

func (m *miner) describe(t *thread.Thread, c *comment, asks []*ask) {
	f, offset, err := parseCommented(t)
	if err != nil {
		return
	}
	types.Attach(f, t.World.World(t.Path))
	for _, token := range lex.Code(t.Code) {
		if token.Kind == lex.Word && !lex.IsKeyword(token.Text) {
			c.names = append(c.names, stem(token.Text))
		}
	}
	imports := importsOf(t)
	for _, a := range asks {
		site, ok := locate(a, f, commentedSpan(t, offset), offset)
		if !ok {
			continue
		}
		a.answers, a.annotations, a.imports = map[facts.Fact]string{}, site.Annotations(), imports
		wanted := knownFacts
		if a.point == nil {
			a.known, a.usesNamesake = m.knownLesson(a.reading.Request, site), site.Answer(facts.Namesake) == "yes"
			wanted = site.Facts()
		}
		for _, fact := range slices.Concat(wanted, m.pathFacts) {
			if answer := site.Answer(fact); answer != "" {
				a.answers[fact] = strings.Clone(answer)
			}
		}
		a.holeTypes = holeTypes(site, a.reading.fixes)
	}
}

// locate finds an ask's site in a file where the thread's code stands at offset.
func locate(a *ask, f *syntax.File, near text.Span, offset int) (found facts.Site, ok bool) {
	if a.point != nil {
		return a.point.locate(f, near)
	}
	try := func(n *syntax.Node, r *reading) {
		if ok || !n.Is(r.nodeKinds...) {
			return
		}
		site, matches := r.Match(f, n)
		if !matches || r.IsMet(site) || !r.IsPossible(site) {
			return
		}
		anchor := r.Anchor(f, n).Start
		if !a.unedited || near.Start <= anchor && anchor <= near.End {
			found, ok = site, true
		}
	}
	if a.unedited {
		var targets lesson.TargetIndex[*reading]
		targets.Add(a.reading.Target, a.reading)
		targets.Visit(f, []text.Span{near}, try)
		return found, ok
	}
	for _, n := range f.At(offset + a.reading.offset) {
		try(n, a.reading)
	}
	return found, ok
}

// commentedSpan returns the lines that a thread is about, where its code stands at offset.
func commentedSpan(t *thread.Thread, offset int) text.Span {
	if t.Line == 0 {
		return text.Span{Start: offset, End: offset + len(t.Code)}
	}
	lines := text.NewLines(t.Code)
	return text.Span{Start: offset + lines.Span(t.Line-1).Start, End: offset + lines.Span(t.EndLine-1).End}
}

// importsOf returns what a thread's file imported when it was merged.
func importsOf(t *thread.Thread) []string {
	merged := t.File
	if t.Revision != nil {
		merged = cmp.Or(t.Revision.File, t.Revision.Code)
	}
	var imports []string
	for line := range strings.Lines(merged) {
		if rest, ok := strings.CutPrefix(line, "import "); ok {
			name, _, _ := strings.Cut(rest, ";")
			imports = append(imports, strings.Clone(strings.Join(strings.Fields(name), " ")))
		}
	}
	return imports
}
