package forge

import (
	"slices"
	"testing"
	"time"
)

func FuzzParseCursor(f *testing.F) {
	f.Add(`{"whole": "2024-01-02T00:00:00Z", "cut": "2023-01-02T00:00:00Z"}`)
	f.Add(`{"format": 1, "whole": {"gaps": [{"to": "2024-01-02T00:00:00Z", "place": 3}]}, "cut": {"gaps": [null]}}`)
	f.Fuzz(func(t *testing.T, saved string) {
		c := parseCursor(saved)
		for _, until := range []time.Time{{}, time.Unix(1e9, 0)} {
			if c.Format > cursorFormat || slices.Contains(c.coverageFor(until).Gaps, nil) {
				t.Errorf("it is taken for %+v", c)
			}
		}
	})
}
