package review

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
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

// editedFiles are two, of which the first uses the second. Each «a¦b» is written in one of its ways at a
// time. Most bear on the findings of a method without changing its code.
const editedFiles = `«¦// A licence.
»package shop;
import java.util.*;«¦ import shop.other.List;¦ import shop.other.Cart;»
«¦@SuppressWarnings("all") »class Till «¦extends Base »{
    private «int¦Integer» total;
    private «String¦int¦final String» name = "a";
    private Cart cart = new Cart();«¦ private static final Logger log = null;»
    Till() {
        «¦total = 1;¦name = null;»
    }
    «¦// It is found by reflection.¦/** Counts. */»
    private int count(String s, Integer n) {
        if (cart.label() == s || total == n) return n;
        if (name == s) return total;
        show("the same text", java.util.List.of());
        try { go(); } catch (Exception e) { «¦/* No matter. */» }«¦ // None can come.»
        return cart.items().size() == 0 ? 1 : 0;
    }
    private void helper(int spare) {
        System.out.println(name);«¦ use(spare);¦ if (spare > 0) {¦ go(»
        System.exit(1);
    }
    public «void run¦static void main»(String s) {
        «¦count("a", 2);¦find("count");» «¦helper(1);¦run(this::helper);» «¦org.junit.Assert.fail();»
        «¦show("the same text", "the same text");» «¦List<String> names;» «¦class Cart { int label() { return 1; } }»
        «¦¦¦¦¦¦String open = """¦/*»
    }
«¦` + copiedMethod + `»}
-- Cart.java --
package shop; class «Cart¦Cart¦Other» { «String¦int» label() { } «java.util.List<String>¦Cart» items() { } }`

// A session is editedFiles at one time.
type session struct {
	random *rand.Rand
	// parts has the ways to write each, and chosen the place of one.
	parts  [][]string
	chosen []int
}

func newSession(seed uint64) *session {
	s := &session{random: rand.New(rand.NewPCG(seed, 0))}
	for _, part := range regexp.MustCompile("[«»]").Split(editedFiles, -1) {
		ways := strings.Split(part, "¦")
		s.parts, s.chosen = append(s.parts, ways), append(s.chosen, s.random.IntN(len(ways))*s.random.IntN(2))
	}
	return s
}

// edit writes one part otherwise. The text may also have a slip, which the next has not.
func (s *session) edit() (source, other string) {
	i := 1 + 2*s.random.IntN(len(s.parts)/2)
	s.chosen[i] = (s.chosen[i] + 1 + s.random.IntN(len(s.parts[i])-1)) % len(s.parts[i])
	var all strings.Builder
	for i, ways := range s.parts {
		all.WriteString(ways[s.chosen[i]])
	}
	source, other, _ = strings.Cut(all.String(), "-- Cart.java --\n")
	if at := s.random.IntN(8 * len(source)); at < len(source) {
		source = source[:at] + string(" x;}\n\""[s.random.IntN(6)]) + source[at+s.random.IntN(2):]
	}
	return source, other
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
	for seed := range uint64(testenv.Count(5, 500)) {
		s, recall := newSession(seed), &Recall{}
		for step := range 30 {
			source, other := s.edit()
			e.SetUnsaved(map[string]string{"Cart.java": other})
			scope := Scope{SkipFixes: true}
			if s.random.IntN(8) == 0 {
				scope.Spans = []text.Span{{Start: s.random.IntN(len(source)), End: len(source)}}
			}
			doc, unused := must(NewDocument("Till.java", source)), &Recall{}
			want := must(e.Check(t.Context(), doc, scope))
			scope.Recall = recall
			if got := must(e.Check(t.Context(), doc, scope)); !reflect.DeepEqual(got, want) {
				t.Fatalf("seed %d, step %d, with %s:\n%s\nhas %s\nwant %s", seed, step, other, source, messages(got), messages(want))
			}
			if seed < 2 {
				scope.Recall = unused
				must(e.Check(t.Context(), doc, scope))
				saved, whole = saved+unused.last.Load().searched-recall.last.Load().searched, whole+unused.last.Load().searched
			}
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
