// Package catalogue writes out what a memory has learned: the list of its
// lessons, and the reasons for one. It does not know how they were learned.
package catalogue

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/dustin/go-humanize/english"

	"github.com/ragrev/ragrev-lsp/internal/base/text"
	"github.com/ragrev/ragrev-lsp/internal/lesson"
	"github.com/ragrev/ragrev-lsp/internal/review"
	"github.com/ragrev/ragrev-lsp/internal/review/report"
)

// A Catalogue is a list of lessons. Its JSON form is printed by `lessons`.
type Catalogue struct {
	Version int `json:"version"`
	// Threads is the size of the team's memory.
	Threads int     `json:"threads"`
	Lessons []Entry `json:"lessons"`

	// idle counts the team's lessons that are not in use.
	idle int
	// folded is nil until Folded is called.
	folded []Entry
}

// An Entry is one lesson.
type Entry struct {
	ID      string `json:"id"`
	Message string `json:"message"`
	// Where is the kind of code that it is about.
	Where      string          `json:"where"`
	Category   lesson.Category `json:"category"`
	Status     review.Status   `json:"status"`
	Starter    bool            `json:"starter,omitempty"`
	Written    bool            `json:"written,omitempty"`
	Confidence float64         `json:"confidence"`
	Changes    int             `json:"changes"`
	Reviewers  int             `json:"reviewers"`
	First      string          `json:"first,omitempty"`
	Last       string          `json:"last,omitempty"`
	Trend      lesson.Trend    `json:"trend,omitempty"`
	// Dismissed counts the places in which it was dismissed.
	Dismissed int       `json:"dismissed,omitempty"`
	Evidence  []Example `json:"evidence"`
	// Support says in a few words what a team's lesson rests on.
	Support string        `json:"support,omitempty"`
	Origin  lesson.Origin `json:"origin,omitempty"`

	point  string
	lesson *lesson.Lesson
	// variants are the lessons that make the same request of other code; see Folded.
	variants []Entry
}

// An Example is a past thread, or a place in the repository.
type Example struct {
	Comment  string `json:"comment"`
	Date     string `json:"date"`
	Reviewer string `json:"reviewer"`
	URL      string `json:"url"`
	Source   string `json:"source"`
	Before   string `json:"before"`
	// After is nil if the commented lines themselves stayed as they were.
	After *string `json:"after,omitempty"`
	// Place is empty for a thread; see review.Evidence.
	Place string `json:"place,omitempty"`
}

// InUse selects the team's lessons that are shown.
func InUse(l review.LessonInfo) bool { return !l.Starter && l.Status == review.Active }

// A Memory has lessons, as a review.Engine does.
type Memory interface {
	Lessons(context.Context, ...review.Status) ([]review.LessonInfo, error)
	Threads(context.Context) int
}

// Of lists the lessons of a memory that pass a test, those lately asked for most first.
func Of(ctx context.Context, e Memory, keep func(review.LessonInfo) bool) (*Catalogue, error) {
	lessons, err := e.Lessons(ctx)
	if err != nil {
		return nil, err
	}
	c := &Catalogue{Version: 1, Threads: e.Threads(ctx), Lessons: []Entry{}}
	for _, l := range lessons {
		if !l.Starter && !InUse(l) {
			c.idle++
		}
	}
	lessons = slices.DeleteFunc(lessons, func(l review.LessonInfo) bool { return !keep(l) })
	slices.SortStableFunc(lessons, func(a, b review.LessonInfo) int { return cmp.Compare(b.Tally.Asked, a.Tally.Asked) })
	for _, l := range lessons {
		c.Lessons = append(c.Lessons, newEntry(l, l.Evidence))
	}
	return c, nil
}

// Folded returns the lessons as people read them, each request once. One point may be
// several lessons, such as braces after `if` and after `for`; the first stands for the rest.
// The caller must not change the list.
func (c *Catalogue) Folded() []Entry {
	if c.folded == nil {
		c.folded = fold(c.Lessons)
	}
	return c.folded
}

func fold(entries []Entry) (folded []Entry) {
	type key struct {
		status         review.Status
		message, point string
	}
	listed := map[key]int{}
	var asked pointIndex[int]
	for _, e := range entries {
		byMessage, byPoint := key{status: e.Status, message: e.Message}, key{status: e.Status, point: e.point}
		i, isListed := listed[byMessage]
		if !isListed && !e.Starter && e.point != "" {
			i, isListed = listed[byPoint]
		}
		if !isListed && e.isFromRepository() { // which come last
			same := slices.DeleteFunc(asked.repeatedBy(e.lesson), func(other int) bool { return folded[other].Status != e.Status })
			if isListed = len(same) > 0; isListed {
				i = slices.Min(same)
			}
		}
		if isListed && e.Origin != lesson.FromRule { // each written rule has a file to name
			folded[i].variants = append(folded[i].variants, e)
			folded[i].Dismissed += e.Dismissed
		} else {
			i, folded = len(folded), append(folded, e)
			asked.add(e.lesson, i)
		}
		listed[byMessage], listed[byPoint] = i, i
	}
	return folded
}

