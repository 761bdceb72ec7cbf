// Package project knows what the Java files of a repository declare and which
// words they use, and gives each file its decl.World. What it learns of a file
// it keeps by the file's blob. It resolves no names, and runs no build.
package project

import (
	"cmp"
	"context"
	"maps"
	"path/filepath"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"github.com/ragrev/ragrev-lsp/internal/base/git"
	"github.com/ragrev/ragrev-lsp/internal/base/progress"
)

const (
	// cacheName is the cache's folder in the git directory.
	cacheName = "ragrev-project"
	// slowCount is the number of files to parse from which progress is shown.
	slowCount = 300
)

// A Tree says which files make up the project. The zero value is the work tree.
type Tree struct {
	// Commit is the full name of a commit whose files they are.
	Commit string
	// Repo has that commit, if the project's own repository need not.
	Repo *git.Repo
	// Staged takes the files of git's index: the one in IndexFile, or else the usual one.
	Staged    bool
	IndexFile string
	// Others are files on disk that belong to the work tree even if git does not
	// list them. Outside git they are the whole project.
	Others []string
	// Confined leaves out the files on disk that a link, or a build file, leads to outside the root.
	Confined bool
}

func (t Tree) isOnDisk() bool { return t.Commit == "" && !t.Staged }

// An Index is one project. Its paths are relative to its root, with slashes.
// It may be used from several goroutines, and only Read ever waits.
type Index struct {
	root string
	repo *git.Repo // nil outside git

	current atomic.Pointer[view]
	decoded decodedClasses
	// reads counts the Java files whose content was read.
	reads atomic.Int64

	// reading holds the turn of a Read or a Close.
	reading chan struct{}
	cache   cache
	seen    map[string]seenFile
	// changing is held while current is replaced.
	changing sync.Mutex
}

// A view is the project at one moment. It never changes.
type view struct {
	files *files
	build *build
	// saved is nil until the project has been read.
	saved *table
	// unsaved hides the files of saved that have the same paths.
	unsaved *table
}

// New returns the index of the project in a folder. Until Read has returned, it knows only the build files.
func New(root string, repo *git.Repo) *Index {
	x := &Index{root: root, repo: repo, reading: make(chan struct{}, 1)}
	if repo != nil {
		x.cache.dir = filepath.Join(repo.CommonDir, cacheName)
	}
	files := newFiles(root, repo, Tree{})
	x.current.Store(&view{files: files, build: newBuild(files), unsaved: newTable(nil)})
	return x
}

// Close releases the files and the processes that the index holds.
func (x *Index) Close() {
	x.reading <- struct{}{}
	defer func() { <-x.reading }()
	x.cache.close()
	x.current.Load().files.release()
}

// IsRead reports whether Read has been called, and has returned.
func (x *Index) IsRead() bool { return x.current.Load().saved != nil }

// Reads returns how often the content of a Java file has been read.
func (x *Index) Reads() int { return int(x.reads.Load()) }

func (x *Index) change(edit func(*view)) {
	x.changing.Lock()
	defer x.changing.Unlock()
	next := *x.current.Load()
	if edit(&next); next != *x.current.Load() {
		x.current.Store(&next)
	}
}

// Read brings the index up to date with a tree, and parses only the files that
// it has never seen. After an error, any word may have users.
func (x *Index) Read(ctx context.Context, tree Tree, reporter progress.Reporter) error {
	select {
	case x.reading <- struct{}{}:
		defer func() { <-x.reading }()
	case <-ctx.Done():
		return ctx.Err()
	}
	before := x.current.Load()
	files, build := before.files, before.build
	// Git reads its index once, so one that may have changed needs new processes.
	isOtherTree := tree.Commit != files.tree.Commit || tree.Repo != files.tree.Repo || tree.Confined != files.tree.Confined
	if tree.Staged || files.tree.Staged || isOtherTree {
		files.release()
		files = newFiles(x.root, cmp.Or(tree.Repo, x.repo), tree)
	}
	defer files.release()
	if build.files != files || build.isStale() {
		build = newBuild(files)
	}
	saved, err := x.readTable(ctx, files, tree, before.saved, reporter)
	if ctx.Err() != nil {
		return ctx.Err()
	} else if err != nil {
		saved = newTable(nil)
		saved.hasGaps = true
	}
	x.change(func(v *view) { v.files, v.build, v.saved = files, build, saved })
	return err
}

