// Package thread defines the record of a past review. It knows nothing of
// where records come from or how they are kept.
package thread

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/ragrev/ragrev-lsp/internal/base/text"
	"github.com/ragrev/ragrev-lsp/internal/java/stub"
)

// MaxComment is the size limit of a review comment, in bytes.
const MaxComment = 64 << 10

// Outcome says what became of a reviewer's request.
type Outcome string

// The outcomes.
const (
	Unknown  Outcome = "unknown"
	Fixed    Outcome = "fixed"
	Declined Outcome = "declined"
)

// A Thread is a reviewer's opening comment, the code it was about, and what
// became of that code. All code is UTF-8 with "\n" line ends.
type Thread struct {
	// ID is the thread's number in one store.
	ID int64 `json:"-"`
	// Key identifies the thread in every store; see NewKey.
	Key      string    `json:"key"`
	Source   string    `json:"-"`
	Change   string    `json:"change,omitempty"`
	Reviewer string    `json:"reviewer,omitempty"`
	Date     time.Time `json:"date,omitzero"`
	URL      string    `json:"url,omitempty"`
	Path     string    `json:"path,omitempty"`
	Comment  string    `json:"comment"`
	// Verbatim is what the reviewer wrote when that was only "same here";
	// Comment is then the comment that they meant.
	Verbatim string `json:"verbatim,omitempty"`

	// Member names the enclosing member, as in "Outer.Inner.load".
	Member string `json:"member,omitempty"`
	// Code is the whole lines of the enclosing member.
	Code string `json:"code"`
	// Line and EndLine are the first and last commented lines of Code, from 1.
	// Both are 0 when the comment is about all of it.
	Line    int `json:"line,omitempty"`
	EndLine int `json:"end_line,omitempty"`
	// Selection is the text that the reviewer marked, if less than a line.
	Selection string `json:"selection,omitempty"`
	// Suggestion is the reviewer's exact replacement for the commented lines.
	Suggestion *string `json:"suggestion,omitempty"`

	// Revision is nil until the change is merged.
	Revision *Revision `json:"revision,omitempty"`
	// Replies are the author's answers, oldest first.
	Replies []Reply `json:"replies,omitempty"`

	// File is the whole reviewed file and Offset the number of its lines before
	// Code. File is empty when the source had only the member, and when the
	// store was not asked for files.
	File   string `json:"file,omitempty"`
	Offset int    `json:"offset,omitempty"`
	// World is what File could see of its project, where the source had the commit.
	World *stub.Set `json:"-"`

	// Embedding is set only on the way into and out of an exported memory.
	Embedding *Embedding `json:"-"`
}

// An Embedding is what one encoder made of a thread's member and of its commented lines.
type Embedding struct {
	Encoder       string
	Method, Lines []float32
}

// A Revision is a thread's code as it was merged.
type Revision struct {
	Date time.Time `json:"date,omitzero"`
	// Code is the member as merged, and empty if it was removed.
	Code string `json:"code"`
	// Lines is what stands in place of the commented lines.
	Lines string `json:"lines"`
	// Changed says whether the commented lines were edited.
	Changed bool `json:"changed"`
	// File is the whole merged file; see Thread.File.
	File string `json:"file,omitempty"`
}

// A Reply is the gist of an answer to a comment. Its words are not kept.
type Reply struct {
	Date    time.Time `json:"date,omitzero"`
	Outcome Outcome   `json:"outcome"`
}

// NewKey derives a key from the facts that identify a thread at its source.
func NewKey(facts ...string) string {
	joined := make([]byte, 0, 512)
	for _, fact := range facts {
		joined = append(append(strconv.AppendInt(joined, int64(len(fact)), 10), ':'), fact...)
	}
	sum := sha256.Sum256(joined)
	return hex.EncodeToString(sum[:10])
}

// Commented returns the lines that the comment is about.
func (t *Thread) Commented() string {
	if t.Line == 0 {
		return t.Code
	}
	return text.NewLines(t.Code).Range(t.Line-1, t.EndLine-1)
}

// Outcome weighs the merged code against the replies. Lines are often edited
// for other reasons, so an outright refusal counts for more than an edit; and
// a request may be met elsewhere, so "done" counts without one.
func (t *Thread) Outcome() Outcome {
	for _, reply := range slices.Backward(t.Replies) {
		if reply.Outcome != Unknown {
			return reply.Outcome
		}
	}
	switch {
	case t.Revision == nil:
		return Unknown
	case t.Revision.Changed:
		return Fixed
	case len(t.Replies) > 0 && t.Revision.Code == t.Code:
		return Declined // answered, and merged as it was
	default:
		return Unknown
	}
}

// Known reports whether something of this date was known before until. A zero
// until is no limit, and what has no date cannot be shown to be known.
func Known(date, until time.Time) bool {
	return until.IsZero() || !date.IsZero() && date.Before(until)
}

// Rewind takes out of the thread what was not known before until, and reports
// whether the comment itself was.
func (t *Thread) Rewind(until time.Time) bool {
	if t.Revision != nil && !Known(t.Revision.Date, until) {
		t.Revision = nil
	}
	if late := func(r Reply) bool { return !Known(r.Date, until) }; slices.ContainsFunc(t.Replies, late) {
		t.Replies = slices.DeleteFunc(slices.Clone(t.Replies), late)
	}
	return Known(t.Date, until)
}

// MemberName returns the last part of Member.
func (t *Thread) MemberName() string { return t.Member[strings.LastIndexByte(t.Member, '.')+1:] }

// A Record is what a source gives and the store keeps in one piece: a change
// on a forge, or a row of a file.
type Record struct {
	// Key identifies the record within its source.
	Key string `json:"key"`
	// Version differs whenever the record does, so an unchanged one is not read again.
	Version   string     `json:"version"`
	Threads   []Thread   `json:"threads,omitempty"`
	Additions []Addition `json:"additions,omitempty"`
	// Partial marks a record that leaves out what came after some date. Storing
	// it removes nothing.
	Partial bool `json:"-"`
}

// An Addition is the code that a reviewed change added to one file, commented
// on or not. What passed review is the evidence against a lesson.
type Addition struct {
	Change string    `json:"change"`
	Path   string    `json:"path"`
	Date   time.Time `json:"date"`
	// Merged tells the code as merged from the code as first reviewed.
	Merged bool `json:"merged,omitempty"`
	// Lines are the added lines of File, as first and last of each run, from 1.
	Lines [][2]int `json:"lines"`
	File  string   `json:"file"`
	// World is as a thread's.
	World *stub.Set `json:"-"`
}

// Key identifies the addition in every store.
func (a *Addition) Key() string {
	return NewKey(a.Change, a.Path, fmt.Sprint(a.Date.Unix(), a.Merged, a.Lines))
}

// A Change is a reviewed change, as a store lists it.
type Change struct {
	// ID is its number in one store, and Name what its threads call it.
	ID   int64
	Name string
	// Date is when it was first reviewed, and Last the date of its newest code.
	Date, Last time.Time
	Merged     bool
}
