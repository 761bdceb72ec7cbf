package custom

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/ragrev/ragrev-lsp/internal/base/text"
	"github.com/ragrev/ragrev-lsp/internal/java/lex"
	"github.com/ragrev/ragrev-lsp/internal/java/syntax"
	"github.com/ragrev/ragrev-lsp/internal/lesson"
)

func allChoices(t testing.TB) []*choice {
	t.Helper()
	all, err := choices()
	if err != nil {
		t.Fatal(err)
	}
	return all
}

func sourceOf(example string) string {
	source, _ := syntax.CompleteFile(strings.NewReplacer(`\n`, "\n", `\t`, "\t").Replace(example))
	return source
}

func parsed(t *testing.T, path, source string) *syntax.File {
	t.Helper()
	f, err := syntax.Parse(path, source)
	if err != nil {
		t.Fatal(err)
	}
	return f
}

// An example is of its own side alone, passes where that is the custom, and is flagged where any other is.
func TestExamplesTellTheSidesApart(t *testing.T) {
	for _, c := range allChoices(t) {
		finder := newSiteFinder([]*choice{c})
		for _, s := range c.sides {
			if len(s.examples) == 0 {
				t.Errorf("%s/%s has no example", c.name, s.name)
			}
			for _, example := range s.examples {
				f := parsed(t, "A.java", sourceOf(example))
				sites := finder.find(f, text.NewLines(f.Source), nil, 1)[c]
				if len(sites) == 0 || len(f.Problems) > 0 || c.each == nil && slices.ContainsFunc(sites, func(at site) bool { return at.side != s.name }) {
					t.Errorf("%s/%s: %s has the sites %v and the problems %v", c.name, s.name, example, sites, f.Problems)
					continue
				}
				own, customs := c.sideNamed(sites[0].side), c.sides
				if c.each != nil {
					customs = []*side{own, c.sideNamed("another")}
				}
				for _, kept := range customs {
					if isFlagged := len(lesson.NewSet(c.departures(kept)).Find(f, nil, 0)) > 0; isFlagged == (kept == own) {
						t.Errorf("%s: where %s is the custom, flagging %s is %v", c.name, kept.name, example, isFlagged)
					}
				}
			}
		}
	}
}

func TestChoicesAreWellNamed(t *testing.T) {
	checks, seen := map[string]bool{}, map[string]bool{"": true}
	for _, tool := range tools().Tool {
		for check := range strings.FieldsSeq(tool.Checks) {
			checks[check] = true
		}
	}
	for _, c := range allChoices(t) {
		if seen[c.name] || !seen[c.impliedBy] {
			t.Errorf("%s is there twice, or is implied by no earlier choice", c.name)
		}
		seen[c.name] = true
		for _, check := range c.enforcedBy {
			if !checks[check] && !syntax.Capitalised(check) {
				t.Errorf("%s is enforced by %s, which no tool checks", c.name, check)
			}
		}
		for _, s := range c.sides {
			ids := map[string]bool{}
			for _, l := range c.departures(s) {
				if ids[l.ID] || l.AskedAs != "" {
					t.Errorf("%s/%s has the ID %s twice, or could be tried on reviews", c.name, s.name, l.ID)
				}
				ids[l.ID] = true
			}
		}
	}
}

func TestFaultyChoicesAreRefused(t *testing.T) {
	const other = "side: b\nabout: block\n"
	for body, want := range map[string]string{
		other:                                          "several sides",
		"colour: red\n" + other:                        "unknown key",
		"each: site.x\n" + other:                       "no fact",
		other + "side: a\npoint: none-such\n":          "no known lesson",
		other + "side: a\nask: Do.\nabout: block\n":    "both or neither",
		other + "side: a\nabout: block\n  site.x is y": "no question",
	} {
		if _, err := parseChoice("c", body); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q gives %v", body, err)
		}
	}
}

func FuzzParseChoice(f *testing.F) {
	f.Add("among: files\nonly where: site.test is no\nside: a, if mended\npoint: braces if\nside: b\nabout: line\n  asks: -x\n")
	f.Add("each: site.imported\nside: any\nwords: use $side\nask: Use $side.\nabout: import_declaration\n")
	f.Fuzz(func(t *testing.T, body string) {
		if c, err := parseChoice("c", body); err == nil && len(c.sides[0].finders) == 0 {
			t.Error("a side finds nothing")
		}
	})
}

// Old commits have files that do not compile.
func TestEverySideOnDamagedCode(t *testing.T) {
	all, random := allChoices(t), rand.New(rand.NewPCG(1, 2))
	finder := newSiteFinder(all)
	for _, c := range all {
		for _, s := range c.sides {
			whole := sourceOf(s.examples[0])
			tokens := lex.All(whole)
			for range 3 {
				lost := tokens[random.IntN(len(tokens))]
				lines := text.NewLines(whole[:lost.Start] + whole[lost.End():])
				for _, sites := range finder.find(parsed(t, "A.java", lines.Content()), lines, nil, maxSitesOfEdit) {
					if slices.ContainsFunc(sites, func(at site) bool { return at.side == "" || at.line >= lines.Count() }) {
						t.Errorf("%q has the sites %v", lines.Content(), sites)
					}
				}
			}
		}
	}
}

func FuzzCheckstyle(f *testing.F) {
	f.Add(`<module name="Checker"><module name='a.b.NeedBracesCheck'/><module name="LineLength"><property name="severity" value="ignore"/></module></module>`)
	f.Fuzz(func(t *testing.T, configuration string) {
		found := checks{}
		found.addModules(configuration, "a.xml")
		for check, tool := range found {
			if isNamed := tools().Checkstyle[check] != nil || check != "" && strings.Contains(configuration, check); !isNamed || tool != "Checkstyle (a.xml)" {
				t.Errorf("%q is checked by %q", check, tool)
			}
		}
	})
}
