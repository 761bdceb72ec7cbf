package repo

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"

	"github.com/ragrev/ragrev-lsp/internal/base/progress"
)

const (
	javaFiles = "*.java"
	// maxCommits and maxEdits bound what is read of a history, from its newest end.
	maxCommits, maxEdits = 10_000, 500_000
	maxSubject           = 200
)

// logArguments also undo each setting of the user's that would change the output.
var logArguments = []string{
	"log", "--no-merges", "--root", "--raw", "-z", "--no-abbrev", "-l200", "--format=%H %ct %aN%n%s", "--encoding=UTF-8",
	"--no-color", "--no-show-signature", "--no-notes", "--no-follow", "--no-relative", "--no-ext-diff", "--no-textconv",
}

// readCommits keeps what was read of a history that breaks off.
func (r *Repository) readCommits(ctx context.Context, isPartial bool, reporter progress.Reporter) error {
	// To see that a file was both renamed and edited, git needs its blobs.
	const allRenames, exactRenames = "-M", "-M100%"
	var err error
	if !isPartial {
		err = r.runLog(ctx, allRenames, reporter)
	}
	if isPartial || err != nil {
		err = r.runLog(ctx, exactRenames, reporter)
	}
	if err != nil && ctx.Err() == nil {
		r.notes = append(r.notes, fmt.Sprintf("Only %d commits could be read: %v.", len(r.Commits), err))
	}
	if r.IsShallow {
		r.notes = append(r.notes, "This clone is shallow, so what its older commits show was not learned; `git fetch --unshallow` gets them.")
	}
	return ctx.Err()
}

func (r *Repository) runLog(ctx context.Context, renames string, reporter progress.Reporter) error {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	r.Commits = nil
	cmd := r.Git.Command(ctx, slices.Concat(logArguments, []string{renames, r.Commit, "--", javaFiles})...)
	var stderr bytes.Buffer
	cmd.Stderr = &stderr
	cmd.Env = append(cmd.Env, "GIT_FLUSH=0", "GIT_NO_LAZY_FETCH=1", "GIT_ALLOW_PROTOCOL=") // the last is for a git that lacks the second
	out, err := cmd.StdoutPipe()
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		return err
	}
	task := reporter.Start("Reading commits", progress.Unknown, progress.Items)
	defer task.Done()
	edits, isCut := 0, false
	parseLog(out, func(c Commit) bool {
		if isCut = len(r.Commits) == maxCommits || edits >= maxEdits; isCut {
			return false
		}
		// A shallow clone's oldest commit seems to add every file.
		if isLate := !r.until.IsZero() && !c.Date.Before(r.until); !isLate && !slices.Contains(r.boundary, c.ID) {
			r.Commits, edits = append(r.Commits, c), edits+len(c.Edits)
			task.Add(1)
		}
		return true
	})
	if isCut {
		stop()
		r.notes = append(r.notes, fmt.Sprintf("Only the latest %s commits that edit Java were read.", humanize.Comma(int64(len(r.Commits)))))
	}
	if err := cmd.Wait(); err != nil && !isCut {
		lines := strings.Split(strings.TrimSpace(stderr.String()), "\n")
		return fmt.Errorf("git: %s", cmp.Or(strings.TrimPrefix(lines[len(lines)-1], "fatal: "), err.Error()))
	}
	return nil
}

// parseLog reads what logArguments have git print, and passes on each commit that edits a file, until told to stop.
func parseLog(in io.Reader, take func(Commit) bool) {
	reader := bufio.NewReaderSize(in, 64<<10)
	next := func() (string, bool) {
		field, err := reader.ReadString(0)
		return strings.TrimSuffix(field, "\x00"), err == nil
	}
	var commit Commit
	lastNames := map[string]string{} // by an earlier name
	var renamed [][2]string          // in this commit
	finish := func() bool {
		for _, names := range renamed {
			lastNames[names[0]] = names[1]
		}
		renamed = nil
		return len(commit.Edits) == 0 || take(commit)
	}
	for field, ok := next(); ok; field, ok = next() {
		entry, isEntry := strings.CutPrefix(strings.TrimPrefix(field, "\n"), ":")
		if !isEntry {
			if !finish() {
				return
			}
			commit = parseHeader(field)
			continue
		}
		parts := strings.Fields(entry) // old mode, new mode, old blob, new blob, status
		oldPath, ok := next()
		if !ok || len(parts) != 5 {
			continue
		}
		edit := Edit{PathThen: oldPath, OldBlob: regularBlob(parts[0], parts[2]), NewBlob: regularBlob(parts[1], parts[3])}
		if parts[4][0] == 'R' {
			edit.PathThen, _ = next()
		}
		if edit.Path = cmp.Or(lastNames[edit.PathThen], edit.PathThen); oldPath != edit.PathThen {
			renamed = append(renamed, [2]string{oldPath, edit.Path})
		}
		if edit.OldBlob != edit.NewBlob {
			commit.Edits = append(commit.Edits, edit)
		}
	}
	finish()
}

func parseHeader(header string) Commit {
	line, subject, _ := strings.Cut(header, "\n")
	id, line, _ := strings.Cut(line, " ")
	stamp, author, _ := strings.Cut(line, " ")
	if len(subject) > maxSubject {
		subject = subject[:maxSubject]
	}
	return Commit{ID: id, Author: strings.ToLower(author), Subject: strings.ToValidUTF8(subject, ""), Date: dateOf(stamp)}
}

func regularBlob(mode, blob string) string {
	if strings.HasPrefix(mode, "100") {
		return blob
	}
	return ""
}

// keepEdits leaves only the edits of the team's own files, and tells each file who made them.
func (r *Repository) keepEdits(isOwn func(path string) bool) {
	files := make(map[string]*File, len(r.Files))
	for i := range r.Files {
		files[r.Files[i].Path] = &r.Files[i]
	}
	hasEdited := map[[2]string]bool{}
	for i := range r.Commits {
		c := &r.Commits[i]
		c.Edits = slices.DeleteFunc(c.Edits, func(e Edit) bool { return !isOwn(e.Path) })
		for _, e := range c.Edits {
			file, pair := files[e.Path], [2]string{e.Path, c.Author}
			if file != nil && c.Date.After(file.Changed) {
				file.Changed = c.Date
			}
			if file != nil && !hasEdited[pair] {
				hasEdited[pair], file.Authors = true, append(file.Authors, c.Author)
			}
		}
	}
	r.Commits = slices.DeleteFunc(r.Commits, func(c Commit) bool { return len(c.Edits) == 0 })
}
