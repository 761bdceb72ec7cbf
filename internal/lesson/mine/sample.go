package mine

import (
	"cmp"
	"context"
	"hash/fnv"
	"math"
	"slices"
	"strings"

	"github.com/ragrev/ragrev-lsp/internal/base/progress"
	"github.com/ragrev/ragrev-lsp/internal/base/text"
	"github.com/ragrev/ragrev-lsp/internal/history/thread"
	"github.com/ragrev/ragrev-lsp/internal/java/facts"
	"github.com/ragrev/ragrev-lsp/internal/java/syntax"
	"github.com/ragrev/ragrev-lsp/internal/java/types"
	"github.com/ragrev/ragrev-lsp/internal/lesson"
)

const (
	// sampleSize is about how many merged changes are searched for code that passed review.
	sampleSize = 700
	// batchSize is how many are searched at once.
	batchSize = 30
	// A candidate has seen enough of the sample with this many sites that passed, or that complied.
	maxPassed, maxComplied = 4000, 1500
)

// A sampledChange is a merged change whose code is searched.
type sampledChange struct {
	thread.Change
	// weight is that of all the changes that it stands for.
	weight float64
	// uniformHash is a number from 0 to 1, drawn by the change's name, so that the sample is repeatable.
	uniformHash float64
	isCommented bool
	// code is set where the history has only its threads to show what was merged.
	code *thread.Addition
}

// drawSample draws merged changes with a chance that follows their weight, in random order.
func (m *miner) drawSample(ctx context.Context) ([]*sampledChange, error) {
	listed, err := m.history.Changes(ctx)
	if err != nil {
		return nil, err
	}
	var all []*sampledChange
	for _, c := range listed {
		if c.Merged {
			all = append(all, &sampledChange{Change: c})
		}
	}
	if len(all) == 0 {
		if all, err = m.changesFromThreads(ctx); err != nil {
			return nil, err
		}
	}
	hasComments := map[string]bool{}
	for _, c := range m.comments {
		hasComments[c.change] = true
	}
	for _, c := range all {
		hash := fnv.New64a()
		_, _ = hash.Write([]byte(thread.NewKey(c.Name))) // a hash never fails
		c.weight, c.uniformHash = m.recencyWeight(c.Date), float64(hash.Sum64()>>11+1)/(1<<53)
		if c.isCommented = hasComments[c.Name]; c.code == nil && !c.isCommented {
			c.weight *= silentChangeWeight
		}
	}
	// This is priority sampling (Duffield, Lund and Thorup), whose sums are unbiased.
	priority := func(c *sampledChange) float64 { return c.weight / c.uniformHash }
	if len(all) > sampleSize {
		slices.SortStableFunc(all, func(a, b *sampledChange) int { return cmp.Compare(priority(b), priority(a)) })
		least := priority(all[sampleSize])
		all = all[:sampleSize]
		for _, c := range all {
			c.weight = max(c.weight, least)
		}
	}
	shuffled := func(c *sampledChange) float64 { return math.Mod(c.uniformHash*1e6, 1) }
	slices.SortStableFunc(all, func(a, b *sampledChange) int { return cmp.Compare(shuffled(a), shuffled(b)) })
	return all, nil
}

// changesFromThreads takes each thread's code, as it was left, for code that passed.
func (m *miner) changesFromThreads(ctx context.Context) ([]*sampledChange, error) {
	var all []*sampledChange
	for t, err := range m.history.Recent(ctx) {
		if err != nil || len(all) == maxThreads {
			return all, err
		}
		code := t.Code
		if _, after, ok := beforeAndAfter(t); ok {
			code = after
		}
		source, _ := syntax.CompleteFile(code)
		all = append(all, &sampledChange{
			Change: thread.Change{Name: t.Key, Date: t.Date},
			code:   &thread.Addition{Path: t.Path, Merged: true, File: source, Lines: [][2]int{{1, strings.Count(source, "\n") + 1}}},
		})
	}
	return all, nil
}

// sampleSites fills the tables from the sample.
func (m *miner) sampleSites(ctx context.Context, tables []*table) error {
	if m.NoCounterEvidence || len(tables) == 0 {
		return nil
	}
	sample, err := m.drawSample(ctx)
	if err != nil {
		return err
	}
	task := m.Reporter.Start("Counting what passed review", int64(len(sample)), progress.Items)
	defer task.Done()
	total := 0.0
	for _, c := range sample {
		total += c.weight
	}
	for batch := range slices.Chunk(sample, batchSize) {
		share := 0.0
		for _, c := range batch {
			share += c.weight / total
		}
		var open lesson.TargetIndex[*table]
		for _, t := range tables {
			switch isWanted := t.openStreams(share); {
			case isWanted && t.needsMatch():
				open.AddLesson(t.point.Lesson, t)
			case isWanted:
				open.Add(t.Target, t)
			}
		}
		found := make([]map[*stream][]*sampledSite, len(batch))
		if err := inParallel(ctx, len(batch), func(i int) (err error) {
			found[i], err = m.sitesIn(ctx, batch[i], &open)
			return err
		}); err != nil {
			return err
		}
		for _, sites := range found {
			for s, more := range sites {
				s.sites = append(s.sites, more...)
			}
		}
		task.Add(int64(len(batch)))
	}
	return nil
}

