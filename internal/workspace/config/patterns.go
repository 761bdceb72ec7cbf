package config

import (
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
)

// Covers reports whether the include and exclude settings let a file be
// reviewed. Its path is relative to the root, with slashes.
func (t *Team) Covers(path string) bool { return t.Coverage()(path) }

// Coverage returns Covers for many files.
func (t *Team) Coverage() func(path string) bool {
	includesAll, includes, excludes := len(t.Include) == 0, anyOf(t.Include), anyOf(t.Exclude)
	return func(path string) bool { return (includesAll || includes(path)) && !excludes(path) }
}

// anyOf tries a pattern only on the paths that have its last plain part, since a team may list thousands of files.
func anyOf(patterns []string) func(path string) bool {
	byPart := map[string][]string{}
	for _, pattern := range patterns {
		plain := ""
		for part := range strings.SplitSeq(pattern, "/") {
			if strings.ContainsAny(part, `{[\`) { // which can hold a slash
				break
			} else if part != "" && part != "." && !strings.ContainsAny(part, "*?") {
				plain = part
			}
		}
		byPart[plain] = append(byPart[plain], pattern)
	}
	return func(path string) bool {
		for part := range strings.SplitSeq("/"+path, "/") {
			if slices.ContainsFunc(byPart[part], func(pattern string) bool { return match(pattern, path) }) {
				return true
			}
		}
		return false
	}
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
