package lsp

import (
	"context"
	"io/fs"
	"maps"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"github.com/ragrev/ragrev-lsp/internal/base/stamp"
	"github.com/ragrev/ragrev-lsp/internal/workspace"
)

// pathsPerLook is how many paths are looked at in one interval. With more, the looks grow rarer.
const pathsPerLook = 250

// stamps has the stamp of each of some paths.
type stamps map[string]stamp.Stamp

func (all stamps) add(paths ...string) stamps {
	for _, path := range paths {
		all[path] = stamp.Of(path)
	}
	return all
}

func stampsOf(paths ...string) stamps { return stamps{}.add(paths...) }

// refStamps change with the index, HEAD and any branch, whichever work tree moves
// it. Git renames each into place, so the folders are enough.
func refStamps(w *workspace.Workspace) stamps {
	all := stampsOf(w.Abs(".gitignore"), w.Abs(".gitattributes"))
	for _, dir := range []string{w.Repo.GitDir, w.Repo.CommonDir} {
		all.add(dir, filepath.Join(dir, "refs"), filepath.Join(dir, "reftable"))
	}
	for _, kind := range []string{"heads", "remotes", "tags"} {
		_ = filepath.WalkDir(filepath.Join(w.Repo.CommonDir, "refs", kind), func(path string, entry fs.DirEntry, err error) error {
			if err == nil && entry.IsDir() {
				all.add(path)
			}
			return nil // a folder that is missing shows in its parent once it is made
		})
	}
	return all
}

// gitDirStamps change when a repository is made in a folder, or above it.
func gitDirStamps(dir string) stamps {
	all := stampsOf(filepath.Join(dir, ".git"))
	for ; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		all.add(filepath.Join(filepath.Dir(dir), ".git"))
	}
	return all
}

// A topic tells apart the watches of one owner.
type topic int

const (
	topicSettings topic = iota
	topicFile
	topicMemory
	topicRefs
	topicChange
	topicNewRepository
)

type watchKey struct {
	// owner is the context of a document, a project or the server. The watch ends with it.
	owner context.Context
	topic topic
}

type watch struct {
	stamps stamps
	// list returns the paths to look at, which may be others from one look to the next.
	list  func() []string
	react func()
}

// newWatch always looks at the same paths.
func newWatch(paths stamps, react func()) *watch {
	all := slices.Collect(maps.Keys(paths))
	return &watch{maps.Clone(paths), func() []string { return all }, react}
}

// A watcher notices what other programs do: a learn, a commit, a push. Editors
// cannot be asked to, since they leave out the git directory. It compares stamps,
// since the system's notifications need a handle on each folder, which on Windows
// keeps the user from renaming a package, and do not cross a network or a container.
type watcher struct {
	server *server
	// looking is held for the whole of a look, reactions included.
	looking sync.Mutex

	mu      sync.Mutex
	watches map[watchKey]*watch
}

func newWatcher(s *server) *watcher { return &watcher{server: s, watches: map[watchKey]*watch{}} }

// watch has react called after any of the paths has changed. It replaces an earlier watch.
func (w *watcher) watch(owner context.Context, about topic, paths stamps, react func()) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.watches[watchKey{owner, about}] = newWatch(paths, react)
}

// watchListed is watch for paths that come and go, such as the files of a folder. They are listed
// at every look: the folder's own stamp would miss a file that was made while it was being read.
func (w *watcher) watchListed(owner context.Context, about topic, list func() []string, react func()) {
	first := stampsOf(list()...)
	w.mu.Lock()
	defer w.mu.Unlock()
	w.watches[watchKey{owner, about}] = &watch{first, list, react}
}

// watchMore adds paths to a watch.
func (w *watcher) watchMore(owner context.Context, about topic, paths stamps, react func()) {
	w.mu.Lock()
	defer w.mu.Unlock()
	key, all := watchKey{owner, about}, maps.Clone(paths)
	if earlier := w.watches[key]; earlier != nil {
		maps.Copy(all, earlier.stamps)
	}
	w.watches[key] = newWatch(all, react)
}

func (w *watcher) run() {
	for paths := 0; ; paths = w.look() {
		select {
		case <-w.server.ctx.Done():
			return
		case <-time.After(w.server.pace.look * time.Duration(1+paths/pathsPerLook)):
		}
	}
}

// look reacts to all that has changed by now, and returns how many paths are watched.
func (w *watcher) look() (paths int) {
	defer w.server.survive(nil)
	w.looking.Lock()
	defer w.looking.Unlock()
	w.mu.Lock()
	maps.DeleteFunc(w.watches, func(key watchKey, _ *watch) bool { return key.owner.Err() != nil })
	watches := maps.Clone(w.watches)
	w.mu.Unlock()
	for key, before := range watches {
		paths += len(before.stamps)
		now := stampsOf(before.list()...)
		w.mu.Lock()
		if w.watches[key] == before { // else its owner has newer stamps
			w.watches[key] = &watch{now, before.list, before.react}
		}
		w.mu.Unlock()
		if !maps.EqualFunc(before.stamps, now, stamp.Stamp.Holds) {
			before.react()
		}
	}
	return paths
}
