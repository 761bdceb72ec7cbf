package source

import (
	"errors"
	"path"
	"slices"
	"strings"

	lru "github.com/hashicorp/golang-lru/v2"

	"github.com/ragrev/ragrev-lsp/internal/base/git"
	"github.com/ragrev/ragrev-lsp/internal/java/buildfile"
	"github.com/ragrev/ragrev-lsp/internal/java/stub"
)

const (
	// maxStubs is how many stubs are kept ready, beside those of the listed commit.
	maxStubs = 4000
	// maxBuilds is how many states of the build files are kept. Changes alternate between a few branches.
	maxBuilds = 8
)

// Stubs keeps those that were made last, by path and blob. Several Worlds may share one.
type Stubs = lru.Cache[[2]string, *stub.Linked]

// NewStubs returns an empty Stubs.
func NewStubs() *Stubs {
	stubs, _ := lru.New[[2]string, *stub.Linked](maxStubs) // fails only for a bad size
	return stubs
}

// Worlds finds what the files of many commits could see. It is quickest if
// each commit is much like the one before, and serves one goroutine at a time.
type Worlds struct {
	// Recent is made if it is nil.
	Recent *Stubs

	reader  *git.Reader
	listing git.Listing
	// byClass has the paths of the listing's Java files, in order, by their names without ".java".
	byClass map[string][]string

	stubs  map[string]*stub.Linked // of the listing's files, by path
	builds []*build                // the last used first
	// failure is the first error that is not about one file.
	failure error
}

// A build is what some build files say.
type build struct {
	*buildfile.Modules
	// blobs has the blob of each path that was asked for, or "" where there was no file.
	blobs map[string]string
}

// Through returns a Repository that reads through a reader, which takes the place of any earlier one.
// A nil Worlds gives one that finds no worlds, as suits a partial clone, which would fetch each file alone.
func (w *Worlds) Through(reader *git.Reader) Repository {
	if w != nil {
		w.reader, w.failure = reader, nil
		if w.Recent == nil {
			w.Recent = NewStubs()
		}
	}
	return repository{reader, w}
}

type repository struct {
	*git.Reader
	worlds *Worlds
}

func (r repository) World(commit, file, content string) (*stub.Set, error) {
	w := r.worlds
	if w == nil {
		return nil, nil
	}
	if err := w.listing.MoveTo(w.reader, commit, w.relist); err != nil {
		_, err = reasonFor(err)
		return nil, err
	}
	set := &stub.Set{Release: w.build().Of(file).Release, Files: stub.Gather(w, file, content)}
	if set.Release == 0 && len(set.Files) == 0 {
		return nil, w.failure
	}
	return set, w.failure
}

func (w *Worlds) relist(file string, exists bool) {
	class, isJava := strings.CutSuffix(path.Base(file), ".java")
	if !isJava {
		return
	}
	if w.byClass == nil {
		w.byClass, w.stubs = map[string][]string{}, map[string]*stub.Linked{}
	}
	delete(w.stubs, file)
	paths := w.byClass[class]
	switch i, isListed := slices.BinarySearch(paths, file); {
	case exists && !isListed:
		w.byClass[class] = slices.Insert(paths, i, file)
	case !exists && isListed:
		w.byClass[class] = slices.Delete(paths, i, i+1)
	}
}

// Named implements stub.Project.
func (w *Worlds) Named(class string) []string { return w.byClass[class] }

// Stub implements stub.Project.
func (w *Worlds) Stub(file string) *stub.Linked {
	l, isKnown := w.stubs[file]
	if isKnown {
		return l
	}
	key := [2]string{file, w.listing.Blob(file)}
	if l, isKnown = w.Recent.Get(key); !isKnown {
		content, found := w.read(file)
		if !found {
			return nil
		}
		l = stub.Link(file, content)
		w.Recent.Add(key, l)
	}
	w.stubs[file] = l
	return l
}

func (w *Worlds) read(file string) (content string, found bool) {
	blob := w.listing.Blob(file)
	if blob == "" || w.failure != nil {
		return "", false
	}
	content, err := Decode(w.reader.Object(blob))
	if _, failure := reasonFor(err); failure != nil {
		w.failure = errors.Join(w.failure, failure)
	}
	return content, err == nil
}

// build returns the modules of the listed commit.
func (w *Worlds) build() *buildfile.Modules {
	i := slices.IndexFunc(w.builds, func(b *build) bool {
		for file, blob := range b.blobs {
			if w.listing.Blob(file) != blob {
				return false
			}
		}
		return true
	})
	var b *build
	if i >= 0 {
		b = w.builds[i]
		w.builds = slices.Delete(w.builds, i, i+1)
	} else {
		b = &build{blobs: map[string]string{}}
		b.Modules = buildfile.New(func(file string) (string, bool) {
			b.blobs[file] = w.listing.Blob(file)
			return w.read(file)
		})
	}
	w.builds = slices.Insert(w.builds[:min(len(w.builds), maxBuilds-1)], 0, b)
	return b.Modules
}
