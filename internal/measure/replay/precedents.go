package replay

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/ragrev/ragrev-lsp/internal/base/progress"
	"github.com/ragrev/ragrev-lsp/internal/history/thread"
	"github.com/ragrev/ragrev-lsp/internal/memory/index"
	"github.com/ragrev/ragrev-lsp/internal/memory/precedent"
	"github.com/ragrev/ragrev-lsp/internal/memory/store"
	"github.com/ragrev/ragrev-lsp/internal/review"
	"github.com/ragrev/ragrev-lsp/javaparse"
	"github.com/ragrev/ragrev-lsp/retrieve"
)

// top is how many threads of a search are judged: as many as a prompt has exemplars.
const top = 8

// The ways to search. Chance shows how much of a score is owed to the judge,
// and the points that are most made, whatever the code, how much is owed to reviewers' habits.
const (
	byChance   = "chance"
	byBM25     = "BM25"
	byVectors  = "vectors"
	byBoth     = "fused"
	byTraining = "trained"
	byHabit    = "most made"
)

// PrecedentOptions says which threads to search for, and how.
type PrecedentOptions struct {
	// Since is the first day of the later threads. If it is zero, they are the newest fifth.
	Since time.Time
	// Sample, if not 0, is how many of them are drawn.
	Sample int
	// Encoder is nil to leave out vectors.
	Encoder  review.Embedder
	Reporter progress.Reporter
}

// A PrecedentReport compares the ways to search. Its JSON form is printed by `eval precedents`.
type PrecedentReport struct {
	Version int    `json:"version"`
	Since   string `json:"since"`
	// Earlier is the number of threads that were searched, and Queries the number searched for.
	Earlier int         `json:"earlier"`
	Queries int         `json:"queries"`
	Top     int         `json:"top"`
	Rows    []SearchRow `json:"rows"`
}

// A SearchRow scores one way to search.
type SearchRow struct {
	Name string `json:"name"`
	// Same is the share of queries whose best threads hold the reviewer's point.
	Same Share `json:"same"`
	// Gained counts the queries that it answered and BM25 did not, and Lost the reverse.
	Gained int `json:"gained"`
	Lost   int `json:"lost"`
}

// Precedents searches the older part of a store's history with the members that
// later threads are on, and counts how often each way finds the reviewer's point.
func Precedents(ctx context.Context, s *store.Store, opts PrecedentOptions) (*PrecedentReport, error) {
	threads, since, err := split(ctx, s, opts.Since)
	if err != nil {
		return nil, err
	}
	history := newPast(s, threads, since, 0)
	cases, err := drawQueries(ctx, s, threads, since, opts.Sample)
	if err != nil {
		return nil, err
	}
	day := since.Format(time.DateOnly)
	if len(history.threads) == 0 || len(cases) == 0 {
		return nil, fmt.Errorf("the memory needs threads before %s, and threads on members in changes from then on; choose another day with --since", day)
	}
	reporter := cmp.Or(opts.Reporter, progress.Discard)
	x := &searcher{history: history, encoder: opts.Encoder, dice: newDice()}
	defer x.close()
	if err := x.open(ctx, reporter); err != nil {
		return nil, err
	}

	task := reporter.Start("Searching", int64(len(cases)), progress.Items)
	defer task.Done()
	j := newJudge(threads)
	answered := map[string][]bool{}
	for _, c := range cases {
		found, err := x.search(ctx, c.Query)
		if err != nil {
			return nil, err
		}
		for name, hits := range found {
			answered[name] = append(answered[name], slices.ContainsFunc(hits[:min(top, len(hits))], func(h retrieve.Hit) bool {
				return j.same(history.threads[h.ID].Comment, c.Comment, c.Commented())
			}))
		}
		task.Add(1)
	}
	r := &PrecedentReport{Version: 1, Since: day, Earlier: len(history.threads), Queries: len(cases), Top: top}
	for _, name := range []string{byChance, byBM25, byVectors, byBoth, byHabit, byTraining} {
		if answered[name] != nil {
			r.Rows = append(r.Rows, newSearchRow(name, answered[name], answered[byBM25]))
		}
	}
	return r, nil
}

func newDice() *rand.Rand {
	return rand.New(rand.NewPCG(1, 1)) //nolint:gosec // a repeatable sample, and no secret
}

// A query is a thread, and the search that the engine would make for its member.
type query struct {
	*thread.Thread
	retrieve.Query
}

// drawQueries always draws the same threads. It leaves out changes whose review
// began earlier, where a reviewer who repeats a request would count as a find.
func drawQueries(ctx context.Context, s *store.Store, threads []*thread.Thread, since time.Time, n int) ([]query, error) {
	begun := map[string]bool{}
	for _, t := range threads {
		begun[t.Change] = begun[t.Change] || t.Change != "" && t.Date.Before(since)
	}
	later := slices.DeleteFunc(slices.Clone(threads), func(t *thread.Thread) bool { return t.Date.Before(since) || begun[t.Change] })
	slices.SortFunc(later, func(a, b *thread.Thread) int { return cmp.Compare(a.Key, b.Key) })
	var drawn []query
	for _, i := range newDice().Perm(len(later)) {
		t, err := s.Whole(ctx, later[i].ID)
		if err != nil {
			return nil, err
		} else if t == nil {
			continue
		}
		// The search is told which member was commented on, but not which line of it.
		if doc, m := memberOf(t); m != nil {
			if drawn = append(drawn, query{t, doc.Query(m)}); len(drawn) == n {
				break
			}
		}
	}
	return drawn, nil
}

