package review

// Echoes keeps one nit from filling the review of many files. It counts, by lesson, the files that have had it.
type Echoes map[string]int

// Mark takes the findings of the next file. A reviewer makes a nit once and expects it mended everywhere, so
// each further file's is less likely to draw a comment. It is still reported: no confidence falls below the threshold.
func (e Echoes) Mark(findings []Finding) {
	seen := map[string]bool{}
	for i := range findings {
		f := &findings[i]
		if f.Kind != Lesson || !f.Category.IsNit() {
			continue
		}
		if !seen[f.Lesson] {
			seen[f.Lesson] = true
			e[f.Lesson]++
		}
		f.IsEcho = e[f.Lesson] > 1
		f.Confidence = max(f.Confidence/float64(e[f.Lesson]), min(f.Confidence, Threshold))
	}
}
