package mine

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/ragrev/ragrev-lsp/internal/base/lazy"
	"github.com/ragrev/ragrev-lsp/internal/history/thread"
	"github.com/ragrev/ragrev-lsp/internal/java/syntax"
	"github.com/ragrev/ragrev-lsp/internal/lesson"
	"github.com/ragrev/ragrev-lsp/internal/lesson/pattern"
)

// A Point is a review point with examples that were written to teach it. A few examples cannot
// show where a point ends, so its heading says that. The starter's README has the format.
type Point struct {
	Name     string
	Examples []*thread.Thread

	category      lesson.Category
	suppressedBy  []string
	obsoleteFrom  int
	mendsOnlyFlaw bool
	caution       string
	opposite      string
	askedAs       string
	reason        string
	scopes        []*scope
}

// A scope is one kind of code that a point is about. It becomes a lesson, with a rule for each case.
type scope struct {
	// request has an action only if the heading states one.
	request lesson.Request
	guards  []lesson.Guard
	cases   [][]lesson.Guard
	// formerIDs are those of the released lessons that it succeeds.
	formerIDs []string
}

// ParsePoint reads a point's heading.
func ParsePoint(name, heading string) (*Point, error) {
	p := &Point{Name: name}
	for i, line := range strings.Split(strings.TrimSpace(heading), "\n") {
		var err error
		key, value, _ := strings.Cut(line, ":")
		switch {
		case i == 0:
			if p.category = lesson.Category(key); !slices.Contains(lesson.Categories, p.category) {
				err = errors.New("it does not start with a category and a colon")
			}
		case line == "":
		case line[0] != ' ':
			err = p.set(key, strings.TrimSpace(value))
		case len(p.scopes) == 0:
			err = errors.New(`an indented line comes before any "about"`)
		default:
			err = p.scopes[len(p.scopes)-1].add(strings.TrimSpace(line))
		}
		if err != nil {
			return nil, fmt.Errorf("%s, line %d: %w", name, i+1, err)
		}
	}
	if len(p.scopes) == 0 {
		return nil, fmt.Errorf(`%s has no "about" line`, name)
	}
	return p, nil
}

func (p *Point) set(key, value string) (err error) {
	switch key {
	case "suppressed by":
		p.suppressedBy = strings.Fields(value)
	case "obsolete from":
		p.obsoleteFrom, err = strconv.Atoi(value)
	case "fix changes":
		if p.mendsOnlyFlaw = value == "only the flaw"; !p.mendsOnlyFlaw {
			err = errors.New(`it can only be "only the flaw"; say anything else under "watch for"`)
		}
	case "watch for":
		p.caution = value
	case "opposes":
		p.opposite = value
	case "asked as":
		p.askedAs = value
		_, err = regexp.Compile(value)
	case "because":
		p.reason = value
	case "about":
		s := &scope{request: lesson.Request{Kind: lesson.Code}}
		s.request.Target, err = parseTarget(value)
		p.scopes = append(p.scopes, s)
	default:
		err = fmt.Errorf("unknown key %q", key)
	}
	return err
}

// parseTarget reads a pattern, or "any" and perhaps a role.
func parseTarget(about string) (lesson.Target, error) {
	if word, role, _ := strings.Cut(about, " "); word == "any" {
		return lesson.Target{Role: role, Shape: pattern.Run{{}}}, nil
	}
	shape, err := pattern.Parse(about)
	return lesson.Target{Shape: shape}, err
}

var (
	statedAction     = lazy.Regexp(`^(?:=(.+)|-(.+?)(?: \+(.+))?|\+(.+))$`)
	declarationLabel = lazy.Regexp(`^(@|/\*\*|\* @|(public|protected|private|abstract|static|final)\b)`)
)

// setAction reads what a scope asks for, as lesson.Request.Action writes it.
func (s *scope) setAction(action string) error {
	parts := statedAction().FindStringSubmatch(action)
	if parts == nil {
		return fmt.Errorf(`%q does not start with "-", "+" or "="`, action)
	}
	r := &s.request
	r.Becomes, r.Remove, r.Add = parts[1], parts[2], parts[3]+parts[4]
	if r.Shape[0].Kind == syntax.LineKind {
		r.Kind = lesson.Line
	} else if declarationLabel().MatchString(cmp.Or(r.Remove, r.Add)) {
		r.Kind = lesson.Declaration
	}
	return nil
}

func (s *scope) add(line string) error {
	if ids, ok := strings.CutPrefix(line, "was:"); ok {
		s.formerIDs = strings.Fields(ids)
		return nil
	} else if action, ok := strings.CutPrefix(line, "asks:"); ok {
		return s.setAction(strings.TrimSpace(action))
	} else if line == "case:" {
		s.cases = append(s.cases, nil)
		return nil
	}
	g, err := lesson.ParseGuard(line)
	if err != nil {
		return err
	}
	if last := len(s.cases) - 1; last >= 0 {
		s.cases[last] = append(s.cases[last], g)
	} else {
		s.guards = append(s.guards, g)
	}
	return nil
}
