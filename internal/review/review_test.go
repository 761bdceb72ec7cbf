package review

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/ragrev/ragrev-lsp/internal"
	"github.com/ragrev/ragrev-lsp/internal/base/git"
	"github.com/ragrev/ragrev-lsp/internal/base/progress"
	"github.com/ragrev/ragrev-lsp/internal/java/project"
	"github.com/ragrev/ragrev-lsp/internal/lesson"
	"github.com/ragrev/ragrev-lsp/internal/memory/index"
	"github.com/ragrev/ragrev-lsp/internal/memory/learn"
	"github.com/ragrev/ragrev-lsp/internal/testenv/forgetest"
	"github.com/ragrev/ragrev-lsp/internal/testenv/minetest"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// open returns an engine over a history, in a workspace.
func open(t *testing.T, h *minetest.History, root string) *Engine {
	t.Helper()
	dir := t.TempDir()
	h.Store(t, dir)
	e := must(Open(t.Context(), Options{Store: dir, Root: root, RebuildIndex: learn.RebuildIndex, Warn: func(message string) { t.Error(message) }}))
	t.Cleanup(func() { _ = e.Close() })
	return e
}

func check(t *testing.T, e *Engine, path, members string) []Finding {
	t.Helper()
	return must(e.Check(t.Context(), must(NewDocument(path, minetest.Class(members))), Scope{}))
}

func messages(findings []Finding) string {
	var all []string
	for _, f := range findings {
		for _, location := range f.Occurrences() {
			all = append(all, location.Message)
		}
	}
	return strings.Join(all, " ")
}

const report = "void report() {\n  Date day = calendar.today(zone);\n  print(day);\n}"

func TestRepeatsAreOneFinding(t *testing.T) {
	e := open(t, minetest.Finals(t, 5), t.TempDir())
	findings := check(t, e, "A.java", report+"\nvoid other() { Date a = x(); use(a); Date b = x(); use(b); }")
	if len(findings) != 1 || len(findings[0].Repeats) != 2 || len(findings[0].Evidence) != 5 || findings[0].Method != "report" {
		t.Fatalf("%+v", findings)
	}
	moved := check(t, e, "other/B.java", "int first;\n\n"+strings.ReplaceAll(report, "  ", "\t"))
	if moved[0].ID != findings[0].ID || findings[0].Repeats[0].ID == findings[0].Repeats[1].ID {
		t.Error("an ID must follow its code, and tell places apart")
	}
}

func TestNoNarrowerAccessToWhatAnotherFileUses(t *testing.T) {
	h := &minetest.History{}
	for i := range 5 {
		h.Ask(t, "This can be private.", minetest.Class(fmt.Sprintf("void run() { step%d(); }\n«public»private» void step%d() { work(); }", i, i)))
	}
	const members = "void run() { total(); round(); }\npublic void total() { work(); }\npublic void round() { work(); }"
	root := t.TempDir()
	forgetest.Git(t, root, "init")
	must(0, os.WriteFile(filepath.Join(root, "Till.java"), []byte("class Till { void f(Basket b) { b.total(); } }"), 0o644))
	must(0, os.WriteFile(filepath.Join(root, "Other.java"), []byte("class Other { void f() { Math.round(1); } }"), 0o644))
	e := open(t, h, root)
	e.project = project.New(root, must(git.Open(t.Context(), root)))
	if got := check(t, e, "Basket.java", members); len(got) != 1 || got[0].Method != "round" || len(got[0].Repeats) > 0 {
		t.Errorf("in the work tree: %+v", got)
	}

	forgetest.Git(t, root, "add", "Other.java")
	forgetest.Git(t, root, "commit", "-m", "Before the till")
	doc := must(NewDocument("Basket.java", minetest.Class(members)))
	must(0, e.ReadProject(t.Context(), project.Tree{Commit: forgetest.Git(t, root, "rev-parse", "HEAD")}, progress.Discard))
	if got := must(e.Check(t.Context(), doc, Scope{})); len(got) != 1 || len(got[0].Repeats) != 1 {
		t.Errorf("in a commit: %+v", got)
	}
}

