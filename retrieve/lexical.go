package retrieve

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"iter"
	"strconv"
	"strings"
	"sync"

	"github.com/blevesearch/bleve/v2"
	"github.com/blevesearch/bleve/v2/analysis/analyzer/custom"
	"github.com/blevesearch/bleve/v2/analysis/tokenizer/whitespace"
	"github.com/blevesearch/bleve/v2/index/scorch"
	"github.com/blevesearch/bleve/v2/index/scorch/mergeplan"
	"github.com/blevesearch/bleve/v2/mapping"
	index "github.com/blevesearch/bleve_index_api"
)

const (
	methodField = "method"
	linesField  = "lines"
	// lengthsKey names the total number of terms in each field, kept in the index.
	lengthsKey = "lengths"
	batchSize  = 2000
	// maxCached bounds the document frequencies that are remembered.
	maxCached = 1 << 16
)

// A Lexical is a BM25 index. It is immutable, and may be searched from several goroutines.
type Lexical struct {
	index     bleve.Index
	reader    index.IndexReader
	documents int
	lengths   map[string]int

	mu          sync.Mutex
	frequencies map[[2]string]int
}

// BuildLexical indexes documents in dir, which must be new, or in memory if dir
// is empty. It stops at the first error of the sequence.
func BuildLexical(dir string, documents iter.Seq2[Document, error]) (*Lexical, error) {
	schema, err := newMapping()
	if err != nil {
		return nil, err
	}
	idx, err := bleve.NewUsing(dir, schema, scorch.Name, scorch.Name, nil)
	if err != nil {
		return nil, fmt.Errorf("build the lexical index: %w", err)
	}
	if err := fill(idx, documents); err != nil {
		return nil, errors.Join(err, idx.Close())
	}
	if dir == "" {
		return newLexical(idx)
	}
	// A writer would lock out every other process.
	if err := errors.Join(merge(idx), idx.Close()); err != nil {
		return nil, err
	}
	return OpenLexical(dir)
}

// newMapping indexes terms that are already analysed and joined by spaces.
func newMapping() (*mapping.IndexMappingImpl, error) {
	schema := bleve.NewIndexMapping()
	schema.DefaultAnalyzer = "terms"
	schema.DefaultMapping = bleve.NewDocumentStaticMapping()
	for _, name := range []string{methodField, linesField} {
		schema.DefaultMapping.AddFieldMappingsAt(name, &mapping.FieldMapping{Type: "text", Index: true})
	}
	return schema, schema.AddCustomAnalyzer("terms", map[string]any{"type": custom.Name, "tokenizer": whitespace.Name})
}

func fill(idx bleve.Index, documents iter.Seq2[Document, error]) error {
	lengths := map[string]int{}
	batch := idx.NewBatch()
	for document, err := range documents {
		if err != nil {
			return err
		}
		fields := map[string]any{}
		for name, code := range map[string]string{methodField: document.Method, linesField: document.Lines} {
			analysed := terms(code)
			fields[name] = strings.Join(analysed, " ")
			lengths[name] += len(analysed)
		}
		if err := batch.Index(strconv.FormatInt(document.ID, 10), fields); err != nil {
			return err
		}
		if batch.Size() >= batchSize {
			if err := idx.Batch(batch); err != nil {
				return err
			}
			batch.Reset()
		}
	}
	data, _ := json.Marshal(lengths) // numbers always marshal
	batch.SetInternal([]byte(lengthsKey), data)
	return idx.Batch(batch)
}

// merge joins the index's segments, since a term is looked up in each.
func merge(idx bleve.Index) error {
	inner, err := idx.Advanced()
	if segments, ok := inner.(*scorch.Scorch); ok && err == nil {
		all := mergeplan.SingleSegmentMergePlanOptions
		all.SegmentsPerMergeTask = 1000
		return segments.ForceMerge(context.Background(), &all)
	}
	return err
}

// OpenLexical opens what BuildLexical wrote to dir. Any number of processes may do so at once.
func OpenLexical(dir string) (*Lexical, error) {
	idx, err := bleve.OpenUsing(dir, map[string]any{"read_only": true, "bolt_timeout": "2s"})
	if err != nil {
		return nil, fmt.Errorf("open the lexical index: %w", err)
	}
	return newLexical(idx)
}

