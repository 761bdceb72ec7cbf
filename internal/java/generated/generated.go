// Package generated recognises Java that a program wrote.
package generated

import (
	"strings"

	"github.com/ragrev/ragrev-lsp/internal/base/lazy"
)

// headLength is how far into a file the signs of a generator are looked for.
const headLength = 16 << 10

var (
	leadingComments = lazy.Regexp(`^\x{feff}?(?:\s+|//[^\r\n]*|/\*(?s:.*?)\*/)*`)
	generatedNotice = lazy.Regexp(`(?im)@generated\b|\b(?:auto-?|automatically |mechanically |machine[- ]|code |file (?:is|was) )generated\b|^\W*generated (?:by|from|with)\b`)
	// An annotation at the start of a line is on a top-level type.
	generatedAnnotation = lazy.Regexp(`(?m)^@(?:\w+\.)*Generated\b`)
)

// Is reports whether the text of a file says that a program wrote it.
func Is(content string) bool {
	head := content[:min(len(content), headLength)]
	if !strings.Contains(strings.ToLower(head), "generated") {
		return false // as most files are, and far faster than the expressions say it
	}
	return generatedNotice().MatchString(leadingComments().FindString(head)) || generatedAnnotation().MatchString(head)
}
