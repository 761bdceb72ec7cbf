// Package suppress keeps what users have said they do not want to hear: dismissals
// and the baseline. A dismissal describes the request and the code, and needs no generated
// ID, so it holds in a memory that was learned later or by someone else. The
// baseline knows findings only by their IDs.
package suppress

import (
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/ragrev/ragrev-lsp/internal/base/diff"
	"github.com/ragrev/ragrev-lsp/internal/base/lazy"
	"github.com/ragrev/ragrev-lsp/internal/history/thread"
	"github.com/ragrev/ragrev-lsp/internal/java/lex"
)

// recognisable is the share of tokens that edited code must keep to stay dismissed.
const recognisable = 0.6

// A Request is what a finding asks for.
type Request struct {
	// Asks are the ways to tell the request, as in "+final". The first is its lesson's own.
	Asks []string `json:"asks"`
	// Of is the kind of declaration that a modifier is asked of.
	Of string `json:"of,omitempty"`
	// About are the names that code must have for the request to be made of it.
	About []string `json:"about,omitempty"`
}

// A Location is the code that a finding is about.
type Location struct {
	Path   string `json:"path,omitempty"`
	Member string `json:"member,omitempty"`
	// Code is the statement or the declaration's header; see Normalise.
	Code string `json:"code,omitempty"`
	// Site is the start of the part of Code that is meant. Empty is any part.
	Site string `json:"site,omitempty"`
	// Nth tells apart equal code in the file's members of one name, from 1. Zero is any of them.
	Nth int `json:"nth,omitempty"`
}

// A Dismissal silences a request at one location or, with none, everywhere.
type Dismissal struct {
	Request
	Location
	// Lesson is the ID of the lesson that made the request. A memory that has no such lesson goes by the request.
	Lesson string `json:"lesson,omitempty"`
	// Message is what was said, for whoever reads the file.
	Message string `json:"message"`
}

// Normalise returns code's tokens with one space between them.
func Normalise(code string) string { return strings.Join(lex.Texts(lex.Code(code)), " ") }

// Same reports whether two requests may be the same.
func (r Request) Same(other Request) bool {
	share := func(a, b []string) bool {
		return slices.ContainsFunc(a, func(s string) bool { return slices.Contains(b, s) })
	}
	mayShareCode := len(r.About) == 0 || len(other.About) == 0 || share(r.About, other.About)
	return r.Of == other.Of && share(r.Asks, other.Asks) && mayShareCode
}

// Silences reports whether a request is the one that was dismissed. It is
// stricter than Request.Same, since unrelated requests share keywords and symbols:
// both braces and try-with-resources add a "{".
func (d Dismissal) Silences(r Request) bool {
	if !d.Same(r) {
		return false
	}
	shared := slices.DeleteFunc(slices.Clone(d.Asks), func(ask string) bool { return !slices.Contains(r.Asks, ask) })
	switch {
	case slices.ContainsFunc(shared, hasName), len(d.About) > 0 && len(r.About) > 0:
		return true
	case len(d.About) > 0 || len(r.About) > 0:
		return false
	}
	return slices.Contains(shared, d.Asks[0]) && slices.Contains(shared, r.Asks[0]) && 2*len(shared) > min(len(d.Asks), len(r.Asks))
}

var word = lazy.Regexp(`\pL[\pL\pN_]*`)

func hasName(ask string) bool {
	return slices.ContainsFunc(word().FindAllString(ask, -1), func(s string) bool { return !lex.IsKeyword(s) })
}

// ID names a dismissal, so that it can be undone.
func (d Dismissal) ID() string {
	parts := slices.Concat([]string{d.Of, d.Path, d.Member, d.Code}, d.Asks, d.About)
	if d.Site != "" || d.Nth > 0 || d.Lesson != "" {
		parts = append(parts, d.Site, strconv.Itoa(d.Nth), d.Lesson)
	}
	return thread.NewKey(parts...)[:12]
}

// OneOf returns a test of whether a dismissal has the ID of one of some.
func OneOf(some []Dismissal) func(Dismissal) bool {
	ids := map[string]bool{}
	for _, d := range some {
		ids[d.ID()] = true
	}
	return func(d Dismissal) bool { return ids[d.ID()] }
}

// Everywhere reports whether the dismissal has no location.
func (d Dismissal) Everywhere() bool { return d.Location == Location{} }

// Surroundings tell what has become of dismissed code.
type Surroundings interface {
	// FileHas reports whether the file under review has some tokens; see Normalise.
	FileHas(code string) bool
	// HasMethod reports whether it has a method of some name.
	HasMethod(name string) bool
	// HasLeft reports whether code has left its own file. Out of a file that is still there only a method
	// moves: an import or a field that has gone was most likely deleted, and many files have its like.
	HasLeft(old Location, isMethod bool) bool
}

// Covers reports whether the dismissal's location is this one. Unchanged code may
// have moved to another file, or its member been renamed. Edited code is
// recognised in the same member, unless the file has the old code too. A copy is never covered.
func (d Dismissal) Covers(at Location, around Surroundings) bool {
	if d.Everywhere() {
		return true
	}
	sameName, sameMember := path.Base(d.Path) == path.Base(at.Path), d.Member == at.Member
	var isLike bool
	if d.Code == at.Code {
		isSameCopy := d.Nth == 0 || d.Nth == at.Nth
		isLike = isSameCopy && (sameMember || sameName && !around.FileHas(d.Member))
	} else {
		isLike = sameName && sameMember && !around.FileHas(d.Code) && diff.Similarity(strings.Fields(d.Code), strings.Fields(at.Code)) >= recognisable
	}
	return isLike && d.hasSiteOf(at) && (d.Path == at.Path || around.HasLeft(d.Location, around.HasMethod(d.Member)))
}

// hasSiteOf reports whether two locations mean the same part of a statement. Another
// memory may point at a little more or less of it, and an edit may have replaced it.
func (d Dismissal) hasSiteOf(at Location) bool {
	holds := func(whole, part string) bool { return part == "" || strings.Contains(" "+whole+" ", " "+part+" ") }
	return holds(at.Site, d.Site) || holds(d.Site, at.Site) || d.Code != at.Code && !holds(at.Code, d.Site)
}
