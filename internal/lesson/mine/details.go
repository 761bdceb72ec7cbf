package mine

import (
	"context"
	"slices"
	"strings"

	"github.com/ragrev/ragrev-lsp/internal/base/diff"
	"github.com/ragrev/ragrev-lsp/internal/base/lazy"
	"github.com/ragrev/ragrev-lsp/internal/base/text"
	"github.com/ragrev/ragrev-lsp/internal/history/thread"
	"github.com/ragrev/ragrev-lsp/internal/java/lex"
	"github.com/ragrev/ragrev-lsp/internal/java/syntax"
	"github.com/ragrev/ragrev-lsp/internal/lesson"
	"github.com/ragrev/ragrev-lsp/internal/lesson/pattern"
)

// maxInserted is the most statements in a row that are read as one thing that was missing.
const maxInserted = 3

var (
	aboutNaming = lazy.Regexp(`(?i)nam(?:e|ing)|\bcall (?:it|this)|abbrev|spell|prefix|suffix|case\b|convention|descriptive|meaningful|letter`)
	classHeader = lazy.Regexp(`\bclass\s+\p{Lu}`)
)

// A detailReader reads a thread's edits of names, messages and annotations, and what was inserted.
// These change all the time, so each must be on the commented lines or be named by the comment.
type detailReader struct {
	thread *thread.Thread
	// source is the new code's, and offset where the thread's code starts in the old.
	source   string
	offset   int
	near     text.Span
	readings []reading
}

func (d *detailReader) add(site *syntax.Node, readings []lesson.Reading) {
	for _, r := range readings {
		d.readings = append(d.readings, reading{
			Request: r.Request, offset: site.Start - d.offset, nodeKinds: []string{site.Kind},
			fixes: r.Fixes, instance: r.Instance, suggested: d.thread.Suggestion != nil,
		})
	}
}

func (d *detailReader) isCommented(span text.Span) bool {
	return span.Start <= d.near.End && d.near.Start < span.End
}

// mentions reports whether the comment has a word of one of some names.
func (d *detailReader) mentions(names ...string) bool {
	words := func(s string) []string { return wordsOf(strings.Join(lex.Parts(s), " ")) }
	return containsAny(words(d.thread.Comment), words(strings.Join(names, " ")))
}

func (d *detailReader) read(p pattern.Pair) {
	switch {
	case p.Before.Is("identifier"):
		d.readRenaming(p.Before, p.After)
	case p.Before.Is("block", "constructor_body"):
		d.readInsertedStatements(p.Before, p.After)
	case p.Before.Child("arguments") != nil && d.isCommented(p.Before.Span):
		d.add(p.Before, lesson.ReadRewording(p.Before, p.After))
	}
	for _, old := range p.Before.Modifiers() {
		for _, updated := range p.After.Modifiers() {
			isEdited := old.Text == "" && old.Label() == updated.Label() && old.Hash != updated.Hash
			if isEdited && (d.isCommented(old.Span) || d.isCommented(p.Before.Span) && d.mentions(old.Name())) {
				d.add(p.Before, lesson.ReadArguments(old, updated, d.source))
			}
		}
	}
}

func (d *detailReader) readRenaming(old, updated *syntax.Node) {
	if !d.isCommented(old.Span) {
		return
	}
	isAboutNaming := aboutNaming().MatchString(d.thread.Comment)
	if !isAboutNaming && !d.mentions(old.Text, updated.Text) {
		return
	}
	first := len(d.readings)
	d.add(old, lesson.ReadRenaming(old, updated))
	// A reviewer who gives the new name has written the edit out, though one word of it may suit that place alone.
	// To speak of naming is as plain where the name then only loses a flaw, such as its shortness.
	givesName := slices.Contains(wordPattern().FindAllString(d.thread.Comment, -1), updated.Text)
	for i := first; i < len(d.readings); i++ {
		r := &d.readings[i]
		r.suggested = r.suggested || !r.IsAboutWord() && (givesName || isAboutNaming && r.Add == "")
	}
}

func (d *detailReader) readInsertedStatements(old, updated *syntax.Node) {
	hashes := func(block *syntax.Node) (all []uint64) {
		for _, child := range block.Children {
			all = append(all, child.Hash)
		}
		return all
	}
	for _, h := range diff.Hunks(hashes(old), hashes(updated)) {
		if h.OldEnd > h.Old || h.NewEnd-h.New > maxInserted || h.Old == 0 || h.Old == len(old.Children) {
			continue
		}
		inserted := updated.Children[h.New:h.NewEnd]
		if previous := old.Children[h.Old-1]; previous.IsStatement() && d.isCommented(previous.Span) {
			d.readInsertion(previous, inserted[0], true)
		}
		if next := old.Children[h.Old]; next.IsStatement() && d.isCommented(next.Span) {
			d.readInsertion(next, inserted[len(inserted)-1], false)
		}
		for _, statement := range inserted {
			if old.Parent.Is("catch_clause") && d.isCommented(old.Parent.Span) {
				d.readInsertion(old.Parent, statement, true)
			}
		}
	}
}

func (d *detailReader) readInsertion(old, inserted *syntax.Node, follows bool) {
	site, readings := lesson.ReadInsertion(old, inserted, follows, d.source)
	if len(readings) == 0 {
		return
	}
	if _, name, _ := strings.Cut(readings[0].Add, " "); d.mentions(strings.TrimSuffix(name, " call")) {
		d.add(site, readings)
	}
}

// readInsertedMembers reads a comment on a class's header. What it asks for is beyond the thread's own code.
func (m *miner) readInsertedMembers(ctx context.Context, t *thread.Thread) ([]reading, error) {
	if t.Revision == nil || t.Line == 0 || !classHeader().MatchString(t.Commented()) {
		return nil, nil
	}
	t, err := m.history.Whole(ctx, t.ID)
	if t == nil || t.Revision == nil {
		return nil, err
	}
	before, after, offset := t.Code, t.Revision.Code, 0
	if t.File != "" {
		before, after, offset = t.File, t.Revision.File, text.NewLines(t.File).Span(t.Offset).Start
	}
	d := &detailReader{thread: t, source: after, offset: offset, near: commentedSpan(t, offset)}
	d.readInsertedMembers(before)
	return d.readings, nil
}

func (d *detailReader) readInsertedMembers(before string) {
	var added []text.Span // only these lines need their bodies parsed
	lines := text.NewLines(d.source)
	for _, h := range diff.Lines(before, d.source) {
		for line := h.New; line < min(h.NewEnd, lines.Count()); line++ {
			added = append(added, lines.Span(line))
		}
	}
	if len(added) == 0 {
		return
	}
	old, err := syntax.Parse("", before, text.Span{})
	if err != nil {
		return
	}
	class := old.Root.Find(func(n *syntax.Node) bool {
		return n.Is("class_declaration") && n.Name() != "" && d.isCommented(n.NameNode().Span)
	})
	if class == nil {
		return
	}
	updated, err := syntax.Parse("", d.source, added...)
	if err != nil {
		return
	}
	successor := updated.Root.Find(func(n *syntax.Node) bool { return n.Is("class_declaration") && n.Name() == class.Name() })
	for _, member := range successor.Members() {
		if !slices.ContainsFunc(class.Members(), func(other *syntax.Node) bool { return other.Name() == member.Name() }) {
			d.readInsertion(class, member, true)
		}
	}
}
