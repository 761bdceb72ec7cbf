package source

import (
	"errors"
	"strings"
	"time"

	"github.com/ragrev/ragrev-lsp/internal/base/git"
	"github.com/ragrev/ragrev-lsp/internal/base/text"
	"github.com/ragrev/ragrev-lsp/internal/history/thread"
	"github.com/ragrev/ragrev-lsp/internal/java/stub"
)

// JavaFiles is the pathspec of the files that a Repository lists.
const JavaFiles = "*.java"

// IsJava reports whether a path in a repository names a Java file.
func IsJava(path string) bool { return strings.HasSuffix(path, ".java") }

// A Repository gives the code of changes. What it does not have is git.ErrMissing.
type Repository interface {
	File(commit, path string) ([]byte, error)
	Object(id string) ([]byte, error)
	Changes(base, commit string) ([]git.FileChange, error)
	// World returns what a file with some content could see in a commit, or nil if that is nothing.
	World(commit, path, content string) (*stub.Set, error)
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
	h := harvester{Change: change, repo: repo, files: map[[2]string]*ReviewedFile{}, worlds: map[[2]string]*stub.Set{}}
	pointers := map[int]bool{}
	for _, d := range change.discussions(sink) {
		t, reason, err := h.thread(d)
		if err != nil {
			return err
		}
		switch {
		case reason == Unresolved && t.Code != "":
			pointers[len(record.Threads)] = true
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
	// What was learned while the code could still be had must outlive the code.
	record.Partial = record.Partial || h.codeMissing
	return sink.Put(record)
}

type harvester struct {
	Change
	repo   Repository
	files  map[[2]string]*ReviewedFile // by commit and path
	worlds map[[2]string]*stub.Set     // by path and content, so a file that was only rebased keeps its world
	// codeMissing says that a comment's file could not be had.
	codeMissing bool
}

func (h *harvester) thread(d *discussion) (thread.Thread, Reason, error) {
	t := thread.Thread{
		Key:    thread.NewKey(d.ID, d.Date.UTC().Format(time.RFC3339), d.Path),
		Change: h.Key, Reviewer: d.Author, Date: d.Date.UTC(), URL: d.URL, Path: d.Path,
		Comment: strings.TrimSpace(text.UnixLines(strings.ToValidUTF8(d.Text, "\uFFFD"))), Replies: d.replies,
	}
	if !strings.HasPrefix(t.URL, "https://") && !strings.HasPrefix(t.URL, "http://") {
		t.URL = "" // an editor would run a link of some other schemes
	}
	verdict := Triage(t.Comment)
	switch {
	case !IsJava(d.Path):
		return t, NotJava, nil
	case d.Bot:
		return t, Bot, nil
	case d.Author != "" && d.Author == h.Author:
		return t, OwnNote, nil
	case d.OldSide:
		return t, OldSide, nil
	case d.Line <= 0:
		return t, NoLine, nil
	case verdict != "" && verdict != Unresolved:
		return t, verdict, nil
	}

	if reason, err := h.attach(&t, d.Comment); reason != "" || err != nil {
		return t, reason, err
	}
	if t.Revision != nil {
		t.Revision.Date = h.Merged.Date.UTC()
	}
	// A reviewer may rebase a change and then review it, or take it over and
	// explain what they did. Only a request is answered or acted on.
	if h.isOwn(d.Comment) && len(t.Replies) == 0 && t.Outcome() != thread.Fixed {
		return t, OwnNote, nil
	}
	return t, verdict, nil
}

// attach gives a thread its code, or returns why it cannot.
func (h *harvester) attach(t *thread.Thread, c Comment) (Reason, error) {
	file, err := h.reviewedFile(c.Commit, c.Path)
	h.codeMissing = h.codeMissing || errors.Is(err, git.ErrMissing)
	if len(c.Excerpt) > 0 && (errors.Is(err, git.ErrMissing) || err == nil && !c.align(file.reviewed)) {
		return h.attachToExcerpt(t, c)
	}
	if err != nil {
		return reasonFor(err)
	}
	first, last, selection := markedLines(file.reviewed, c)
	first, last = TakeSuggestion(t, first, last)
	err = file.Attach(t, first, last)
	if errors.Is(err, ErrNoSuchLine) {
		return NoLine, nil
	} else if err != nil {
		return Unreadable, nil // a file past a limit costs only its own threads
	}
	if t.World, err = h.world(c.Commit, c.Path, file.reviewed.Content()); err != nil {
		return "", err
	}
	if t.Selection = selection; t.Revision != nil && t.Revision.Code == "" && t.Member != "" {
		return "", h.followMove(t, c.Commit, first, last)
	}
	return "", nil
}

func (h *harvester) world(commit, path, content string) (set *stub.Set, err error) {
	set, isKnown := h.worlds[[2]string{path, content}]
	if !isKnown {
		set, err = h.repo.World(commit, path, content)
		h.worlds[[2]string{path, content}] = set
	}
	return set, err
}

// TakeSuggestion gives a thread its comment's suggestion, and returns the lines which that replaces.
func TakeSuggestion(t *thread.Thread, first, last int) (int, int) {
	if _, block := thread.CutSuggestion(t.Comment); block != nil {
		if t.Suggestion = &block.Code; block.Ranged {
			return max(last-block.Above, 1), last + block.Below
		}
	}
	return first, last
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

func (h *harvester) reviewedFile(commit, path string) (*ReviewedFile, error) {
	if file := h.files[[2]string{commit, path}]; file != nil {
		return file, nil
	}
	reviewed, err := Decode(h.repo.File(commit, path))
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
	file := NewReviewedFile(reviewed, merged)
	h.files[[2]string{commit, path}] = file
	return file, nil
}

// Decode returns a file's text with its lines as git counts them.
func Decode(data []byte, err error) (string, error) {
	if err != nil {
		return "", err
	}
	content, _, err := text.Decode(data)
	if strings.Contains(content, "\r") && strings.Contains(content, "\n") {
		content = strings.NewReplacer("\r\n", "\n", "\r", " ").Replace(content)
	}
	return text.UnixLines(content), err
}
