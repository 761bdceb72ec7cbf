// Package lesson defines what is learned from repeated requests, and applies
// it: where a lesson fires, what it says there, and which fix it offers. Every
// lesson is data. The package does not know how lessons are learned or ranked.
package lesson

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/dustin/go-humanize/english"

	"github.com/ragrev/ragrev-lsp/internal/lesson/pattern"
)

// A Collection is what was learned from one history.
type Collection struct {
	// Lessons are in order of confidence.
	Lessons     []*Lesson   `json:"lessons"`
	Calibration Calibration `json:"calibration"`
}

// A Calibration fits a ranker's log-odds to one team; see rank.Calibrate.
type Calibration struct {
	Shift float64 `json:"shift"`
	Slope float64 `json:"slope"`
	// Trials is how many later changes it was fitted on. With none it is the default.
	Trials int `json:"trials"`
}

// An Origin is the sort of evidence that taught a lesson.
type Origin string

// The origins.
const (
	// FromReviews is a team's review history, with all its noise.
	FromReviews Origin = "reviews"
	// FromExamples is examples that were written to teach the lesson. It
	// holds whatever annotations the code has.
	FromExamples Origin = "examples"
	// FromCustom is an either-or choice on which the team's code has taken a side.
	FromCustom Origin = "custom"
	// FromMigration is what the team's commits keep replacing, or have removed.
	FromMigration Origin = "migration"
	// FromReuse is a helper or a constant that the team's code has.
	FromReuse Origin = "reuse"
	// FromRule is a rule that the team wrote.
	FromRule Origin = "rule"
)

// IsStated reports whether such a lesson's guards state where it applies. Those of one from reviews only describe where it was asked for.
func (o Origin) IsStated() bool { return o == FromExamples || o == FromRule || o.IsRepository() }

// IsRepository reports whether such a lesson is learned from a repository's code and commits.
func (o Origin) IsRepository() bool { return o == FromCustom || o == FromMigration || o == FromReuse }

// A Lesson is a request that reviewers made repeatedly and authors acted on.
type Lesson struct {
	ID string `json:"id"`
	Request
	Origin   Origin   `json:"origin"`
	Category Category `json:"category"`
	// Point names the starter or catalogue point that it comes from, and Opposite the one that asks for the reverse.
	Point    string `json:"point,omitempty"`
	Opposite string `json:"opposite,omitempty"`
	// AskedAs is a regular expression that matches, whatever the case, a comment on one of its sites that asks for it.
	AskedAs string `json:"asked_as,omitempty"`
	// Reason says why it is asked for, in one clause.
	Reason string `json:"reason,omitempty"`
	// Basis is the support, in a few words, of a lesson that has no Tally, as in "replaced in 6 commits by 3 authors".
	Basis string `json:"basis,omitempty"`
	// EnforcedBy names the tool of the build that checks it already. Such a lesson is listed, but makes no finding.
	EnforcedBy string `json:"enforced_by,omitempty"`
	// Aliases are the IDs that it could have had, and may have in a memory that was learned at another time.
	Aliases []string `json:"aliases,omitempty"`
	// FormerNames are the names in the targets of the released lessons that it succeeds, by which dismissals know those.
	FormerNames []string `json:"former_names,omitempty"`
	// FormerAsks are the Asks of the learned lessons that a known point took the place of, by which baselines know those.
	FormerAsks []string `json:"former_asks,omitempty"`
	// Actions are the request's Action, and then the other ways to describe the same edits.
	Actions []string `json:"actions"`
	// MendsOnlyFlaw says that its fixes change behaviour only where that is at fault. Caution says what else they may change.
	MendsOnlyFlaw bool   `json:"mends_only_flaw,omitempty"`
	Caution       string `json:"caution,omitempty"`
	// Guards hold wherever it fires. Of Rules, at most one holds at any site.
	Guards []Guard `json:"guards,omitempty"`
	Rules  []Rule  `json:"rules"`
	// Annotations are those that the evidence had; see facts.Site.Annotations.
	Annotations []string `json:"annotations,omitempty"`
	Fixes       []Fix    `json:"fixes,omitempty"`
	// Substitute is set on a migration and on a reuse.
	Substitute *Substitute `json:"substitute,omitempty"`
	// Import is what authors imported for an annotation that is asked for.
	Import string `json:"import,omitempty"`
	// SuppressedBy are the keys of @SuppressWarnings that turn it off, besides its ID and "all".
	SuppressedBy []string `json:"suppressed_by,omitempty"`
	// ObsoleteFrom is the first Java release that does not have the flaw, or 0.
	ObsoleteFrom int   `json:"obsolete_from,omitempty"`
	Tally        Tally `json:"tally"`
	Trend        Trend `json:"trend,omitempty"`
	// Retired is set once the team asks for the opposite more.
	Retired bool `json:"retired,omitempty"`
}

