package starter

import (
	"bytes"
	"cmp"
	"encoding/json"
	"flag"
	"iter"
	"math/rand/v2"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"

	"golang.org/x/tools/txtar"

	"github.com/ragrev/ragrev-lsp/internal/base/text"
	"github.com/ragrev/ragrev-lsp/internal/history/thread"
	"github.com/ragrev/ragrev-lsp/internal/java/lex"
	"github.com/ragrev/ragrev-lsp/internal/java/syntax"
	"github.com/ragrev/ragrev-lsp/internal/lesson"
	"github.com/ragrev/ragrev-lsp/internal/lesson/mine"
)

var update = flag.Bool("update", false, "write lessons.json and catalogue.json")

// A suite is the starter memory or the catalogue.
type suite struct {
	file        string
	embedded    []byte
	points      iter.Seq2[string, *txtar.Archive]
	examples    func() []*thread.Thread
	lessons     func() *lesson.Collection
	minExamples int
	isCatalogue bool
}

var cataloguePoints = pointsIn(os.DirFS("."), "catalogue")

func eachSuite(t *testing.T, test func(*testing.T, suite)) {
	t.Helper()
	t.Run("starter", func(t *testing.T) {
		test(t, suite{"lessons.json", learned, pointsIn(points, "points"), Threads, Lessons, 3, false})
	})
	t.Run("catalogue", func(t *testing.T) {
		test(t, suite{"catalogue.json", learnedCatalogue, cataloguePoints, catalogueExamples, Catalogue, 2, true})
	})
}

var catalogueExamples = sync.OnceValue(func() []*thread.Thread { return readAll(examplesOf(cataloguePoints)) })

func (s suite) examplesOf(point string) []*thread.Thread {
	return slices.DeleteFunc(slices.Clone(s.examples()), func(example *thread.Thread) bool { return path.Dir(example.Change) != point })
}

func TestLessonsAreCurrent(t *testing.T) {
	eachSuite(t, func(t *testing.T, s suite) {
		result, err := mine.LearnExamples(s.parsePoints(t), released(t))
		if err != nil {
			t.Fatal(err)
		}
		out := bytes.NewBufferString(`{"calibration": {"slope": 1}, "lessons": [`)
		for i, l := range result.Lessons { // one a line, so that a change can be read
			if s.isCatalogue { // its examples are not shipped
				for j := range l.Rules {
					l.Rules[j].Threads = nil
				}
			}
			line, err := json.Marshal(l)
			if err != nil {
				t.Fatal(err)
			}
			out.WriteString(strings.Repeat(",", min(i, 1)) + "\n" + string(line))
		}
		out.WriteString("\n]}\n")
		if *update {
			if err := os.WriteFile(s.file, out.Bytes(), 0o644); err != nil {
				t.Fatal(err)
			}
		} else if !bytes.Equal(out.Bytes(), s.embedded) {
			t.Fatalf("%s is stale; run go generate ./internal/lesson/starter", s.file)
		}
	})
}

func (s suite) parsePoints(t *testing.T) (all []*mine.Point) {
	t.Helper()
	for name, archive := range s.points {
		p, err := mine.ParsePoint(name, string(archive.Comment))
		if err != nil {
			t.Fatal(err)
		}
		p.Examples = s.examplesOf(name)
		all = append(all, p)
	}
	return all
}

// released returns the IDs and the actions of the last release's lessons.
func released(t *testing.T) (lessons []*lesson.Lesson) {
	t.Helper()
	data, err := os.ReadFile("testdata/released.json")
	if err == nil {
		err = json.Unmarshal(data, &lessons)
	}
	if err != nil {
		t.Fatal(err)
	}
	return lessons
}

func (s suite) matches(t *testing.T, source string) []lesson.Match {
	t.Helper()
	f, err := syntax.Parse("Example.java", source)
	if err != nil || len(f.Problems) > 0 {
		t.Fatalf("does not parse (%v):\n%s", err, source)
	}
	return lesson.NewSet(s.lessons().Lessons).Find(f, nil, 0)
}

