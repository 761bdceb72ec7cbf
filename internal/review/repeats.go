package review

import (
	"slices"

	"github.com/ragrev/ragrev-lsp/internal/review/vet"
)

// IsToldBy reports whether a precedent adds nothing to the findings that Check gave: one of them marks the
// same code, or makes its point in the same member. A member's history yields only to the very same finding.
func (f *Finding) IsToldBy(checked []Finding) bool {
	return slices.ContainsFunc(checked, func(other Finding) bool {
		if f.ID == other.ID || f.SameMethod {
			return f.ID == other.ID
		}
		places, said := other.Occurrences(), f.Evidence[0].Comment
		if slices.ContainsFunc(places, func(one Finding) bool { return one.Span.Overlaps(f.Span) }) {
			return true
		}
		return slices.ContainsFunc(places, func(one Finding) bool { return one.Method == f.Method }) && (vet.SaysTheSame(said, other.Message) ||
			slices.ContainsFunc(other.Evidence, func(e Evidence) bool { return said == e.Comment || vet.SaysTheSame(said, e.Comment) }))
	})
}
