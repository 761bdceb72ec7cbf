package suppress

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/ragrev/ragrev-lsp/internal/testenv/growth"
	"github.com/ragrev/ragrev-lsp/internal/workspace/config"
)

// project is Surroundings that count what is asked of them.
type project struct {
	has, methods, gone, emptied []string
	asked                       int
}

func (p *project) FileHas(code string) bool   { p.asked++; return slices.Contains(p.has, code) }
func (p *project) HasMethod(name string) bool { p.asked++; return slices.Contains(p.methods, name) }

func (p *project) HasLeft(old Location, isMethod bool) bool {
	p.asked++
	return slices.Contains(p.gone, old.Path) || isMethod && slices.Contains(p.emptied, old.Path)
}

func TestTheIndexFindsEachDismissalThatCovers(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	paths, members, codes := []string{"A.java", "x/A.java", "B.java"}, []string{"f", "g"}, []string{"a b c", "a b d", "x"}
	some := func(all []string) []string {
		return slices.DeleteFunc(slices.Clone(all), func(string) bool { return r.IntN(2) == 0 })
	}
	location := func() Location {
		return Location{Path: paths[r.IntN(3)], Member: members[r.IntN(2)], Code: codes[r.IntN(3)], Nth: r.IntN(2)}
	}
	request, covered := Request{Asks: []string{"+x"}}, 0
	for range 2000 {
		all := []Dismissal{{Request: request}, {Location: location()}, {Location: location()}, {Location: location()}}
		x, gone, emptied := NewIndex(all).Remembering(), some(paths), some(paths)
		for range 3 {
			at, p := location(), &project{methods: some(members), gone: gone, emptied: emptied}
			p.has = slices.Concat(p.methods, some(members), some(codes))
			for _, d := range all {
				want := d.Covers(at, p)
				if x.Any(request, at, p, func(other Dismissal) bool { return other.Location == d.Location }) != want {
					t.Fatalf("%+v at %+v in %+v: want %v", d, at, p, want)
				} else if want && !d.Everywhere() {
					covered++
				}
			}
		}
	}
	if covered < 1000 {
		t.Errorf("only %d were covered", covered)
	}
}

// Equal code, such as an import, is silenced in many files and new in as many others.
func TestCopiesOfSilencedCodeCostLinearWork(t *testing.T) {
	growth.Linear(t, 30, func(size int) int {
		at := func(i int) Location { return Location{Path: fmt.Sprint(i, "/A.java"), Member: "f", Code: "a b"} }
		var dismissals []Dismissal
		var entries []BaselineEntry
		for i := range size {
			dismissals, entries = append(dismissals, Dismissal{Location: at(i)}), append(entries, BaselineEntry{Path: at(i).Path, ID: "1"})
		}
		p, x, baseline := &project{}, NewIndex(dismissals).Remembering(), NewBaseline(config.Checkout{}, entries).Remembering()
		baseline.presence = func(string) config.Presence { p.asked++; return config.OnDisk }
		for i := range 2 * size {
			if x.Any(Request{}, at(i), p, func(Dismissal) bool { return true }) != (i < size) || baseline.Has(at(i).Path, "1") != (i < size) {
				t.Errorf("file %d of %d is judged wrongly", i, size)
			}
		}
		return p.asked
	})
}
