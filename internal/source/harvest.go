package source

import (
	"errors"
	"strings"
	"time"

	"github.com/ragrev/ragrev-lsp/internal/diff"
	"github.com/ragrev/ragrev-lsp/internal/git"
	"github.com/ragrev/ragrev-lsp/internal/text"
	"github.com/ragrev/ragrev-lsp/internal/thread"
)

// JavaFiles is the pathspec of the files that a Repository lists.
const JavaFiles = "*.java"

// A Repository gives the code of changes. What it does not have is git.ErrMissing.
type Repository interface {
	File(commit, path string) ([]byte, error)
	Object(id string) ([]byte, error)
	Changes(base, commit string) ([]git.FileChange, error)
}

// Stored reports whether the sink has this version of a change, whole or as it
// stood at the sink's date.
func Stored(sink Sink, key, version string) bool {
	return sink.Has(key, version) || !sink.Until().IsZero() && sink.Has(key, versionUntil(version, sink.Until()))
}

func versionUntil(version string, until time.Time) string {
	return version + " until " + until.Format(time.DateOnly)
}

// Harvest turns a change into a record and gives it to the sink.
func Harvest(change Change, repo Repository, sink Sink) error {
	record := thread.Record{Key: change.Key, Version: change.Version}
	if record.Partial = change.rewind(sink.Until(), sink); record.Partial {
		record.Version = versionUntil(change.Version, sink.Until())
	}
	h := harvester{Change: change, repo: repo, sites: map[[2]string]*Site{}}
	var pointers []int
	for _, d := range change.discussions(sink) {
		t, reason, err := h.thread(d)
		if err != nil {
			return err
		}
		switch {
		case reason == Unresolved && t.Code != "":
			pointers = append(pointers, len(record.Threads))
		case reason != "":
			sink.Skip(reason, change.where(d.Comment))
			continue
		}
		record.Threads = append(record.Threads, t)
	}
	record.Threads = resolvePointers(record.Threads, pointers, func(t *thread.Thread) {
		sink.Skip(Unresolved, change.where(Comment{ID: t.Key, URL: t.URL}))
	})
	var err error
	if record.Additions, err = h.additions(); err != nil {
		return err
	}
	return sink.Put(record)
}

type harvester struct {
	Change
	repo  Repository
	sites map[[2]string]*Site // by commit and path
}

func (h *harvester) thread(d *discussion) (thread.Thread, Reason, error) {
	t := thread.Thread{
		Key:    thread.NewKey(d.ID, d.Date.UTC().Format(time.RFC3339), d.Path),
		Change: h.Label, Reviewer: d.Author, Date: d.Date.UTC(), URL: d.URL, Path: d.Path,
		Comment: strings.TrimSpace(text.UnixLines(strings.ToValidUTF8(d.Text, "\uFFFD"))), Replies: d.replies,
	}
	verdict := Triage(t.Comment)
	switch {
	case !strings.HasSuffix(d.Path, ".java"):
		return t, NotJava, nil
	case d.Bot:
		return t, Bot, nil
	case h.isOwn(d.Comment):
		return t, OwnNote, nil
	case d.OldSide:
		return t, OldSide, nil
	case d.Line <= 0:
		return t, NoLine, nil
	case verdict != "" && verdict != Unresolved:
		return t, verdict, nil
	}

	site, err := h.site(d.Commit, d.Path)
	if err != nil {
		reason, err := reasonFor(err)
		return t, reason, err
	}
	first, last, selection := markedLines(site.reviewed, d.Comment)
	if _, block := thread.CutSuggestion(t.Comment); block != nil {
		if t.Suggestion = &block.Code; block.Ranged {
			first, last = max(last-block.Above, 1), last+block.Below
		}
	}
	if err := site.Place(&t, first, last); errors.Is(err, ErrNoSuchLine) {
		return t, NoLine, nil
	} else if err != nil {
		return t, Unreadable, nil //nolint:nilerr // a file past a limit costs only its own threads
	}
	if t.Selection = selection; t.Revision != nil {
		t.Revision.Date = h.Merged.Date.UTC()
	}
	return t, verdict, nil
}

