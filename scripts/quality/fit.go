package main

import (
	"maps"
	"math"
	"slices"

	"github.com/ragrev/ragrev-lsp/internal/lesson/rank"
	"github.com/ragrev/ragrev-lsp/internal/measure/replay"
)

const (
	// ridge draws each weight but the base towards zero.
	ridge = 2.0
	// sweeps is how often each weight is improved in turn. The inputs are correlated, so it takes many.
	sweeps = 1500
)

// An example is a finding with what became of it.
type example struct {
	inputs          map[string]float64
	outcome, weight float64
}

// examplesOf takes a team's findings. Those of one lesson in one change share a weight of 1, and the whole
// is scaled by the square root of its size, so that the largest teams do not decide alone.
func examplesOf(findings []replay.Verdict) (examples []example) {
	findings = slices.DeleteFunc(slices.Clone(findings), func(v replay.Verdict) bool { return v.Inputs == nil || !v.Merged })
	groups := map[[2]string]float64{}
	for _, v := range findings {
		groups[[2]string{v.Change, v.Lesson}]++
	}
	const usualSize = 2000
	scale := min(1, math.Sqrt(usualSize/float64(len(groups))))
	for _, v := range findings {
		examples = append(examples, example{v.Inputs, outcome(v), scale / groups[[2]string{v.Change, v.Lesson}]})
	}
	return examples
}

func outcome(v replay.Verdict) float64 {
	switch {
	case v.Same:
		return rank.Said
	case v.Asked:
		return rank.Asked
	case v.Mended:
		return rank.Mended
	case v.Revised:
		return rank.Revised
	}
	return 0
}

// fit returns the logistic regression of the outcomes on the inputs, by Newton's method on one weight at a time.
func fit(examples []example) rank.Model {
	names := slices.Sorted(maps.Keys(examples[0].inputs))
	columns := make([][]float64, len(names))
	for j, name := range names {
		for _, e := range examples {
			columns[j] = append(columns[j], e.inputs[name])
		}
	}
	model, logOdds := rank.Model{}, make([]float64, len(examples))
	for range sweeps {
		largest := 0.0
		for j, name := range names {
			gradient, curvature := -ridge*model[name], ridge
			if name == rank.Base {
				gradient, curvature = 0, 1e-6 // so that it stays finite if every outcome is the same
			}
			for i, x := range columns[j] {
				p := 1 / (1 + math.Exp(-logOdds[i]))
				gradient += examples[i].weight * (examples[i].outcome - p) * x
				curvature += examples[i].weight * p * (1 - p) * x * x
			}
			step := max(min(gradient/curvature, 1), -1)
			for i, x := range columns[j] {
				logOdds[i] += step * x
			}
			model[name], largest = model[name]+step, max(largest, math.Abs(step))
		}
		if largest < 1e-4 {
			break
		}
	}
	for name, weight := range model {
		model[name] = math.Round(100*weight) / 100
	}
	return model
}
