package review

import (
	"fmt"
	"testing"
)

func TestANitEchoesInLaterFiles(t *testing.T) {
	echoes := Echoes{}
	for file, want := range []string{
		"false 0.30, false 0.30, false 0.05, false 0.30, false 0.30, ",
		"true 0.15, true 0.15, true 0.05, false 0.30, false 0.30, ",
		"true 0.10, true 0.10, true 0.05, false 0.30, false 0.30, ",
		"true 0.08, true 0.08, true 0.05, false 0.30, false 0.30, ",
		"true 0.08, true 0.08, true 0.05, false 0.30, false 0.30, ",
	} {
		nit := Finding{Kind: Lesson, Lesson: "nit", Category: "style", Confidence: 0.3}
		findings := []Finding{
			nit, nit, {Kind: Lesson, Lesson: "quiet", Category: "style", Confidence: 0.05},
			{Kind: Lesson, Lesson: "bug", Category: "bug", Confidence: 0.3}, {Kind: Precedent, Category: "style", Confidence: 0.3},
		}
		echoes.Mark(findings)
		got := ""
		for _, f := range findings {
			got += fmt.Sprintf("%v %.2f, ", f.IsEcho, f.Confidence)
		}
		if got != want {
			t.Errorf("file %d: %s", file+1, got)
		}
	}
}
