package main

import (
	"fmt"
	"slices"
	"strings"

	"github.com/ragrev/ragrev-lsp/internal/measure/replay"
	"github.com/ragrev/ragrev-lsp/internal/review"
)

// table writes a row of Markdown for each team, and one for all of them.
func table(teams []*team) string {
	out := "| Team | Changes | 1 per 5: same | revised | 1 a change: same | revised | Chance | Shown a change | Commonest lesson |\n|---|--:|--:|--:|--:|--:|--:|--:|--:|\n"
	var all []*replay.Report
	for _, t := range teams {
		out += row(t.name, t.reports, func(s replay.Share) string { return fmt.Sprintf("%.0f%%", s.Percent) })
		all = append(all, t.reports...)
	}
	return out + row("All", all, replay.Share.String)
}

// row pools some replays. A budget that a replay fell short of counts against it.
func row(name string, reports []*replay.Report, write func(replay.Share) string) string {
	pool := func(share func(*replay.Report) (count, of int)) string {
		var count, of int
		for _, r := range reports {
			a, b := share(r)
			count, of = count+a, of+b
		}
		return write(replay.NewShare(count, of))
	}
	changes, shown, byLesson := 0, 0, map[string]int{}
	for _, r := range reports {
		changes += r.Changes
		for _, v := range r.Findings {
			if v.Confidence >= review.Threshold {
				shown++
				byLesson[v.Lesson]++
			}
		}
	}
	cells := []string{name, fmt.Sprint(changes)}
	for i, changesEach := range []int{5, 1} {
		cells = append(cells,
			pool(func(r *replay.Report) (int, int) { return r.Rows[1+i].Same.Count, r.Changes / changesEach }),
			pool(func(r *replay.Report) (int, int) {
				scored := r.Rows[1+i]
				return scored.Revised.Count, scored.Revised.Of + r.Changes/changesEach - scored.Findings
			}))
	}
	commonest := 0
	for _, n := range byLesson {
		commonest = max(commonest, n)
	}
	return "| " + strings.Join(slices.Concat(cells, []string{
		pool(func(r *replay.Report) (int, int) { return r.Chance.Count, r.Chance.Of }),
		fmt.Sprintf("%.2f", float64(shown)/float64(changes)), write(replay.NewShare(commonest, shown)),
	}), " | ") + " |\n"
}