func TestLineEndsChangeNothing(t *testing.T) {
	e := open(t, minetest.Finals(t, 5), t.TempDir())
	const members = report + "\nboolean same(String a, String b) {\n  return a == b; // why\n}"
	want := check(t, e, "A.java", members)
	for _, end := range []string{"\r\n", "\r"} {
		got := must(e.Check(t.Context(), must(NewDocument("A.java", strings.ReplaceAll(minetest.Class(members), "\n", end))), Scope{}))
		if len(want) != 2 || !slices.EqualFunc(got, want, func(a, b Finding) bool { return a.ID == b.ID && len(a.Fix) == len(b.Fix) }) {
			t.Errorf("%q: %+v", end, got)
		}
	}
}

func TestVarNeedsJava10(t *testing.T) {
	h := &minetest.History{}
	for i := range 4 {
		h.Ask(t, "use var", minetest.Class(fmt.Sprintf("void f() {\n  «Order%d»var» order = new Order%[1]d();\n}", i)))
	}
	root := t.TempDir()
	for name, content := range map[string]string{
		"pom.xml":              "<java.version>21</java.version>",
		"old/pom.xml":          "<!-- <release>17</release> --><maven.compiler.source>1.8</maven.compiler.source>",
		"child/pom.xml":        "<parent/>",
		"old/sub/pom.xml":      "<parent/>",
		"gradle/build.gradle":  "sourceCompatibility = JavaVersion.VERSION_1_8",
		"kts/build.gradle.kts": "languageVersion = JavaLanguageVersion.of(17)",
	} {
		path := filepath.Join(root, name)
		must(0, os.MkdirAll(filepath.Dir(path), 0o755))
		must(0, os.WriteFile(path, []byte(content), 0o644))
	}
	e := open(t, h, root)
	for module, want := range map[string]int{"child": 1, "old": 0, "old/sub": 0, "gradle": 0, "kts": 1} {
		if got := check(t, e, module+"/src/A.java", "void f() { Cart cart = new Cart(); }"); len(got) != want {
			t.Errorf("%s: %q", module, messages(got))
		}
	}
}

func TestALessonHasALimitOfPlaces(t *testing.T) {
	var warnings []string
	e := OpenMemory(Options{Warn: func(message string) { warnings = append(warnings, message) }}, nil)
	defer e.Close()
	for places, want := range []int{0, 1} {
		doc := must(NewDocument("A.java", minetest.Class("void f(String s) {"+strings.Repeat(` use(s == "x");`, maxMatches+places)+"}")))
		seen := len(must(e.EveryOccurrence(t.Context(), doc, Scope{MinConfidence: new(0.0), skipAllFixes: true})))
		if seen != maxMatches || len(warnings) != want {
			t.Errorf("of %d places it looked at %d, and warned %q", maxMatches+places, seen, warnings)
		}
	}
}

const retry = `    void retry(Job job) throws InterruptedException {
        for (int attempt = 0; attempt < limit; attempt++) {
            Thread.sleep(«job.delay() * 1000»backoff.after(attempt)»);
            queue.submit(job, attempt);
        }
    }`

func TestANearCopyOfFixedCode(t *testing.T) {
	before, after := minetest.Versions(retry)
	for comment, want := range map[string]int{"A fixed delay makes all clients retry together": 1, "Use the `retryPolicy` field for this": 0, "Please revert this, it is for another patch": 0} {
		h := &minetest.History{}
		h.Ask(t, comment, minetest.Class(retry))
		e := open(t, h, t.TempDir())
		if got := check(t, e, "B.java", strings.Replace(before, "retry", "resend", 1)); len(got) != want || want > 0 && (got[0].Kind != Precedent || !strings.Contains(got[0].Message, comment)) {
			t.Errorf("%q: %+v", comment, got)
		}
		for _, other := range []string{after, "void pause(Job job, Clock c) throws Exception { c.tick(); c.tock(); log(c.now());\nThread.sleep(job.delay() * 1000);\n}"} {
			if got := check(t, e, "B.java", other); len(got) > 0 {
				t.Errorf("%q on %s", messages(got), other)
			}
		}
	}
}