func TestEveryPointHasExamplesOfBothKinds(t *testing.T) {
	eachSuite(t, func(t *testing.T, s suite) {
		count := 0
		for point, archive := range s.points {
			sections := map[string]int{}
			for _, section := range archive.Files {
				sections[section.Name]++
			}
			count++
			if sections["fix"] < s.minExamples || sections["ok"]+sections["quiet"] == 0 {
				t.Errorf("%s has the sections %v", point, sections)
			}
			if sections["fix"]+sections["ok"]+sections["quiet"]+sections["flagged"]+sections["asked"]+sections["not asked"] < len(archive.Files) {
				t.Errorf("%s has a section of an unknown kind: %v", point, sections)
			}
		}
		if count < 60 {
			t.Errorf("there are %d points", count)
		}
	})
}

func TestReleasedIDsStillNameTheirLessons(t *testing.T) {
	for _, former := range released(t) {
		named := lesson.Named(Lessons().Lessons, former.ID)
		if len(named) != 1 || !slices.Contains(named[0].Actions, former.Actions[0]) {
			t.Errorf("%s (%s) names %d lessons, or one without that action", former.ID, former.Actions[0], len(named))
		}
	}
}

func TestNoTwoLessonsSayTheSame(t *testing.T) {
	seen := map[string]bool{}
	for _, l := range slices.Concat(Lessons().Lessons, Catalogue().Lessons) {
		if seen[l.Title()] || seen[l.ID] {
			t.Errorf("%s repeats another: %s", l.ID, l.Title())
		}
		seen[l.Title()], seen[l.ID] = true, true
	}
}

func TestFaultsAreFoundAndFixedAsShown(t *testing.T) {
	eachSuite(t, func(t *testing.T, s suite) {
		for _, example := range s.examples() {
			source := example.File
			if source == "" {
				source = example.Code
			}
			found := slices.DeleteFunc(s.matches(t, source), func(m lesson.Match) bool { return m.Point != path.Dir(example.Change) })
			if len(found) == 0 {
				t.Errorf("%s is missed", example.Change)
				continue
			}
			if fix := found[0].Fix(); fix != nil {
				got, want := text.Apply(source, fix), example.Revision.File
				if found[0].Kind == lesson.Line && slices.ContainsFunc(s.matches(t, got), func(m lesson.Match) bool { return m.ID == found[0].ID }) {
					t.Errorf("%s is still flagged after its fix:\n%s", example.Change, got)
				} else if found[0].Kind != lesson.Line && !slices.Equal(lex.Texts(lex.Code(got)), lex.Texts(lex.Code(want))) {
					t.Errorf("%s is fixed as\n%s", example.Change, got)
				}
			}
		}
	})
}

// sources returns the files in a point's sections of one kind. An "ok" is one file, and the others have one on each line.
func sources(archive *txtar.Archive, kind string) (files []string) {
	for _, section := range archive.Files {
		if section.Name != kind {
			continue
		}
		lines := strings.Split(strings.TrimSpace(string(section.Data)), "\n")
		if kind != "ok" {
			files = append(files, lines...)
			continue
		}
		file, _ := inClass(lines)
		files = append(files, file)
	}
	return files
}

func completed(code string) string {
	source, _ := syntax.CompleteFile(code)
	return strings.Replace(source, "class "+syntax.FragmentClass, "class Example", 1)
}

func TestVariationsAreFoundAndFixedAsShown(t *testing.T) {
	eachSuite(t, func(t *testing.T, s suite) {
		tokens := func(code string) string { return strings.Join(lex.Texts(lex.Code(code)), " ") }
		for point, archive := range s.points {
			for _, line := range sources(archive, "flagged") {
				code, want, saysFix := strings.Cut(line, " => ")
				source := completed(code)
				found := slices.DeleteFunc(s.matches(t, source), func(m lesson.Match) bool { return m.Point != point })
				if len(found) != 1 {
					t.Errorf("%s has %d findings in %s", point, len(found), code)
					continue
				}
				got := "none"
				if fix := found[0].Fix(); fix != nil {
					got = text.Apply(source, fix)
				}
				if saysFix && !strings.Contains(tokens(got), tokens(want)) {
					t.Errorf("%s: %s\nis fixed as %s", point, line, got)
				}
			}
		}
	})
}