// openStreams opens the streams that want a further share of the sample, and reports whether any does.
func (t *table) openStreams(share float64) (wanted bool) {
	for _, c := range t.candidates {
		for s, limit := range map[*stream]int{&c.passed: maxPassed, &c.complied: maxComplied} {
			s.open = len(s.sites) < limit && (t.point == nil || len(s.sites) < maxKnownSites)
			if s.open {
				s.searched, wanted = s.searched+share, true
			}
		}
	}
	return wanted
}

// sitesIn finds the sites in the code that a change merged, and in the code that it dropped after review.
func (m *miner) sitesIn(ctx context.Context, c *sampledChange, targets *lesson.TargetIndex[*table]) (map[*stream][]*sampledSite, error) {
	additions := []*thread.Addition{c.code}
	if c.code == nil {
		var err error
		if additions, err = m.history.Added(ctx, c.ID); err != nil {
			return nil, err
		}
	}
	merged := map[string]bool{}
	for _, a := range additions {
		if a.Merged {
			for _, span := range addedLines(a, text.NewLines(a.File)) {
				merged[strings.TrimLeft(span.Of(a.File), " \t")] = true
			}
		}
	}
	found := map[*stream][]*sampledSite{}
	for _, a := range additions {
		if !a.Merged {
			continue
		}
		kept := sitesOn(a, nil, c, targets)
		for s, sites := range kept {
			found[s] = append(found[s], sites...)
		}
		if i := slices.IndexFunc(additions, func(first *thread.Addition) bool { return !first.Merged && first.Path == a.Path }); i >= 0 {
			dropped := sitesOn(additions[i], merged, c, targets)
			markMended(dropped, kept, additions[i].File, a.File)
			for s, sites := range dropped {
				found[s] = append(found[s], sites...)
			}
		}
	}
	return found, nil
}

// sitesOn finds the sites on the lines that were added to a file, but for lines with some contents.
func sitesOn(a *thread.Addition, except map[string]bool, in *sampledChange, targets *lesson.TargetIndex[*table]) map[*stream][]*sampledSite {
	lines := text.NewLines(a.File)
	spans := slices.DeleteFunc(addedLines(a, lines), func(s text.Span) bool { return except[strings.TrimLeft(s.Of(a.File), " \t")] })
	if len(spans) == 0 {
		return nil
	}
	f, err := syntax.Parse(a.Path, a.File, spans...)
	if err != nil {
		return nil // past a limit of the parser
	}
	types.Attach(f, a.World.World(a.Path))
	found, answers := map[*stream][]*sampledSite{}, facts.NewAnswers()
	targets.Visit(f, spans, func(n *syntax.Node, t *table) {
		if !text.Touches(spans, identifyingSpan(n)) {
			return
		}
		var sampled *sampledSite // made once, and only if a stream wants it
		t.eachStream(f, n, a.Merged, func(s *stream, site facts.Site) {
			if sampled == nil {
				sampled = t.newSampledSite(site, answers, in, !a.Merged)
				sampled.line = lines.Line(identifyingSpan(n).Start)
			}
			found[s] = append(found[s], sampled)
		})
	})
	return found
}

// markMended marks the dropped sites of a file whose requests its merged version meets.
func markMended(dropped, kept map[*stream][]*sampledSite, reviewed, merged string) {
	if len(dropped) == 0 {
		return
	}
	revision := NewRevision(reviewed, merged)
	for s, sites := range dropped {
		var unmet []int
		for _, site := range kept[s] {
			unmet = append(unmet, site.line)
		}
		for i, site := range sites {
			if revision.Mends(s.request, site.line, unmet) {
				sites[i] = new(*site) // the original stands in other streams too
				sites[i].mended = true
			}
		}
	}
}

// needsMatch reports whether the table has sites only where its known point is unmet.
// Such a point's target says too little of where the request could have been made.
func (t *table) needsMatch() bool { return t.point != nil && t.point.Kind != lesson.Declaration }

// eachStream calls add for each open stream of the table's candidates in which a node belongs.
func (t *table) eachStream(f *syntax.File, n *syntax.Node, merged bool, add func(*stream, facts.Site)) {
	var site facts.Site
	isUnmet, isTarget := false, false
	if t.point != nil {
		var m lesson.Match
		m, isUnmet = t.point.matchAt(f, n)
		site = m.Site
	}
	if !isUnmet && !t.needsMatch() {
		site, isTarget = t.Match(f, n)
	}
	if !isUnmet && !isTarget {
		return
	}
	for _, c := range t.candidates {
		switch {
		case !isUnmet && c.IsMet(site):
			if c.complied.open && merged {
				add(&c.complied, site)
			}
		case c.passed.open && (isUnmet || t.point == nil && c.IsPossible(site)):
			add(&c.passed, site)
		}
	}
}

// identifyingSpan is the part of a node that is new if the node is.
func identifyingSpan(n *syntax.Node) text.Span {
	if name := n.NameNode(); name != nil && n.IsMember() {
		return name.Span
	}
	return text.Span{Start: n.Start, End: n.Start + 1}
}

// addedLines returns each added line.
func addedLines(a *thread.Addition, lines *text.Lines) []text.Span {
	var spans []text.Span
	for _, run := range a.Lines {
		for line := max(run[0], 1); line <= min(run[1], lines.Count()); line++ {
			spans = append(spans, lines.Span(line-1))
		}
	}
	return spans
}
