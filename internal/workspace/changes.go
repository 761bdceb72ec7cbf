package workspace

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/ragrev/ragrev-lsp/internal/base/diff"
	"github.com/ragrev/ragrev-lsp/internal/base/git"
	"github.com/ragrev/ragrev-lsp/internal/base/text"
)

// javaFiles is the pathspec of the files that are reviewed.
const javaFiles = "*.java"

var errNoRepository = errors.New("not in a git repository; name the files or folders to review")

// Diff lists the Java files that differ between two commits, given as "A..B" or
// "A...B" with git diff's meaning. Call done when they have been read.
func (w *Workspace) Diff(ctx context.Context, revisions string) (files []File, done func(), err error) {
	if w.Repo == nil {
		return nil, nil, errNoRepository
	}
	from, to, fromBase := strings.Cut(revisions, "...")
	if !fromBase {
		var ok bool
		if from, to, ok = strings.Cut(revisions, ".."); !ok {
			return nil, nil, fmt.Errorf("%q is not a range; write A..B, or A...B to start from their merge base", revisions)
		}
	}
	if from, err = w.commit(ctx, from); err != nil {
		return nil, nil, err
	}
	if to, err = w.commit(ctx, to); err != nil {
		return nil, nil, err
	}
	if fromBase {
		out, err := w.Repo.Run(ctx, "", "merge-base", from, to)
		if err != nil {
			return nil, nil, fmt.Errorf("%s has no merge base; in a shallow clone, fetch more history", revisions)
		}
		from = strings.TrimSpace(string(out))
	}
	return Committed(ctx, w.Repo, to, from)
}

// Committed lists the Java files that a commit has changed since a base. With none, it
// must be a first commit. With two it is a merge, and what either has is no change.
func Committed(ctx context.Context, repo *git.Repo, commit string, bases ...string) (files []File, done func(), err error) {
	reader := repo.NewReader(ctx, javaFiles)
	var theirs []git.FileChange
	changes, err := reader.Changes(cmp.Or(bases...), commit)
	if err == nil && len(bases) > 1 {
		theirs, err = reader.Changes(bases[1], commit)
	}
	if err != nil {
		reader.Close()
		return nil, nil, err
	}
	blobs, merged := newBlobReader(reader), byPath(theirs)
	for _, c := range changes {
		other, differs := merged[c.Path]
		if differs || len(bases) < 2 {
			files = append(files, File{Path: c.Path, Commit: commit, Read: blobs.add(c.Blob), ReadOld: blobs.add(c.OldBlob), readMerged: blobs.add(other.OldBlob)})
		}
	}
	return files, blobs.close, nil
}

// commit resolves a revision, or HEAD if it is empty.
func (w *Workspace) commit(ctx context.Context, revision string) (string, error) {
	revision = cmp.Or(revision, "HEAD")
	out, err := w.Repo.Run(ctx, "", "rev-parse", "--verify", "--quiet", "--end-of-options", revision+"^{commit}")
	if err != nil && w.Shallow() {
		return "", fmt.Errorf("%q names no commit of this shallow clone; fetch more history", revision)
	} else if err != nil {
		return "", fmt.Errorf("%q names no commit of this repository", revision)
	}
	return strings.TrimSpace(string(out)), nil
}

// ChangedSpans returns the runs of lines that old does not have. It is never nil.
// A line that was only indented anew, or given another ending, has not changed.
func ChangedSpans(old string, lines *text.Lines) []text.Span {
	return spansOf(hunksOf(old, lines), lines)
}

func hunksOf(old string, lines *text.Lines) []diff.Hunk {
	content := strings.TrimPrefix(lines.Content(), "\ufeff") // an editor may keep the mark that decoding drops
	return diff.Lines(text.UnixLines(old), text.UnixLines(content))
}

func spansOf(hunks []diff.Hunk, lines *text.Lines) []text.Span {
	spans := []text.Span{}
	for _, h := range hunks {
		if h.NewEnd > h.New {
			spans = append(spans, text.Span{Start: lines.Span(h.New).Start, End: lines.Span(h.NewEnd - 1).End})
		}
	}
	return spans
}

// A Change is how a file's content differs from its past.
type Change struct {
	// Spans are the lines that count as changed, or nil if all do.
	Spans []text.Span
	// Dropped has the names that lost a use, each with the offset where it was. In a merge it is empty.
	Dropped map[string]int
	// Old is the earlier text, or nil if there is none.
	Old *string
}

// IsEmpty reports whether there is nothing to review.
func (c Change) IsEmpty() bool { return c.Spans != nil && len(c.Spans)+len(c.Dropped) == 0 }

// Change compares a file's content with its past.
func (f File) Change(lines *text.Lines) (c Change, err error) {
	if f.ReadOld != nil {
		old, err := readEarlier(f.ReadOld)
		if err != nil {
			return Change{}, err
		}
		hunks := hunksOf(old, lines)
		if c.Spans, c.Old = spansOf(hunks, lines), &old; f.readMerged == nil && f.merge == nil {
			c.Dropped = droppedNames(old, lines, hunks)
		}
	}
	var own []text.Span
	switch {
	case f.readMerged != nil:
		own, err = changedSince(f.readMerged, lines)
	case f.merge != nil:
		own, err = f.merge.ownLines(lines)
	default:
		return c, nil
	}
	if err != nil {
		return Change{}, err
	}
	return Change{Spans: intersect(c.Spans, own), Old: c.Old}, nil
}

// Old returns the earlier text of a file of a change, which is empty if the file is new.
func (f File) Old() (string, error) {
	if f.ReadOld == nil {
		return "", nil
	}
	return readEarlier(f.ReadOld)
}

func readEarlier(read func() ([]byte, error)) (string, error) {
	data, err := read()
	if err != nil {
		return "", fmt.Errorf("reading its earlier version: %w", err)
	}
	old, _, _ := text.Decode(data) // if it was no text, every line is new
	return old, nil
}

func changedSince(read func() ([]byte, error), lines *text.Lines) ([]text.Span, error) {
	old, err := readEarlier(read)
	return ChangedSpans(old, lines), err
}

// intersect returns the lines that are in both lists. A nil a is every line.
func intersect(a, b []text.Span) []text.Span {
	if a == nil {
		return b
	}
	both := []text.Span{}
	for len(a) > 0 && len(b) > 0 {
		if shared := (text.Span{Start: max(a[0].Start, b[0].Start), End: min(a[0].End, b[0].End)}); shared.Start <= shared.End {
			both = append(both, shared)
		}
		if a[0].End > b[0].End {
			a, b = b, a
		}
		a = a[1:]
	}
	return both
}
