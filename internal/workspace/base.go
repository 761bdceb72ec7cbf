package workspace

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/ragrev/ragrev-lsp/internal/base/diff"
	"github.com/ragrev/ragrev-lsp/internal/base/git"
	"github.com/ragrev/ragrev-lsp/internal/base/text"
	"github.com/ragrev/ragrev-lsp/internal/workspace/config"
)

const (
	// minRenamed is the share of lines that a renamed file keeps, as in git.
	minRenamed = 0.5
	// maxRenamePairs bounds the search for files that were renamed without git.
	maxRenamePairs = 2500
)

// Base returns the commit that the user's changes are counted from: the merge
// base of HEAD with branch or, if that is empty, with the team's base, or else
// the first of origin/HEAD, main, master and HEAD that has one. It is empty
// outside git and before the first commit. Name is the branch that was used.
func (w *Workspace) Base(ctx context.Context, branch string) (commit, name string, err error) {
	if w.Repo == nil {
		return "", "", nil
	}
	team, _ := config.LoadTeam(w.Checkout()) // a review reports its faults
	candidates := []string{"refs/remotes/origin/HEAD", "refs/heads/main", "refs/heads/master", "HEAD"}
	if branch = cmp.Or(branch, team.Base); branch != "" {
		candidates = []string{branch}
	}
	for _, candidate := range candidates {
		args := []string{"merge-base", "--end-of-options", candidate, "HEAD"}
		if w.merging() {
			args = append(args, "MERGE_HEAD") // as if the merge were made
		}
		if out, err := w.Repo.Run(ctx, "", args...); err == nil {
			return strings.TrimSpace(string(out)), strings.TrimPrefix(strings.TrimPrefix(candidate, "refs/heads/"), "refs/remotes/"), nil
		}
	}
	if branch == "" || ctx.Err() != nil {
		return "", "", ctx.Err()
	}
	return "", "", fmt.Errorf("the base %q has no merge base with HEAD in %s; name another branch, or fetch more history", branch, w.Root)
}

// Shallow reports whether the repository lacks some of its history.
func (w *Workspace) Shallow() bool {
	return w.Repo != nil && exists(filepath.Join(w.Repo.CommonDir, "shallow"))
}

// Changed lists the Java files of the work tree that may differ from the commit
// base, untracked ones included. With no base, it lists them all.
func (w *Workspace) Changed(ctx context.Context, base string) (files []File, err error) {
	if err := w.NeedWorkTree(); err != nil {
		return nil, err
	}
	var changes []git.FileChange
	list := []string{"ls-files", "-z", "--others", "--exclude-standard"}
	if base == "" {
		list = append(list, "--cached")
	} else if changes, err = w.index().DiffIndex(ctx, javaFiles, base); err != nil {
		return nil, err
	}
	out, err := w.index().Run(ctx, "", append(list, "--", javaFiles)...)
	for path := range strings.SplitSeq(string(out), "\x00") {
		if IsJava(path) && exists(w.Abs(path)) {
			files = append(files, w.OnDisk(path))
		}
	}
	untracked := len(files)
	var deleted []string // blobs
	blobs := w.newBlobReader(ctx)
	for _, c := range changes {
		if c.IsRegular() {
			files = append(files, blobs.withPast(w.OnDisk(c.Path), c.OldBlob))
		} else if c.Status == 'D' && c.OldBlob != "" {
			deleted = append(deleted, c.OldBlob)
		}
	}
	w.pairRenames(ctx, files[:untracked], deleted, blobs)
	if err == nil && w.merging() {
		err = w.addMergePasts(ctx, files, blobs)
	}
	return files, err
}

// pairRenames gives each untracked file the past of the deleted blob that is most
// like it, since git sees a rename only once both names are staged.
func (w *Workspace) pairRenames(ctx context.Context, untracked []File, deleted []string, blobs *blobReader) {
	if pairs := len(untracked) * len(deleted); pairs == 0 || pairs > maxRenamePairs {
		return
	}
	lines := func(read func() ([]byte, error)) []string {
		data, _ := read() // what cannot be read is like nothing
		content, _, _ := text.Decode(data)
		return strings.FieldsFunc(content, func(r rune) bool { return r == '\n' || r == '\r' })
	}
	olds, reader := make([][]string, len(deleted)), w.Repo.NewReader(ctx, javaFiles)
	defer reader.Close()
	for i, id := range deleted {
		olds[i] = lines(func() ([]byte, error) { return reader.Object(id) })
	}
	for i := range untracked {
		best, past, now := minRenamed, "", lines(untracked[i].Read)
		for j, old := range olds {
			if similarity := diff.Similarity(old, now); similarity >= best {
				best, past = similarity, deleted[j]
			}
		}
		untracked[i] = blobs.withPast(untracked[i], past)
	}
}

// OnDisk returns a file of the work tree, all of whose lines count.
func (w *Workspace) OnDisk(path string) File {
	return File{Path: path, Read: func() ([]byte, error) { return w.readFile(w.Abs(path), false) }}
}

func (w *Workspace) newBlobReader(ctx context.Context) *blobReader {
	return newBlobReader(w.Repo.NewReader(ctx, javaFiles))
}
