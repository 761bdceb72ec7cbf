package precedent

import "math"

// minScore is the score from which a comment is shown on other code.
const minScore = 1.3

// signs are what a thread itself shows of whether its request holds elsewhere.
type signs struct {
	Tie tie
	// IsDirective says that the comment tells what to do, and IsInquiry that it asks why or what.
	IsDirective, IsInquiry bool
	// IsGeneral says that it is about the language or the JDK, rather than about the team's own code.
	IsGeneral bool
	// IsUnconfirmed says that no edit is known to have answered it.
	IsUnconfirmed bool
}

// score is on the scale of log odds that a comment is true and useful where its conditions are met. The similarity
// is that of its lines to those here, and foreign is the number of its topics that this member lacks.
func (s *subject) score(similarity float64, foreign int) float64 {
	when := func(holds bool, weight float64) float64 {
		if holds {
			return weight
		}
		return 0
	}
	log := func(changes int) float64 { return math.Log1p(float64(changes)) }
	c, e := s.Signs, s.Evidence
	ofComment := when(c.Tie == byName, 0.9) + when(c.Tie == byLine, -0.6) + when(c.IsDirective, 0.6) + when(c.IsInquiry, -0.3) +
		when(c.IsGeneral, 0.7) + when(c.IsUnconfirmed, -0.6)
	ofHistory := 0.7*log(e.Agreeing) + 0.3*log(e.Removed) - 0.3*log(e.Kept) - 0.5*log(e.Added)
	return ofComment + ofHistory + similarity - 0.4*float64(foreign)
}
