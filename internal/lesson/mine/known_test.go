package mine

import (
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/ragrev/ragrev-lsp/internal/lesson"
	"github.com/ragrev/ragrev-lsp/internal/lesson/rank"
	"github.com/ragrev/ragrev-lsp/internal/lesson/starter"
	"github.com/ragrev/ragrev-lsp/internal/testenv/minetest"
)

func withKnown() Options { return Options{Known: starter.Known()} }

// surest gives whatever is weighed a high score, so that only a rule of the miner's can keep it quiet.
func surest() Options { return Options{Known: starter.Known(), Ranker: rank.Model{rank.Base: 3}} }

func TestWhatSwitchesOnAPointOfTheCatalogue(t *testing.T) {
	const (
		printed, logged = `«»»System.out.println("step #");`, `«»»monitor.report("step #");`
		mended          = `«System.out.println»monitor.report»("step #");`
		request         = "Please use a logger"
	)
	for name, c := range map[string]struct {
		comment, code string
		asked, mended int
		isOneChange   bool
		isOn          bool
	}{
		"two comments, with no edit":    {comment: request, code: printed, asked: 2, isOn: true},
		"one comment":                   {comment: request, code: printed, asked: 1},
		"one change, many times":        {comment: request, code: printed, asked: 4, isOneChange: true},
		"one comment and one edit":      {comment: request, code: printed, asked: 1, mended: 1},
		"one comment and two edits":     {comment: request, code: printed, asked: 1, mended: 2, isOn: true},
		"edits alone":                   {mended: 6},
		"its words, on other code":      {comment: request, code: logged, asked: 4},
		"its code, with other comments": {comment: "Who reads this text?", code: printed, asked: 4},
	} {
		h := &minetest.History{}
		for i := range c.asked {
			h.Ask(t, c.comment, inMethod(i, c.code))
			if c.isOneChange {
				h.Records[i].Threads[0].Change = "1"
			}
		}
		for i := range c.mended {
			h.Mend(inMethod(i, mended))
		}
		if got := said(t, learn(t, h, surest()), `System.out.println("done");`); strings.HasPrefix(got, "Use a logger") != c.isOn || !c.isOn && got != "" {
			t.Errorf("%s: %q", name, got)
		}
	}
}

func TestAKnownPointTakesThePlaceOfALearnedLesson(t *testing.T) {
	h := minetest.Finals(t, 3)
	taught, known := learn(t, h, Options{}).Lessons, learn(t, h, withKnown())
	if len(known.Lessons) != 1 || known.Lessons[0].Point != "final-local" || !known.Lessons[0].HasID(taught[0].ID) {
		t.Errorf("after %s:\n%s", taught[0].ID, minetest.Describe(known.Lessons))
	}
	if got := said(t, known, "Date day = today(); use(day);"); got != "Add `final` to `day`: it never changes." {
		t.Errorf("%q", got)
	}
}

func TestAToleratedNitGoesQuietAndABugNever(t *testing.T) {
	const nit, bug = "void f#(List<A> all) { show(all.size() == 0); }", "void g#(String s) { show(s == \"a\"); }"
	// confidenceAfter returns the least that the team's copy of each point has, or the starter memory's if there is no copy.
	confidenceAfter := func(merged int, comments map[string]string) (ofNit, ofBug float64) {
		h := &minetest.History{}
		for range merged {
			h.Pass(minetest.Class(nit + "\n" + bug))
		}
		for code, comment := range comments {
			h.Ask(t, comment, minetest.Class("«»»"+code))
		}
		least := map[string]float64{}
		for _, l := range learn(t, h, Options{Known: starter.Known(), Ranker: rank.Model{rank.Base: -9}}).Lessons {
			least[l.Point] = 1
			for _, r := range l.Rules {
				least[l.Point] = min(least[l.Point], r.UnverifiedConfidence)
			}
		}
		of := func(point string) float64 {
			if confidence, isCopied := least[point]; isCopied {
				return confidence
			} else if comments != nil {
				t.Errorf("the comment on %s was not counted", point)
			}
			return rank.Starter
		}
		return of("collection-empty"), of("string-identity")
	}
	if ofNit, ofBug := confidenceAfter(minTolerated/2, nil); min(ofNit, ofBug) < shown {
		t.Errorf("after a few changes: %v and %v", ofNit, ofBug)
	}
	if ofNit, ofBug := confidenceAfter(2*minTolerated, nil); ofNit >= shown || ofBug < shown {
		t.Errorf("after many: %v and %v", ofNit, ofBug)
	}
	if ofNit, ofBug := confidenceAfter(2*minTolerated, map[string]string{nit: "use isEmpty", bug: "use equals"}); min(ofNit, ofBug) < shown {
		t.Errorf("after many, and a comment on each: %v and %v", ofNit, ofBug)
	}
}

func TestEveryKnownLessonSaysWhatItWants(t *testing.T) {
	for _, l := range starter.Known() {
		for _, r := range l.Rules {
			if isUnclear(r.Comment) {
				t.Errorf("%s: %q", l.Point, r.Comment)
			}
		}
		if isUnclear(l.Title()) || writtenHole.MatchString(l.Where()) {
			t.Errorf("%s: %q on %s", l.Point, l.Title(), l.Where())
		}
	}
}

func TestNoKnownPointIsLostForItsExpression(t *testing.T) {
	lessons := slices.DeleteFunc(starter.Known(), func(l *lesson.Lesson) bool { return l.AskedAs == "" })
	if got := len(knownPoints(lessons, &wordings{})); got != len(lessons) || got == 0 {
		t.Errorf("%d points of %d lessons", got, len(lessons))
	}
}

func TestAWordingMatchesWhatItsExpressionDoes(t *testing.T) {
	random := rand.New(rand.NewPCG(19, 1))
	pick := func(choices ...string) string { return choices[random.IntN(len(choices))] }
	var expression func(depth int) string
	expression = func(depth int) string {
		if depth == 0 {
			return pick("a", "B", "ab", "bA", "abc", "c ", ".", "[ab]", "[a|(]", "[]|a]", `\|`, `\(`, "(?-i)", `\b`, `\W`, "^", "$", "")
		}
		return pick("(", "(?:") + expression(depth-1) + pick("", "", "|") + expression(random.IntN(depth)) + ")" + pick("", "", "", "?", "*", "+", "{2}", "{0,2}")
	}
	tried := 0
	for range 1000 {
		var all wordings
		source := expression(random.IntN(4)) + pick("", "|") + expression(random.IntN(3))
		parsed, err := all.add(source)
		if err != nil {
			t.Fatal(err)
		}
		compiled := regexp.MustCompile("(?i)" + source)
		for range 30 {
			comment := ""
			for range random.IntN(8) {
				comment += pick("a", "b", "c", "A", "B", " ", "|")
			}
			want := compiled.MatchString(comment)
			if all.matcher(comment)(parsed) != want {
				t.Fatalf("%s on %q: want %v", source, comment, want)
			}
			if want && all.alternatives[0].needs != nil {
				tried++
			}
		}
	}
	if tried < 1000 {
		t.Errorf("only %d matches had words to look for", tried)
	}
}