// readTable returns the table that it is given if that still holds.
func (x *Index) readTable(ctx context.Context, files *files, tree Tree, before *table, reporter progress.Reporter) (*table, error) {
	var opening sync.WaitGroup
	opening.Go(x.cache.open)
	entries, err := files.list(ctx, tree.Others)
	if opening.Wait(); err != nil {
		return nil, err
	}
	entries = x.recall(entries)
	x.findRecords(entries)
	if err := x.summariseNew(ctx, files, entries, reporter); err != nil {
		return nil, err
	}
	x.remember(entries)
	if wasTidied := x.cache.tidy(entries); wasTidied || hasGaps(entries) {
		x.findRecords(entries)
	}
	if before != nil && slices.Equal(before.entries, entries) && before.hasGaps == hasGaps(entries) {
		return before, nil
	}
	return newTable(entries), nil
}

func (x *Index) findRecords(entries []entry) {
	for i := range entries {
		entries[i].record = x.cache.records[entries[i].key]
	}
}

// summariseNew gives a key to each entry that can be read, and has the cache hold it.
func (x *Index) summariseNew(ctx context.Context, files *files, entries []entry, reporter progress.Reporter) error {
	var wanted []*entry
	isWanted := map[key]bool{}
	for i := range entries {
		e := &entries[i]
		if isAsked := e.key != (key{}) && isWanted[e.key]; e.record == nil && !e.isUnreadable && !isAsked {
			wanted, isWanted[e.key] = append(wanted, e), true
		}
	}
	wanted, err := files.withoutUnfetched(ctx, wanted)
	if err != nil {
		return err
	}
	if len(wanted) < slowCount {
		reporter = progress.Discard
	}
	task := reporter.Start("Indexing the project", int64(len(wanted)), progress.Items)
	defer task.Done()
	// Each batch is kept as it is finished, which bounds both the memory and what a kill costs.
	for batch := range slices.Chunk(wanted, packSize) {
		summaries := make([]*summary, len(batch))
		var workers errgroup.Group
		workers.SetLimit(runtime.GOMAXPROCS(0))
		for i := 0; i < len(batch) && ctx.Err() == nil; i++ {
			workers.Go(func() error {
				summaries[i] = x.summariseEntry(files, batch[i])
				task.Add(1)
				return nil
			})
		}
		_ = workers.Wait() // no worker fails
		x.cache.add(slices.DeleteFunc(summaries, func(s *summary) bool { return s == nil }))
	}
	return ctx.Err()
}

// summariseEntry returns nil for a file that cannot be read, or whose content the cache turns out to have.
func (x *Index) summariseEntry(files *files, e *entry) *summary {
	x.reads.Add(1)
	data, err := files.read(e)
	if err != nil {
		return nil
	}
	if e.blob == "" {
		e.key = keyOfContent(data)
	}
	if x.cache.records[e.key] != nil {
		return nil
	}
	return summarise(e.key, data)
}

// SetUnsaved has some texts, by path, stand in place of files of the project. It
// replaces what an earlier call gave, and parses only the texts that are new.
func (x *Index) SetUnsaved(texts map[string]string) {
	x.change(func(v *view) {
		var entries []entry
		for _, path := range slices.Sorted(maps.Keys(texts)) {
			if e := v.unsaved.entryAt(path); e != nil && *e.text == texts[path] {
				entries = append(entries, *e)
				continue
			}
			e := unsavedEntry(path, texts[path])
			e.record = &packInMemory(encodePack([]*summary{e.summary})).records[0]
			entries = append(entries, e)
		}
		if v.unsaved.rest != nil || !slices.Equal(entries, v.unsaved.entries) {
			v.unsaved = newTable(entries)
		}
	})
}

// AddUnsaved has one more text stand in place of a file, until the next SetUnsaved.
func (x *Index) AddUnsaved(path, text string) {
	x.change(func(v *view) {
		if v.unsaved.entryAt(path) != nil {
			v.unsaved = v.unsaved.without(path)
		}
		v.unsaved = v.unsaved.with(unsavedEntry(path, text))
	})
}

func unsavedEntry(path, text string) entry {
	data := []byte(text)
	s := summarise(keyOfContent(data), data)
	return entry{path: path, key: s.key, text: &text, summary: s}
}
