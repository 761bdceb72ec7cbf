// Package repo reads a repository as of one commit of its main branch: the Java
// files that the team wrote, and the commits that led to them. It fetches
// nothing, and knows nothing of lessons.
package repo

import (
	"context"
	"errors"
	"fmt"
	"reflect"
	"sync"
	"time"

	"github.com/dustin/go-humanize/english"

	"github.com/ragrev/ragrev-lsp/internal/base/git"
	"github.com/ragrev/ragrev-lsp/internal/base/progress"
	"github.com/ragrev/ragrev-lsp/internal/base/text"
	"github.com/ragrev/ragrev-lsp/internal/java/decl"
	"github.com/ragrev/ragrev-lsp/internal/java/project"
)

// A Repository is the code and the commits up to a Tip. Its methods may be called from
// several goroutines, and its lists must not be changed. Paths are from its root, with slashes.
type Repository struct {
	Tip
	// Files are the Java files, in order of path. Generated, vendored and excluded ones are left out.
	Files []File
	// Commits are the latest that edit such files, newest first, without merges.
	Commits []Commit
	// OtherPaths are the build and configuration files, in order.
	OtherPaths []string
	// IsShallow says that the clone lacks older commits.
	IsShallow bool

	// blobs has the blob of each regular file, by its path.
	blobs map[string]string
	// texts has some of Files, by blob.
	texts map[string]string
	// present is nil unless it is a partial clone, which would fetch any other blob.
	present map[string]bool
	index   func() *project.Index
	notes   []string

	mu         sync.Mutex
	reader     *git.Reader
	unreadable map[string]bool
	closeIndex func()
	derived    sync.Map // by type
}

// A File is a Java file at the tip.
type File struct {
	Path, Blob string
	// Module is the folder of the nearest Maven or Gradle build or, without one, the folder that holds "src". It is "" for the root.
	Module string
	// Changed is the date of the newest of Commits that edits it, or zero if none does.
	Changed time.Time
	// Authors are those of the Commits that edit it, each once, the latest first.
	Authors []string
}

// A Commit is one that edits Java files.
type Commit struct {
	// Author tells people apart, and is not to be stored.
	ID, Author, Subject string
	// Date is when it was committed.
	Date  time.Time
	Edits []Edit
}

// An Edit is a change to a file's content. OldBlob is empty if the file is new, and NewBlob if it is deleted.
type Edit struct {
	// Path is the file's last name, whatever it was then. PathThen is its name in the commit.
	Path, PathThen   string
	OldBlob, NewBlob string
}

// Options are what Read can be told.
type Options struct {
	// Covers reports whether the team's settings let a file be read. If it is nil, all may be.
	Covers func(path string) bool
	// KeepsIndex lets the project index be kept in the git directory. Otherwise nothing is written there.
	KeepsIndex bool
	// Reporter may be nil.
	Reporter progress.Reporter
}

// Read reads a repository up to a tip. Without a commit it is empty. The caller must close it.
func Read(ctx context.Context, tip Tip, opts Options) (*Repository, error) {
	if opts.Reporter == nil {
		opts.Reporter = progress.Discard
	}
	r := &Repository{
		Tip: tip, IsShallow: len(tip.boundary) > 0,
		blobs: map[string]string{}, texts: map[string]string{}, unreadable: map[string]bool{},
		reader: tip.Git.NewReader(ctx, javaFiles), closeIndex: func() {},
	}
	r.index = sync.OnceValue(func() *project.Index { return r.readIndex(ctx, opts) })
	if tip.Commit == "" {
		return r, nil
	}
	if err := r.read(ctx, opts); err != nil {
		r.Close()
		return nil, err
	}
	return r, nil
}

func (r *Repository) read(ctx context.Context, opts Options) error {
	listed, err := r.Git.ListCommit(ctx, r.Commit)
	if err != nil {
		return err
	}
	isPartial := r.Git.IsPartial(ctx)
	if err := r.readCommits(ctx, isPartial, opts.Reporter); err != nil {
		return err
	}
	if isPartial {
		if r.present, err = r.Git.Present(ctx, blobsOf(listed, r.Commits)); err != nil {
			return err
		}
	}
	isOwn, err := r.readFiles(ctx, listed, opts)
	if err == nil {
		r.keepEdits(isOwn)
	}
	return err
}

func blobsOf(listed []git.ListedFile, commits []Commit) (blobs []string) {
	for _, file := range listed {
		if file.IsRegular {
			blobs = append(blobs, file.Blob)
		}
	}
	for _, c := range commits {
		for _, e := range c.Edits {
			for _, blob := range []string{e.OldBlob, e.NewBlob} {
				if blob != "" {
					blobs = append(blobs, blob)
				}
			}
		}
	}
	return blobs
}

// Close ends the processes that read the repository.
func (r *Repository) Close() {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.reader.Close()
	r.closeIndex()
}

// maxText is the size above which a file is taken to be data, and is not read.
const maxText = 1 << 20

// ErrUnreadable is returned for a blob that the clone lacks, or that is too large or no text.
// The caller goes on without it; Notes tells the user.
var ErrUnreadable = errors.New("cannot be read")

// Text returns the content of a blob, with "\n" as its line ending. That of "" is empty.
func (r *Repository) Text(blob string) (string, error) {
	if content, ok := r.texts[blob]; ok || blob == "" {
		return content, nil
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	data, err := []byte(nil), git.ErrMissing
	if git.IsID(blob) && (r.present == nil || r.present[blob]) {
		data, err = r.reader.Object(blob)
	}
	if err != nil && !errors.Is(err, git.ErrMissing) && !errors.Is(err, git.ErrTooLarge) {
		return "", err
	}
	if err == nil && len(data) <= maxText {
		if content, _, err := text.Decode(data); err == nil {
			return text.UnixLines(content), nil
		}
	}
	r.unreadable[blob] = true
	return "", fmt.Errorf("the blob %s %w", blob, ErrUnreadable)
}

// Other returns the text of a file at the tip, such as one of OtherPaths.
func (r *Repository) Other(path string) (content string, found bool) {
	blob, found := r.blobs[path]
	content, err := r.Text(blob)
	return content, found && err == nil
}

// World returns what a file can see at the tip. The first call indexes the project.
func (r *Repository) World(path string) decl.World { return r.index().World(path) }

func (r *Repository) readIndex(ctx context.Context, opts Options) *project.Index {
	var keeper *git.Repo
	if opts.KeepsIndex {
		keeper = r.Git
	}
	x := project.New(r.Git.Root, keeper)
	var err error
	if r.Commit != "" {
		err = x.Read(ctx, project.Tree{Commit: r.Commit, Repo: r.Git}, opts.Reporter)
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.closeIndex = x.Close; err != nil {
		r.notes = append(r.notes, fmt.Sprintf("The project's declarations could not be indexed (%v), so what needs their types was not learned.", err))
	}
	return x
}

// Derived returns the repository's one value of a type, which several learners share. The first call makes it.
func Derived[T any](r *Repository, derive func() (T, error)) (T, error) {
	once, _ := r.derived.LoadOrStore(reflect.TypeFor[T](), sync.OnceValues(derive))
	return once.(func() (T, error))()
}

// Notes say what could not be read so far, in whole sentences.
func (r *Repository) Notes() []string {
	r.mu.Lock()
	defer r.mu.Unlock()
	notes := append([]string(nil), r.notes...)
	if n := len(r.unreadable); n > 0 {
		notes = append(notes, fmt.Sprintf("Nothing was learned from %s that this clone lacks, or that are over 1 MiB or no text.",
			english.Plural(n, "version of files", "versions of files")))
	}
	return notes
}
