// Package reuse learns the helpers and the constants that a team's code really uses, so that new code
// which repeats one can be told. Package lesson decides whether a site can call one; this only chooses them.
package reuse

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"
	"github.com/dustin/go-humanize/english"

	"github.com/ragrev/ragrev-lsp/internal/base/progress"
	"github.com/ragrev/ragrev-lsp/internal/history/repo"
	"github.com/ragrev/ragrev-lsp/internal/history/thread"
	"github.com/ragrev/ragrev-lsp/internal/java/decl"
	"github.com/ragrev/ragrev-lsp/internal/java/facts"
	"github.com/ragrev/ragrev-lsp/internal/java/lex"
	"github.com/ragrev/ragrev-lsp/internal/java/syntax"
	"github.com/ragrev/ragrev-lsp/internal/lesson"
	"github.com/ragrev/ragrev-lsp/internal/lesson/pattern"
	"github.com/ragrev/ragrev-lsp/internal/lesson/survey"
)

const (
	// maxConstants and maxHelpers bound the lessons. The most used are kept.
	maxConstants, maxHelpers = 1000, 500
	// minUses is how often a member must be used, and minUsers by how many other files for it to be offered outside its own.
	minUses, minUsers = 2, 2
	// usesPerCopy is how many uses there must be for each copy that the code has today.
	usesPerCopy = 3
	// confidence is below the threshold, since too few of these findings have been shown to be wanted. A team can switch them on.
	confidence = 0.07
)

// A member is a helper or a constant.
type member struct {
	file *survey.File
	// class is the full name of its owner.
	class, name string
	// offset and line are those of its name, and end is where a helper ends.
	offset, line, end int
	// ownUses are those in its own file, and otherUses those in the other files, which users counts.
	ownUses, otherUses, users int
}

func (m *member) uses() int { return m.ownUses + m.otherUses }

func (m *member) isShared() bool { return m.users >= minUsers }

func byUse(a, b *member) int {
	return cmp.Or(b.users-a.users, b.uses()-a.uses(), strings.Compare(a.class, b.class), strings.Compare(a.name, b.name))
}

// A census is what one pass over the tokens of today's code shows.
type census struct {
	*survey.Survey
	repo *repo.Repository
	// qualified has the files that write "Class.member", and literals those that write a distinctive literal, once for each time.
	qualified map[[2]string][]*survey.File
	literals  map[string][]*survey.File
	constants []*constant
	helpers   []*member
}

// Learn returns a lesson for each helper and constant worth offering, and notes on what it left out.
func Learn(ctx context.Context, r *repo.Repository, reporter progress.Reporter) (lessons []*lesson.Lesson, notes []string, err error) {
	today, err := survey.Of(ctx, r)
	if err != nil {
		return nil, nil, err
	}
	c := &census{Survey: today, repo: r, qualified: map[[2]string][]*survey.File{}, literals: map[string][]*survey.File{}}
	task := reporter.Start("Finding helpers and constants", int64(len(today.Files)), progress.Items)
	defer task.Done()
	for _, f := range today.Files {
		source, err := survey.Text(ctx, r, f.Blob)
		if err != nil {
			return nil, nil, err
		}
		c.read(f, source)
		task.Add(1)
	}
	helpers, areHelpersCut, err := c.helperLessons(ctx)
	if err != nil {
		return nil, nil, err
	}
	constants := c.constantLessons()
	if areHelpersCut {
		notes = append(notes, fmt.Sprintf("Only the %d most used helpers are offered for reuse.", maxHelpers))
	}
	if len(constants) > maxConstants {
		constants, notes = constants[:maxConstants], append(notes, fmt.Sprintf("Only the %s most used constants are offered for reuse.", humanize.Comma(maxConstants)))
	}
	if len(r.Files) > len(today.Files) {
		notes = append(notes, fmt.Sprintf("Migrations and reuse go by the %s files that changed last.", humanize.Comma(survey.MaxFiles)))
	}
	return append(helpers, constants...), notes, nil
}

func (c *census) read(f *survey.File, source string) {
	tokens := lex.Code(source)
	words := map[string]int{}
	for i, t := range tokens {
		switch {
		case t.Kind == lex.Word && i >= 2 && tokens[i-1].Kind == lex.Symbol && isQualifier(tokens[i-2], tokens[i-1]):
			key := [2]string{tokens[i-2].Text, t.Text}
			c.qualified[key] = append(c.qualified[key], f)
			words[t.Text]++
		case t.Kind == lex.Word:
			words[t.Text]++
		case isDistinctive(t):
			c.literals[t.Text] = append(c.literals[t.Text], f)
		}
	}
	line, counted := 1, 0
	memberAt := func(name lex.Token) *member {
		line, counted = line+strings.Count(source[counted:name.Start], "\n"), name.Start
		return &member{file: f, name: name.Text, offset: name.Start, line: line, ownUses: words[name.Text] - 1}
	}
	var owners []owner
	depth := 0
	for i, t := range tokens {
		switch {
		case t.Text == "{":
			depth++
		case t.Text == "}":
			depth--
			owners = slices.DeleteFunc(owners, func(o owner) bool { return o.depth >= depth })
		case lex.StartsType(tokens, i) && i+1 < len(tokens) && syntax.Capitalised(tokens[i+1].Text):
			outer := f.Package
			if len(owners) > 0 {
				outer = owners[len(owners)-1].name
			}
			owners = append(owners, owner{decl.Qualify(outer, tokens[i+1].Text), depth})
		case len(owners) == 0 || depth != owners[len(owners)-1].depth+1 || t.Kind != lex.Word:
		case isConstantAt(tokens, i):
			c.addConstant(owners[len(owners)-1].name, memberAt(t), tokens[i+2].Text)
		case helperEnd(tokens, i) > 0:
			m := memberAt(t)
			m.class, m.end = owners[len(owners)-1].name, helperEnd(tokens, i)
			c.helpers = append(c.helpers, m)
		}
	}
}

