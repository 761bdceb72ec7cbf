package review

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/ragrev/ragrev-lsp/internal/lesson"
	"github.com/ragrev/ragrev-lsp/internal/testenv/minetest"
)

// Lessons of the team's get random confidences, so that they compete with the starter memory and with a near copy.
func TestALowerThresholdOnlyAdds(t *testing.T) {
	h := asksForEquals(t)
	for i := range 6 {
		h.Ask(t, "Make it final.", minetest.Class(fmt.Sprintf("void f%d() {\n  «»final »Date d%[1]d = x();\n  use(d%[1]d);\n}", i)))
		h.Ask(t, "Never sleep here, wait instead.", minetest.Class(fmt.Sprintf("void g%d() {\n  Thread.«sleep»park»(t%[1]d);\n}", i)))
	}
	h.Ask(t, "A fixed delay makes all clients retry together", minetest.Class(retry))
	copied, _ := minetest.Versions(retry)
	engines := []*Engine{open(t, h, t.TempDir()), openTaught(t, h, t.TempDir())}
	doc := must(NewDocument("A.java", minetest.Class(flaw+"\n"+report+"\n"+strings.Replace(copied, "retry", "resend", 1))))

	random, seen := rand.New(rand.NewPCG(15, 1)), map[string]bool{}
	for round := range 60 {
		e := engines[round%len(engines)]
		for _, l := range e.team.Lessons.Lessons {
			for i := range l.Rules {
				confidence := random.Float64() * random.Float64() * 0.4
				l.Rules[i].Confidence, l.Rules[i].UnverifiedConfidence = confidence, confidence
			}
		}
		var above []string
		for _, threshold := range []float64{0.5, 0.2, 0.1, 0.09, Threshold, 0.04, 0.01, 0} {
			var now []string
			for _, f := range must(e.Check(t.Context(), doc, Scope{MinConfidence: &threshold})) {
				now = append(now, fmt.Sprint(f.ID, f.Lesson, f.Span, f.Confidence, f.Category))
				if seen[fmt.Sprint(f.Kind, f.Starter)] = true; f.Confidence < threshold {
					t.Errorf("%+v is below %v", f, threshold)
				}
			}
			if slices.ContainsFunc(above, func(f string) bool { return !slices.Contains(now, f) }) {
				t.Fatalf("at %v\n%q\nlost some of\n%q", threshold, now, above)
			}
			above = now
		}
	}
	if len(seen) != 3 {
		t.Errorf("the team, the starter memory and a near copy should each have had their turn: %v", seen)
	}
}

func TestOnlySinceIsLeftToANewClass(t *testing.T) {
	h := &minetest.History{}
	for i := range 6 {
		h.Ask(t, "Add javadoc to the class.", fmt.Sprintf("«»/** Sells. */\n»public class Shop%d {\n}\n", i))
		h.Ask(t, "Missing @return here.", minetest.Class(fmt.Sprintf("/**\n * Counts.\n«» * @return the count\n» */\npublic int count%d() { return 1; }", i)))
		h.Ask(t, "Missing @since here.", minetest.Class(fmt.Sprintf("/**\n * Runs.\n«» * @since 2\n» */\npublic void run%d() { go(); }", i)))
	}
	e := open(t, h, t.TempDir())
	const members = "/**\n * Counts.\n */\npublic int count() { return 1; }\n/**\n * Runs.\n */\npublic void run() { go(); }\n"
	asked := func(source string) (labels []string) {
		for _, f := range must(e.Check(t.Context(), must(NewDocument("Till.java", source)), Scope{MinConfidence: new(0.0)})) {
			if f.Category == lesson.Docs {
				labels = append(labels, f.Message)
			}
		}
		return labels
	}
	if got := strings.Join(asked("public class Till {\n"+members+"}\n"), " "); !strings.Contains(got, "@return") || strings.Contains(got, "@since") {
		t.Errorf("in a class that is asked for Javadoc: %s", got)
	}
	if got := strings.Join(asked("/** Rings up. */\npublic class Till {\n"+members+"}\n"), " "); !strings.Contains(got, "@return") || !strings.Contains(got, "@since") {
		t.Errorf("in a class that is not: %s", got)
	}
}
