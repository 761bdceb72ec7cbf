package workspace

import (
	"context"
	"path/filepath"
	"slices"

	"github.com/ragrev/ragrev-lsp/internal/base/git"
	"github.com/ragrev/ragrev-lsp/internal/base/text"
)

func (w *Workspace) merging() bool { return exists(filepath.Join(w.Repo.GitDir, "MERGE_HEAD")) }

// A mergePast is a file as the two parents of an unfinished merge have it.
type mergePast struct{ ours, theirs func() ([]byte, error) }

// addMergePasts gives their parents' versions to the files that differ from HEAD. No other can have lines of the other side.
func (w *Workspace) addMergePasts(ctx context.Context, files []File, blobs *blobReader) error {
	var sides [2]map[string]git.FileChange
	for i, parent := range []string{"HEAD", "MERGE_HEAD"} {
		changes, err := w.index().DiffIndex(ctx, javaFiles, parent)
		if err != nil {
			return err
		}
		sides[i] = byPath(changes)
	}
	for i, file := range files {
		ours, differs := sides[0][file.Path]
		if !differs {
			continue
		}
		files[i].merge = &mergePast{ours: blobs.addOrNothing(ours.OldBlob), theirs: file.Read}
		files[i].Past += " " + ours.OldBlob
		if theirs, differs := sides[1][file.Path]; differs {
			files[i].merge.theirs = blobs.addOrNothing(theirs.OldBlob)
			files[i].Past += " " + theirs.OldBlob
		}
	}
	return nil
}

func (b *blobReader) addOrNothing(blob string) func() ([]byte, error) {
	if blob == "" {
		return func() ([]byte, error) { return nil, nil }
	}
	return once(b.add(blob))
}

// ownLines returns all lines but those that only the other side wrote. It is never nil.
func (p *mergePast) ownLines(lines *text.Lines) ([]text.Span, error) {
	notOurs, err := changedSince(p.ours, lines)
	if err != nil {
		return nil, err
	}
	notTheirs, err := changedSince(p.theirs, lines)
	own := []text.Span{}
	for line := range lines.Count() {
		span := lines.Span(line)
		if holds(notOurs, span) && !holds(notTheirs, span) {
			continue
		}
		if last := len(own) - 1; last >= 0 && own[last].End == lines.Span(line-1).End {
			own[last].End = span.End
		} else {
			own = append(own, span)
		}
	}
	return own, err
}

// holds reports whether runs of lines, which are in order, have a line.
func holds(runs []text.Span, line text.Span) bool {
	i, _ := slices.BinarySearchFunc(runs, line.Start, func(run text.Span, start int) int { return run.End - start })
	return i < len(runs) && runs[i].Start <= line.Start
}
