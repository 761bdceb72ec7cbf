package rank

import (
	"math"

	"github.com/ragrev/ragrev-lsp/internal/lesson"
)

// The weights were set by hand on three public histories, and are the same for every team.
const (
	complianceWeight = 1.0
	// A rule loses agreementWeight for each unit by which its agreement falls short of fullAgreement.
	agreementWeight, fullAgreement = 1.5, 0.8
	// maxDisputeLoss is the share of its odds that a rule loses if the opposite is asked for as often.
	maxDisputeLoss = 0.9
	// maxUnverifiedPenalty is approached as more such code passes review.
	maxUnverifiedPenalty = 1.5
	// unsafeFixPenalty is for a rule that has only its fix to show, when that fix is never offered.
	unsafeFixPenalty = 2
)

// Weighted ranks what is learned from reviews, by a weighted sum of a rule's features.
type Weighted struct{}

// LogOdds implements Ranker.
func (Weighted) LogOdds(_ *lesson.Lesson, r *lesson.Rule) float64 {
	f := r.Features
	return logit(f.AskRate) +
		complianceWeight*(f.ComplianceRate-Neutral) +
		agreementWeight*(min(f.Agreement, fullAgreement)-fullAgreement) +
		logit(f.DropRate) +
		math.Log(1-maxDisputeLoss*f.DisputeRate)
}

// UnverifiedFixPenalty implements Ranker. It is small where such code hardly
// ever passes review, or where most code already complies.
func (Weighted) UnverifiedFixPenalty(l *lesson.Lesson, r *lesson.Rule) float64 {
	passed := r.Tally.Passed
	switch {
	case l.Kind != lesson.Code:
		return maxUnverifiedPenalty * (passed + 2) / (passed + 5)
	case r.NeedsFix && l.Verifiability() == lesson.Unverifiable:
		return unsafeFixPenalty
	}
	return maxUnverifiedPenalty * passed / (passed + 4) * min(2*(1-r.Features.ComplianceRate), 1)
}
