package workspace

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
)

// Base returns the commit that the user's changes are counted from: the merge
// base of HEAD with branch or, if that is empty, with the first of origin/HEAD,
// main, master and HEAD that has one. It is empty outside git and before the
// first commit.
func (w *Workspace) Base(ctx context.Context, branch string) (string, error) {
	if w.Repo == nil {
		return "", nil
	}
	candidates := []string{"refs/remotes/origin/HEAD", "refs/heads/main", "refs/heads/master", "HEAD"}
	if branch != "" {
		candidates = []string{branch}
	}
	for _, candidate := range candidates {
		if out, err := w.Repo.Run(ctx, "", "merge-base", "--end-of-options", "HEAD", candidate); err == nil {
			return strings.TrimSpace(string(out)), nil
		}
	}
	if branch == "" || ctx.Err() != nil {
		return "", ctx.Err()
	}
	return "", fmt.Errorf("the base %q has no merge base with HEAD in %s; name another branch, or fetch more history", branch, w.Root)
}

// AtBase returns a file as it was in the commit base, under whichever name it had there.
func (w *Workspace) AtBase(ctx context.Context, base, path string) (data []byte, found bool, err error) {
	if data, err := w.Repo.Run(ctx, "", "cat-file", "blob", base+":"+path); err == nil {
		return data, true, nil
	}
	files, err := w.edited(ctx, base)
	i := slices.IndexFunc(files, func(f File) bool { return f.Path == path && f.ReadOld != nil })
	if i < 0 {
		return nil, false, err
	}
	data, err = files[i].ReadOld()
	return data, err == nil, err
}

// Changed lists the Java files of the work tree that may differ from the commit
// base, untracked ones included. With no base, it lists them all.
func (w *Workspace) Changed(ctx context.Context, base string) (files []File, err error) {
	if w.Repo == nil {
		return nil, errNoRepository
	}
	list := []string{"ls-files", "-z", "--others", "--exclude-standard"}
	if base == "" {
		list = append(list, "--cached")
	} else if files, err = w.edited(ctx, base); err != nil {
		return nil, err
	}
	out, err := w.Repo.Run(ctx, "", append(list, "--", javaFiles)...)
	for path := range strings.SplitSeq(string(out), "\x00") {
		if path != "" {
			files = append(files, w.onDisk(path))
		}
	}
	return files, err
}

// edited lists the tracked Java files that were added, edited or renamed since base.
func (w *Workspace) edited(ctx context.Context, base string) (files []File, err error) {
	out, err := w.Repo.Run(ctx, "", "diff-index", "-z", "--name-status", "-M", "--diff-filter=AMR", base, "--", javaFiles)
	// Each entry is a status and a path, and for a rename the new path too.
	for fields := strings.Split(string(out), "\x00"); len(fields) > 2; fields = fields[2:] {
		status, old := fields[0], fields[1]
		if strings.HasPrefix(status, "R") {
			fields = fields[1:]
		}
		file := w.onDisk(fields[1])
		if status != "A" {
			file.ReadOld = func() ([]byte, error) { return w.Repo.Run(ctx, "", "cat-file", "blob", base+":"+old) }
		}
		files = append(files, file)
	}
	return files, err
}

func (w *Workspace) onDisk(path string) File {
	return File{Path: path, Read: func() ([]byte, error) { return readFile(filepath.Join(w.Root, filepath.FromSlash(path))) }}
}
