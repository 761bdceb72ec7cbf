package review

import (
	"slices"
	"strings"
	"time"

	"github.com/dustin/go-humanize/english"

	"github.com/ragrev/ragrev-lsp/internal/base/text"
	"github.com/ragrev/ragrev-lsp/internal/history/thread"
	"github.com/ragrev/ragrev-lsp/internal/java/verify"
	"github.com/ragrev/ragrev-lsp/internal/lesson"
	"github.com/ragrev/ragrev-lsp/internal/review/brief"
	"github.com/ragrev/ragrev-lsp/internal/workspace/config"
	"github.com/ragrev/ragrev-lsp/internal/workspace/suppress"
)

// maxMessage is the most characters of a message, a draft's aside.
const maxMessage = 200

// Kind says where a finding comes from.
type Kind string

// The kinds of finding.
const (
	// Lesson is a request that reviewers made repeatedly, which this code has not met.
	Lesson Kind = "lesson"
	// Precedent is a past comment on similar code, or on this very method.
	Precedent Kind = "precedent"
	// Draft is a generated comment.
	Draft Kind = "draft"
)

// Severity says how much a finding asks for attention.
type Severity string

// The severities, from least to most.
const (
	Hint    Severity = "hint"
	Info    Severity = "info"
	Warning Severity = "warning"
	Error   Severity = "error"
)

// A Finding is one thing to say about a document. Its spans count bytes of the
// document's content. All its text is plain, and may hold anything.
type Finding struct {
	// ID stays the same when the code moves or the file is renamed.
	ID string
	// Aliases are the IDs that it may have had in a memory that was learned at another time.
	Aliases    []string
	Kind       Kind
	Category   lesson.Category
	Severity   Severity
	Confidence float64
	Span       text.Span
	// Method is the name of the enclosing member.
	Method   string
	Message  string
	Evidence []Evidence
	// Fix is in order and does not overlap. It is empty where there is none to offer.
	Fix []text.Edit
	// Caution makes the fix a suggestion, and says what to watch for. Without one the fix is automatic.
	Caution string
	// Footprint tells which other fixes can be made together with this one.
	Footprint verify.Footprint
	// Starter is set on what comes from the starter memory rather than the team.
	Starter bool
	// Dismissed is set on what a scope brought back.
	Dismissed bool

	// Lesson is the ID of a lesson, which Changes distinct changes were asked for. A precedent on other code has Changes too.
	Lesson  string
	Changes int
	// Support says in a few words what a team's lesson rests on.
	Support string
	// Learned is that lesson, and Rule the part of it that holds here. IsVerified says that the authors' edit fits here.
	Learned    *lesson.Lesson
	Rule       *lesson.Rule
	IsVerified bool
	// IsEcho is set on a nit that earlier files of the same review have already; see Echoes.
	IsEcho bool
	// Repeats are the further occurrences of the same request in the file. Only a nit has any.
	Repeats []Repeat

	// Similarity is that of a precedent's code to this code, from 0 to 1.
	Similarity float64
	// SameMethod is set on a precedent that was written on this very method.
	SameMethod bool
	// Outdated is set on such a precedent if the method has neither its lines nor those that answered it.
	Outdated bool
	// Model is the name of the generator that wrote a draft, or that chose a precedent.
	Model string
	// DrewOn names the lessons and declarations that a draft rests on, besides its Evidence.
	DrewOn []string

	// request and location are what a dismissal would record.
	request  suppress.Request
	location suppress.Location
	// replacing is the comment whose replacement is a draft's fix, or nil.
	replacing *brief.Comment
}

// A Repeat is another occurrence of a finding.
type Repeat struct {
	ID        string
	Aliases   []string
	Span      text.Span
	Message   string
	Fix       []text.Edit
	Caution   string
	Footprint verify.Footprint
	dismissed bool
	location  suppress.Location
}

// HasAutomaticFix reports whether the finding has a fix that can be made unseen.
func (f *Finding) HasAutomaticFix() bool { return len(f.Fix) > 0 && f.Caution == "" }

// Provenance says who wrote a draft and from what, as in "by gpt from Cart.total and 2 past comments".
func (f *Finding) Provenance() string {
	sources := slices.Clone(f.DrewOn)
	if len(f.Evidence) > 0 {
		sources = append(sources, english.Plural(len(f.Evidence), "past comment", ""))
	}
	if len(sources) == 0 {
		return "by " + f.Model
	}
	return "by " + f.Model + " from " + english.WordSeries(sources, "and")
}

// Occurrences returns the finding and each of its repeats as findings with no repeats.
func (f *Finding) Occurrences() []Finding {
	first := *f
	first.Repeats = nil
	all := []Finding{first}
	for _, r := range f.Repeats {
		one := first
		one.ID, one.Aliases, one.Span, one.Message, one.Fix, one.Method, one.location = r.ID, r.Aliases, r.Span, r.Message, r.Fix, r.location.Member, r.location
		one.Caution, one.Footprint, one.Dismissed = r.Caution, r.Footprint, r.dismissed
		all = append(all, one)
	}
	return all
}

// Evidence is a past thread or an example, as it is shown.
type Evidence struct {
	// Thread is the thread's key.
	Thread   string
	Comment  string
	Date     time.Time
	Reviewer string
	// URL is empty or an http or https link.
	URL    string
	Source string
	Path   string
	// Before is the commented code. After is what became of it if Changed, and may then be empty.
	Before, After string
	Changed       bool
	Outcome       thread.Outcome
	// IsExample says that it is a place in the repository, and no thread. Its Comment is then empty or a note, such
	// as a commit's subject, and unless Changed its code is in the form asked for. Only it has a Line and a Commit.
	IsExample bool   `json:",omitempty"`
	Line      int    `json:",omitempty"`
	Commit    string `json:",omitempty"`
}

// Reaches reports whether a finding is at a fail level. What a model wrote or chose never is, and "none" is reached by nothing.
func (f *Finding) Reaches(level string) bool {
	least := slices.Index(config.Severities, level)
	return f.Kind != Draft && f.Model == "" && least >= 0 && slices.Index(config.Severities, string(f.Severity)) >= least
}

// evidenceLines is the most lines of code that evidence shows on each side.
const evidenceLines = 8

// NewEvidence returns a thread as it is shown.
func NewEvidence(t *thread.Thread) Evidence {
	e := Evidence{
		Thread: t.Key, Comment: t.Comment, Date: t.Date, Reviewer: t.Reviewer, Source: t.Source, Path: t.Path,
		Before: t.Commented(), Outcome: t.Outcome(), URL: webLink(t.URL),
	}
	if t.Revision != nil && t.Revision.Changed {
		e.After, e.Changed = t.Revision.Lines, true
	}
	indent := text.CommonIndent(e.Before + "\n" + e.After)
	e.Before, e.After = shorten(text.Unindent(e.Before, indent)), shorten(text.Unindent(e.After, indent))
	return e
}

func shorten(code string) string {
	lines := strings.Split(strings.Trim(code, "\n"), "\n")
	if len(lines) > evidenceLines {
		lines = append(lines[:evidenceLines-1], "…")
	}
	return strings.Join(lines, "\n")
}
