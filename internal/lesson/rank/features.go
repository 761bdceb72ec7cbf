package rank

import (
	"math"

	"github.com/ragrev/ragrev-lsp/internal/java/facts"
	"github.com/ragrev/ragrev-lsp/internal/lesson"
)

// Base names the input that is always 1.
const Base = "base"

// Neutral is the value of a feature about which the history says nothing.
const Neutral = 0.5

const (
	// priorPassed is the weight of passed changes that every rule is assumed to have.
	priorPassed = 2
	// leastRate keeps the logarithm of a rate finite.
	leastRate = 0.005
	// FirmCompliance is the compliance rate above which a request is the team's settled practice.
	FirmCompliance = 0.75
)

// Inputs returns what a model weighs, by name, of a rule and of a place where it holds.
func Inputs(l *lesson.Lesson, r *lesson.Rule, isVerified bool) map[string]float64 {
	f, t := r.Features, r.Tally
	isKnown := l.Origin == lesson.FromExamples
	switch l.Verifiability() {
	case lesson.AlwaysVerified:
		isVerified = true
	case lesson.Unverifiable:
		isVerified = false
	}
	return map[string]float64{
		Base:         1,
		"ask rate":   math.Log(f.AskRate + leastRate),
		"mend rate":  math.Log(f.MendRate + leastRate),
		"asked":      math.Log1p(t.Asked),
		"mended":     math.Log1p(t.Mended),
		"passed":     math.Log1p(t.Passed),
		"compliance": f.ComplianceRate - Neutral,
		"agreement":  f.Agreement - 1,
		"disputed":   f.DisputeRate,
		"guards":     f.Searched,
		"known":      count(isKnown),
		"line":       count(l.Kind == lesson.Line),
		"nit":        count(l.Category.IsNit()),
		"deletion":   count(l.Becomes == lesson.Nothing),
		"unverified": count(!isVerified),
	}
}

func count(b bool) float64 {
	if b {
		return 1
	}
	return 0
}

// Searched computes lesson.Features.Searched.
func Searched(guards []lesson.Guard) (searched float64) {
	for _, g := range guards {
		if g.Fact != facts.Access { // which is always tried, and so was not picked
			searched++
		}
	}
	return searched / (searched + 1)
}

// AskRate computes lesson.Features.AskRate.
func AskRate(t lesson.Tally) float64 { return t.Asked / (t.Asked + t.Passed + priorPassed) }

// MendRate computes lesson.Features.MendRate.
func MendRate(t lesson.Tally) float64 { return t.Mended / (t.Mended + t.Passed + priorPassed) }

// ComplianceRate computes lesson.Features.ComplianceRate from the weights of the
// merged sites that were, and were not, in the form asked for.
func ComplianceRate(l *lesson.Lesson, complied, passed float64) float64 {
	share := (complied + Neutral) / (complied + passed + 1)
	switch {
	case l.Kind != lesson.Code && l.Verifiability() == lesson.Unverifiable:
		return Neutral
	case l.Add != "":
		return share
	case l.Kind == lesson.Declaration:
		return min(share, FirmCompliance)
	}
	return Neutral // that most code lacks something shows no convention against it
}
