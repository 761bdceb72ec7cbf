package project

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/ragrev/ragrev-lsp/internal/base/git"
	"github.com/ragrev/ragrev-lsp/internal/base/safefile"
	"github.com/ragrev/ragrev-lsp/internal/base/text"
)

const (
	javaFiles = "*.java"
	// maxFile bounds what is read of the disk, as git.Reader bounds a blob.
	maxFile = 32 << 20
)

// An entry is one Java file of the project.
type entry struct {
	path string
	// blob is empty unless git is known to have the file's content.
	blob string
	// key is zero while the content is not known.
	key key
	// stamp is set for a file that has no blob.
	stamp        stamp
	isUnreadable bool
	// text and summary are set for a file that is not saved.
	text    *string
	summary *summary
	// record is nil if the file could not be read.
	record *record
}

// files lists and reads the files of one tree.
type files struct {
	root string
	repo *git.Repo
	tree Tree

	mu     sync.Mutex
	reader *git.Reader
}

func newFiles(root string, repo *git.Repo, tree Tree) *files {
	f := &files{root: root, tree: tree}
	f.tree.Others = nil
	if repo != nil && (repo.Root != "" || tree.Commit != "") {
		f.repo = new(*repo)
		f.repo.Index = tree.IndexFile
		f.reader = f.repo.NewReader(context.Background(), javaFiles)
	}
	return f
}

// release ends the git process. It starts again if it is needed.
func (f *files) release() {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.reader != nil {
		f.reader.Close()
	}
}

// isJava leaves out the files in which macOS keeps another's attributes.
func isJava(file string) bool {
	return strings.EqualFold(path.Ext(file), ".java") && !strings.HasPrefix(path.Base(file), "._")
}

// list returns the Java files, in order of path. It reads none of them.
func (f *files) list(ctx context.Context, others []string) ([]entry, error) {
	var listed []git.ListedFile
	var differing, untracked []string
	var group errgroup.Group
	switch {
	case f.repo == nil:
	case f.tree.Commit != "":
		group.Go(func() (err error) { listed, err = f.repo.ListCommit(ctx, f.tree.Commit); return err })
	default:
		group.Go(func() (err error) { listed, err = f.repo.ListIndex(ctx, javaFiles); return err })
		if !f.tree.Staged {
			group.Go(func() (err error) { differing, err = f.repo.Unstaged(ctx, javaFiles); return err })
			group.Go(func() (err error) { untracked, err = f.repo.Untracked(ctx, javaFiles); return err })
		}
	}
	if err := group.Wait(); err != nil {
		return nil, err
	}
	slices.Sort(differing)
	entries := make([]entry, 0, len(listed)+len(untracked))
	for _, file := range listed {
		_, differs := slices.BinarySearch(differing, file.Path)
		switch {
		case !isJava(file.Path):
		case f.tree.isOnDisk() && (differs || f.gitMayNotKnow(file)):
			entries = append(entries, entry{path: file.Path})
		case file.IsUnmerged:
			entries = append(entries, entry{path: file.Path, isUnreadable: true})
		case file.IsRegular:
			entries = append(entries, entry{path: file.Path, blob: file.Blob, key: keyOfBlob(file.Blob)})
		}
	}
	for _, file := range slices.Concat(untracked, others) {
		if isJava(file) && f.tree.isOnDisk() {
			entries = append(entries, entry{path: file})
		}
	}
	entries = slices.DeleteFunc(entries, func(e entry) bool { return e.blob == "" && f.isBarred(e.path) })
	slices.SortStableFunc(entries, byPath)
	return slices.CompactFunc(entries, func(a, b entry) bool { return a.path == b.path }), nil
}

// gitMayNotKnow reports whether a file on disk can differ from its blob without git's saying so.
func (f *files) gitMayNotKnow(file git.ListedFile) bool {
	if file.IsSkipped {
		_, err := os.Lstat(f.abs(file.Path))
		return err == nil
	}
	return file.IsAssumedUnchanged || file.IsUnmerged || !file.IsRegular
}

// withoutUnfetched leaves out the blobs that a partial clone lacks, since reading them would fetch each.
func (f *files) withoutUnfetched(ctx context.Context, entries []*entry) ([]*entry, error) {
	var blobs []string
	for _, e := range entries {
		if e.blob != "" {
			blobs = append(blobs, e.blob)
		}
	}
	if len(blobs) == 0 || !f.repo.IsPartial(ctx) {
		return entries, nil
	}
	isPresent, err := f.repo.Present(ctx, blobs)
	return slices.DeleteFunc(entries, func(e *entry) bool { return e.blob != "" && !isPresent[e.blob] }), err
}

func (f *files) abs(file string) string { return absolute(f.root, file) }

func absolute(root, file string) string {
	if file = filepath.FromSlash(file); filepath.IsAbs(file) {
		return file
	}
	return filepath.Join(root, file)
}

// read prefers the blob to the disk, where the content may have changed since it was listed.
func (f *files) read(e *entry) ([]byte, error) {
	if e.blob != "" {
		return f.object(e.blob)
	}
	return f.readDisk(e.path)
}

func (f *files) object(name string) ([]byte, error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.reader.Object(name)
}

// isBarred lets absolute paths pass, which are those of the build's libraries.
func (f *files) isBarred(file string) bool {
	if !f.tree.Confined || filepath.IsAbs(filepath.FromSlash(file)) {
		return false
	}
	_, err := safefile.Inside(f.root, f.abs(file))
	return err != nil
}

func (f *files) readDisk(file string) ([]byte, error) {
	if f.isBarred(file) {
		return nil, safefile.ErrOutside
	}
	info, err := os.Stat(f.abs(file))
	if err != nil {
		return nil, err
	} else if !info.Mode().IsRegular() || info.Size() > maxFile {
		return nil, fs.ErrInvalid
	}
	return os.ReadFile(f.abs(file))
}

// readAny reads a file that need not be Java. Outside is as git.Repo.OutsideCheckout gives it.
func (f *files) readAny(file string, outside func() map[string]bool) (content string, found bool) {
	var data []byte
	var err error
	switch {
	case f.tree.isOnDisk():
		if data, err = f.readDisk(file); errors.Is(err, fs.ErrNotExist) && outside()[file] {
			data, err = f.object(":0:" + file)
		}
	case !fs.ValidPath(file):
		return "", false
	case f.tree.Staged:
		data, err = f.object(":0:" + file)
	default:
		data, err = f.object(f.tree.Commit + ":" + file)
	}
	return decode(data, err)
}

func decode(data []byte, err error) (content string, found bool) {
	if err == nil {
		content, _, err = text.Decode(data)
	}
	return content, err == nil
}
