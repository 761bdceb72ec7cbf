package custom

import (
	"cmp"
	"slices"
	"strings"

	"github.com/ragrev/ragrev-lsp/internal/base/diff"
	"github.com/ragrev/ragrev-lsp/internal/base/text"
	"github.com/ragrev/ragrev-lsp/internal/history/repo"
	"github.com/ragrev/ragrev-lsp/internal/java/facts"
	"github.com/ragrev/ragrev-lsp/internal/java/lex"
)

const (
	// maxSitesOfEdit is how many sites of each side are looked at in the lines that an edit adds, or removes.
	maxSitesOfEdit = 40
	// minLikeness is the share of their tokens that two lines have in common if one is the other, edited.
	minLikeness = 0.6
)

// A sampledEdit is one commit's edit of a file that is still there.
type sampledEdit struct {
	repo.Edit
	commit *repo.Commit
	module string
}

// editSides are what an edit did about one choice.
type editSides struct {
	sampledEdit
	place
	// gained has, for each side, the number of sites that were added less those that were removed.
	gained   map[string]int
	rewrites []rewrite
}

// A rewrite is a line that was edited from one side to another.
type rewrite struct {
	from, to      string
	before, after quote
}

// sampleEdits takes a few edits, evenly spaced, of each of the newest commits.
func sampleEdits(r *repo.Repository) (sample []sampledEdit) {
	modules := make(map[string]string, len(r.Files))
	for _, f := range r.Files {
		modules[f.Path] = f.Module
	}
	for i := 0; i < len(r.Commits) && len(sample) < maxEdits; i++ {
		edits := slices.DeleteFunc(slices.Clone(r.Commits[i].Edits), func(e repo.Edit) bool {
			_, isThere := modules[e.Path]
			return !isThere || e.NewBlob == "" || e.NewBlob == e.OldBlob
		})
		count := min(len(edits), maxEditsOfCommit)
		for j := range count {
			e := edits[(2*j+1)*len(edits)/(2*count)]
			sample = append(sample, sampledEdit{e, &r.Commits[i], modules[e.Path]})
		}
	}
	return sample
}

// An editReading is what a sampled edit shows, or why it shows nothing.
type editReading struct {
	sampledEdit
	sides   map[*choice]editSides
	problem error
}

// A change is the lines that an edit removed and added.
type change struct {
	hunks         []diff.Hunk
	before, after changedLines
}

// changedLines are those of a version that an edit changed, with the sites on them once they are found.
type changedLines struct {
	*version
	spans  []text.Span
	sites  map[*choice][]site
	isTest bool
}

// changeOf also tells both versions what is wanted of them.
func changeOf(vs versions, e repo.Edit) (change, error) {
	before, after := changedLines{version: vs.of(e.OldBlob)}, changedLines{version: vs.of(e.NewBlob)}
	if err := cmp.Or(before.err, after.err); err != nil {
		return change{}, err
	}
	hunks := hunksOf(before.Lines, after.Lines)
	for _, h := range hunks {
		before.spans, after.spans = appendLines(before.spans, before.Lines, h.Old, h.OldEnd), appendLines(after.spans, after.Lines, h.New, h.NewEnd)
	}
	before.wanted, after.wanted = append(before.wanted, before.spans...), append(after.wanted, after.spans...)
	return change{hunks, before, after}, nil
}

func (s *survey) readEdit(vs versions, e sampledEdit, ch change) (map[*choice]editSides, error) {
	before, after := ch.before, ch.after
	for _, v := range []*changedLines{&before, &after} {
		if len(v.spans) == 0 {
			continue
		}
		f, err := vs.parse(v.version)
		if err != nil {
			return nil, err
		}
		v.sites, v.isTest = s.finder.find(f, v.Lines, v.spans, maxSitesOfEdit), facts.IsTest(f)
	}
	found := map[*choice]editSides{}
	for _, v := range []changedLines{after, before} {
		for c := range v.sites {
			if _, isDone := found[c]; !isDone {
				sides := editSides{sampledEdit: e, place: place{e.module, v.isTest}, gained: gains(before.sites[c], after.sites[c])}
				for _, h := range ch.hunks {
					sides.rewrites = append(sides.rewrites, rewritesIn(h, c, before, after)...)
				}
				found[c] = sides
			}
		}
	}
	return found, nil
}

// hunksOf compares lines with their white space. All that changes up to the last import is one hunk,
// since an import is put in order, and a package gets its header, by an edit of other lines.
func hunksOf(before, after *text.Lines) []diff.Hunk {
	old := textsOf(before)
	hunks, head := diff.Hunks(old, textsOf(after)), 0
	for i, line := range old {
		if strings.HasPrefix(line, "import ") || strings.HasPrefix(line, "package ") {
			head = i + 1
		}
	}
	inHead := 0
	for inHead < len(hunks) && hunks[inHead].Old <= head {
		inHead++
	}
	if inHead == 0 {
		return hunks
	}
	last := hunks[inHead-1]
	rest := max(head-last.OldEnd, 0)
	hunks[inHead-1] = diff.Hunk{OldEnd: last.OldEnd + rest, NewEnd: last.NewEnd + rest}
	return hunks[inHead-1:]
}

func textsOf(lines *text.Lines) []string {
	texts := make([]string, lines.Count())
	for i := range texts {
		texts[i] = lines.Text(i)
	}
	return texts
}

func appendLines(spans []text.Span, lines *text.Lines, first, end int) []text.Span {
	if span := (text.Span{Start: lines.Span(first).Start, End: lines.Span(end).Start}); span.Start < span.End {
		return append(spans, span)
	}
	return spans
}

func gains(before, after []site) map[string]int {
	gained := map[string]int{}
	for _, s := range before {
		gained[s.side]--
	}
	for _, s := range after {
		gained[s.side]++
	}
	return gained
}

// rewritesIn returns a rewrite for each pair of sides of which a hunk has less of one and more of the other, on a like line.
func rewritesIn(h diff.Hunk, c *choice, before, after changedLines) (found []rewrite) {
	within := func(sites []site, first, end int) []site {
		return slices.DeleteFunc(slices.Clone(sites), func(s site) bool { return s.line < first || s.line >= end })
	}
	if h.Old == h.OldEnd || h.New == h.NewEnd || len(before.sites[c]) == 0 || len(after.sites[c]) == 0 {
		return nil
	}
	old, updated := within(before.sites[c], h.Old, h.OldEnd), within(after.sites[c], h.New, h.NewEnd)
	gained := gains(old, updated)
	for _, from := range old {
		if gained[from.side] >= 0 {
			continue
		}
		tokens := lex.Texts(lex.Code(before.Text(from.line)))
		best, bestLikeness := site{}, 0.0
		for _, to := range updated {
			if gained[to.side] <= 0 || slices.ContainsFunc(found, func(r rewrite) bool { return r.from == from.side && r.to == to.side }) {
				continue
			}
			if likeness := diff.Similarity(tokens, lex.Texts(lex.Code(after.Text(to.line)))); likeness > bestLikeness {
				best, bestLikeness = to, likeness
			}
		}
		if bestLikeness >= minLikeness {
			found = append(found, rewrite{from.side, best.side, quoteOf(before.Lines, from.line), quoteOf(after.Lines, best.line)})
		}
	}
	return found
}
