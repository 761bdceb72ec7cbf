package catalogue

import (
	"fmt"
	"testing"

	"github.com/ragrev/ragrev-lsp/internal/lesson"
	"github.com/ragrev/ragrev-lsp/internal/testenv/growth"
	st "github.com/ragrev/ragrev-lsp/internal/testenv/storetest"
)

func TestWorkIsLinearInTheLessons(t *testing.T) {
	growth.Linear(t, 40, func(n int) int {
		var lessons activeLessons
		for i := range 2 * n {
			l := st.Reading().Lessons[0]
			l.ID, l.Remove, l.Rules[0].Comment = fmt.Sprint(i), fmt.Sprint("@A", i), fmt.Sprint("Point ", i)
			if lessons = append(lessons, l); i < n {
				l.Origin, l.Basis, l.Tally = lesson.FromReviews, "", lesson.Tally{Changes: 6, Asked: 6}
			}
		}
		return growth.Allocated(func() {
			c, err := Of(t.Context(), lessons, InUse)
			st.Check(t, err)
			rules, err := Rules(t.Context(), lessons, "")
			if err != nil || len(rules) != 2*n || len(c.Folded()) != 2*n || c.String() == "" {
				t.Fatalf("%d lessons give %d rules and %d entries: %v", 2*n, len(rules), len(c.Folded()), err)
			}
		})
	})
}
