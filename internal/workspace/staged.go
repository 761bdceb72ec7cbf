package workspace

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/ragrev/ragrev-lsp/internal/base/git"
	"github.com/ragrev/ragrev-lsp/internal/base/safefile"
	"github.com/ragrev/ragrev-lsp/internal/java/project"
)

var (
	errBare     = errors.New("this repository has no work tree; review commits with --diff A..B")
	errUnmerged = errors.New("it has a merge conflict; resolve that, and `git add` it")
)

// Staged lists the Java files that a commit would change now, as the index has
// them. In a merge, what either parent has is no change. Call done when they
// have been read.
func (w *Workspace) Staged(ctx context.Context) (files []File, done func(), err error) {
	if err := w.NeedWorkTree(); err != nil {
		return nil, nil, err
	}
	head, err := w.commit(ctx, "HEAD")
	if err != nil { // the first commit is compared with the empty tree
		out, err := w.Repo.Run(ctx, "", "hash-object", "-t", "tree", "--stdin")
		if err != nil {
			return nil, nil, err
		}
		head = strings.TrimSpace(string(out))
	}
	changes, err := w.index().DiffIndex(ctx, javaFiles, "--cached", head)
	if err != nil {
		return nil, nil, err
	}
	var theirs []git.FileChange
	isMerge := w.merging()
	if isMerge {
		if theirs, err = w.index().DiffIndex(ctx, javaFiles, "--cached", "MERGE_HEAD"); err != nil {
			return nil, nil, err
		}
	}
	blobs, merged := w.newBlobReader(ctx), byPath(theirs)
	for _, c := range changes {
		switch other, differs := merged[c.Path]; {
		case c.Status == 'U':
			files = append(files, unreadable(c.Path, errUnmerged))
		case c.IsRegular() && (differs || !isMerge):
			files = append(files, File{Path: c.Path, Read: blobs.add(c.Blob), ReadOld: blobs.add(c.OldBlob), readMerged: blobs.add(other.OldBlob), mode: c.Mode})
		}
	}
	return files, blobs.close, nil
}

// StagedTree returns the project that the files of Staged are part of.
func (w *Workspace) StagedTree() project.Tree {
	return project.Tree{Staged: true, IndexFile: w.index().Index}
}

// Stage puts data into the index in place of files that Staged listed.
func (w *Workspace) Stage(ctx context.Context, files []File, data [][]byte) error {
	ids, err := w.Repo.WriteBlobs(ctx, data)
	if err != nil {
		return err
	}
	var entries strings.Builder
	for i, file := range files {
		fmt.Fprintf(&entries, "%s %s\t%s\x00", file.mode, ids[i], file.Path)
	}
	for _, repo := range w.indexesToUpdate() {
		if _, err := repo.Run(ctx, entries.String(), "update-index", "-z", "--index-info"); err != nil {
			return err
		}
	}
	return nil
}

// indexesToUpdate returns the index that is being committed, after any that git
// will keep in its place. `git commit FILE` shows its hooks a throwaway index,
// having already written the next real one to index.lock, which it renames afterwards.
func (w *Workspace) indexesToUpdate() []*git.Repo {
	committed, kept := w.index(), *w.Repo
	kept.Index = filepath.Join(kept.GitDir, "index.lock")
	if strings.HasPrefix(filepath.Base(committed.Index), "next-index-") && exists(kept.Index) {
		return []*git.Repo{&kept, committed}
	}
	return []*git.Repo{committed}
}

// NeedWorkTree returns an error outside git, and in a bare repository.
func (w *Workspace) NeedWorkTree() error {
	if w.Repo == nil {
		return errNoRepository
	} else if w.Repo.Root == "" {
		return errBare
	}
	return nil
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

// index returns the repository with the index that is being committed. `git
// commit -a` tells its hooks of a temporary one, which is ignored only if it
// belongs to another repository.
func (w *Workspace) index() *git.Repo {
	repo, path := *w.Repo, os.Getenv("GIT_INDEX_FILE")
	if path == "" {
		return &repo
	}
	if !filepath.IsAbs(path) {
		path = filepath.Join(repo.Root, path)
	}
	dir := safefile.Resolve(filepath.Dir(path))
	if dir == safefile.Resolve(repo.GitDir) || exists(path) && !exists(filepath.Join(dir, "HEAD")) {
		repo.Index = path
	}
	return &repo
}