func newLexical(idx bleve.Index) (*Lexical, error) {
	l := &Lexical{index: idx, frequencies: map[[2]string]int{}}
	count, countErr := idx.DocCount()
	data, lengthsErr := idx.GetInternal([]byte(lengthsKey))
	inner, err := idx.Advanced()
	if err = errors.Join(err, countErr, lengthsErr, json.Unmarshal(data, &l.lengths)); err == nil {
		l.reader, err = inner.Reader()
	}
	if err != nil {
		return nil, errors.Join(fmt.Errorf("open the lexical index: %w", err), idx.Close())
	}
	l.documents = int(count)
	return l, nil
}

// Close releases the index.
func (l *Lexical) Close() error { return errors.Join(l.reader.Close(), l.index.Close()) }

// Search returns the best k documents by their whole methods, and the best k
// by how well their commented lines match any one line of the query.
func (l *Lexical) Search(ctx context.Context, q Query, k int) (byMethod, byLines []Hit, err error) {
	methods, lines := map[int64]float64{}, map[int64]float64{}
	err = l.search(ctx, methodField, q.Method, k, methods)
	for _, line := range q.Lines {
		if err == nil {
			err = l.search(ctx, linesField, line, k, lines)
		}
	}
	return best(methods, k), best(lines, k), err
}

// search raises the scores of the best k documents for code. They are shares of
// what its terms could give, so that a long line does not outweigh a short one.
func (l *Lexical) search(ctx context.Context, field, code string, k int, scores map[int64]float64) error {
	if k <= 0 {
		return nil
	}
	terms, postings := l.searchable(field, code), 0
	for _, term := range terms {
		postings += l.frequency(field, term)
	}
	sums, most := make(map[int64]float64, postings), 0.0
	for _, term := range terms {
		rarity := l.rarity(field, term, 0)
		if err := l.addTerm(ctx, field, term, rarity, sums); err != nil {
			return err
		}
		most += rarity
	}
	var top []Hit
	for number, sum := range sums {
		top = keep(top, Hit{number, sum / most}, k)
	}
	for _, hit := range top {
		name, err := l.reader.ExternalID(index.NewIndexInternalID(nil, uint64(hit.ID)))
		if err != nil {
			return err
		}
		id, err := strconv.ParseInt(name, 10, 64)
		if err != nil {
			return err
		}
		scores[id] = max(scores[id], hit.Score)
	}
	return ctx.Err()
}

// addTerm adds a term's BM25 score to the sum of each document that has it, by bleve's
// number for it. Bleve's own searchers take several times as long, and misjudge the usual length.
func (l *Lexical) addTerm(ctx context.Context, field, term string, rarity float64, sums map[int64]float64) error {
	const k1, b = 1.2, 0.75
	postings, err := l.reader.TermFieldReader(ctx, []byte(term), field, true, true, false)
	if err != nil {
		return err
	}
	usual := float64(l.lengths[field]) / float64(l.documents)
	var posting index.TermFieldDoc
	for {
		if next, err := postings.Next(&posting); next == nil || err != nil {
			return errors.Join(err, postings.Close())
		}
		count, length := float64(posting.Freq), 1/(posting.Norm*posting.Norm)
		sums[int64(posting.ID.Value())] += rarity * count / (count + k1*(1-b+b*length/usual))
	}
}

// frequency returns how many documents have the term. If the index cannot be
// read it returns 0; the search that follows reports why.
func (l *Lexical) frequency(field, term string) int {
	l.mu.Lock()
	defer l.mu.Unlock()
	key := [2]string{field, term}
	n, ok := l.frequencies[key]
	if ok {
		return n
	}
	if postings, err := l.reader.TermFieldReader(context.Background(), []byte(term), field, false, false, false); err == nil {
		n = int(postings.Count())
		_ = postings.Close()
	}
	if len(l.frequencies) >= maxCached {
		clear(l.frequencies)
	}
	l.frequencies[[2]string{field, strings.Clone(term)}] = n
	return n
}
