package review

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/ragrev/ragrev-lsp/internal/base/progress"
	"github.com/ragrev/ragrev-lsp/internal/base/text"
	"github.com/ragrev/ragrev-lsp/internal/history/thread"
	"github.com/ragrev/ragrev-lsp/internal/java/project"
	"github.com/ragrev/ragrev-lsp/internal/lesson"
	"github.com/ragrev/ragrev-lsp/internal/lesson/starter"
	"github.com/ragrev/ragrev-lsp/internal/memory/index"
	"github.com/ragrev/ragrev-lsp/internal/testenv"
)

const (
	copiedCall   = "store.save(order.customer(), order.total(), true);"
	copiedMethod = "    void keep(Order order) {\n        check(order);\n        " + copiedCall + "\n    }\n"
)

// withEveryPoint returns an engine whose team asks for all of the catalogue, and has commented on copiedMethod.
func withEveryPoint(t testing.TB, root string, more ...*lesson.Lesson) *Engine {
	t.Helper()
	threads := append(slices.Clone(starter.Threads()), &thread.Thread{
		ID: int64(len(starter.Threads())), Key: "copied", Comment: "Please save the order only after the payment has gone through.", Code: copiedMethod, Line: 3, EndLine: 3,
		Revision: &thread.Revision{Changed: true, Code: strings.Replace(copiedMethod, copiedCall, "payments.then(() -> queue.add(new Receipt(order)));", 1)},
	})
	for _, l := range starter.Catalogue().Lessons {
		shown := switchedOn(l)
		for i := range shown.Rules {
			shown.Rules[i].Threads, shown.Rules[i].UnverifiedConfidence = nil, Threshold
		}
		more = append(more, shown)
	}
	team := index.InMemory(func() []*thread.Thread { return threads }, &lesson.Collection{Lessons: more})
	team.AddKeys(threads[len(threads)-1:])
	e := OpenMemory(Options{Root: root, NeverWait: true}, team)
	t.Cleanup(func() { _ = e.Close() })
	return e
}

// A session is a file that is being edited, with another that it uses. The findings in each of its methods depend on the others.
type session struct {
	random *rand.Rand
	lines  []string
	cart   string
}

var (
	sessionStart = strings.Split(`package shop;
import java.util.*;
class Till {
    private int total;
    private String name = "a";
    private Cart cart = new Cart();
    Till() {
    }
    private int count(String s, int n) {
        if (cart.label() == s) return n;
        if (name == s) return total;
        show("same text", java.util.List.of());
        return cart.items().size() == 0 ? 1 : 0;
    }
    private void helper(int spare) {
        System.out.println(name);
    }
    public void run(String s) {
    }
`+copiedMethod+"}\n", "\n")
	sessionLines = []string{
		"total = 1;", "use(total);", "name = null;", "helper(1);", `count("a", 2);`, "run(this::helper);", `find("helper");`, `show("same text");`,
		"List<String> names = new ArrayList<>();", "int spare = 0;", "String s2 = cart.label();", "org.junit.Assert.fail();", "return;", copiedCall,
		"class Cart { int label() { return 1; } }", "try { go(); } catch (Exception e) { }", "if (s == null) {", "}", "go(", `String open = """`, "/*", "*/",
		"", "// TODO later", "/** Says. */", "@Deprecated", `@SuppressWarnings("all")`, "private static final Logger log = null;", "private int name;",
		"public static void main(String[] args) { }", "void show(Object... all) {\n}", "import org.junit.Test;", "import shop.other.List;",
	}
	sessionCarts = []string{
		"package shop; class Cart { String label() { return null; } java.util.List<String> items() { return null; } }",
		"package shop; class Cart { int label() { return 0; } Cart items() { return null; } }",
		"package shop; class Other { }",
	}
)