// memberOf returns the member that a thread is on, or nil.
func memberOf(t *thread.Thread) (*review.Document, *javaparse.Member) {
	doc, err := review.NewDocument(t.Path, cmp.Or(t.File, t.Code))
	if err != nil {
		return nil, nil
	}
	line := max(t.Line, 1) - 1
	if t.File != "" {
		line += t.Offset
	}
	if line >= doc.Lines.Count() {
		return nil, nil
	}
	return doc, doc.MemberOn(line)
}

// A searcher has indexes of the earlier threads alone, so that later ones do not even weigh the terms.
type searcher struct {
	history *past
	encoder review.Embedder
	dice    *rand.Rand

	lexical *retrieve.Lexical
	trained *precedent.Model
	// mostMade are the same for every query.
	mostMade []retrieve.Hit
	// dense is nil without vectors. It maps denseFile.
	dense     *retrieve.Dense
	denseFile string
	// embedded is what Embed last returned.
	embedded [][]float32
}

func (x *searcher) open(ctx context.Context, reporter progress.Reporter) (err error) {
	if x.trained, err = index.PrecedentsInMemory(ctx, x.history.threads); err != nil {
		return err
	}
	x.mostMade = asHits(x.trained.MostMade(top))
	x.lexical, err = index.LexicalInMemory(ctx, x.history.threads)
	if err != nil || x.encoder == nil {
		return err
	}
	stored := map[int64]store.Vectors{}
	for v, err := range x.history.store.Vectors(ctx, x.encoder.ID()) {
		if err != nil {
			return err
		}
		stored[v.Thread] = v
	}
	if slices.ContainsFunc(x.history.stored, func(id int64) bool { return stored[id].Method == nil }) {
		reporter.Notef("Measuring without vectors: some threads have no vectors from this encoder; `ragrev-lsp learn --embed` makes them.")
		return nil
	}
	file, err := os.CreateTemp("", "ragrev-dense-")
	if err != nil {
		return err
	}
	x.denseFile = file.Name()
	err = retrieve.WriteDense(file, func(yield func(retrieve.DenseDocument, error) bool) {
		for i, id := range x.history.stored {
			if !yield(retrieve.DenseDocument{ID: int64(i), Method: stored[id].Method, Lines: stored[id].Lines}, nil) {
				return
			}
		}
	})
	if err = errors.Join(err, file.Close()); err == nil {
		x.dense, err = retrieve.OpenDense(x.denseFile)
	}
	return err
}

// close has nothing to report: the indexes were only for this measurement.
func (x *searcher) close() {
	if x.lexical != nil {
		_ = x.lexical.Close()
	}
	if x.dense != nil {
		_ = x.dense.Close()
	}
	if x.denseFile != "" {
		_ = os.Remove(x.denseFile)
	}
}

// Embed keeps the vectors of a fused search, so that the dense one gets the same lines and embeds nothing.
func (x *searcher) Embed(ctx context.Context, texts []string) (_ [][]float32, err error) {
	x.embedded, err = x.encoder.Embed(ctx, texts)
	return x.embedded, err
}

// search returns what each way finds, best first.
func (x *searcher) search(ctx context.Context, q retrieve.Query) (_ map[string][]retrieve.Hit, err error) {
	found := map[string][]retrieve.Hit{byHabit: x.mostMade, byTraining: asHits(x.trained.Search(q.Method, top))}
	for range top {
		found[byChance] = append(found[byChance], retrieve.Hit{ID: x.dice.Int64N(int64(len(x.history.threads)))})
	}
	r := retrieve.Retriever{Lexical: x.lexical}
	if found[byBM25], err = r.Search(ctx, q, review.Candidates); err != nil || x.dense == nil {
		return found, err
	}
	r.Dense, r.Embedder = x.dense, x
	if found[byBoth], err = r.Search(ctx, q, review.Candidates); err != nil {
		return nil, err
	}
	byMethod, byLines, err := x.dense.Search(x.embedded[0], x.embedded[1:], review.Candidates)
	found[byVectors] = retrieve.Fuse(review.Candidates, byMethod, byLines)
	return found, err
}

func asHits(found []precedent.Hit) []retrieve.Hit {
	hits := make([]retrieve.Hit, len(found))
	for i, hit := range found {
		hits[i] = retrieve.Hit{ID: hit.ID, Score: hit.Similarity}
	}
	return hits
}

func newSearchRow(name string, answered, baseline []bool) SearchRow {
	row, count := SearchRow{Name: name}, 0
	for i, found := range answered {
		if found {
			count++
		}
		if found && !baseline[i] {
			row.Gained++
		} else if !found && baseline[i] {
			row.Lost++
		}
	}
	row.Same = NewShare(count, len(answered))
	return row
}

func (r *PrecedentReport) String() string {
	var out strings.Builder
	fmt.Fprintf(&out, "Searched the %d threads before %s with the members of %d later threads.\n\n", r.Earlier, r.Since, r.Queries)
	table := tabwriter.NewWriter(&out, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "\tsame point\tgained\tlost")
	for _, row := range r.Rows {
		fmt.Fprintf(table, "%s\t%v\t%d\t%d\n", row.Name, row.Same, row.Gained, row.Lost)
	}
	_ = table.Flush() // a Builder never fails
	fmt.Fprintf(&out, `
same point: one of the best %d comments has words like the reviewer's. In brackets are 95%% intervals.
gained: threads for which it found one and BM25 did not.  lost: the reverse.
most made: the points made in the most changes, whatever the code.  trained: the retriever that `+"`learn`"+` trains.
`, r.Top)
	return out.String()
}
