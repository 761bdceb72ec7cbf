package pattern

import (
	"slices"
	"strings"

	"github.com/ragrev/ragrev-lsp/internal/base/diff"
	"github.com/ragrev/ragrev-lsp/internal/base/text"
	"github.com/ragrev/ragrev-lsp/internal/java/syntax"
)

// maxLines is the most commented lines whose layout a comment is taken to be about.
const maxLines = 6

// DiffLines returns the traits that the lines in a span of old lost, and the
// marker comments that they gained.
func DiffLines(old, updated *syntax.File, near text.Span) []LabelChange {
	contents := func(f *syntax.File) []string {
		all := make([]string, len(f.Lines()))
		for i, line := range f.Lines() {
			all[i] = line.Of(f.Source)
		}
		return all
	}
	lines := slices.DeleteFunc(slices.Clone(old.Lines()), func(line *syntax.Node) bool { return line.End < near.Start || line.Start > near.End })
	if len(lines) > maxLines {
		return nil
	}
	hunks := diff.Hunks(contents(old), contents(updated))
	var changes []LabelChange
	for _, line := range lines {
		start, end := diff.Forward(hunks, line.Index, line.Index+1)
		var after []string
		var newText string
		for _, successor := range updated.Lines()[start:end] {
			after = append(after, updated.Labels(successor)...)
			newText += successor.Of(updated.Source)
		}
		if start == end && strings.TrimSpace(line.Of(old.Source)) == "" {
			line = lastBlank(old, line) // which of several blank lines went cannot be told
		}
		for _, label := range without(old.Labels(line), after) {
			// Layout is put right by white space alone.
			if syntax.IsCommentLabel(label) || strings.Contains(text.Squeezed(newText), text.Squeezed(line.Of(old.Source))) {
				changes = append(changes, LabelChange{Before: line, Remove: label})
			}
		}
		for _, label := range without(after, old.Labels(line)) {
			if strings.HasPrefix(label, syntax.MarkerPrefix) {
				changes = append(changes, LabelChange{Before: line, Add: label})
			}
		}
	}
	return changes
}

func lastBlank(f *syntax.File, line *syntax.Node) *syntax.Node {
	for _, next := range f.Lines()[line.Index+1:] {
		if strings.TrimSpace(next.Of(f.Source)) != "" {
			break
		}
		line = next
	}
	return line
}