func TestANewOrRebuiltIndexIsTakenUp(t *testing.T) {
	dir := t.TempDir()
	e := must(Open(t.Context(), Options{Store: dir, Root: t.TempDir()}))
	defer e.Close()
	if got := check(t, e, "A.java", report); len(got) != 0 {
		t.Fatalf("with nothing learned: %q", messages(got))
	}
	must(0, learn.RebuildIndex(t.Context(), minetest.Finals(t, 5).Store(t, dir)))
	if len(check(t, e, "A.java", report)) != 1 {
		t.Error("the new index was not taken up")
	}
	for _, name := range []string{"lessons.json", "table"} {
		files := must(filepath.Glob(filepath.Join(dir, "index", "*", name)))
		must(0, os.Remove(files[0]))
		must(0, os.WriteFile(files[0], []byte("{"), 0o644))
		again := must(Open(t.Context(), Options{Store: dir, RebuildIndex: learn.RebuildIndex, Root: t.TempDir()}))
		if len(check(t, again, "A.java", report)) != 1 {
			t.Errorf("a truncated %s was not rebuilt", name)
		}
		must(0, again.Close())
	}
}

func TestAnotherMinersLessonsAreLearnedAgain(t *testing.T) {
	dir := t.TempDir()
	s := minetest.Finals(t, 5).Store(t, dir)
	must(0, index.Update(t.Context(), s, progress.Discard, func() (*lesson.Collection, error) { return &lesson.Collection{}, nil }))
	findings := func() int {
		e := must(Open(t.Context(), Options{Store: dir, RebuildIndex: learn.RebuildIndex}))
		defer e.Close()
		return len(check(t, e, "A.java", report))
	}
	if findings() != 0 {
		t.Fatal("this miner's index, in which there is no lesson, should be used as it is")
	}
	pointer := string(must(os.ReadFile(index.PointerPath(dir))))
	must(0, os.WriteFile(index.PointerPath(dir), []byte(strings.Replace(pointer, internal.MinerDigest(), "other", 1)), 0o644))
	if findings() != 1 {
		t.Error("the lessons were not learned again")
	}
}

func TestADeletionIsNotAskedOfWhatIsUsed(t *testing.T) {
	h := &minetest.History{}
	for i := range 6 {
		h.Ask(t, "Unused variable, remove it", minetest.Class(fmt.Sprintf("int f%d(int k) {\n«  int spare%[1]d = %[1]d;\n»»  return k;\n}", i)))
	}
	for e, message := range map[*Engine]string{
		open(t, h, t.TempDir()):       "Remove this variable: it is unused.",
		openTaught(t, h, t.TempDir()): "Unused variable, remove it. That is often asked for here.",
	} {
		for result, want := range map[string]string{"k": message, "k * limit": ""} {
			if got := messages(check(t, e, "A.java", "int g(int k) {\n  int limit = 10;\n  return "+result+";\n}")); got != want {
				t.Errorf("return %s: %q", result, got)
			}
		}
	}
}

func TestATeamKeepsItsFixForAKnownPointThatHasNone(t *testing.T) {
	h := &minetest.History{}
	for i := range 6 {
		h.Ask(t, "Use StringBuilder, not StringBuffer", minetest.Class(fmt.Sprintf(
			"void f%d(int k) {\n«StringBuffer text%[1]d = new StringBuffer()»StringBuilder text%[1]d = new StringBuilder()»;\ntext%[1]d.append(k);\n}", i)))
	}
	got := check(t, open(t, h, t.TempDir()), "A.java", "String g() {\n  StringBuffer out = new StringBuffer();\n  out.append(1);\n  return out.toString();\n}")
	if len(got) != 1 || !got[0].HasAutomaticFix() {
		t.Errorf("%+v", got)
	}
}

func TestALeakIsFixedWhereverClosingMayThrow(t *testing.T) {
	e := open(t, minetest.Finals(t, 5), t.TempDir())
	const leak = "\n  FileReader in = new FileReader(path);\n  parser.read(in);\n"
	for members, isFixed := range map[string]bool{
		"void f(String path) throws IOException {" + leak + "}":                                         true,
		"void f(String path) { try {" + leak + "} catch (IOException e) { fail(e); } }":                 true,
		"void f(String path) { try {" + leak + "} catch (FileNotFoundException e) { fail(e); } }":       false,
		"void f(String path) { try { go(); } catch (IOException e) {" + leak + "} }":                    false,
		"void f(String path) { try { run(() -> {" + leak + "}); } catch (IOException e) { fail(e); } }": false,
	} {
		got := slices.DeleteFunc(check(t, e, "A.java", members), func(f Finding) bool { return !strings.Contains(f.Message, "try-with") })
		if len(got) != 1 || (got[0].Fix != nil) != isFixed {
			t.Errorf("%s: %+v", members, got)
		}
	}
}
