package replay

import (
	"context"
	"fmt"
	"strings"
	"testing"

	"github.com/ragrev/ragrev-lsp/internal/memory/store"
	"github.com/ragrev/ragrev-lsp/internal/testenv/minetest"
)

// synonyms is an encoder that knows that to snooze is to sleep, and what a log is.
type synonyms struct{}

func (synonyms) ID() string { return "synonyms" }

func (synonyms) Embed(_ context.Context, texts []string) (vectors [][]float32, _ error) {
	for _, text := range texts {
		switch {
		case strings.Contains(text, "sleep"), strings.Contains(text, "snooze"):
			vectors = append(vectors, []float32{1, 0, 0})
		case strings.Contains(text, "log."):
			vectors = append(vectors, []float32{0, 1, 0})
		default:
			vectors = append(vectors, []float32{0, 0, 1})
		}
	}
	return vectors, nil
}

func TestPrecedents(t *testing.T) {
	h := &minetest.History{}
	ask := func(comment, member string) { h.Ask(t, comment, minetest.Class(member)) }
	ask("Never block the thread.", "long pause() {\n«sleep»await»(5);\n}")
	ask("Log it at debug level.", "void trace() {\nlog.«info»debug»(message);\n}")
	for i := range 19 {
		ask("Why do we need this?", fmt.Sprintf("void step%d() {\n«»final »Order order = load();\n}", i))
	}
	// From day 22: a point that words find, one that only meaning does, and a new one that is made twice.
	ask("Debug level, please.", "void report() {\nlog.«info»debug»(message);\n}")
	ask("This will block the thread.", "Nap rest() {\n«snooze»doze»(hours);\n}")
	ask("Misspelled identifier.", "int count() {\nreturn «totl»total»;\n}")
	ask("Misspelled identifier.", "int size() {\nreturn «totl»total»;\n}")
	ask("Log it at debug level, again.", "void trace() {\nlog.«info»debug»(message);\n}")
	h.Records[len(h.Records)-1].Threads[0].Change = "2" // whose review began earlier
	s := h.Store(t, t.TempDir())

	measure := func(opts PrecedentOptions, want string) *PrecedentReport {
		t.Helper()
		opts.Since = day(22)
		r, err := Precedents(t.Context(), s, opts)
		if err != nil {
			t.Fatal(err)
		}
		got := fmt.Sprint(r.Queries, " in ", r.Earlier)
		for _, row := range r.Rows[1 : len(r.Rows)-2] {
			got += fmt.Sprintf("; %s %d +%d -%d", row.Name, row.Same.Count, row.Gained, row.Lost)
		}
		if !strings.HasPrefix(got+".", want) {
			t.Errorf("got %q, want %q", got, want)
		}
		return r
	}
	measure(PrecedentOptions{}, "4 in 21; BM25 1 +0 -0.")
	measure(PrecedentOptions{Encoder: synonyms{}}, "4 in 21; BM25 1 +0 -0.") // the store has no vectors yet

	threads, err := s.Unembedded(t.Context(), "synonyms", 0, 100)
	if err != nil {
		t.Fatal(err)
	}
	var batch []store.Vectors
	for _, asked := range threads {
		v, _ := synonyms{}.Embed(t.Context(), []string{asked.Code, asked.Commented()})
		batch = append(batch, store.Vectors{Thread: asked.ID, Method: v[0], Lines: v[1]})
	}
	if err := s.PutVectors(t.Context(), "synonyms", batch); err != nil {
		t.Fatal(err)
	}
	r := measure(PrecedentOptions{Encoder: synonyms{}}, "4 in 21; BM25 1 +0 -0; vectors 2 +1 -0; fused 2 +1 -0.")
	// The 19 questions take one of the eight places, so both other points get one. Neither way can find a new point.
	for i, name := range []string{byHabit, byTraining} {
		if row := r.Rows[len(r.Rows)-2+i]; row.Name != name || row.Same.Count != 2 || row.Gained != 1 || row.Lost != 0 {
			t.Errorf("the row for %q is %+v", name, row)
		}
	}
	if !strings.Contains(r.String(), "50.0% (15-85)") {
		t.Errorf("%v", r)
	}
	if a, b := measure(PrecedentOptions{Sample: 2}, "2 in 21;"), measure(PrecedentOptions{Sample: 2}, "2 in 21;"); a.String() != b.String() {
		t.Errorf("the sample varies:\n%v\n%v", a, b)
	}
	for _, n := range []int{1, 30} {
		if _, err := Precedents(t.Context(), s, PrecedentOptions{Since: day(n)}); err == nil || !strings.Contains(err.Error(), "--since") {
			t.Errorf("from day %d: %v", n, err)
		}
	}
}
