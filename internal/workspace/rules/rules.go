// Package rules keeps the rules that a team has written down: it reads and writes their
// files, makes a lesson of each, and tries it on its own examples. A rule is data, and
// nothing in it is run. The package does not know how a rule is made from an edit.
package rules

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/ragrev/ragrev-lsp/internal/history/thread"
	"github.com/ragrev/ragrev-lsp/internal/java/facts"
	"github.com/ragrev/ragrev-lsp/internal/java/syntax"
	"github.com/ragrev/ragrev-lsp/internal/lesson"
	"github.com/ragrev/ragrev-lsp/internal/lesson/pattern"
	"github.com/ragrev/ragrev-lsp/internal/workspace/config"
)

const (
	// Dir is the folder of the rules in a checkout.
	Dir = config.TeamDir + "/rules"
	// Extension ends their files' names.
	Extension = ".rule"

	// Confidence is that of what a team has said itself, which no threshold hides.
	Confidence = 1

	// proseKind is the kind of no node, so a rule that is only prose matches nothing.
	proseKind = "prose"
)

// A Rule is one file of Dir.
type Rule struct {
	// Name is the file's, without Extension.
	Name string
	// Say is the message. Severity is empty unless the rule has its own.
	Say, Severity string
	Category      lesson.Category
	// Paths and Except are patterns, as the team's include and exclude are.
	Paths, Except []string
	// Match is code with holes, or AnyPrefix and a kind of declaration. It is empty in a rule that is only prose.
	Match string
	// Fix is what the code becomes, or lesson.Nothing. Add and Remove are a declaration's modifiers or annotations.
	Fix, Add, Remove string
	// Where are guards, and Imports what the fix needs.
	Where, Imports []string
	// Caution says what to watch for in the fix.
	Caution  string
	Examples []Example

	// Lesson is what Parse makes of the rest.
	Lesson *lesson.Lesson
}

// An Example is code on which a rule is tried.
type Example struct {
	Code string
	// IsQuiet says that the rule must not flag it. Otherwise it must, and make Fixed of it unless that is nil.
	IsQuiet bool
	Fixed   *string
	// Path is where the code is taken to be, if that matters.
	Path string
	// Line is that of its heading, and FixedLine that of Fixed's.
	Line, FixedLine int
}

// File returns the rule's path in a checkout.
func (r *Rule) File() string { return path.Join(Dir, r.Name+Extension) }

// IsProse reports whether the rule flags nothing, and is only for models and agents to read.
func (r *Rule) IsProse() bool { return r.Match == "" }

// Covers reports whether the rule holds in a file.
func (r *Rule) Covers(file string) bool {
	return (&config.Team{Include: r.Paths, Exclude: r.Except}).Covers(file)
}

// Scope says in which files the rule holds, as in "in src, but not in src/old". It is empty for all.
func (r *Rule) Scope() string {
	var parts []string
	if len(r.Paths) > 0 {
		parts = append(parts, "in `"+strings.Join(r.Paths, "`, `")+"`")
	}
	if len(r.Except) > 0 {
		parts = append(parts, "outside `"+strings.Join(r.Except, "`, `")+"`")
	}
	return strings.Join(parts, ", ")
}

// MayMatch reports whether a text has the names of the methods that the rule looks for. It saves parsing those that do not.
func (r *Rule) MayMatch(content string) bool {
	return !slices.ContainsFunc(r.Lesson.Shape.Leaves(), func(leaf *pattern.Pattern) bool {
		// A static import leaves out the class, and other spellings of a comparison only its operators.
		return leaf.IsName() && (leaf.Kind == "type_identifier" || !syntax.Capitalised(leaf.Text)) && !strings.Contains(content, leaf.Text)
	})
}

// newLesson has its ID from the rule's name alone, so that dismissals and the baseline outlast an edit of the rule.
func (r *Rule) newLesson(request lesson.Request, guards []lesson.Guard, fix *lesson.Fix) *lesson.Lesson {
	l := &lesson.Lesson{
		ID: thread.NewKey("rule", r.Name)[:8], Aliases: []string{strings.ToLower(r.Name)}, Request: request, Actions: []string{"rule " + r.Name},
		Origin: lesson.FromRule, Basis: "written in " + r.File(), Category: cmp.Or(r.Category, lesson.Style), Caution: r.Caution, Guards: guards,
		Rules: []lesson.Rule{{Confidence: Confidence, UnverifiedConfidence: Confidence, Comment: r.Say}},
	}
	if fix != nil {
		l.Fixes = []lesson.Fix{*fix}
	}
	if len(r.Imports) > 0 && request.Kind == lesson.Declaration {
		l.Import = r.Imports[0]
	}
	if l.NamesCommonClass() {
		l.Guards = append(l.Guards, lesson.Guard{Fact: facts.Namesake, Values: []string{"yes"}, Not: true})
	}
	for _, e := range r.Examples {
		if e.Fixed != nil {
			before, after := changedLines(e.Code, *e.Fixed)
			l.Rules[0].Examples = append(l.Rules[0].Examples, lesson.Example{Path: r.File(), Line: e.Line, Before: before, After: after})
		}
	}
	return l
}

// changedLines leaves out the imports of two texts, and the lines with which both start or end.
func changedLines(before, after string) (_, _ string) {
	_, before = cutImports(before)
	_, after = cutImports(after)
	a, b := strings.Split(before, "\n"), strings.Split(after, "\n")
	for len(a) > 1 && len(b) > 0 && a[0] == b[0] {
		a, b = a[1:], b[1:]
	}
	for len(a) > 1 && len(b) > 0 && a[len(a)-1] == b[len(b)-1] {
		a, b = a[:len(a)-1], b[:len(b)-1]
	}
	return strings.Join(a, "\n"), strings.Join(b, "\n")
}
