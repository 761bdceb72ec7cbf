// Package base says which release of ragrev-lsp a program was built from. The
// packages below it are plumbing that knows nothing of Java or of reviews.
package base

import (
	"runtime/debug"
	"strings"

	"github.com/ragrev/ragrev-lsp/internal/base/lazy"
)

// Release is the release that this source is, or leads up to. The VS Code
// extension has the same number, and a release's tag is "v" and this.
const Release = "0.1.0"

// untagged matches the end of the version that Go makes up for a commit without a tag.
var untagged = lazy.Regexp(`[-.]\d{14}-([0-9a-f]{12})$`)

// Version returns the running program's version.
func Version() string {
	if build, ok := debug.ReadBuildInfo(); ok {
		return VersionOf(build)
	}
	return Release
}

// VersionOf returns the version of a build: that of its tag or else Release, and then
// whatever Go recorded of a commit and of changes to it, as in 0.1.0+1a2b3c4d5e6f.dirty.
func VersionOf(build *debug.BuildInfo) string {
	stamp, dirty := strings.CutSuffix(build.Main.Version, "+dirty")
	number, notes := Release, []string{}
	if commit := untagged().FindStringSubmatch(stamp); commit != nil {
		notes = append(notes, commit[1])
	} else if tag, ok := strings.CutPrefix(stamp, "v"); ok {
		number = tag
	}
	if dirty {
		notes = append(notes, "dirty")
	}
	return strings.TrimSuffix(number+"+"+strings.Join(notes, "."), "+")
}
