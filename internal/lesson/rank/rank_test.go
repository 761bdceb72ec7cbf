package rank

import (
	"math"
	"strings"
	"testing"

	"github.com/ragrev/ragrev-lsp/internal/lesson"
)

func TestParse(t *testing.T) {
	if m, err := Parse([]byte(`{"base": -2, "asked": 0.5}`)); err != nil || m.Score(map[string]float64{Base: 1, "asked": 3, "nit": 1}) != -0.5 {
		t.Errorf("%v, %v", m, err)
	}
	for data, want := range map[string]string{
		``: "end of JSON", `[1]`: "array", `{"base": "1"}`: "string", `{"base": 1e999}`: "1e999",
		`{"base": 1, "luck": 2}`: `no input "luck"`, `null`: `"base"`, `{}`: `"base"`,
	} {
		if _, err := Parse([]byte(data)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: %v", data, err)
		}
	}
}

func FuzzParse(f *testing.F) {
	f.Add(weights)
	f.Fuzz(func(t *testing.T, data []byte) {
		if m, err := Parse(data); (err == nil) == (len(m) == 0) {
			t.Errorf("%v, %v", m, err)
		}
	})
}

func TestTheFittedModelWeighsEveryInput(t *testing.T) {
	for name := range Inputs(&lesson.Lesson{}, &lesson.Rule{}, true) {
		if _, ok := Fitted()[name]; !ok {
			t.Errorf("%q has no weight; run make quality", name)
		}
	}
}

func TestTheFittedModelFollowsTheEvidence(t *testing.T) {
	ranked := func(tally lesson.Tally) *lesson.Rule {
		l := &lesson.Lesson{Request: lesson.Request{Kind: lesson.Line, Remove: "extra space"}}
		r := &lesson.Rule{Tally: tally, Features: lesson.Features{AskRate: AskRate(tally), MendRate: MendRate(tally), ComplianceRate: Neutral, Agreement: 1}}
		Fitted().SetConfidence(Uncalibrated, l, r)
		return r
	}
	usual := ranked(lesson.Tally{Asked: 4, Mended: 4, Passed: 6})
	if usual.Confidence < Threshold || usual.UnverifiedConfidence > usual.Confidence {
		t.Errorf("%+v", usual)
	}
	if r := ranked(lesson.Tally{Asked: 12, Mended: 4, Passed: 6}); r.Confidence <= usual.Confidence {
		t.Errorf("asked more often: %v, after %v", r.Confidence, usual.Confidence)
	}
	if r := ranked(lesson.Tally{Asked: 4, Mended: 4, Passed: 300}); r.Confidence >= Threshold {
		t.Errorf("passed daily: %v", r.Confidence)
	}
}

func TestQuietenedStaysBelowTheThresholdAndInOrder(t *testing.T) {
	last := math.Inf(-1)
	for _, confidence := range []float64{0, 0.001, 0.05, Threshold, 0.3, 1} {
		got := Quietened(confidence)
		if got <= last || got >= Threshold || got > confidence {
			t.Errorf("%v became %v", confidence, got)
		}
		last = got
	}
}