func TestCounterExamplesAndFixedCodePass(t *testing.T) {
	eachSuite(t, func(t *testing.T, s suite) {
		for point, archive := range s.points {
			files := sources(archive, "ok")
			for _, line := range sources(archive, "quiet") {
				files = append(files, completed(line))
			}
			for _, example := range s.examples() {
				if path.Dir(example.Change) == point {
					files = append(files, cmp.Or(example.Revision.File, completed(example.Revision.Code)))
				}
			}
			for _, file := range files {
				for _, m := range s.matches(t, file) {
					// An example is too short to use all that it declares, and no code suits every taste.
					if m.Point == point || !m.IsAboutUnused() && !s.isCatalogue {
						t.Errorf("%s flags this of %s: %s", m.Point, point, file)
					}
				}
			}
		}
	})
}

// unrelated are remarks that could stand on any line, and ask for no point.
var unrelated = []string{
	"Done", "LGTM, thanks!", "Why do we do this here?", "This breaks when two requests arrive at once.",
	"Could you add a test for this?", "I think the server already sends this value.", "What happens after a restart?",
}

func TestRequestsAreToldByTheirWords(t *testing.T) {
	eachSuite(t, func(t *testing.T, s suite) {
		byPoint := map[string]*lesson.Lesson{}
		for _, l := range s.lessons().Lessons {
			byPoint[l.Point] = l
		}
		for point, archive := range s.points {
			l := byPoint[point]
			if words := len(strings.Fields(l.Reason)); l.AskedAs == "" || words == 0 || words >= 12 || syntax.Capitalised(l.Reason) {
				t.Errorf(`%s needs "asked as", and "because" with a lower-case clause of under 12 words`, point)
				continue
			}
			if other := byPoint[l.Opposite]; l.Opposite != "" && (other == nil || other.Opposite != point) {
				t.Errorf("%s opposes %s, which does not oppose it", point, l.Opposite)
			}
			comments := func(point string) (all []string) {
				for _, example := range s.examplesOf(point) {
					all = append(all, example.Comment)
				}
				return all
			}
			asked := regexp.MustCompile("(?i)" + l.AskedAs)
			for _, comment := range append(comments(point), sources(archive, "asked")...) {
				if !asked.MatchString(comment) {
					t.Errorf("%s is not asked by %q", point, comment)
				}
			}
			for _, comment := range slices.Concat(comments(l.Opposite), sources(archive, "not asked"), unrelated) {
				if asked.MatchString(comment) {
					t.Errorf("%s is asked by %q", point, comment)
				}
			}
		}
	})
}

func TestCatalogueIsBriefAndApartFromTheStarterMemory(t *testing.T) {
	for _, l := range Catalogue().Lessons {
		if slices.ContainsFunc(Lessons().Lessons, func(other *lesson.Lesson) bool { return other.Point == l.Point || other.HasID(l.ID) }) {
			t.Errorf("%s (%s) is in the starter memory too", l.Point, l.ID)
		}
		for _, r := range l.Rules {
			if words := len(strings.Fields(r.Comment)); words < 6 || words > 16 {
				t.Errorf("%s says in %d words what to do and why: %s", l.Point, words, r.Comment)
			}
		}
	}
}

// Any lesson may meet code that is half typed, and a fix of layout never changes the code.
func TestCatalogueOnDamagedCode(t *testing.T) {
	set, random := lesson.NewSet(Catalogue().Lessons), rand.New(rand.NewPCG(3, 4))
	for _, example := range catalogueExamples() {
		whole := cmp.Or(example.File, example.Code)
		tokens := lex.All(whole)
		for _, lineEnd := range []string{"\n", "\r\n", "\r"} {
			lost := tokens[random.IntN(len(tokens))]
			source := strings.ReplaceAll(whole[:lost.Start]+whole[lost.End():], "\n", lineEnd)
			f, err := syntax.Parse("Example.java", source)
			if err != nil {
				t.Fatal(err)
			}
			for _, m := range set.Find(f, nil, 0) {
				fixed := text.Apply(source, m.Fix())
				if m.Kind == lesson.Line && !slices.Equal(lex.Texts(lex.Code(fixed)), lex.Texts(lex.Code(source))) {
					t.Errorf("%s turns %q into %q", m.Point, source, fixed)
				}
			}
		}
	}
}
