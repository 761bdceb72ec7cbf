package rank

// PrecedentLogOdds are those of a reviewer saying again what was said of code
// this similar. They are on the scale of a rule's, and share its calibration.
func PrecedentLogOdds(similarity float64) float64 { return -3.5 + 4*(similarity-1) }

// FixedCopyLogOdds is PrecedentLogOdds for a near copy of code that was then fixed.
func FixedCopyLogOdds(similarity float64) float64 { return -1.8 + 8*(similarity-1) }
