// Package rank turns evidence into confidence: the chance that a reviewer would
// make a request. It holds the fitted model that does so. It does not know how
// evidence is found, or which findings are shown.
package rank

import (
	_ "embed"
	"encoding/json"
	"fmt"
	"maps"
	"math"
	"slices"
	"sync"

	"github.com/ragrev/ragrev-lsp/internal/lesson"
)

// Starter is the confidence of written examples, which say nothing of how often reviewers ask.
// It is enough to be shown, and below a team's firm conventions.
const Starter = 0.1

// Threshold is the confidence below which nothing is said unasked.
const Threshold = 0.08

// Quietened takes a confidence below the threshold, and keeps its order among others.
func Quietened(confidence float64) float64 { return Threshold * math.Tanh(confidence/Threshold) * 0.9 }

// A Model is a logistic regression: a weight for each of the Inputs, by name. A calibration then fits it to one team.
type Model map[string]float64

//go:embed weights.json
var weights []byte

// Fitted returns the model that `make quality` fitted on public histories.
var Fitted = sync.OnceValue(func() Model {
	m, err := Parse(weights)
	if err != nil {
		panic(err) // any test finds this
	}
	return m
})

// Parse reads a model from its JSON form.
func Parse(data []byte) (m Model, _ error) {
	if err := json.Unmarshal(data, &m); err != nil {
		return nil, err
	}
	known := Inputs(&lesson.Lesson{}, &lesson.Rule{}, true)
	for name := range m {
		if _, ok := known[name]; !ok {
			return nil, fmt.Errorf("the ranker has no input %q", name)
		}
	}
	if _, ok := m[Base]; !ok {
		return nil, fmt.Errorf("there is no weight for %q", Base)
	}
	return m, nil
}

// Score returns the log-odds of some inputs.
func (m Model) Score(inputs map[string]float64) (logOdds float64) {
	for _, name := range slices.Sorted(maps.Keys(inputs)) { // so that the sum is always the same
		logOdds += m[name] * inputs[name]
	}
	return logOdds
}

// LogOdds are those of a reviewer asking, at a site where the request is verified or is not.
func (m Model) LogOdds(l *lesson.Lesson, r *lesson.Rule, isVerified bool) float64 {
	return m.Score(Inputs(l, r, isVerified))
}

// SetConfidence gives a rule its two confidences. They differ only if a fix can verify the request.
func (m Model) SetConfidence(calibration lesson.Calibration, l *lesson.Lesson, r *lesson.Rule) {
	r.Confidence = Confidence(calibration, m.LogOdds(l, r, true))
	r.UnverifiedConfidence = min(Confidence(calibration, m.LogOdds(l, r, false)), r.Confidence)
}

// What a confidence predicts is the mean of these outcomes, and of 0 for a site that is merged as it was.
const (
	Said    = 1    // a comment in the finding's own words
	Asked   = 0.6  // one that only probably makes its point
	Mended  = 0.15 // the edit, made unasked
	Revised = 0.03 // any other edit of the line
)

func logistic(x float64) float64 { return 1 / (1 + math.Exp(-x)) }
