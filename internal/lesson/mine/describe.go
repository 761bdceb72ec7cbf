package mine

import (
	"cmp"
	"context"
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

// maxDescribedAtOnce bounds the threads on one path whose files are in memory together.
const maxDescribedAtOnce = 64

// describeAsks looks at each asked site in its whole file.
func (m *miner) describeAsks(ctx context.Context, candidates []*candidate) error {
	var comments []*comment
	byComment := map[*comment][]*ask{}
	for _, c := range candidates {
		for _, a := range c.asks {
			if byComment[a.comment] == nil {
				comments = append(comments, a.comment)
			}
			byComment[a.comment] = append(byComment[a.comment], a)
		}
	}
	// Files of about the same date see the same declarations, which are kept for a while.
	slices.SortFunc(comments, func(a, b *comment) int { return cmp.Or(b.date.Compare(a.date), cmp.Compare(b.id, a.id)) })
	task := m.Reporter.Start("Reading commented files", int64(len(comments)), progress.Items)
	defer task.Done()
	onSamePath := groupPositions(comments, func(c *comment) [2]string { return [2]string{c.change, c.path} })
	return inParallel(ctx, len(onSamePath), func(group int) error {
		var found []commented
		for _, i := range onSamePath[group] {
			t, err := m.history.Whole(ctx, comments[i].id)
			if err != nil {
				return err
			} else if t != nil {
				source, offset := sourceOf(t)
				found = append(found, commented{t, source, offset, byComment[comments[i]]})
			}
			if task.Add(1); len(found) == maxDescribedAtOnce {
				m.describeFiles(found)
				found = nil
			}
		}
		m.describeFiles(found)
		return nil
	})
}

// A commented is a whole thread with its asks. Its code stands at offset in source.
type commented struct {
	*thread.Thread
	source string
	offset int
	asks   []*ask
}

// describeFiles parses each version of a file once, for all the threads on it.
func (m *miner) describeFiles(all []commented) {
	for _, group := range groupPositions(all, func(c commented) [2]string { return [2]string{c.source, c.World.Digest()} }) {
		var spans []text.Span
		for _, i := range group {
			spans = append(spans, text.Span{Start: all[i].offset, End: all[i].offset + len(all[i].Code)})
		}
		slices.SortFunc(spans, func(a, b text.Span) int { return a.Start - b.Start })
		first := all[group[0]]
		f, err := syntax.Parse(first.Path, first.source, spans...)
		if err != nil {
			continue // past a limit of the parser
		}
		types.Attach(f, first.World.World(first.Path))
		d := &describer{m, f, map[siteKey]map[facts.Fact]string{}, map[*syntax.Node][]lesson.Match{}}
		for _, i := range group {
			d.describe(all[i])
		}
	}
}

// stillPossible drops the asks whose site is not there as their candidate would see it, and returns the candidates that have enough left.
func (m *miner) stillPossible(candidates []*candidate) []*candidate {
	return slices.DeleteFunc(candidates, func(c *candidate) bool {
		c.asks = slices.DeleteFunc(c.asks, func(a *ask) bool { return a.answers == nil })
		showsEdit := c.point != nil || len(c.editedAsks()) > 0
		return !m.mayGetSupport(c) || !showsEdit || c.point == nil && !c.isEarned()
	})
}

// sourceOf returns the file of a thread, whose code stands at offset in it.
func sourceOf(t *thread.Thread) (source string, offset int) {
	if t.File == "" {
		return syntax.CompleteFile(t.Code)
	}
	return t.File, text.NewLines(t.File).Span(t.Offset).Start
}

// parseCommented parses the file of a thread, whose code stands at offset in it.
func parseCommented(t *thread.Thread) (f *syntax.File, offset int, err error) {
	source, offset := sourceOf(t)
	f, err = syntax.Parse(t.Path, source, text.Span{Start: offset, End: offset + len(t.Code)})
	return f, offset, err
}

// A describer describes the asks in one file. An edit is read in many ways, so most share their site with others.
type describer struct {
	*miner
	file    *syntax.File
	answers map[siteKey]map[facts.Fact]string
	matches map[*syntax.Node][]lesson.Match // of known lessons
}

// A siteKey is the same for two asks if they have the same answers.
type siteKey struct {
	node  *syntax.Node
	shape string
	point *knownPoint
}

func (d *describer) describe(t commented) {
	var imports []string
	for _, a := range t.asks {
		site, ok := locate(a, d.file, commentedSpan(t.Thread, t.offset), t.offset)
		if !ok {
			continue
		}
		if imports == nil {
			imports, a.names = importsOf(t.Thread), namesIn(t.Code, a.words)
		}
		a.answers, a.imports = d.answersAt(site, a), imports
		for _, label := range site.Annotations() {
			a.annotations = append(a.annotations, strings.Clone(label))
		}
		if a.point == nil {
			a.known, a.usesNamesake = d.knownLesson(a.reading.Request, site), site.Answer(facts.Namesake) == "yes"
		}
		a.holeTypes = holeTypes(site, a.reading.fixes)
	}
}

// namesIn returns those of some stems that an identifier in the code has.
func namesIn(code string, stems []string) (names []string) {
	isSeen := map[string]bool{}
	for _, token := range lex.Code(code) {
		if token.Kind != lex.Word || isSeen[token.Text] || lex.IsKeyword(token.Text) {
			continue
		}
		isSeen[token.Text] = true
		if i, found := slices.BinarySearch(stems, stem(token.Text)); found {
			names = append(names, stems[i])
		}
	}
	return names
}

func (d *describer) answersAt(site facts.Site, a *ask) map[facts.Fact]string {
	key := siteKey{site.Node, a.reading.Shape.Key(), a.point}
	if answers := d.answers[key]; answers != nil {
		return answers
	}
	answers, wanted := map[facts.Fact]string{}, knownFacts
	if a.point == nil {
		wanted = site.Facts()
	}
	for _, fact := range slices.Concat(wanted, d.pathFacts) {
		if answer := site.Answer(fact); answer != "" {
			answers[fact] = strings.Clone(answer)
		}
	}
	d.answers[key] = answers
	return answers
}

// knownLesson returns a known lesson that asks the same at a site as a request does, or nil.
func (d *describer) knownLesson(r lesson.Request, site facts.Site) *lesson.Lesson {
	matches, isKnown := d.matches[site.Node]
	if !isKnown {
		matches = d.known.Find(d.file, []text.Span{site.Node.Span}, 0)
		d.matches[site.Node] = matches
	}
	asked := lesson.Match{Lesson: &lesson.Lesson{Request: r, Actions: []string{r.Action()}}, Site: site}
	for _, known := range matches {
		if known.AsksSameAs(asked) {
			return known.Lesson
		}
	}
	return nil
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
	imports := []string{}
	for line := range strings.Lines(merged) {
		if rest, ok := strings.CutPrefix(line, "import "); ok {
			name, _, _ := strings.Cut(rest, ";")
			imports = append(imports, strings.Clone(strings.Join(strings.Fields(name), " ")))
		}
	}
	return imports
}
