package growth

import "testing"

// recorder notes a failure in place of failing.
type recorder struct {
	testing.TB
	failed bool
}

func (r *recorder) Errorf(string, ...any) { r.failed = true }

var kept []byte

func TestOnlyLinearWorkPasses(t *testing.T) {
	for name, c := range map[string]struct {
		work  func(int) int
		fails bool
	}{
		"linear":    {func(n int) int { return Allocated(func() { kept = make([]byte, 1000*n) }) }, false},
		"quadratic": {func(n int) int { return Allocated(func() { kept = make([]byte, 10*n*n) }) }, true},
		"uncounted": {func(int) int { return 0 }, true},
	} {
		r := &recorder{TB: t}
		if Linear(r, 100, c.work); r.failed != c.fails {
			t.Errorf("%s: failed is %v", name, r.failed)
		}
	}
}