func (s *session) edit() {
	at := s.random.IntN(len(s.lines))
	switch choice := s.random.IntN(20); {
	case choice < 2:
		s.cart = sessionCarts[s.random.IntN(len(sessionCarts))]
	case choice < 6 && !slices.Contains(sessionStart, s.lines[at]), choice == 6:
		s.lines = slices.Delete(s.lines, at, at+1)
	case choice < 9:
		cut := s.random.IntN(len(s.lines[at]) + 1)
		s.lines[at] = s.lines[at][:cut] + string(" x;"[s.random.IntN(3)]) + s.lines[at][cut:]
	case choice < 12:
		s.lines = slices.Insert(s.lines, at, "    "+sessionLines[s.random.IntN(len(sessionLines))])
	default: // a statement at the start of a method, which leaves the outline as it is
		if i := slices.IndexFunc(s.lines[at:], func(line string) bool { return strings.HasSuffix(line, ") {") }); i >= 0 {
			s.lines = slices.Insert(s.lines, at+i+1, "        "+sessionLines[s.random.IntN(16)])
		}
	}
}

func TestARecallNeverChangesTheFindings(t *testing.T) {
	root := t.TempDir()
	e, saved, whole := withEveryPoint(t, root), 0, 0
	if err := os.WriteFile(filepath.Join(root, "Cart.java"), nil, 0o644); err != nil {
		t.Fatal(err)
	}
	if err := e.ReadProject(t.Context(), project.Tree{Others: []string{"Cart.java"}}, progress.Discard); err != nil {
		t.Fatal(err)
	}
	for seed := range uint64(testenv.Count(25, 2000)) {
		s, recall := session{rand.New(rand.NewPCG(seed, 0)), slices.Clone(sessionStart), sessionCarts[0]}, &Recall{}
		for step := range 8 {
			e.SetUnsaved(map[string]string{"Cart.java": s.cart})
			source, scope := strings.Join(s.lines, "\n"), Scope{SkipFixes: true}
			if s.random.IntN(8) == 0 {
				scope.Spans = []text.Span{{Start: s.random.IntN(len(source)), End: len(source)}}
			}
			doc, unused := must(NewDocument("Till.java", source)), &Recall{}
			want := must(e.Check(t.Context(), doc, scope))
			scope.Recall = recall
			if got := must(e.Check(t.Context(), doc, scope)); !reflect.DeepEqual(got, want) {
				t.Fatalf("seed %d, step %d, with %s:\n%s\nhas %s\nwant %s", seed, step, s.cart, source, messages(got), messages(want))
			}
			if seed < 5 {
				scope.Recall = unused
				must(e.Check(t.Context(), doc, scope))
				saved, whole = saved+unused.last.Load().searched-recall.last.Load().searched, whole+unused.last.Load().searched
			}
			s.edit()
		}
	}
	if 4*saved < whole {
		t.Errorf("the recall saved only %d of %d searches, so this shows little", saved, whole)
	}
}

func TestAnEditChecksAgainOnlyWhatItCanAffect(t *testing.T) {
	e, recall := withEveryPoint(t, ""), &Recall{}
	source := "class A {\n    private int total;\n" + repeated(30, "    int m#(String s) {\n        return s == \"x\" ? # : 0;\n    }\n") + copiedMethod + "}\n"
	const memories, methods = 2, 31
	for _, step := range []struct {
		name, old, updated string
		searched, compared int
	}{
		{"the first text", "", "", methods, 1},
		{"the same text", "", "", 0, 0},
		{"a statement", "? 7 :", "? 7 + total :", 1, 0},
		{"half a statement", "? 7 + total :", "? 7 + :", 1, 0},
		{"its other half", "? 7 + :", "? 7 :", 1, 0},
		{"lines above all", "class A {", "// Notes.\n\nclass A {", 0, 0},
		{"a comment on a method", "    int m9(", "    // Nine.\n    int m9(", 1, 0},
		{"a copied method", "check(order)", "check(order, 1)", 1, 1},
		{"a field's type", "private int total", "private long total", methods, 0},
	} {
		source = strings.Replace(source, step.old, step.updated, 1)
		findings := must(e.Check(t.Context(), must(NewDocument("A.java", source)), Scope{SkipFixes: true, Recall: recall}))
		if did := recall.last.Load(); did.searched != memories*step.searched || did.compared != step.compared || len(findings) < 30 {
			t.Errorf("%s: %d searches of a method and %d lines compared, for %d findings", step.name, did.searched, did.compared, len(findings))
		}
	}
}

// repeated writes a text some times, with the number of each in place of "#".
func repeated(times int, each string) string {
	var all strings.Builder
	for i := range times {
		all.WriteString(strings.ReplaceAll(each, "#", fmt.Sprint(i)))
	}
	return all.String()
}
