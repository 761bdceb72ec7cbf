package report

import (
	"strings"

	"github.com/ragrev/ragrev-lsp/internal/base/lazy"
	"github.com/ragrev/ragrev-lsp/internal/base/text"
)

// Any output may end up in a CI log, where GitHub's and Azure's runners obey
// "##[" anywhere in a line, and "::" at its start.

var (
	breakCommands = strings.NewReplacer("##[", "## [", "##vso[", "## vso[").Replace
	// escapeCommands leaves the value of a JSON string as it is.
	escapeCommands = strings.NewReplacer("##[", `#\u0023[`, "##vso[", `#\u0023vso[`).Replace
	joinLines      = strings.NewReplacer("\n", " ", "\t", " ").Replace
	leadingColons  = lazy.Regexp(`(?m)^([\s\pZ\pC]*):(:)`)
)

// Inert returns whole lines with what a CI runner would take for a command broken up.
func Inert(lines string) string {
	return leadingColons().ReplaceAllString(breakCommands(lines), "$1: $2")
}

// LogLine returns s as one line that neither a terminal nor a CI runner takes for a command.
func LogLine(s string) string {
	s = breakCommands(joinLines(text.Printable(s)))
	if strings.HasPrefix(strings.TrimSpace(s), "::") {
		return "./" + s // only a path starts a line
	}
	return s
}
