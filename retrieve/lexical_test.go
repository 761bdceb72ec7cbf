package retrieve

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func sequence[T any](values []T) iter.Seq2[T, error] {
	return func(yield func(T, error) bool) {
		for _, value := range values {
			if !yield(value, nil) {
				return
			}
		}
	}
}

func ids(hits []Hit) (all []int64) {
	for _, hit := range hits {
		all = append(all, hit.ID)
	}
	return all
}

func lexicalOf(t *testing.T, dir string, documents []Document) *Lexical {
	t.Helper()
	l, err := BuildLexical(dir, sequence(documents))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = l.Close() })
	return l
}

var corpus = []Document{
	{1, "String first(Path file) { return Files.readAllLines(file).get(0); }", "Files.readAllLines(file)"},
	{2, `boolean isAdmin(User user) { return user.role == "admin"; }`, `user.role == "admin"`},
	{3, "void run() { try { work(); } catch (Exception e) { e.printStackTrace(); } }", "e.printStackTrace();"},
}

func TestTerms(t *testing.T) {
	got := strings.Join(terms(`if (readLine(MAX_N) != 42) log("Too long"); // why `+strings.Repeat("x", maxTerm+1)), " ")
	if want := "if read line readline max n maxn != 42 log too long why"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestLexicalSearch(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "index")
	indexes := []*Lexical{lexicalOf(t, "", corpus), lexicalOf(t, dir, corpus)}
	second, err := OpenLexical(dir) // beside the first
	if err != nil {
		t.Fatal(err)
	}
	defer second.Close()
	for _, l := range append(indexes, second) {
		byMethod, byLines, err := l.Search(t.Context(), Query{"in.readLine()", []string{"}", "error.printStackTrace();"}}, 5)
		if err != nil || !slices.Equal(ids(byMethod), []int64{1}) || !slices.Equal(ids(byLines), []int64{3}) {
			t.Errorf("got %v, %v, %v", byMethod, byLines, err)
		}
	}
}

func TestNothingToFind(t *testing.T) {
	for _, l := range []*Lexical{lexicalOf(t, "", nil), lexicalOf(t, filepath.Join(t.TempDir(), "index"), nil), lexicalOf(t, "", []Document{{ID: 1}})} {
		for _, q := range []Query{{}, {"user", []string{"user", ""}}} {
			if hits, err := (Retriever{Lexical: l}).Search(t.Context(), q, 3); err != nil || len(hits) > 0 {
				t.Errorf("got %v, %v", hits, err)
			}
		}
	}
}

// With bleve's own average length, which comes out as 1, the shortest document would win.
func TestShortDocumentsAreNotFavoured(t *testing.T) {
	filler := strings.Repeat(" other", 40)
	documents := []Document{{ID: 1, Method: "ledger"}, {ID: 2, Method: "ledger audit" + filler}, {ID: 3, Method: "audit" + filler}}
	for id := range int64(20) {
		documents = append(documents, Document{ID: 10 + id, Method: filler})
	}
	if hits, _, err := lexicalOf(t, "", documents).Search(t.Context(), Query{Method: "ledger audit"}, 3); err != nil || !slices.Equal(ids(hits), []int64{2, 1, 3}) {
		t.Errorf("got %v, %v", hits, err)
	}
}

func TestQueryOfOnlyCommonTerms(t *testing.T) {
	var documents []Document
	for id := range int64(600) {
		documents = append(documents, Document{ID: id, Method: []string{"return value;", "throw failure;"}[id%2]})
	}
	hits, _, err := lexicalOf(t, "", documents).Search(t.Context(), Query{Method: "throw failure;"}, 3)
	if err != nil || len(hits) != 3 || hits[0].ID%2 != 1 {
		t.Errorf("got %v, %v", hits, err)
	}
}

func TestSimilarity(t *testing.T) {
	l := lexicalOf(t, "", corpus)
	admin := l.Profile(corpus[1].Method)
	near, far := admin.Similarity(l.Profile(`return user.role == "root";`)), admin.Similarity(l.Profile(corpus[0].Method))
	if admin.Similarity(admin) != 1 || near >= 1 || near <= far || admin.Similarity(l.Profile("")) != 0 {
		t.Errorf("near is %g and far %g", near, far)
	}
}

func TestLexicalFailures(t *testing.T) {
	failure := errors.New("the store is gone")
	if _, err := BuildLexical("", func(yield func(Document, error) bool) { yield(Document{}, failure) }); !errors.Is(err, failure) {
		t.Errorf("got %v", err)
	}
	if _, err := OpenLexical(t.TempDir()); err == nil {
		t.Error("an empty folder opened as an index")
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, _, err := lexicalOf(t, "", corpus).Search(ctx, Query{Method: "user"}, 3); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

func ExampleRetriever() {
	lexical, err := BuildLexical("", func(yield func(Document, error) bool) {
		_ = yield(Document{ID: 1, Method: "void close() { stream.close(); }"}, nil) &&
			yield(Document{ID: 2, Method: "int size() { return items.length; }"}, nil)
	})
	if err != nil {
		panic(err)
	}
	defer lexical.Close()
	hits, err := Retriever{Lexical: lexical}.Search(context.Background(), Query{Method: "int count() { return rows.length; }"}, 1)
	fmt.Println(hits[0].ID, err)
	// Output: 2 <nil>
}
