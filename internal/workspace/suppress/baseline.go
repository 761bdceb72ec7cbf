package suppress

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/ragrev/ragrev-lsp/internal/base/safefile"
	"github.com/ragrev/ragrev-lsp/internal/workspace/config"
)

// BaselineFile is the path, in a checkout, of the findings that a team has accepted for now.
const BaselineFile = config.TeamDir + "/baseline"

var baselineHeader = config.Header{Of: "baseline", Version: 1}

// A BaselineEntry is one occurrence of a finding. It has no line number, so it stays as it is when code moves.
type BaselineEntry struct {
	Path, ID string
	// Member is for whoever reads the file.
	Member string
}

// ReadBaseline returns the entries of a checkout. A line that cannot be read
// is named in the error, and the others are still returned.
func ReadBaseline(c config.Checkout) (entries []BaselineEntry, fault error) {
	content, err := c.ReadFile(BaselineFile)
	if err != nil {
		return nil, err
	}
	fault = config.Conflict(BaselineFile, content)
	for i, line := range strings.Split(content, "\n") {
		line = strings.TrimSpace(line)
		if err := baselineHeader.Check(line, i+1); err != nil {
			return nil, fmt.Errorf("%s: %w", BaselineFile, err)
		}
		if line == "" || line[0] == '#' {
			continue
		}
		if entry, ok := parseBaselineEntry(line); ok {
			entries = append(entries, entry)
		} else if fault == nil {
			fault = fmt.Errorf("%s:%d: not a quoted path and an ID; mend or remove the line", BaselineFile, i+1)
		}
	}
	return entries, fault
}

func parseBaselineEntry(line string) (BaselineEntry, bool) {
	quoted, err := strconv.QuotedPrefix(line)
	rest := strings.Fields(line[len(quoted):])
	if err != nil || len(rest) == 0 {
		return BaselineEntry{}, false
	}
	path, err := strconv.Unquote(quoted)
	return BaselineEntry{path, strings.ToLower(rest[0]), strings.Join(rest[1:], " ")}, err == nil
}

// WriteBaseline replaces the baseline of a checkout.
func WriteBaseline(c config.Checkout, entries []BaselineEntry) error {
	if err := c.MakeTeamDir(); err != nil {
		return err
	}
	if err := c.MergeByUnion(BaselineFile); err != nil {
		return err
	}
	out := fmt.Appendln(nil, baselineHeader)
	for _, e := range SortBaseline(entries) {
		out = append(out, strings.TrimSpace(fmt.Sprintf("%q %s %s", e.Path, e.ID, e.Member))+"\n"...)
	}
	safefile.RemoveLeftovers(c.Path(BaselineFile))
	return safefile.Write(c.Path(BaselineFile), out, 0o644)
}

// SortBaseline returns entries in the file's order, each once.
func SortBaseline(entries []BaselineEntry) []BaselineEntry {
	return slices.Compact(slices.SortedFunc(slices.Values(entries), func(a, b BaselineEntry) int {
		return cmp.Or(strings.Compare(a.Path, b.Path), strings.Compare(a.Member, b.Member), strings.Compare(a.ID, b.ID))
	}))
}

// A Baseline answers whether a finding is in a baseline. The zero value is empty.
type Baseline struct {
	paths    map[string][]string // by ID, sorted
	presence func(path string) config.Presence
	// goneIDs and gonePaths are nil unless it is remembering.
	goneIDs, gonePaths *sync.Map
}

// NewBaseline indexes the entries of a checkout.
func NewBaseline(c config.Checkout, entries []BaselineEntry) Baseline {
	s := Baseline{paths: map[string][]string{}, presence: c.Presences()}
	for _, e := range entries {
		s.paths[e.ID] = append(s.paths[e.ID], e.Path)
	}
	for _, paths := range s.paths {
		slices.Sort(paths)
	}
	return s
}

// Remembering returns a baseline that looks for each file only once, and so does not see one come or go.
func (s Baseline) Remembering() Baseline {
	if s.goneIDs == nil {
		s.goneIDs, s.gonePaths = &sync.Map{}, &sync.Map{}
	}
	return s
}

// Has reports whether a finding, under any of its IDs, was recorded in this file, or in one
// that is gone and so may have been renamed. A copy of recorded code is a new finding.
func (s Baseline) Has(path, id string, aliases ...string) bool {
	ids := append([]string{id}, aliases...)
	return s.hasIn(path, ids) || slices.ContainsFunc(ids, s.hasInGoneFile)
}

// HasElsewhere reports whether a finding was recorded, but only in other files. Has then depends on whether they exist.
func (s Baseline) HasElsewhere(path, id string, aliases ...string) bool {
	ids := append([]string{id}, aliases...)
	return slices.ContainsFunc(ids, func(id string) bool { return len(s.paths[id]) > 0 }) && !s.hasIn(path, ids)
}

func (s Baseline) hasIn(path string, ids []string) bool {
	return slices.ContainsFunc(ids, func(id string) bool {
		_, found := slices.BinarySearch(s.paths[id], path)
		return found
	})
}

func (s Baseline) hasInGoneFile(id string) bool {
	isGone := func(path string) bool {
		return remembered(s.gonePaths, path, func() bool { return s.presence(path) == config.Gone })
	}
	return len(s.paths[id]) > 0 && remembered(s.goneIDs, id, func() bool { return slices.ContainsFunc(s.paths[id], isGone) })
}

// remembered works a value out once for each key, or each time if there is no memory.
func remembered[T any](memory *sync.Map, key any, work func() T) T {
	if memory == nil {
		return work()
	}
	known, isKnown := memory.Load(key)
	if !isKnown {
		known, _ = memory.LoadOrStore(key, work())
	}
	value, _ := known.(T)
	return value
}
