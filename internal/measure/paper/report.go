package paper

import (
	"maps"
	"slices"
	"strings"

	"github.com/ragrev/ragrev-lsp/generate"
	"github.com/ragrev/ragrev-lsp/internal/base/text"
	"github.com/ragrev/ragrev-lsp/internal/java/lex"
	"github.com/ragrev/ragrev-lsp/internal/measure/corpus"
	"github.com/ragrev/ragrev-lsp/internal/measure/metric"
)

// The paper's groupings.
var (
	bestOf     = []int{1, 3, 5, 10}
	rareLimits = []int{20, 40, 60, 80, 100}
)

// Lengths go in buckets of a width, and all from the last one on go together.
const (
	codeWidth, codeLast       = 20, 400
	commentWidth, commentLast = 10, 100
)

// A Report is the result of Run.
type Report struct {
	Version int    `json:"version"`
	Seed    uint64 `json:"seed"`
	Data    Data   `json:"data"`
	// Retriever is the ID of the encoder behind "dense", or "bm25".
	Retriever   string       `json:"retriever"`
	Systems     []Result     `json:"systems"`
	Differences []Difference `json:"differences"`
	Published   []Published  `json:"published,omitempty"`

	sheet [][]string
}

// Data describes the corpus.
type Data struct {
	Key        string `json:"key"`
	Train      int    `json:"train"`
	Validation int    `json:"validation"`
	Test       int    `json:"test"`
	// Scored is how many test examples were used. SeenMethods of them have a
	// method that is also in training, and SeenPairs have it with the same comment.
	Scored      int `json:"scored"`
	SeenMethods int `json:"seen_methods"`
	SeenPairs   int `json:"seen_pairs"`
}

// A Result is the measures of one system.
type Result struct {
	Name      string            `json:"name"`
	Generator string            `json:"generator,omitempty"`
	Model     string            `json:"model,omitempty"`
	Tuned     bool              `json:"tuned,omitempty"`
	Strategy  generate.Strategy `json:"strategy,omitempty"`
	Retriever string            `json:"retriever,omitempty"`
	Beams     int               `json:"beams,omitempty"`

	Scores metric.Intervals `json:"scores"`
	// Unseen is over the methods that are not in training, if there are any.
	Unseen *metric.Scores `json:"unseen,omitempty"`
	// Distinct is how many different first answers it gave.
	Distinct int     `json:"distinct"`
	BestOf   []Point `json:"best_of"`
	Rare     []Count `json:"rare_tokens"`
	// Fitted counts the prompts that held 0, 1, 2 and more exemplars.
	Fitted          []int    `json:"fitted,omitempty"`
	Sweep           []Point  `json:"sweep,omitempty"`
	ByCodeLength    []Bucket `json:"by_code_length"`
	ByCommentLength []Bucket `json:"by_comment_length"`
}

// A Point is the scores with at most N answers, or exemplars.
type Point struct {
	N int `json:"n"`
	metric.Scores
}

// A Count is how many words were in both answer and reference, of those that
// the training comments have at most AtMost times.
type Count struct {
	AtMost int `json:"at_most"`
	Tokens int `json:"tokens"`
}

// A Bucket is the scores of the examples of length From to To. The last has no To.
type Bucket struct {
	From     int `json:"from"`
	To       int `json:"to,omitempty"`
	Examples int `json:"examples"`
	metric.Scores
}

// A Difference is by how much one system is above another on the same examples.
type Difference struct {
	System  string           `json:"system"`
	Against string           `json:"against"`
	Scores  metric.Intervals `json:"scores"`
}

// facts is what the measures need to know of the sample, place by place.
type facts struct {
	references                  []string
	seen                        []bool
	codeLengths, commentLengths []int
	// frequency counts the words of the training comments.
	frequency map[string]int
}

func (r *run) facts() (f facts, data Data) {
	data = Data{Key: r.Key(), Train: len(r.Train), Validation: len(r.Validation), Test: len(r.Test), Scored: len(r.sample)}
	squeeze := func(e corpus.Example) [2]string {
		return [2]string{text.Squeezed(e.Code), strings.Join(strings.Fields(e.Comment), " ")}
	}
	methods, pairs := map[string]bool{}, map[[2]string]bool{}
	f.frequency = map[string]int{}
	for _, e := range r.Train {
		pair := squeeze(e)
		methods[pair[0]], pairs[pair] = true, true
		for word := range strings.FieldsSeq(e.Comment) {
			f.frequency[word]++
		}
	}
	for _, i := range r.sample {
		e := r.Test[i]
		pair := squeeze(e)
		f.references, f.seen = append(f.references, e.Comment), append(f.seen, methods[pair[0]])
		f.codeLengths = append(f.codeLengths, len(lex.All(e.Code)))
		f.commentLengths = append(f.commentLengths, len(strings.Fields(e.Comment)))
		if methods[pair[0]] {
			data.SeenMethods++
		}
		if pairs[pair] {
			data.SeenPairs++
		}
	}
	return f, data
}

