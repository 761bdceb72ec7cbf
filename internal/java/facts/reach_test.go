package facts

import (
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"golang.org/x/tools/txtar"

	"github.com/ragrev/ragrev-lsp/internal/java/syntax"
)

// entangled has, in its first method, something for each way in which another method can change an answer.
const entangled = `import java.util.*;
class A {
	private void first(String unused, java.io.Reader in, int n) {
		use(total, name, lock, limit, set, "twice", java.util.List.of(), this.total);
		if (name == null) { other(); }
	}
	private int total; private String name; Object lock; int limit = 10; int set; Logger log;
	A() { set = 1; }
	private void other() {
		total++; name = null; limit = 3; use("twice", "first", this::first, List.of());
		synchronized (lock) { } try (Reader r = open()) { name.close(); } int n = 0; if (n != null) { }
	}
}`

// The editor keeps an answer for as long as its method and the file's outline stay the same, unless it looked further.
func TestAnAnswerThatLookedOnlyAtItsMethodHoldsWithoutTheOthers(t *testing.T) {
	sources := []string{entangled}
	names, _ := filepath.Glob("testdata/*.txtar")
	for _, name := range names {
		archive, err := txtar.ParseFile(name)
		if err != nil {
			t.Fatal(err)
		}
		sources = append(sources, string(archive.Files[0].Data))
	}
	all := []Fact{{"member/next/body", "count"}, {"class", "source"}, {"site/held", "kind"}}
	for _, question := range slices.Concat(slices.Collect(maps.Keys(questions)), slices.Collect(maps.Keys(narrowQuestions))) {
		if fact := (Fact{Self, question}); fact != Test {
			all = append(all, fact)
		}
	}
	differing := 0
	for _, source := range sources {
		whole := parse(t, source)
		if whole.Outline() == nil {
			continue
		}
		for i, method := range whole.Outline().Methods {
			alone := parse(t, withOnlyBodyOf(whole, method))
			twins := nodesOf(alone.Outline().Methods[i])
			for j, n := range nodesOf(method) {
				for _, fact := range all {
					var answer string
					reach := whole.Reach(func() { answer = Site{File: whole, Node: n}.Answer(fact) })
					if other := (Site{File: alone, Node: twins[j]}).Answer(fact); other != answer {
						if differing++; method.Contains(reach) {
							t.Fatalf("%v of `%s` is %q, and %q without the other methods, which it did not Look at", fact, n.Of(source), answer, other)
						}
					}
				}
			}
		}
	}
	if len(names) == 0 || differing == 0 {
		t.Error("no answer depended on another method")
	}
}

func parse(t *testing.T, source string) *syntax.File {
	t.Helper()
	f, err := syntax.Parse("A.java", source)
	if err != nil {
		t.Fatal(err)
	}
	return f
}

// withOnlyBodyOf blanks the bodies of a file's other methods.
func withOnlyBodyOf(f *syntax.File, kept *syntax.Node) string {
	source := []byte(f.Source)
	for _, method := range f.Outline().Methods {
		if body := method.Child("body"); method != kept {
			for at := body.Start + 1; at < body.End-1; at++ {
				if !strings.ContainsRune("\r\n", rune(source[at])) {
					source[at] = ' '
				}
			}
		}
	}
	return string(source)
}

// nodesOf leaves out punctuation and keywords.
func nodesOf(method *syntax.Node) (all []*syntax.Node) {
	method.Walk(func(n *syntax.Node) bool {
		if !n.IsSyntax() {
			all = append(all, n)
		}
		return true
	})
	return all
}
