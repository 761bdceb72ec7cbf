package catalogue

import (
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/ragrev/ragrev-lsp/internal/base/diff"
	"github.com/ragrev/ragrev-lsp/internal/base/lazy"
	"github.com/ragrev/ragrev-lsp/internal/base/text"
	"github.com/ragrev/ragrev-lsp/internal/java/lex"
	"github.com/ragrev/ragrev-lsp/internal/java/syntax"
	"github.com/ragrev/ragrev-lsp/internal/lesson"
)

// An edit is code before and after, each on one line.
type edit struct{ before, after string }

// smallExample returns the authors' edit that shows a request with the least else. Failing that it
// gives the pattern of a fix. There is none where the difference would not be seen on one line.
func smallExample(lessons []applied) (before, after string) {
	for _, a := range lessons {
		var edits []edit
		for _, e := range a.Evidence {
			if e.Changed {
				edits = append(edits, editsOf(e.Before, e.After)...)
			}
		}
		if edits = slices.DeleteFunc(edits, func(e edit) bool { return !e.isSmall() || !e.shows(a) }); len(edits) > 0 {
			best := slices.MinFunc(edits, func(a, b edit) int { return a.cost() - b.cost() })
			if strings.HasSuffix(best.before, "{") && strings.HasPrefix(best.after, best.before) {
				return "", best.after // the start of a block is not what was wrong
			}
			return best.before, best.after
		}
	}
	for _, a := range lessons {
		for _, fix := range a.Fixes {
			e := edit{oneLine(fix.Before.Readable()), oneLine(fix.After.Readable())}
			if e.isSmall() && e.after != "" && e.shows(a) {
				return e.before, e.after
			}
		}
	}
	return "", ""
}

// editsOf returns an edit as a whole, and each of its hunks.
func editsOf(before, after string) []edit {
	split := func(code string) (lines []string) {
		for line := range strings.Lines(code) {
			lines = append(lines, commentStar().ReplaceAllString(strings.TrimSpace(line), ""))
		}
		return lines
	}
	old, updated := split(before), split(after)
	join := func(lines []string) string {
		if len(lines) > 1 && slices.ContainsFunc(lines[:len(lines)-1], func(line string) bool { return strings.Contains(line, "//") }) {
			return cut // on one line, the comment would swallow the rest
		}
		return oneLine(unwrap.Replace(strings.Join(lines, "\n")))
	}
	edits := []edit{{join(old), join(updated)}}
	for _, h := range diff.Hunks(old, updated) {
		edits = append(edits, edit{join(old[h.Old:h.OldEnd]), join(updated[h.New:h.NewEnd])})
	}
	return slices.DeleteFunc(edits, func(e edit) bool { return strings.HasSuffix(e.before, cut) || strings.HasSuffix(e.after, cut) })
}

var (
	commentStar = lazy.Regexp(`^\*(?: |$)`)
	version     = lazy.Regexp(`\d\.\d`)
	unwrap      = strings.NewReplacer("\n.", ".", "(\n", "(")
	// unusualOrder is that of modifiers, which an agent would copy.
	unusualOrder = lazy.Regexp(`\b(?:(?:final|static) (?:public|protected|private)|final static)\b`)
)

// cut ends code that is not whole.
const cut = "…"

func oneLine(code string) string { return text.OneLine(code, len(code)+1) }

func (e edit) isSmall() bool {
	return e.before != e.after && max(utf8.RuneCountInString(e.before), utf8.RuneCountInString(e.after)) <= maxCode
}

// shows reports whether an edit does what a lesson asks for.
func (e edit) shows(a applied) bool {
	count := func(code, label string) int {
		if a.Kind == lesson.Code && len(lex.Code(label)) == 1 {
			return len(slices.DeleteFunc(lex.Code(code), func(t lex.Token) bool { return t.Text != label }))
		}
		return strings.Count(code, strings.TrimPrefix(label, syntax.TagPrefix))
	}
	switch {
	case a.Kind == lesson.Line && syntax.IsCommentLabel(a.Remove):
		return strings.HasPrefix(e.before, "//") && e.after == ""
	case a.Kind == lesson.Line:
		return strings.ReplaceAll(e.before, " ", "") == strings.ReplaceAll(e.after, " ", "") && strings.HasPrefix(a.Remove, "missing space")
	case a.Becomes == lesson.Nothing:
		return e.after == ""
	case strings.HasPrefix(a.Add, syntax.TagPrefix) && version().MatchString(e.after): // which is out of date by now
		return false
	case a.Kind == lesson.Code && (e.before == "" || e.after == ""), a.Remove == syntax.TagPrefix+"@author": // which would name a person
		return false
	}
	return (a.Add == "" || count(e.after, a.Add) > count(e.before, a.Add)) && (a.Remove == "" || count(e.before, a.Remove) > count(e.after, a.Remove))
}

// cost is higher for a longer edit, and much higher for one that changes more or is no model to follow.
func (e edit) cost() int {
	cost := len(e.before) + len(e.after)
	for _, h := range diff.Hunks(lex.Texts(lex.All(e.before)), lex.Texts(lex.All(e.after))) {
		cost += 20 * (h.OldEnd - h.Old + h.NewEnd - h.New)
	}
	if isFragment(e.after) || unusualOrder().MatchString(e.after) {
		cost += maxCode
	}
	return cost
}

// isFragment reports whether code is only part of a statement or of a header.
func isFragment(code string) bool {
	if code == "" || code[0] == '@' {
		return false
	}
	return code[0] == '.' || strings.Count(code, "(") != strings.Count(code, ")") || !strings.ContainsAny(code[len(code)-1:], ";{}/")
}
