package minetest

import (
	"fmt"
	"strings"

	"github.com/ragrev/ragrev-lsp/internal/lesson"
)

// Describe writes lessons out in order, with every number that ranks them.
func Describe(lessons []*lesson.Lesson) string {
	var out strings.Builder
	for _, l := range lessons {
		fmt.Fprintf(&out, "%s %s on %s, %s", l.ID, strings.Join(l.Actions, " | "), l.Where(), l.Trend)
		if l.Retired {
			out.WriteString(", retired")
		}
		fmt.Fprintf(&out, "\n  says: %s\n  only where: %s\n", l.Title(), describeGuards(l.Guards))
		for _, fix := range l.Fixes {
			fmt.Fprintf(&out, "  fix: {%s} to {%s}, where: %s\n", fix.Before, fix.After, describeGuards(fix.Guards))
		}
		for _, r := range l.Rules {
			t, s := r.Tally, r.Features
			fmt.Fprintf(&out, "  rule: %s\n", describeGuards(r.Guards))
			fmt.Fprintf(&out, "    confidence %.4f, with no safe fix %.4f, threads %v\n", r.Confidence, r.UnverifiedConfidence, r.Threads)
			fmt.Fprintf(&out, "    changes %d, reviewers %d, asked %.2f, passed %.2f, mended %.2f, complied %.2f\n",
				t.Changes, t.Reviewers, t.Asked, t.Passed, t.Mended, t.Complied)
			fmt.Fprintf(&out, "    rate %.4f, compliance %.4f, agreement %.4f, mended %.4f, disputed %.4f\n",
				s.AskRate, s.ComplianceRate, s.Agreement, s.MendRate, s.DisputeRate)
		}
	}
	return out.String()
}

func describeGuards(guards []lesson.Guard) string {
	if len(guards) == 0 {
		return "-"
	}
	parts := make([]string, len(guards))
	for i, g := range guards {
		operator := "in"
		if g.Not {
			operator = "not in"
		}
		parts[i] = fmt.Sprintf("%s %s %q", g.Fact, operator, g.Values)
	}
	return strings.Join(parts, "; ")
}
