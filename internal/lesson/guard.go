package lesson

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/ragrev/ragrev-lsp/internal/base/lazy"
	"github.com/ragrev/ragrev-lsp/internal/java/facts"
	"github.com/ragrev/ragrev-lsp/internal/java/syntax"
)

// A Guard requires a fact to have one of the values or, with Not, none of them. A type's subtypes count as that type.
type Guard struct {
	facts.Fact
	Values []string `json:"values"`
	// Regexp, if it is set, must match the answer in place of Values.
	Regexp string `json:"regexp,omitempty"`
	Not    bool   `json:"not,omitempty"`
}

var conditionLine = lazy.Regexp(`^(\S+)\.(\w+) (is not|is|matches|lacks) (.+)$`)

// ParseGuard reads a guard as a starter point or a written rule has it, as in "$1.type is not Map".
func ParseGuard(line string) (Guard, error) {
	parts := conditionLine().FindStringSubmatch(line)
	if parts == nil {
		return Guard{}, fmt.Errorf("%q is not a fact, a verb and its values", line)
	}
	g := Guard{Fact: facts.Fact{Subject: parts[1], Question: parts[2]}, Not: parts[3] == "is not" || parts[3] == "lacks"}
	if !g.IsAnswerable() {
		return g, fmt.Errorf("there is no question %q", g.Question)
	}
	if !strings.HasPrefix(parts[3], "is") {
		g.Regexp = parts[4]
		_, err := regexp.Compile(g.Regexp)
		return g, err
	}
	g.Values = strings.Fields(parts[4])
	if i := slices.Index(g.Values, "unknown"); i >= 0 {
		g.Values[i] = ""
	}
	return g, nil
}

func allHold(guards []Guard, site facts.Site) bool {
	for i := range guards {
		if !guards[i].holds(site) {
			return false
		}
	}
	return true
}

func (g *Guard) holds(site facts.Site) bool {
	if g.Regexp == "" {
		return site.AnswersAny(g.Fact, g.Values) != g.Not
	}
	type key struct {
		pattern *regexp.Regexp
		answer  string
	}
	asked := key{compiled(g.Regexp), site.Answer(g.Fact)}
	return asked.pattern != nil && syntax.Remember(site.File, asked, func() bool { return asked.pattern.MatchString(asked.answer) }) != g.Not
}

var regexps sync.Map

// compiled returns nil for an expression that is not valid.
func compiled(expression string) *regexp.Regexp {
	cached, isCached := regexps.Load(expression)
	if !isCached {
		cached, _ = regexp.Compile(expression)
		regexps.Store(expression, cached)
	}
	pattern, _ := cached.(*regexp.Regexp)
	return pattern
}

// Condition puts a guard in words. It is empty for one that says nothing to a reader.
func (g Guard) Condition() string {
	if g.Regexp != "" {
		return g.String() + map[bool]string{false: " matches ", true: " lacks "}[g.Not] + g.Regexp
	}
	values := strings.Join(slices.DeleteFunc(slices.Clone(g.Values), func(v string) bool { return v == "" }), " or ")
	if values == "" || slices.Equal(g.Values, []string{"no", "yes"}) {
		return ""
	}
	return g.String() + map[bool]string{false: " is ", true: " is not "}[g.Not] + values
}
