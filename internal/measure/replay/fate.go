package replay

import (
	"path"
	"strings"
	"sync"

	"github.com/ragrev/ragrev-lsp/internal/base/text"
	"github.com/ragrev/ragrev-lsp/internal/history/thread"
	"github.com/ragrev/ragrev-lsp/internal/java/syntax"
	"github.com/ragrev/ragrev-lsp/internal/java/types"
	"github.com/ragrev/ragrev-lsp/internal/lesson"
	"github.com/ragrev/ragrev-lsp/internal/lesson/mine"
	"github.com/ragrev/ragrev-lsp/internal/review"
)

// A fate is what became of a reviewed file by the time its change was merged.
type fate struct {
	// merged is nil if the change added nothing to the file in the end.
	merged *thread.Addition
	// before and after count the lines by their contents.
	before, after map[string]int
	revision      func() *mine.Revision
	parsed        func() (*syntax.File, error)
}

func newFate(doc *review.Document, additions []*thread.Addition) *fate {
	f := &fate{merged: mergedVersion(additions, doc.Path), before: countLines(doc.File.Source)}
	if f.merged == nil {
		return f
	}
	f.after = countLines(f.merged.File)
	f.revision = sync.OnceValue(func() *mine.Revision { return mine.NewRevision(doc.File.Source, f.merged.File) })
	f.parsed = sync.OnceValues(func() (*syntax.File, error) {
		file, err := syntax.Parse(f.merged.Path, f.merged.File)
		if err == nil {
			types.Attach(file, f.merged.World.World(f.merged.Path))
		}
		return file, err
	})
	return f
}

func mergedVersion(additions []*thread.Addition, name string) (found *thread.Addition) {
	for _, a := range additions {
		if a.Merged && (a.Path == name || found == nil && path.Base(a.Path) == path.Base(name)) {
			found = a
		}
	}
	return found
}

func (f *fate) isRevised(line string) bool {
	key := strings.TrimLeft(line, " \t")
	return f.after[key] < f.before[key]
}

// has reports whether the merged file gained every line that a fixed one did.
func (f *fate) has(fixed string) bool {
	for content, n := range countLines(fixed) {
		if n > f.before[content] && f.after[content] <= f.before[content] {
			return false
		}
	}
	return f.merged != nil
}

// mends reports whether the author met a lesson on a line, as the miner would judge it.
func (f *fate) mends(l *lesson.Lesson, line int) bool {
	if f.merged == nil || !f.revision().Mends(l.Request, line, nil) {
		return false
	}
	file, err := f.parsed()
	if err != nil {
		return false
	}
	var unmet []int
	lines := text.NewLines(f.merged.File)
	for _, m := range lesson.NewSet([]*lesson.Lesson{l}).Find(file, nil, 0) {
		unmet = append(unmet, lines.Line(m.Span.Start))
	}
	return f.revision().Mends(l.Request, line, unmet)
}

func countLines(code string) map[string]int {
	counts := map[string]int{}
	for line := range strings.SplitSeq(code, "\n") {
		counts[strings.TrimLeft(line, " \t")]++
	}
	return counts
}

// chance counts, for each merged change, its added lines of code and those of them that were revised.
type chance map[string][2]int

func (c chance) add(change string, doc *review.Document, a *thread.Addition, f *fate) {
	counts := c[change]
	for _, run := range a.Lines {
		for line := max(run[0], 1); line <= min(run[1], doc.Lines.Count()); line++ {
			if content := doc.Lines.Text(line - 1); len(strings.TrimSpace(content)) > len("};") {
				if counts[0]++; f.isRevised(content) {
					counts[1]++
				}
			}
		}
	}
	if counts[0] > 0 {
		c[change] = counts
	}
}

// share returns how many of some lines would be revised if one were drawn at random from each change.
func (c chance) share() Share {
	const unit = 1 << 20 // in whole numbers, the sum does not depend on the order
	sum := 0
	for _, counts := range c {
		sum += unit * counts[1] / counts[0]
	}
	return NewShare((sum+unit/2)/unit, len(c))
}
