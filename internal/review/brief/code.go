package brief

import (
	"fmt"
	"math"
	"sort"
	"strings"
	"sync"

	"github.com/ragrev/ragrev-lsp/internal/java/decl"
	"github.com/ragrev/ragrev-lsp/internal/java/lex"
	"github.com/ragrev/ragrev-lsp/javaparse"
)

// Code is the members under review, in their file.
type Code struct {
	// Outline parses another file for its declarations. A caller may wrap it, to keep the results.
	Outline func(source string) *javaparse.File

	*Listing
	path    string
	file    *javaparse.File
	world   decl.World
	members []*javaparse.Member
	// words are the names in those members.
	words func() map[string]bool
}

// NewCode takes members in order, of which none is within another. The world may be nil.
func NewCode(path string, file *javaparse.File, listing *Listing, world decl.World, members []*javaparse.Member) *Code {
	return &Code{Outline: outline, Listing: listing, path: path, file: file, world: world, members: members, words: sync.OnceValue(func() map[string]bool {
		words := map[string]bool{}
		for _, m := range members {
			addWords(words, file.Text(m.Span))
		}
		return words
	})}
}

func addWords(words map[string]bool, code string) {
	for _, token := range lex.Code(code) {
		if token.Kind == lex.Word && !lex.IsKeyword(token.Text) {
			words[token.Text] = true
		}
	}
}

// Identity is equal for two versions of the code if the members and their changes are, wherever they stand in the file.
func (c *Code) Identity() string {
	var out strings.Builder
	out.WriteString(c.path)
	for _, m := range c.members {
		fmt.Fprintf(&out, "\n%q", m.QualifiedName())
		for r, line := c.runOf(m), c.runOf(m).first; line <= r.last; line++ {
			fmt.Fprintf(&out, "\n%q %t %q", c.removedIn(r, line), c.added[line], c.lines.Text(line))
		}
	}
	return out.String()
}

// Size returns how many bytes of a brief the members take.
func (c *Code) Size() int { return len(c.underReview(math.MaxInt)) }

// underReview returns the last section of a brief, or "" if it cannot be made to fit.
func (c *Code) underReview(room int) string {
	all, near := map[int]string{}, map[int]string{}
	for _, m := range c.members {
		r := c.runOf(m)
		for line := r.first; line <= r.last; line++ {
			all[line] = c.row(line, c.removedIn(r, line))
		}
	}
	for line := range all {
		for other := line - nearChange; other <= line+nearChange && c.isChanged(line); other++ {
			if row, isListed := all[other]; isListed {
				near[other] = row
			}
		}
	}
	for _, rows := range []map[int]string{all, near} {
		if section := "## The code under review\n\n" + block(rows); len(rows) > 0 && len(section) <= room {
			return section
		}
	}
	return ""
}

func (c *Code) isUnderReview(m *javaparse.Member) bool {
	after := sort.Search(len(c.members), func(i int) bool { return c.members[i].Start > m.Start })
	return after > 0 && m.End <= c.members[after-1].End
}