// reasonFor tells trouble with one file from trouble that ends the run.
func reasonFor(err error) (Reason, error) {
	switch {
	case errors.Is(err, git.ErrMissing):
		return CodeMissing, nil
	case errors.Is(err, git.ErrTooLarge), errors.Is(err, text.ErrBinary):
		return Unreadable, nil
	default:
		return "", err
	}
}

// markedLines returns the lines that a comment is about. A selection made with
// the mouse often starts at the end of one line or ends at the start of another.
func markedLines(lines *text.Lines, c Comment) (first, last int, selection string) {
	first, last = c.Line, max(c.Line, c.EndLine)
	if c.Column == 0 && c.EndColumn == 0 || last > lines.Count() {
		return first, last, ""
	}
	start, end := lines.Offset(first-1, c.Column, text.UTF16), lines.Offset(last-1, c.EndColumn, text.UTF16)
	marked := lines.Content()[start:max(start, end)]
	if selection = strings.TrimSpace(marked); selection == "" {
		return first, last, ""
	}
	start += strings.Index(marked, selection)
	first, last = lines.Line(start)+1, lines.Line(start+len(selection)-1)+1
	if first != last || selection == lines.Trimmed(first-1).Of(lines.Content()) {
		selection = ""
	}
	return first, last, selection
}

func (h *harvester) site(commit, path string) (*Site, error) {
	if site := h.sites[[2]string{commit, path}]; site != nil {
		return site, nil
	}
	reviewed, err := decode(h.repo.File(commit, path))
	if err != nil {
		return nil, err
	}
	var merged *string
	if h.Merged.Commit != "" {
		content, err := h.mergedFile(commit, path, reviewed)
		if err == nil {
			merged = &content
		} else if _, err := reasonFor(err); err != nil {
			return nil, err
		}
	}
	site := NewSite(reviewed, merged)
	h.sites[[2]string{commit, path}] = site
	return site, nil
}

// mergedFile returns a file as merged, under whatever name, or "" if it was dropped.
func (h *harvester) mergedFile(commit, path, reviewed string) (string, error) {
	content, err := decode(h.repo.File(h.Merged.Commit, path))
	if !errors.Is(err, git.ErrMissing) {
		return content, err
	}
	changed, err := h.repo.Changes(h.Merged.Base, h.Merged.Commit)
	if err != nil {
		return "", err
	}
	lines, best := telling(reviewed), 0.3
	for _, file := range changed[:min(len(changed), 4*maxFiles)] {
		if _, err := h.repo.File(commit, file.Path); !errors.Is(err, git.ErrMissing) {
			continue // it was there beside the reviewed file
		}
		candidate, err := decode(h.repo.Object(file.Blob))
		if err != nil {
			continue
		}
		score := diff.Similarity(lines, telling(candidate))
		if baseName(file.Path) == baseName(path) {
			score += 0.5
		}
		if score > best {
			content, best = candidate, score
		}
	}
	return content, nil
}

// telling returns the lines of a file that set it apart from others, leaving
// out its licence, its imports and lone brackets.
func telling(content string) []string {
	var lines []string
	for line := range strings.Lines(content) {
		line = strings.TrimSpace(line)
		if len(line) > 3 && line[0] != '*' && line[0] != '/' && !strings.HasPrefix(line, "import ") {
			lines = append(lines, line)
		}
	}
	return lines
}

func baseName(path string) string { return path[strings.LastIndexByte(path, '/')+1:] }

// decode returns a file's text with its lines as git counts them.
func decode(data []byte, err error) (string, error) {
	if err != nil {
		return "", err
	}
	content, _, err := text.Decode(data)
	if strings.Contains(content, "\r") && strings.Contains(content, "\n") {
		content = strings.NewReplacer("\r\n", "\n", "\r", " ").Replace(content)
	}
	return text.UnixLines(content), err
}