func (r *run) report(systems []system) *Report {
	f, data := r.facts()
	report := &Report{Version: 1, Seed: r.Seed, Data: data, Retriever: r.Retrieval.Name(), Differences: []Difference{}, sheet: r.sheet(systems)}
	scores := make([][]metric.Scores, len(systems))
	for i, s := range systems {
		scores[i] = f.firsts(s.answers)
		report.Systems = append(report.Systems, f.measure(s, scores[i], r.Seed))
		for _, j := range rivals(systems, i) {
			report.Differences = append(report.Differences, Difference{s.name, systems[j].name, metric.Difference(scores[i], scores[j], r.Seed)})
		}
	}
	if r.Published != "" {
		report.Published = published(r.Published, report.Systems)
	}
	return report
}

// rivals returns what a generator is compared with: the nearest neighbour's
// comment, and its like with each lesser strategy. That is the same model or,
// since a tuned model has one strategy, the tuned model named last before it.
func rivals(systems []system, i int) []int {
	own := systems[i].setting
	if own.Strategy == "" {
		return nil
	}
	found := []int{slices.IndexFunc(systems, func(s system) bool { return s.setting.Strategy != "" }) - 1}
	for _, lesser := range Strategies[:slices.Index(Strategies, own.Strategy)] {
		rival := -1
		for j, s := range systems {
			alike := s.setting.Name == own.Name || s.setting.Tuned && own.Tuned
			if s.setting.Strategy == lesser && alike && (rival < 0 || j < i) {
				rival = j
			}
		}
		if rival >= 0 {
			found = append(found, rival)
		}
	}
	return found
}

func (f facts) firsts(answers []answer) []metric.Scores {
	scores := make([]metric.Scores, len(answers))
	for i, a := range answers {
		scores[i] = metric.Score(f.references[i], a.first())
	}
	return scores
}

func (f facts) measure(s system, scores []metric.Scores, seed uint64) Result {
	result := Result{
		Name: s.name, Generator: s.setting.Name, Model: s.setting.Model, Tuned: s.setting.Tuned,
		Strategy: s.setting.Strategy, Retriever: s.setting.Retriever, Beams: s.setting.Beams,
		Scores: metric.Bootstrap(scores, seed), BestOf: f.best(s.answers), Rare: f.rare(s.answers),
		ByCodeLength:    buckets(scores, f.codeLengths, codeWidth, codeLast),
		ByCommentLength: buckets(scores, f.commentLengths, commentWidth, commentLast),
	}
	var unseen []metric.Scores
	distinct := map[string]bool{}
	for i, a := range s.answers {
		if distinct[a.first()] = true; !f.seen[i] {
			unseen = append(unseen, scores[i])
		}
		if s.setting.Exemplars > 0 {
			result.Fitted = append(result.Fitted, make([]int, max(len(a.Used)+1-len(result.Fitted), 0))...)
			result.Fitted[len(a.Used)]++
		}
	}
	if result.Distinct = len(distinct); len(unseen) > 0 {
		result.Unseen = new(metric.Mean(unseen))
	}
	for n, answers := range s.sweep {
		result.Sweep = append(result.Sweep, Point{n, metric.Mean(f.firsts(answers))})
	}
	return result
}

// best stops at the first k that is all that the system has.
func (f facts) best(answers []answer) (points []Point) {
	all, most := make([][]metric.Scores, len(answers)), 1
	for i, a := range answers {
		for _, comment := range a.Texts {
			all[i] = append(all[i], metric.Score(f.references[i], comment))
		}
		most = max(most, len(a.Texts))
	}
	for _, k := range bestOf {
		best := make([]metric.Scores, len(all))
		for i, scores := range all {
			best[i] = metric.Best(scores[:min(k, len(scores))])
		}
		if points = append(points, Point{k, metric.Mean(best)}); k >= most {
			break
		}
	}
	return points
}

func (f facts) rare(answers []answer) []Count {
	counts := make([]Count, len(rareLimits))
	for i, limit := range rareLimits {
		counts[i].AtMost = limit
	}
	for i, a := range answers {
		wanted := strings.Fields(f.references[i])
		for _, word := range slices.Compact(slices.Sorted(strings.FieldsSeq(a.first()))) {
			for j, limit := range rareLimits {
				if f.frequency[word] <= limit && slices.Contains(wanted, word) {
					counts[j].Tokens++
				}
			}
		}
	}
	return counts
}

func buckets(scores []metric.Scores, lengths []int, width, last int) (all []Bucket) {
	groups := map[int][]metric.Scores{}
	for i, length := range lengths {
		from := min(length/width*width, last)
		groups[from] = append(groups[from], scores[i])
	}
	for _, from := range slices.Sorted(maps.Keys(groups)) {
		b := Bucket{From: from, Examples: len(groups[from]), Scores: metric.Mean(groups[from])}
		if from < last {
			b.To = from + width - 1
		}
		all = append(all, b)
	}
	return all
}
