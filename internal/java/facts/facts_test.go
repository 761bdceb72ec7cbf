package facts

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"golang.org/x/tools/txtar"

	"github.com/ragrev/ragrev-lsp/internal/java/lex"
	"github.com/ragrev/ragrev-lsp/internal/java/syntax"
	"github.com/ragrev/ragrev-lsp/internal/testenv/golden"
)

// TestAnswers reads a Java file and a list of queries. A query is a node's kind,
// the code that it starts with, and some facts, divided by " | ".
func TestAnswers(t *testing.T) {
	golden.Run(t, "testdata/*.txtar", func(t *testing.T, sections []txtar.File) string {
		f, err := syntax.Parse(sections[0].Name, string(sections[0].Data))
		if err != nil || len(f.Problems) > 0 {
			t.Fatalf("the Java does not parse: %v", err)
		}
		var out strings.Builder
		for query := range strings.Lines(string(sections[1].Data)) {
			parts := strings.Split(query, " | ")
			place := Site{File: f, Node: nodeAt(t, f, parts[0], parts[1])}
			fmt.Fprintf(&out, "%s:", parts[1])
			for name := range strings.FieldsSeq(parts[2]) {
				dot := strings.LastIndexByte(name, '.')
				fmt.Fprintf(&out, " %s=%s", name, place.Answer(Fact{name[:dot], name[dot+1:]}))
			}
			out.WriteString("\n")
		}
		return out.String()
	})
}

func nodeAt(t *testing.T, f *syntax.File, kind, code string) *syntax.Node {
	t.Helper()
	for _, n := range f.At(strings.Index(f.Source, code)) {
		if n.Kind == kind {
			return n
		}
	}
	t.Fatalf("no %s starts at %q", kind, code)
	return nil
}

// Any question may be asked of any node, and of code that is half typed.
func TestEveryQuestionCanBeAskedOfAnything(t *testing.T) {
	const source = `import java.util.*; class A extends B { static final int N = 2; Logger log; enum E { X { }; }
		A(int a) { this(a, A.class); } @Override public boolean equals(Object o) { return o == this ? true : (o).equals(null); }
		void f(List<String> l, int... a) { String s = "a" + s; for (;;) { if (N <= l.size()) s += l.get(N); else; }
		for (int i = 0; i <= a.length; i++) { a[i++] = -1; } var r = new FileReader(new File(s)); l.forEach(x -> log.info("{}", x));
		try (r) { wait(); } catch (IOException | Error e) { throw new Error(e + ""); } finally { return; } } }`
	tokens, random := lex.Texts(lex.Code(source)), rand.New(rand.NewPCG(1, 2))
	for round := range 40 {
		from := random.IntN(len(tokens) - 3)
		f, err := syntax.Parse("A.java", strings.Join(slices.Delete(slices.Clone(tokens), from, from+round%4), " "))
		if err != nil {
			t.Fatal(err)
		}
		f.Root.Walk(func(n *syntax.Node) bool {
			for _, name := range slices.Concat(slices.Collect(maps.Keys(questions)), slices.Collect(maps.Keys(narrowQuestions))) {
				site, fact := Site{File: f, Node: n}, Fact{Self, name}
				if n.Parent == nil || name == "holds" {
					continue
				}
				if first := site.Answer(fact); site.Answer(fact) != first {
					t.Errorf("%s has two answers at %q", name, n.Of(f.Source))
				}
			}
			return true
		})
	}
}

func TestEveryQuestionIsAskedAndHasAnExample(t *testing.T) {
	f, err := syntax.Parse("A.java", "class A {}")
	if err != nil {
		t.Fatal(err)
	}
	asked := map[string]bool{}
	for _, n := range f.At(0) {
		for _, fact := range (Site{File: f, Node: n}).Facts() {
			asked[fact.Question] = true
		}
	}
	if got, want := slices.Sorted(maps.Keys(asked)), slices.Sorted(maps.Keys(questions)); !slices.Equal(got, want) {
		t.Errorf("the miner asks %v\nand the questions are %v", got, want)
	}
	var answers []byte
	for _, name := range []string{"variables", "members", "expressions", "context", "neighbours"} {
		archive, err := txtar.ParseFile("testdata/" + name + ".txtar")
		if err != nil {
			t.Fatal(err)
		}
		answers = append(answers, archive.Files[2].Data...)
	}
	for question := range questions {
		if !strings.Contains(string(answers), "."+question+"=") {
			t.Errorf("no file in testdata asks %q", question)
		}
	}
}
