package main

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/ragrev/ragrev-lsp/internal/lesson/rank"
	"github.com/ragrev/ragrev-lsp/internal/measure/replay"
)

func TestFitRecoversKnownWeights(t *testing.T) {
	random, want := rand.New(rand.NewPCG(19, 3)), rank.Model{rank.Base: -1.5, "asked": 0.8, "passed": -0.5, "nit": 0, "line": 0}
	var examples []example
	for range 8000 {
		asked := random.NormFloat64()
		inputs := map[string]float64{rank.Base: 1, "asked": asked, "passed": asked/2 + random.NormFloat64(), "nit": float64(random.IntN(2)), "line": 0}
		e := example{inputs: inputs, weight: 1}
		if random.Float64() < 1/(1+math.Exp(-want.Score(inputs))) {
			e.outcome = 1
		}
		examples = append(examples, e)
	}
	got := fit(examples)
	for name, weight := range want {
		if fitted, ok := got[name]; !ok || !(math.Abs(fitted-weight) < 0.15) {
			t.Errorf("%s: %v, want %v", name, fitted, weight)
		}
	}
}

func TestALessonCountsOnceInAMergedChange(t *testing.T) {
	inputs := map[string]float64{rank.Base: 1}
	got := examplesOf([]replay.Verdict{
		{Change: "1", Lesson: "a", Inputs: inputs, Merged: true, Same: true, Mended: true},
		{Change: "1", Lesson: "a", Inputs: inputs, Merged: true, Mended: true, Revised: true},
		{Change: "2", Lesson: "a", Inputs: inputs, Merged: true},
		{Change: "3", Lesson: "a", Inputs: inputs},
		{Change: "2", Lesson: "starter", Merged: true},
	})
	want := [][2]float64{{rank.Said, 0.5}, {rank.Mended, 0.5}, {0, 1}}
	if len(got) != len(want) {
		t.Fatalf("%+v", got)
	}
	for i, e := range got {
		if [2]float64{e.outcome, e.weight} != want[i] {
			t.Errorf("%d: %+v", i, e)
		}
	}
}