// A Trend compares the newest quarter of a history's comments with the rest. It is empty without dates.
type Trend string

// The trends.
const (
	Rising Trend = "rising"
	Steady Trend = "steady"
	Fading Trend = "fading"
)

// A Rule is the part of a lesson where some further guards hold, with its own evidence and confidence.
type Rule struct {
	Guards []Guard `json:"guards,omitempty"`
	Tally  Tally   `json:"tally"`
	// Confidence is the chance that a reviewer will ask. UnverifiedConfidence is
	// that chance at a site where no fix passes its checks.
	Confidence           float64 `json:"confidence"`
	UnverifiedConfidence float64 `json:"unverified_confidence"`
	// NeedsFix says that it fires only where one of the lesson's fixes matches.
	NeedsFix bool `json:"needs_fix,omitempty"`
	// Features are what the ranker computed Confidence from.
	Features Features `json:"features"`
	// Comment is the clearest one that could be said of other code, if any could.
	Comment string `json:"comment,omitempty"`
	// Why is a sentence that gives the reason, unless Comment has one.
	Why string `json:"why,omitempty"`
	// Threads are the best of the evidence, by their IDs.
	Threads []int64 `json:"threads"`
	// Examples are the evidence that is no review thread, best first.
	Examples []Example `json:"examples,omitempty"`
}

// An Example is a place in a repository that bears a lesson out. It names no person.
type Example struct {
	// Path and Line, which is from 1 or else 0, are as of Commit.
	Path   string    `json:"path,omitempty"`
	Line   int       `json:"line,omitempty"`
	Commit string    `json:"commit,omitempty"`
	Date   time.Time `json:"date,omitzero"`
	// Note says in one line what it shows, such as a commit's subject.
	Note string `json:"note,omitempty"`
	// Before is code that was replaced, if any was, and After is code in the form asked for.
	Before string `json:"before,omitempty"`
	After  string `json:"after,omitempty"`
}

// A Tally is the evidence for and against.
type Tally struct {
	// Changes were asked, by Reviewers.
	Changes   int `json:"changes"`
	Reviewers int `json:"reviewers"`
	// Unasked further changes were seen to make the edit between their revisions.
	Unasked int       `json:"unasked,omitempty"`
	First   time.Time `json:"first,omitzero"`
	Last    time.Time `json:"last,omitzero"`

	// The rest are numbers of changes, each counting for less as it ages: those
	// that were asked, that merged such code as it was, that made the
	// edit before they merged, and that merged code in the form asked for.
	Asked    float64 `json:"asked"`
	Passed   float64 `json:"passed"`
	Mended   float64 `json:"mended,omitempty"`
	Complied float64 `json:"complied"`
}

// Support says in a few words what a team's history shows of a lesson.
func (t Tally) Support() string {
	switch {
	case t.Changes > 0:
		return "asked in " + english.Plural(t.Changes, "change", "")
	case t.Unasked > 0:
		return "mended unasked in " + english.Plural(t.Unasked, "change", "")
	}
	return "never asked for"
}

// Features are measures of a rule's evidence, each from 0 to 1. Package rank defines most of them.
type Features struct {
	// AskRate is the share of the changes with such code in which a reviewer asked.
	AskRate float64 `json:"ask_rate"`
	// MendRate is the share in which the author made the edit before merging, asked or not.
	MendRate float64 `json:"mend_rate,omitempty"`
	// Searched grows with the number of guards that were picked from many, any of which may be chance.
	Searched float64 `json:"searched,omitempty"`
	// ComplianceRate is the share of recently merged sites that are in the form asked for.
	ComplianceRate float64 `json:"compliance_rate"`
	// Agreement is the share of the comments that use their commonest distinctive word.
	Agreement float64 `json:"agreement"`
	// DisputeRate is how often the opposite is asked for, as a share of how often this is.
	DisputeRate float64 `json:"dispute_rate"`
}