func newEntry(l review.LessonInfo, evidence []review.Evidence) Entry {
	e := Entry{
		ID: l.ID, Message: text.OneLine(l.Title(), 200), Where: text.OneLine(l.Where(), 80), Category: l.Category, Status: l.Status, Starter: l.Starter,
		Confidence: report.Round(l.Confidence()), Changes: l.Tally.Changes, Reviewers: l.Tally.Reviewers,
		First: report.Day(l.Tally.First), Last: report.Day(l.Tally.Last), Trend: l.Trend, Dismissed: len(l.Dismissals), Evidence: examples(evidence),
		Origin: l.Origin, lesson: l.Lesson,
		point: l.Point, Written: isWritten(l),
	}
	if !l.Starter {
		e.Support = text.OneLine(l.Support(), 200)
	}
	return e
}

func examples(evidence []review.Evidence) []Example {
	all := []Example{}
	for _, e := range evidence {
		all = append(all, Example{e.Comment, report.Day(e.Date), e.Reviewer, e.URL, e.Source, e.Before, report.After(e), e.Place()})
	}
	return all
}

// Counts says in a few words how much evidence there is.
func (e Entry) Counts() string {
	parts := []string{cmp.Or(e.Support, lesson.Tally{Changes: e.Changes}.Support())}
	if e.Starter {
		parts[0] = "starter memory, " + english.Plural(e.Changes, "model-written example", "")
	} else if e.Reviewers > 0 {
		parts[0] += " by " + english.Plural(e.Reviewers, "reviewer", "")
	}
	if e.Last != "" {
		parts = append(parts, "last on "+e.Last)
	}
	if e.Trend != "" {
		parts = append(parts, string(e.Trend))
	}
	if e.Dismissed > 0 {
		parts = append(parts, "dismissed in "+english.Plural(e.Dismissed, "place", ""))
	}
	if e.Origin == lesson.FromReuse && len(e.variants) > 0 { // there may be a thousand
		parts = append(parts, fmt.Sprintf("and %d more, which `--format json` lists", len(e.variants)))
	} else {
		for _, v := range e.variants {
			if v.Where == e.Where {
				parts = append(parts, "also "+v.ID)
			} else {
				parts = append(parts, "also "+v.ID+" on "+v.Where)
			}
		}
	}
	if e.Status != review.Active {
		parts = append(parts, string(e.Status))
	}
	return string(e.Category) + ", " + strings.Join(parts, ", ")
}

// Idle returns how many of the team's lessons are not in use.
func (c *Catalogue) Idle() int { return c.idle }

// Heading says what the catalogue holds.
func (c *Catalogue) Heading() string {
	lessons := english.Plural(len(c.Folded()), "lesson", "")
	if len(c.Lessons) > 0 && c.Lessons[0].Starter {
		return lessons + " of the starter memory"
	}
	from := english.Plural(c.Threads, "review thread", "")
	if slices.ContainsFunc(c.Lessons, Entry.isFromRepository) {
		from = strings.TrimPrefix(from+", and from the code and its commits", "0 review threads, and from ")
	}
	if written := c.writtenCount(); written > 0 {
		lessons = english.Plural(written, "written rule", "") + ", and " + english.Plural(len(c.Folded())-written, "lesson", "")
	}
	return fmt.Sprintf("%s from %s", lessons, from)
}

// Title heads the catalogue as a document.
func (c *Catalogue) Title() string {
	if slices.ContainsFunc(c.Lessons, Entry.isFromRepository) {
		return "How we write Java"
	}
	return "What our reviewers ask for"
}

func (e Entry) isFromRepository() bool { return e.Origin.IsRepository() }

// Diff returns the example's code before and after.
func (e Example) Diff() []report.DiffLine { return report.Diff(e.Before, e.After) }

// Byline says when and by whom an example was written, or else where it is.
func (e Example) Byline() string {
	if e.Place != "" {
		return text.OneLine(strings.Trim(e.Place+", "+e.Date, ", "), 200)
	}
	return text.OneLine(strings.Trim(e.Date+", "+e.Reviewer, ", "), 100)
}
