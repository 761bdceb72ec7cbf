package custom

import (
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"golang.org/x/tools/txtar"

	"github.com/ragrev/ragrev-lsp/internal/history/thread"
	"github.com/ragrev/ragrev-lsp/internal/java/facts"
	"github.com/ragrev/ragrev-lsp/internal/lesson"
	"github.com/ragrev/ragrev-lsp/internal/lesson/mine"
	"github.com/ragrev/ragrev-lsp/internal/lesson/starter"
)

// A choice is one thing that can be written in several ways. choices/README.md has the format.
type choice struct {
	name string
	// among is what a file that makes the choice is called, in the plural.
	among string
	// enforcedBy are the checks, of tools.toml or of Checkstyle, that settle it.
	enforcedBy []string
	// impliedBy names an earlier choice whose custom makes this one's needless.
	impliedBy string
	// each, if it is set, makes a side of every answer to a fact. Then sides has one, which stands for them all.
	each  *facts.Fact
	sides []*side
}

// A side is one way to write a choice.
type side struct {
	name string
	// words say what files of this side do, and ask what a finding says where it is the custom.
	// A side without an ask is counted, but is never a custom.
	words, ask string
	// needsMends is set where code is written so without anyone having chosen, as it is before a newer side is first used.
	needsMends bool
	// finders match code that is written this way.
	finders  []*lesson.Lesson
	examples []string
}

// answerMark stands for the answer in the words of a choice that has a side for each.
const answerMark = "$side"

//go:embed choices/*.txtar
var choiceFiles embed.FS

var choices = sync.OnceValues(func() ([]*choice, error) { return readChoices(choiceFiles) })

func readChoices(files fs.FS) (all []*choice, _ error) {
	names, _ := fs.Glob(files, "choices/*.txtar") // the pattern is valid
	for _, name := range names {
		data, err := fs.ReadFile(files, name)
		if err != nil {
			return nil, err
		}
		for _, section := range txtar.Parse(data).Files {
			c, err := parseChoice(section.Name, string(section.Data))
			if err != nil {
				return nil, fmt.Errorf("%s, choice %s: %w", name, section.Name, err)
			}
			all = append(all, c)
		}
	}
	return all, nil
}

func parseChoice(name, body string) (*choice, error) {
	c, parts := &choice{name: name, among: "files"}, strings.Split("\n"+body, "\nside: ")
	common := "about: any\n"
	for line := range strings.Lines(strings.TrimSpace(parts[0])) {
		switch key, value := cutKey(line); key {
		case "among":
			c.among = value
		case "enforced by":
			c.enforcedBy = strings.Fields(value)
		case "implied by":
			c.impliedBy = value
		case "only where":
			common += "  " + value + "\n"
		case "each":
			dot := strings.LastIndexByte(value, '.')
			if c.each = (&facts.Fact{Subject: value[:max(dot, 0)], Question: value[dot+1:]}); dot < 1 || !c.each.IsAnswerable() {
				return nil, fmt.Errorf("there is no fact %q", value)
			}
		default:
			return nil, fmt.Errorf("unknown key %q", key)
		}
	}
	everywhere, err := parseFinders(name, common)
	if err != nil {
		return nil, err
	}
	for _, part := range parts[1:] {
		s, err := parseSide(name, part)
		if err != nil {
			return nil, fmt.Errorf("side %s: %w", s.name, err)
		}
		for _, finder := range s.finders {
			finder.Guards = slices.Concat(finder.Guards, everywhere[0].Guards)
		}
		c.sides = append(c.sides, s)
	}
	if len(c.sides) == 0 || (len(c.sides) == 1) != (c.each != nil) {
		return nil, errors.New(`it needs several sides, or one and "each"`)
	}
	return c, nil
}

func cutKey(line string) (key, value string) {
	key, value, _ = strings.Cut(line, ":")
	return key, strings.TrimSpace(value)
}

// parseSide returns the side, with its name, even where there is an error.
func parseSide(choice, body string) (*side, error) {
	name, body, _ := strings.Cut(body, "\n")
	s, scopes := &side{}, ""
	s.name, s.needsMends = strings.CutSuffix(name, ", if mended")
	for line := range strings.Lines(body) {
		switch key, value := cutKey(line); key {
		case "words":
			s.words = value
		case "ask":
			s.ask = value
		case "example":
			s.examples = append(s.examples, value)
		case "point":
			found, err := knownFinders(value)
			if err != nil {
				return s, err
			}
			s.finders = append(s.finders, found...)
		default:
			scopes += line
		}
	}
	if strings.TrimSpace(scopes) != "" {
		found, err := parseFinders(choice+"/"+s.name, scopes)
		if err != nil {
			return s, err
		}
		s.finders = append(s.finders, found...)
	}
	if len(s.finders) == 0 || (s.words == "") != (s.ask == "") {
		return s, errors.New(`it needs "about" or "point", and both or neither of "words" and "ask"`)
	}
	return s, nil
}

// parseFinders reads the "about" lines of a point's heading, with their guards.
func parseFinders(name, scopes string) ([]*lesson.Lesson, error) {
	p, err := mine.ParsePoint(name, string(lesson.Style)+":\n"+scopes)
	if err != nil {
		return nil, err
	}
	return p.Outlines(), nil
}

// knownFinders copies the lessons of a known point. An expression after its name picks some by their role, code or action.
func knownFinders(reference string) (found []*lesson.Lesson, _ error) {
	point, expression, _ := strings.Cut(reference, " ")
	picks, err := regexp.Compile(expression)
	if err != nil {
		return nil, err
	}
	for _, l := range starter.Known() {
		if l.Point == point && picks.MatchString(l.Role+" "+l.Where()+" "+l.Action()) {
			found = append(found, new(*l))
		}
	}
	if found == nil {
		return nil, fmt.Errorf("no known lesson is %q", reference)
	}
	return found, nil
}

// sideNamed returns a side, which in a choice with one for each answer is made for the name.
func (c *choice) sideNamed(name string) *side {
	if c.each == nil {
		return c.sides[slices.IndexFunc(c.sides, func(s *side) bool { return s.name == name })]
	}
	s := *c.sides[0]
	s.name, s.words, s.ask = name, strings.ReplaceAll(s.words, answerMark, name), strings.ReplaceAll(s.ask, answerMark, name)
	return &s
}

// departures returns lessons, without evidence yet, that match what is written otherwise than one side.
func (c *choice) departures(kept *side) (found []*lesson.Lesson) {
	for _, other := range c.sides {
		if other == kept {
			continue
		}
		for i, finder := range other.finders {
			l := &lesson.Lesson{
				ID: thread.NewKey("custom", c.name, kept.name, other.name, strconv.Itoa(i))[:8], Origin: lesson.FromCustom, Category: lesson.Style, Point: c.name + "/" + kept.name,
				Request: finder.Request, Actions: finder.Actions, Guards: finder.Guards, Rules: finder.Rules, Fixes: finder.Fixes,
				Opposite: finder.Opposite, Import: finder.Import, SuppressedBy: finder.SuppressedBy, MendsOnlyFlaw: finder.MendsOnlyFlaw, Caution: finder.Caution,
			}
			if c.each != nil {
				l.Guards = append(slices.Clone(l.Guards), lesson.Guard{Fact: *c.each, Values: []string{kept.name, ""}, Not: true})
			}
			if l.Action() == "" {
				l.Becomes = c.name + " " + kept.name
			}
			if len(l.Actions) == 0 {
				l.Actions = []string{l.Action()}
			}
			found = append(found, l)
		}
	}
	return found
}