// A Fix is one edit that authors made in the same way.
type Fix struct {
	Before pattern.Run `json:"before"`
	After  pattern.Run `json:"after"`
	// Guards hold of Before's holes.
	Guards []Guard `json:"guards,omitempty"`
	// Rule is the number, from 1, of the only rule that it is for, or 0.
	Rule int `json:"rule,omitempty"`
	// Imports are what the authors imported for it, as in "static java.util.Objects.hash".
	Imports []string `json:"imports,omitempty"`
}

// AddFixesOfCases adds the fixes of some rules that are about to be appended to the lesson's, perhaps not for the first time.
func (l *Lesson) AddFixesOfCases(fixes []Fix) {
	for _, fix := range fixes {
		if fix.Rule > 0 {
			fix.Rule += len(l.Rules)
		} else if len(l.Rules) > 0 {
			continue // it is for every rule, and is there already
		}
		l.Fixes = append(l.Fixes, fix)
	}
}

// HasID reports whether an ID names the lesson.
func (l *Lesson) HasID(id string) bool { return id == l.ID || slices.Contains(l.Aliases, id) }

// Named returns the lessons that have an ID or, if none has, those of which it is an alias.
func Named(lessons []*Lesson, id string) []*Lesson {
	named := slices.DeleteFunc(slices.Clone(lessons), func(l *Lesson) bool { return !l.HasID(id) })
	if own := slices.DeleteFunc(slices.Clone(named), func(l *Lesson) bool { return l.ID != id }); len(own) > 0 {
		return own
	}
	return named
}

// Support says in a few words what the lesson rests on.
func (l *Lesson) Support() string {
	support := cmp.Or(l.Basis, l.Tally.Support())
	if l.EnforcedBy != "" {
		return support + "; left to " + l.EnforcedBy + ", which enforces it"
	}
	return support
}

// Best returns the lesson's most confident rule.
func (l *Lesson) Best() *Rule {
	best := &l.Rules[0]
	for i := range l.Rules {
		if l.Rules[i].Confidence > best.Confidence {
			best = &l.Rules[i]
		}
	}
	return best
}

// Confidence returns that of the lesson's best rule.
func (l *Lesson) Confidence() float64 { return l.Best().Confidence }

// Opposes reports whether two lessons undo each other.
func (l *Lesson) Opposes(other *Lesson) bool {
	// The point of a migration only groups its forms.
	if l.Point != "" && other.Point != "" && l.Origin != FromMigration && other.Origin != FromMigration {
		return l.Opposite == other.Point || other.Opposite == l.Point
	}
	isSwapped := l.Add == other.Remove && l.Remove == other.Add
	if l.Kind.IsDetail() && l.Becomes != "" {
		isSwapped = l.Becomes == other.Remove && l.Remove == other.Becomes
	}
	if l.Kind != Code || other.Kind != Code {
		return l.Kind == other.Kind && isSwapped && l.Key() == other.Key()
	}
	addsWhatIsRemoved := func(a, b *Lesson) bool { return a.Add != "" && a.Add == b.Remove }
	hasSameRole := l.Role != "" && l.Role == other.Role
	if hasSameRole && (addsWhatIsRemoved(l, other) || addsWhatIsRemoved(other, l)) {
		return true
	}
	// If their tokens are swapped, one may describe a larger piece of code than the other.
	mayNest := isSwapped && l.Add+l.Remove != ""
	same := func(a, b pattern.Run) bool {
		x, y := outline(a), outline(b)
		return x == y || mayNest && (strings.Contains(x, y) || strings.Contains(y, x))
	}
	return slices.ContainsFunc(l.Fixes, func(x Fix) bool {
		isRewrite := len(x.After) > 0 && outline(x.Before) != outline(x.After)
		return isRewrite && slices.ContainsFunc(other.Fixes, func(y Fix) bool {
			return len(y.After) > 0 && same(x.Before, y.After) && same(x.After, y.Before)
		})
	})
}

// SharesFix reports whether two lessons offer the same edit of the same code.
func (l *Lesson) SharesFix(other *Lesson) bool {
	return slices.ContainsFunc(l.Fixes, func(x Fix) bool {
		return slices.ContainsFunc(other.Fixes, func(y Fix) bool {
			return outline(x.Before) == outline(y.Before) && outline(x.After) == outline(y.After)
		})
	})
}

// outline writes a run with all its holes alike.
func outline(r pattern.Run) string {
	var out strings.Builder
	for _, leaf := range r.Leaves() {
		out.WriteString(" " + cmp.Or(leaf.Text, "$") + " ")
	}
	return out.String()
}
