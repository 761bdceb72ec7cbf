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
	Confidence float64         `json:"confidence"`
	Changes    int             `json:"changes"`
	Reviewers  int             `json:"reviewers"`
	First      string          `json:"first,omitempty"`
	Last       string          `json:"last,omitempty"`
	Trend      lesson.Trend    `json:"trend,omitempty"`
	// Dismissed counts the places in which it was dismissed.
	Dismissed int       `json:"dismissed,omitempty"`
	Evidence  []Example `json:"evidence"`
	// Also are the lessons that make the same request of other code.
	Also []Variant `json:"also,omitempty"`
	// Support says in a few words what it rests on.
	Support string `json:"support,omitempty"`
}

// A Variant is a lesson that is listed under another.
type Variant struct {
	ID      string `json:"id"`
	Where   string `json:"where"`
	Changes int    `json:"changes"`
}

// An Example is a past thread.
type Example struct {
	Comment  string `json:"comment"`
	Date     string `json:"date"`
	Reviewer string `json:"reviewer"`
	URL      string `json:"url"`
	Source   string `json:"source"`
	Before   string `json:"before"`
	// After is nil if the commented lines themselves stayed as they were.
	After *string `json:"after,omitempty"`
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
	listed := map[[2]string]int{}
	for _, l := range lessons {
		entry := newEntry(l, l.Evidence)
		// One point may be several lessons, such as braces after `if` and after `for`.
		keys := [][2]string{{string(l.Status), entry.Message}, {string(l.Status), cmp.Or(l.Point, l.ID)}}
		i, isListed := listed[keys[0]]
		if !isListed && !l.Starter {
			i, isListed = listed[keys[1]]
		}
		if isListed {
			c.Lessons[i].Also = append(c.Lessons[i].Also, Variant{entry.ID, entry.Where, entry.Changes})
			c.Lessons[i].Dismissed += entry.Dismissed
		} else {
			i, c.Lessons = len(c.Lessons), append(c.Lessons, entry)
		}
		listed[keys[0]], listed[keys[1]] = i, i
	}
	return c, nil
}

func newEntry(l review.LessonInfo, evidence []review.Evidence) Entry {
	return Entry{
		ID: l.ID, Message: text.OneLine(l.Title(), 200), Where: text.OneLine(l.Where(), 80), Category: l.Category, Status: l.Status, Starter: l.Starter,
		Confidence: report.Round(l.Confidence()), Changes: l.Tally.Changes, Reviewers: l.Tally.Reviewers,
		First: report.Day(l.Tally.First), Last: report.Day(l.Tally.Last), Trend: l.Trend, Dismissed: len(l.Dismissals), Evidence: examples(evidence),
		Support: l.Tally.Support(),
	}
}

func examples(evidence []review.Evidence) []Example {
	all := []Example{}
	for _, e := range evidence {
		all = append(all, Example{e.Comment, report.Day(e.Date), e.Reviewer, e.URL, e.Source, e.Before, report.After(e)})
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
	for _, v := range e.Also {
		parts = append(parts, "also "+v.ID+" on "+v.Where)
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
	if len(c.Lessons) > 0 && c.Lessons[0].Starter {
		return english.Plural(len(c.Lessons), "lesson", "") + " of the starter memory"
	}
	return fmt.Sprintf("%s from %s", english.Plural(len(c.Lessons), "lesson", ""), english.Plural(c.Threads, "review thread", ""))
}

// Diff returns the example's code before and after.
func (e Example) Diff() []report.DiffLine { return report.Diff(e.Before, e.After) }

// Byline says when and by whom an example was written.
func (e Example) Byline() string {
	return text.OneLine(strings.Trim(e.Date+", "+e.Reviewer, ", "), 100)
}
