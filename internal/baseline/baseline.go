// Package baseline keeps the list of findings that a team has accepted for
// now. It knows findings only by their IDs.
package baseline

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/ragrev/ragrev-lsp/internal/atomicfile"
	"github.com/ragrev/ragrev-lsp/internal/config"
)

// File is the path of the baseline in a checkout.
const File = config.TeamDir + "/baseline"

var header = config.Header{Of: "baseline", Version: 1}

// An Entry is one place of a finding. It has no line number, so it stays as it is when code moves.
type Entry struct {
	Path, ID string
	// Member is for whoever reads the file.
	Member string
}

// Read returns the entries of the checkout at root. A line that cannot be read
// is named in the error, and the others are still returned.
func Read(root string) (entries []Entry, fault error) {
	content, err := config.ReadTeamFile(root, File)
	if err != nil {
		return nil, err
	}
	for i, line := range strings.Split(content, "\n") {
		line = strings.TrimSpace(line)
		if err := header.Check(line, i+1); err != nil {
			return nil, fmt.Errorf("%s: %w", File, err)
		}
		if line == "" || line[0] == '#' {
			continue
		}
		if entry, ok := parse(line); ok {
			entries = append(entries, entry)
		} else if fault == nil {
			fault = fmt.Errorf("%s:%d: not a quoted path and an ID; mend or remove the line", File, i+1)
		}
	}
	return entries, fault
}

func parse(line string) (Entry, bool) {
	quoted, err := strconv.QuotedPrefix(line)
	rest := strings.Fields(line[len(quoted):])
	if err != nil || len(rest) == 0 {
		return Entry{}, false
	}
	path, err := strconv.Unquote(quoted)
	return Entry{path, rest[0], strings.Join(rest[1:], " ")}, err == nil
}

// Write replaces the baseline of the checkout at root.
func Write(root string, entries []Entry) error {
	path := filepath.Join(root, File)
	if err := config.MakeTeamDir(filepath.Dir(path)); err != nil {
		return err
	}
	if err := config.MergeByUnion(path); err != nil {
		return err
	}
	out := fmt.Appendln(nil, header)
	for _, e := range Sorted(entries) {
		out = append(out, strings.TrimSpace(fmt.Sprintf("%q %s %s", e.Path, e.ID, e.Member))+"\n"...)
	}
	return atomicfile.Write(path, out, 0o644)
}

// Sorted returns entries in the file's order, each once.
func Sorted(entries []Entry) []Entry {
	return slices.Compact(slices.SortedFunc(slices.Values(entries), func(a, b Entry) int {
		return cmp.Or(strings.Compare(a.Path, b.Path), strings.Compare(a.Member, b.Member), strings.Compare(a.ID, b.ID))
	}))
}

// A Set answers whether a finding is in a baseline. The zero value is empty.
type Set struct {
	root  string
	paths map[string][]string // by ID
}

// NewSet indexes the entries of the checkout at root.
func NewSet(root string, entries []Entry) Set {
	s := Set{root, map[string][]string{}}
	for _, e := range entries {
		s.paths[e.ID] = append(s.paths[e.ID], e.Path)
	}
	return s
}

// Has reports whether a finding was recorded in this file, or in one that is
// gone and so may have been renamed. A copy of recorded code is a new finding.
func (s Set) Has(path, id string) bool {
	return slices.Contains(s.paths[id], path) || slices.ContainsFunc(s.paths[id], func(old string) bool { return Gone(s.root, old) })
}

// Gone reports whether the checkout at root no longer has the file of an entry.
func Gone(root, path string) bool {
	_, err := os.Lstat(filepath.Join(root, filepath.FromSlash(path)))
	return err != nil
}
