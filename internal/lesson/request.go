package lesson

import (
	"strings"

	"github.com/ragrev/ragrev-lsp/internal/base/text"
	"github.com/ragrev/ragrev-lsp/internal/java/facts"
	"github.com/ragrev/ragrev-lsp/internal/java/syntax"
	"github.com/ragrev/ragrev-lsp/internal/lesson/pattern"
)

// A Target is the kind of code that a request is made of.
type Target struct {
	// Role is empty for any; see syntax.Node.Role.
	Role  string      `json:"role,omitempty"`
	Shape pattern.Run `json:"shape"`
	// Given is empty, or a premise that the node must meet too, as in "field of type `Logger`".
	Given string `json:"given,omitempty"`
}

// Key is equal for equal targets.
func (t Target) Key() string { return t.Role + " " + t.Shape.Key() + t.Given }

// Match returns the site at a node, if the node is such code.
func (t Target) Match(f *syntax.File, n *syntax.Node) (facts.Site, bool) {
	if t.Role != "" && !hasRole(n, t.Role) {
		return facts.Site{}, false
	}
	covered, holes := t.Shape.Match(n)
	return facts.Site{File: f, Node: n, Holes: holes}, covered != nil && t.isGiven(n)
}

func hasRole(n *syntax.Node, role string) bool {
	kind, field, _ := strings.Cut(role, ".")
	return n.Field == field && n.Parent.Is(kind)
}

// A Request is what reviewers ask to be done to a target.
type Request struct {
	Target
	Kind Kind `json:"kind"`
	// Remove and Add are tokens in a request about code, and otherwise labels; see syntax.File.Labels.
	Remove string `json:"remove,omitempty"`
	Add    string `json:"add,omitempty"`
	// Becomes is set in their place if code is only rearranged, or deleted. In a detail, it is the label that replaces Remove.
	Becomes string `json:"becomes,omitempty"`
}

// Nothing is what deleted code becomes.
const Nothing = "nothing"

// Action returns the request without its target, as in "-public +private".
func (r Request) Action() string {
	var parts []string
	for i, part := range []string{r.Remove, r.Add, r.Becomes} {
		if part != "" {
			parts = append(parts, "-+="[i:i+1]+part)
		}
	}
	return strings.Join(parts, " ")
}

// Ask is Action, but tells apart the deletions of different kinds of code.
func (r Request) Ask() string {
	if r.Kind == Code && r.Action() == "="+Nothing {
		return r.Action() + " " + r.Shape[0].Kind
	}
	return r.Action()
}

// A Kind says what a request changes. Each has a kindStrategy, in a file of its own.
type Kind string

// The kinds of request.
const (
	// Code rewrites an expression, a statement or a member.
	Code Kind = "code"
	// Declaration changes a declaration's modifiers, annotations or Javadoc.
	Declaration Kind = "declaration"
	// Line changes a line's layout, or a comment on it.
	Line Kind = "line"
	// Name changes how something is named.
	Name Kind = "name"
	// Wording changes the text of a log or exception message.
	Wording Kind = "wording"
	// Argument changes an annotation's arguments.
	Argument Kind = "argument"
	// Insertion adds a statement or a member.
	Insertion Kind = "insertion"
)

// A kindStrategy is all that matching and fixing do differently for each kind of request.
type kindStrategy interface {
	isMet(Request, facts.Site) bool
	isPossible(Request, facts.Site) bool
	anchor(Request, *syntax.File, *syntax.Node) text.Span
	verifiability(*Lesson) Verifiability
	fix(Match) (p proposal, ok bool)
}

func (k Kind) strategy() kindStrategy {
	switch k {
	case Declaration:
		return declarationStrategy{}
	case Line:
		return lineStrategy{}
	case Name:
		return nameStrategy{}
	case Wording:
		return wordingStrategy{}
	case Argument:
		return argumentStrategy{}
	case Insertion:
		return insertionStrategy{}
	}
	return codeStrategy{}
}

// IsMet reports whether a site is in the form asked for already.
func (r Request) IsMet(site facts.Site) bool { return r.Kind.strategy().isMet(r, site) }

// IsPossible reports whether Java could accept what is asked at a site. It keeps
// a lesson from asking for what would plainly not compile, or would break a framework.
func (r Request) IsPossible(site facts.Site) bool { return r.Kind.strategy().isPossible(r, site) }

// Anchor returns what a reviewer would point at.
func (r Request) Anchor(f *syntax.File, n *syntax.Node) text.Span {
	return r.Kind.strategy().anchor(r, f, n)
}

// Verifiability says how far a lesson's request can be shown to be in order.
type Verifiability int

// The degrees of verifiability.
const (
	// Unverifiable requests may break code elsewhere.
	Unverifiable Verifiability = iota
	// VerifiedByFix requests are in order where a fix passes its checks.
	VerifiedByFix
	// AlwaysVerified requests are in order wherever they match.
	AlwaysVerified
)

// Verifiability returns that of the lesson's request.
func (l *Lesson) Verifiability() Verifiability { return l.Kind.strategy().verifiability(l) }

// labelsAreMet is isMet for the kinds that change labels.
func labelsAreMet(r Request, site facts.Site) bool {
	type key struct{ declaration *syntax.Node }
	labels := syntax.Remember(site.File, key{site.Node}, func() string { return " " + strings.Join(site.File.Labels(site.Node), " ") + " " })
	return traitsAreMet(r, func(label string) bool { return strings.Contains(labels, " "+label+" ") })
}
