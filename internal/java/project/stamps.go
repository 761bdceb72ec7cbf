package project

import (
	"errors"
	"io/fs"
	"os"
	"slices"
	"syscall"

	filestamp "github.com/ragrev/ragrev-lsp/internal/base/stamp"
)

// A stamp tells the states of a file on disk apart. It is zero if there is no such file.
// It is smaller than a filestamp.Stamp, since a project has very many, and a recent file is just read again.
type stamp struct {
	size, modified int64
	// isRecent says that the file could change again within the same tick of the file system's clock.
	isRecent bool
}

func stampOf(path string) (stamp, error) {
	info, err := os.Stat(path)
	if errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR) || err == nil && info.IsDir() {
		return stamp{}, nil
	} else if err != nil {
		return stamp{}, err
	}
	return stamp{info.Size() + 1, info.ModTime().UnixNano(), filestamp.IsRecent(info)}, nil
}

// stillHolds reports whether a file is sure not to have changed between two stamps.
func (s stamp) stillHolds(now stamp) bool { return s == now && !s.isRecent }

// A seenFile is what a file that has no blob held when it was last read.
type seenFile struct {
	stamp stamp
	key   key
}

// recall gives their keys to the files on disk that have not changed since they were read, and leaves out those that have gone.
func (x *Index) recall(entries []entry) []entry {
	isOnDisk := func(e entry) bool { return e.blob == "" && !e.isUnreadable }
	for i := range entries {
		if e := &entries[i]; isOnDisk(*e) {
			var err error
			e.stamp, err = stampOf(absolute(x.root, e.path))
			if e.isUnreadable = err != nil; x.seen[e.path].stamp.stillHolds(e.stamp) {
				e.key = x.seen[e.path].key
			}
		}
	}
	return slices.DeleteFunc(entries, func(e entry) bool { return isOnDisk(e) && e.stamp == stamp{} })
}

func (x *Index) remember(entries []entry) {
	x.seen = map[string]seenFile{}
	for _, e := range entries {
		if e.stamp != (stamp{}) {
			x.seen[e.path] = seenFile{e.stamp, e.key}
		}
	}
}
