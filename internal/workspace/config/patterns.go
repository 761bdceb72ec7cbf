package config

import (
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
)

// Covers reports whether the include and exclude settings let a file be
// reviewed. Its path is relative to the root, with slashes.
func (t *Team) Covers(path string) bool {
	matches := func(pattern string) bool { return match(pattern, path) }
	return (len(t.Include) == 0 || slices.ContainsFunc(t.Include, matches)) && !slices.ContainsFunc(t.Exclude, matches)
}

// match reads a pattern as .gitignore does: one with no slash before its end
// holds at any depth, and one that names a folder holds for all below it.
func match(pattern, path string) bool {
	pattern = strings.TrimSuffix(pattern, "/")
	if !strings.Contains(pattern, "/") {
		pattern = "**/" + pattern
	}
	pattern = strings.TrimPrefix(strings.TrimPrefix(pattern, "./"), "/")
	return doublestar.MatchUnvalidated(pattern, path) || doublestar.MatchUnvalidated(pattern+"/**", path)
}

// IsPattern reports whether a text is a pattern of paths. It refuses a negation and a Windows path, which would silently match nothing.
func IsPattern(pattern string) bool {
	return pattern != "" && pattern[0] != '!' && !strings.Contains(pattern, `\`) && doublestar.ValidatePattern(pattern)
}
