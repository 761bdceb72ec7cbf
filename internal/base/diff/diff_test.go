package diff

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/ragrev/ragrev-lsp/internal/testenv/growth"
)

func TestHunks(t *testing.T) {
	for _, c := range []struct {
		old, updated string
		want         []Hunk
	}{
		{"abc", "abc", nil},
		{"", "ab", []Hunk{{0, 0, 0, 2}}},
		{"abcde", "aXcd", []Hunk{{1, 2, 1, 2}, {4, 5, 4, 4}}},
		{"a}}}b", "b}}}", []Hunk{{0, 4, 0, 0}, {5, 5, 1, 4}}}, // what is unique outweighs braces
		{"xaabby", "zaabbw", []Hunk{{0, 1, 0, 1}, {5, 6, 5, 6}}},
	} {
		if got := Hunks([]byte(c.old), []byte(c.updated)); !slices.Equal(got, c.want) {
			t.Errorf("%q to %q: got %v, want %v", c.old, c.updated, got, c.want)
		}
	}
	if got := Lines("a\n  b\nc", "\ta\nb \nd"); !slices.Equal(got, []Hunk{{2, 3, 2, 3}}) {
		t.Errorf("indented anew: got %v", got)
	}
}

func TestForward(t *testing.T) {
	hunks := []Hunk{{2, 2, 2, 4}, {5, 8, 7, 8}, {10, 11, 10, 10}} // an insertion, a replacement and a removal
	for from, want := range map[[2]int][2]int{
		{0, 2}: {0, 2}, {2, 3}: {4, 5}, {1, 3}: {1, 5}, {6, 7}: {7, 8}, {4, 9}: {6, 9}, {10, 11}: {10, 10}, {11, 12}: {10, 11},
	} {
		if start, end := Forward(hunks, from[0], from[1]); [2]int{start, end} != want {
			t.Errorf("%v: got %d to %d, want %v", from, start, end, want)
		}
	}
}

func TestSimilarity(t *testing.T) {
	for pair, want := range map[[2]string]float64{{"", ""}: 1, {"ab", "ba"}: 1, {"ab", "c"}: 0, {"aaa", "a"}: 0.5} {
		if got := Similarity([]byte(pair[0]), []byte(pair[1])); got != want {
			t.Errorf("%q: got %g, want %g", pair, got, want)
		}
	}
}

// Hunks are in order and apart, what lies between them is equal, Forward follows
// it, and edits give the text back.
func TestRandomEdits(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 6))
	for round := range 1000 {
		alphabet := 2 + random.IntN(60)
		lines := func(n int) (all []string) {
			for range n {
				all = append(all, string(rune('0'+random.IntN(alphabet))))
			}
			return all
		}
		old := lines(random.IntN(40))
		updated := slices.Clone(old)
		for range random.IntN(6) {
			at := random.IntN(len(updated) + 1)
			updated = slices.Replace(updated, at, min(at+random.IntN(4), len(updated)), lines(random.IntN(4))...)
		}
		hunks, i, j := Hunks(old, updated), 0, 0
		for n, h := range append(slices.Clone(hunks), Hunk{len(old), len(old), len(updated), len(updated)}) {
			touching := n > 0 && n < len(hunks) && h.Old == i
			if touching || h.Old < i || h.New < j || !slices.Equal(old[i:h.Old], updated[j:h.New]) {
				t.Fatalf("round %d: %v does not turn %q into %q", round, hunks, old, updated)
			}
			for ; i < h.Old; i, j = i+1, j+1 {
				if start, end := Forward(hunks, i, i+1); start != j || end != j+1 {
					t.Fatalf("round %d: %v takes %d to %d-%d, want %d", round, hunks, i, start, end, j)
				}
			}
			i, j = h.OldEnd, h.NewEnd
		}
		base, content := strings.Join(old, "\n"), strings.Join(updated, "\n")
		if got, ok := Apply(base, Steps(base, content)); !ok || got != content {
			t.Fatalf("round %d: got %q, want %q", round, got, content)
		}
	}
}

func TestLargeInputWithNothingUnique(t *testing.T) {
	old, updated := slices.Repeat([]int{1, 2}, 100_000), slices.Repeat([]int{3, 1, 4}, 100_000)
	if got := Hunks(old, updated); !slices.Equal(got, []Hunk{{0, len(old), 0, len(updated)}}) {
		t.Errorf("got %d hunks", len(got))
	}
}

func TestApplyRefusesEditsThatDoNotFit(t *testing.T) {
	const huge = int(^uint(0) >> 1)
	for _, edits := range [][]Step{{{Keep: 4}}, {{Keep: -1}}, {{Drop: -1}}, {{Keep: 1, Drop: huge}}, {{Keep: 2}, {Drop: 2}}} {
		if got, ok := Apply("abc", edits); ok {
			t.Errorf("%v: got %q", edits, got)
		}
	}
}

// Each name stands twice, so that only those at the ends are unique, again and again.
func TestAChainOfNamesCostsLinearWork(t *testing.T) {
	growth.Linear(t, 300, func(size int) int {
		var old, updated []int
		for i := 1; i <= size; i++ {
			old, updated = append(old, i+1, i, -1), append(updated, i+1, i, -2)
		}
		return growth.Allocated(func() { Hunks(old, updated) })
	})
}
