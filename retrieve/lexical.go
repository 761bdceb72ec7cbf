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
	snapshot  *scorch.IndexSnapshot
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
	var reader index.IndexReader
	if err = errors.Join(err, countErr, lengthsErr, json.Unmarshal(data, &l.lengths)); err == nil {
		reader, err = inner.Reader()
	}
	if l.snapshot, _ = reader.(*scorch.IndexSnapshot); err == nil && l.snapshot == nil {
		err = errors.Join(errors.New("it is of another kind"), reader.Close())
	}
	if err != nil {
		return nil, errors.Join(fmt.Errorf("open the lexical index: %w", err), idx.Close())
	}
	l.documents = int(count)
	return l, nil
}

// Close releases the index.
func (l *Lexical) Close() error { return errors.Join(l.snapshot.Close(), l.index.Close()) }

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
	if postings, err := l.snapshot.TermFieldReader(context.Background(), []byte(term), field, false, false, false); err == nil {
		n = int(postings.Count())
		_ = postings.Close()
	}
	if len(l.frequencies) >= maxCached {
		clear(l.frequencies)
	}
	l.frequencies[[2]string{field, strings.Clone(term)}] = n
	return n
}