// An owner is a class around a token, with the depth of braces at which it is declared.
type owner struct {
	name  string
	depth int
}

func isQualifier(class, separator lex.Token) bool {
	return (separator.Text == "." || separator.Text == "::") && syntax.Capitalised(class.Text)
}

// findUsers leaves out tests for a member of the main code, and files that must mean another class of the same name.
// It goes from each file to what that can see, since each of a thousand modules may have its own Util.check.
func (c *census) findUsers(members []*member) {
	bySpelling := map[[2]string]map[string][]*member{} // and then by an import that would show them
	for _, m := range members {
		spelling := [2]string{decl.SimpleName(m.class), m.name}
		if bySpelling[spelling] == nil {
			bySpelling[spelling] = map[string][]*member{}
		}
		for _, imported := range []string{m.file.Class(), m.file.Package + ".*"} {
			bySpelling[spelling][imported] = append(bySpelling[spelling][imported], m)
		}
	}
	for spelling, byImport := range bySpelling {
		var seen []*member
		for i, f := range c.qualified[spelling] {
			isNewFile := i == 0 || f != c.qualified[spelling][i-1]
			if isNewFile {
				seen = seenFrom(f, byImport)
			}
			for _, m := range seen {
				if m.otherUses++; isNewFile {
					m.users++
				}
			}
		}
	}
}

func seenFrom(f *survey.File, byImport map[string][]*member) (seen []*member) {
	add := func(imported string) {
		for _, m := range byImport[imported] {
			if f != m.file && f.IsTest == m.file.IsTest && !slices.Contains(seen, m) {
				seen = append(seen, m)
			}
		}
	}
	add(f.Package + ".*")
	for _, imported := range f.Imports {
		for name := strings.TrimPrefix(imported, "static "); name != ""; name = name[:max(strings.LastIndexByte(name, '.'), 0)] {
			add(name)
		}
	}
	return seen
}

// isOffered reports whether a member's annotations leave it for anyone to use.
func isOffered(headers ...decl.Header) bool {
	return !slices.ContainsFunc(headers, func(h decl.Header) bool {
		return slices.Contains(h.Annotations, "Deprecated") || slices.Contains(h.Annotations, "VisibleForTesting")
	})
}

// newLesson offers a member of the main code only there, since a test may spell out what it expects on purpose.
func (c *census) newLesson(m *member, point, comment string, fix lesson.Fix, reused lesson.Reused, declaration string) *lesson.Lesson {
	symbol := lesson.SymbolOf(m.class, m.name)
	reused.IsLocal = !m.isShared()
	s := &lesson.Substitute{Needs: []lesson.Symbol{symbol}, Roots: []string{m.file.Root}, Reused: &reused}
	basis := fmt.Sprintf("%s is used %s in its file", symbol.Short(), english.Plural(m.ownUses, "time", ""))
	if !reused.IsLocal {
		s.Roots = c.Roots(m.class)
		basis = fmt.Sprintf("%s is used in %d other files", symbol.Short(), m.users)
	}
	request := lesson.Request{Target: lesson.Target{Shape: fix.Before}, Kind: lesson.Code, Add: symbol.Short()}
	example := lesson.Example{Path: m.file.Path, Line: m.line, Commit: c.repo.Commit, Date: m.file.Changed, Note: "The declaration of " + symbol.Short(), After: declaration}
	return &lesson.Lesson{
		ID:      thread.NewKey(append([]string{"reuse", m.file.Root, string(symbol)}, reused.Params...)...)[:8],
		Request: request, Actions: []string{request.Action()}, Origin: lesson.FromReuse, Category: lesson.Style, Point: point, Basis: basis,
		Caution: "Check that this is meant to follow `" + symbol.Short() + "` when that changes.", Substitute: s, Fixes: []lesson.Fix{fix},
		Guards: []lesson.Guard{{Fact: facts.Test, Values: []string{"yes"}, Not: !m.file.IsTest}},
		Rules:  []lesson.Rule{{Confidence: confidence, UnverifiedConfidence: confidence, Comment: comment, Examples: []lesson.Example{example}}},
	}
}

// use returns the template of code that uses a member.
func use(m *member, format string) pattern.Run {
	run, _ := pattern.Parse(fmt.Sprintf(format, lesson.SymbolOf(m.class, m.name).Short())) // nil for a name such as "$1"
	return run
}
