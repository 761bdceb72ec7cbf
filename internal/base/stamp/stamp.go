// Package stamp tells whether a file has changed, as a rule without reading it.
package stamp

import (
	"hash/crc32"
	"io"
	"io/fs"
	"os"
	"time"
)

// maxSummed is how much of a recent file is read.
const maxSummed = 8 << 20

// A Stamp stands for one state of a file or folder. Take it before reading what
// it stands for, so that no change falls between the two. The zero value is of no path.
type Stamp struct {
	path           string
	size, modified int64
	// A recent file can be written again and keep its size and time, so it has a sum too. A folder has none.
	hasSum bool
	sum    uint32
}

// Of returns the stamp of a path, which need not exist.
func Of(path string) Stamp {
	s := Stamp{path: path}
	info, err := os.Stat(path)
	if err != nil {
		return s
	}
	s.size, s.modified = info.Size(), info.ModTime().UnixNano()
	if info.Mode().IsRegular() && s.size > 0 && IsRecent(info) {
		s.hasSum, s.sum = true, s.readSum()
	}
	return s
}

// IsRecent reports whether a file could change again within the same tick of its file system's clock.
func IsRecent(info fs.FileInfo) bool {
	tick := 20 * time.Millisecond
	if info.ModTime().Nanosecond() == 0 {
		tick = 2 * time.Second
	}
	return time.Since(info.ModTime()).Abs() < tick
}

// Holds reports whether nothing has changed between this stamp and one that was
// just taken. Keep the newer either way, since comparing a recent one reads the file.
func (s Stamp) Holds(now Stamp) bool {
	switch {
	case s.path != now.path || s.size != now.size || s.modified != now.modified:
		return false
	case !s.hasSum:
		return true
	case now.hasSum:
		return s.sum == now.sum
	}
	return s.sum == now.readSum()
}

// readSum leaves errors to whoever reads the file in earnest.
func (s Stamp) readSum() uint32 {
	file, err := os.Open(s.path)
	if err != nil {
		return 0
	}
	defer file.Close()
	sum := crc32.NewIEEE()
	_, _ = io.CopyN(sum, file, min(s.size, maxSummed))
	return sum.Sum32()
}
