package precedent

import (
	"hash/crc32"
	"slices"
	"sort"
	"strconv"
	"strings"

	"github.com/ragrev/ragrev-lsp/internal/java/lex"
)

const (
	// maxLineTokens and maxLineWords bound the features of generated code and of long texts.
	maxLineTokens, maxLineWords = 120, 24
	// maxRun is the most tokens in one feature.
	maxRun = 3
)

// features returns, in order, the hashes of what can be noticed on some lines: their
// names, runs of tokens, the words of their strings and comments, and their layout.
func (c *code) features(first, last int) []uint32 {
	var all []uint32
	var joined []byte
	add := func(parts ...string) {
		joined = joined[:0]
		for _, part := range parts {
			joined = append(append(joined, part...), ' ')
		}
		all = append(all, crc32.ChecksumIEEE(joined[:len(joined)-1]))
	}
	addWords := func(kind, s string) {
		words := lex.Parts(s)
		for _, word := range words[:min(len(words), maxLineWords)] {
			add(kind, word)
		}
	}
	start, end := c.on(first, last)
	end = min(end, start+maxLineTokens)
	for _, t := range c.tokens[start:end] {
		add(t.shape)
		if t.Kind == lex.String {
			addWords("string:", t.Text)
		} else if t.Kind == lex.Word && t.shape != t.Text {
			add("name:", t.Text)
			addWords("part:", t.Text)
		}
	}
	for i := max(start-maxRun+1, 0); i < end && start < end; i++ {
		var shapes, forms [1 + maxRun]string
		if i < start {
			shapes[0], forms[0] = "after:", "after:"
		}
		for j := i; j < min(i+maxRun, len(c.tokens)); j++ {
			shapes[1+j-i], forms[1+j-i] = c.tokens[j].shape, c.tokens[j].form
			if j > i && j >= start {
				add(shapes[:2+j-i]...)
				add(forms[:2+j-i]...)
			}
		}
	}
	for line := first; line <= min(last, c.lines.Count()-1); line++ {
		for _, trait := range layoutOf(c.lines.Text(line)) {
			add("layout:", trait)
		}
		if opening, words := c.commentOn(line); opening != "" {
			add("opening:", opening)
			addWords("comment:", words)
		}
	}
	slices.Sort(all)
	return slices.Clone(slices.Compact(all))
}

// commentOn returns how the last comment on a line opens, and its part of the line.
func (c *code) commentOn(line int) (opening, words string) {
	i := sort.Search(len(c.comments), func(i int) bool { return c.comments[i].line > line }) - 1
	span := c.lines.Span(line)
	if i < 0 || c.comments[i].End() <= span.Start {
		return "", ""
	}
	comment := c.comments[i]
	if opening = comment.Text[:2]; strings.HasPrefix(comment.Text, "/**") {
		opening = "/**"
	}
	return opening, c.lines.Content()[max(span.Start, comment.Start):min(span.End, comment.End())]
}

func layoutOf(line string) (traits []string) {
	if strings.TrimSpace(line) == "" {
		traits = append(traits, "blank")
	}
	if strings.TrimRight(line, " \t") != line {
		traits = append(traits, "trailing")
	}
	tabs := strings.Count(line, "\t")
	if tabs > 0 {
		traits = append(traits, "tab")
	}
	for _, width := range []int{80, 100, 120} {
		if len(line)+3*tabs > width {
			traits = append(traits, strconv.Itoa(width))
		}
	}
	return traits
}
