package buildfile

import (
	"cmp"
	"strconv"
	"strings"

	"github.com/ragrev/ragrev-lsp/internal/base/lazy"
)

// cautiousRelease stands for a release that is named in a way that only running the build would make clear.
const cautiousRelease = 8

var releaseForm = lazy.Regexp(`^(?:1[._])?(\d\d?)(?:[._+-].*)?$`)

// parseRelease reads "1.8", "1_8", "17" or "17.0.2". It returns 0 for anything else.
func parseRelease(text string) int {
	found := releaseForm().FindStringSubmatch(text)
	if found == nil {
		return 0
	}
	release, _ := strconv.Atoi(found[1])
	return release
}

// lowest returns the least of the releases that are not 0, or 0.
func lowest(releases ...int) (least int) {
	for _, release := range releases {
		if release != 0 && (least == 0 || release < least) {
			least = release
		}
	}
	return least
}

var (
	versionPart  = lazy.Regexp(`\d+|[a-z]+`)
	versionRange = lazy.Regexp(`([\[\](])([^\[\](),]*)(,?)([^\[\](),]*)([\[\])])`)
	// qualifierRanks orders the known qualifiers around a plain release. Others come after them, and numbers last.
	qualifierRanks = map[string]int{
		"alpha": -5, "a": -5, "beta": -4, "b": -4, "milestone": -3, "m": -3, "rc": -2, "cr": -2, "snapshot": -1,
		"": 0, "ga": 0, "final": 0, "release": 0, "sp": 1,
	}
)

// compareVersions orders libraries' versions.
func compareVersions(a, b string) int {
	as, bs := versionPart().FindAllString(strings.ToLower(a), -1), versionPart().FindAllString(strings.ToLower(b), -1)
	for i := range max(len(as), len(bs)) {
		rankA, textA := rankPart(as, i)
		rankB, textB := rankPart(bs, i)
		if order := cmp.Or(cmp.Compare(rankA, rankB), cmp.Compare(textA, textB)); order != 0 {
			return order
		}
	}
	return 0
}

// rankPart returns what a part of a version is ordered by. A missing part counts as zero.
func rankPart(parts []string, i int) (rank int, text string) {
	if i < len(parts) {
		text = strings.TrimLeft(parts[i], "0")
	}
	if rank, isKnown := qualifierRanks[text]; isKnown {
		return rank, ""
	}
	if text[0] > '9' {
		return 2, text
	}
	return 2 + len(text), text
}

// isDynamic reports whether a version stands for many: a range, "1.+", or the latest.
func isDynamic(version string) bool {
	return strings.ContainsAny(version, "[]()") || strings.HasSuffix(version, "+") ||
		strings.HasPrefix(version, "latest.") || version == "LATEST" || version == "RELEASE"
}

// admits reports whether a version is one of those that a dynamic version stands for.
func admits(dynamic, version string) bool {
	if prefix, isPrefix := strings.CutSuffix(dynamic, "+"); isPrefix {
		return strings.HasPrefix(version, prefix)
	}
	for _, found := range versionRange().FindAllStringSubmatch(dynamic, -1) {
		from, to := strings.TrimSpace(found[2]), strings.TrimSpace(found[4])
		if found[3] == "" {
			to = from
		}
		isBelow := func(a, b string, mayEqual bool) bool {
			order := compareVersions(a, b)
			isUnbounded := a == "" || b == ""
			return isUnbounded || order < 0 || order == 0 && mayEqual
		}
		if isBelow(from, version, found[1] == "[") && isBelow(version, to, found[5] == "]") {
			return true
		}
	}
	return !strings.ContainsAny(dynamic, "[]()")
}
