package workspace

import (
	"context"
	"errors"
	"fmt"
	"os/exec"
	"slices"
	"strings"
	"sync"
)

// Compare returns some files of the work tree, by path, to be compared with the
// commit base as those of Changed are. They need not exist or differ on disk,
// since an editor has text of its own, and each reads its past only once.
// Changed is what that method returned, or nil: it is then called only if a
// file may have been renamed or merged, which spares a large repository the search.
func (w *Workspace) Compare(ctx context.Context, base string, paths []string, changed []File) (map[string]File, error) {
	files := map[string]File{}
	if base == "" || len(paths) == 0 {
		return files, nil
	}
	blobs, err := w.blobsAt(ctx, base, paths)
	if err == nil && changed == nil && (slices.Contains(blobs, "") || w.merging()) {
		changed, err = w.Changed(ctx, base)
	}
	if err != nil {
		return nil, err
	}
	reader := w.newBlobReader(ctx)
	for i, path := range paths {
		files[path] = reader.withPast(w.OnDisk(path), blobs[i])
	}
	for _, file := range changed {
		if _, wanted := files[file.Path]; wanted {
			files[file.Path] = file
		}
	}
	for path, file := range files {
		file.ReadOld, file.readMerged = once(file.ReadOld), once(file.readMerged)
		files[path] = file
	}
	return files, nil
}

func once(read func() ([]byte, error)) func() ([]byte, error) {
	if read == nil {
		return nil
	}
	return sync.OnceValues(read)
}

// blobsAt returns the blob that a commit has at each path, or "" where it has none.
func (w *Workspace) blobsAt(ctx context.Context, commit string, paths []string) ([]string, error) {
	var input strings.Builder
	for _, path := range paths {
		if strings.Contains(path, "\n") {
			path = "" // git takes one name a line, and this one is a tree
		}
		fmt.Fprintf(&input, "%s:%s\n", commit, path)
	}
	out, err := w.Repo.Run(ctx, input.String(), "cat-file", "--batch-check=%(objecttype) %(objectname)")
	blobs := make([]string, len(paths))
	for i, line := range strings.SplitN(strings.TrimSuffix(string(out), "\n"), "\n", len(paths)) {
		if id, isBlob := strings.CutPrefix(line, "blob "); isBlob {
			blobs[i] = id
		}
	}
	return blobs, err
}

// LeftOut returns those of some paths that git ignores, or that .gitattributes marks as generated.
func (w *Workspace) LeftOut(ctx context.Context, paths []string) (map[string]bool, error) {
	var files []File
	var input strings.Builder
	for _, path := range paths {
		files = append(files, File{Path: path})
		input.WriteString("./" + path + "\x00") // a leading colon would be a pathspec's magic
	}
	leftOut, err := w.Generated(ctx, files)
	if err != nil || len(paths) == 0 {
		return leftOut, err
	}
	out, err := w.Repo.Run(ctx, input.String(), "check-ignore", "-z", "--stdin")
	if exit, failed := errors.AsType[*exec.ExitError](err); failed && exit.ExitCode() == 1 {
		return leftOut, nil // none is ignored
	}
	for path := range strings.SplitSeq(string(out), "\x00") {
		leftOut[strings.TrimPrefix(path, "./")] = true
	}
	return leftOut, err
}
