// Package lazy puts off the compiling of regular expressions. The program has over two
// hundred and a run uses few, yet compiling them all is a tenth of the review of a commit.
package lazy

import (
	"regexp"
	"sync"
	"testing"
)

// Regexp is regexp.MustCompile at first use. In a test it compiles at once, so that no bad expression goes unseen.
func Regexp(expression string) func() *regexp.Regexp {
	compiled := sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(expression) })
	if testing.Testing() {
		compiled()
	}
	return compiled
}
