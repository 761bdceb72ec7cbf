package custom

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/ragrev/ragrev-lsp/internal/base/progress"
	"github.com/ragrev/ragrev-lsp/internal/base/text"
	"github.com/ragrev/ragrev-lsp/internal/history/repo"
	"github.com/ragrev/ragrev-lsp/internal/lesson"
	"github.com/ragrev/ragrev-lsp/internal/lesson/rank"
	"github.com/ragrev/ragrev-lsp/internal/testenv/repotest"
)

// The two sides of the choice that most tests here use, and of one whose older side needs mends.
const (
	spaced, tight   = "if (a) { g(); }", "if(a) { g(); }"
	typed, inferred = "B b = new B();", "var b = new B();"
)

func class(statement string) string {
	return "package p;\n\nclass A {\n  void f() {\n    " + statement + "\n  }\n}\n"
}

// A history is commits, oldest first, by three authors in turn.
type history []repotest.Commit

func (h history) commit(files repotest.Files) history {
	return append(slices.Clone(h), repotest.Commit{Author: []string{"Ann", "Bob", "Cy"}[len(h)%3], Files: files})
}

func pathOf(folder string, i int) string { return fmt.Sprintf("%s/p/A%d.java", folder, i) }

// add makes a commit for each of some new files. Each has a line of its own, so that none is taken for a renamed one.
func (h history) add(count int, folder, statement string) history {
	for range count {
		h = h.commit(repotest.Files{pathOf(folder, len(h)): class(statement) + fmt.Sprintln("//", len(h))})
	}
	return h
}

// rewrite makes a commit for each of the files that some commits added.
func (h history) rewrite(folder, statement string, commits ...int) history {
	for _, i := range commits {
		h = h.commit(repotest.Files{pathOf(folder, i): class(statement) + fmt.Sprintln("//", i)})
	}
	return h
}

const src = "src/main/java"

func learn(t *testing.T, r *repo.Repository) ([]*lesson.Lesson, []string) {
	t.Helper()
	lessons, notes, err := Learn(t.Context(), r, progress.Discard)
	if err != nil {
		t.Fatal(err)
	}
	return lessons, notes
}

func (h history) learn(t *testing.T) []*lesson.Lesson {
	t.Helper()
	lessons, _ := learn(t, repotest.Build(t, h...))
	return lessons
}

func about(lessons []*lesson.Lesson, choice string) []*lesson.Lesson {
	return slices.DeleteFunc(slices.Clone(lessons), func(l *lesson.Lesson) bool { return !strings.HasPrefix(l.Point, choice+"/") })
}

// statusOf says how the lessons of a choice treat a file: "shown", "quiet" or "none".
func statusOf(t *testing.T, lessons []*lesson.Lesson, choice, path, source string) string {
	t.Helper()
	switch found := lesson.NewSet(about(lessons, choice)).Find(parsed(t, path, source), nil, 0); {
	case len(found) == 0:
		return "none"
	case found[0].Rule.Confidence < rank.Threshold:
		return "quiet"
	}
	return "shown"
}

func TestWhatTheCommitsMakeOfAMajority(t *testing.T) {
	var start history
	lapses := start.add(25, src, spaced).add(2, src, tight).add(5, src, spaced)
	oneCommit := repotest.Files{}
	for i := range 30 {
		oneCommit[pathOf(src, i)] = class(spaced)
	}
	for name, c := range map[string]struct {
		history
		choice, departure, want string
	}{
		"never broken":                  {history: start.add(6, src, spaced), want: "shown"},
		"the other side, never broken":  {history: start.add(6, src, tight), departure: spaced, want: "shown"},
		"broken and left":               {history: lapses, want: "quiet"},
		"broken and mended":             {history: lapses.rewrite(src, spaced, 25, 26), want: "shown"},
		"divided":                       {history: start.add(6, src, tight).add(9, src, spaced), want: "none"},
		"new code takes the other side": {history: start.add(60, src, spaced).add(3, src, tight), want: "none"},
		"old code is being moved":       {history: start.add(60, src, spaced).rewrite(src, tight, 0, 1), want: "none"},
		"one person's one commit":       {history: start.commit(oneCommit), want: "none"},
		"a newer side is not used yet":  {start.add(30, src, typed), "var", inferred, "quiet"},
		"a newer side is taken out":     {start.add(2, src, inferred).add(20, src, typed).rewrite(src, typed, 0, 1), "var", inferred, "shown"},
	} {
		t.Run(name, func(t *testing.T) {
			if got := statusOf(t, c.learn(t), cmp.Or(c.choice, "space-after-keyword"), pathOf(src, 99), class(cmp.Or(c.departure, tight))); got != c.want {
				t.Errorf("a departure is %s, not %s", got, c.want)
			}
		})
	}
}

func TestALessonHasItsWordsEvidenceAndFix(t *testing.T) {
	const bare = "if (a) g();"
	before := history{}.add(2, src, bare).add(8, src, spaced)
	r := repotest.Build(t, before.rewrite(src, spaced, 0, 1)...)
	lessons, notes := learn(t, r)
	found := lesson.NewSet(about(lessons, "if-braces")).Find(parsed(t, "A.java", class(bare)), nil, rank.Threshold)
	if len(found) != 1 || len(notes) > 0 {
		t.Fatalf("there are %d findings, and the notes %q", len(found), notes)
	}
	m := found[0]
	if want := "10 of 10 files here put braces around a one-statement `if`; mended in 2 commits"; m.Support() != want || !strings.HasPrefix(m.Message(), "Add braces: ") {
		t.Errorf("it says %q, because %q", m.Message(), m.Support())
	}
	if fixed := text.Apply(class(bare), m.Fix()); !strings.Contains(fixed, "if (a) {\n") {
		t.Errorf("it is fixed as %s", fixed)
	}
	mend := lesson.Example{Path: pathOf(src, 1), Line: 5, Commit: r.Commit, Date: r.Commits[0].Date, Note: "Change 12", Before: "    " + bare, After: "    " + spaced}
	if examples := m.Rule.Examples; len(examples) != maxExamples || examples[0] != mend || examples[3].Line != 5 {
		t.Errorf("the examples are %+v", examples)
	}
	if again, _ := learn(t, r); !reflect.DeepEqual(lessons, again) {
		t.Error("the same repository teaches something else the second time")
	}
	earlier := about(before.learn(t), "if-braces")
	if len(lesson.Named(earlier, m.ID)) != 1 || earlier[0].Confidence() >= m.Confidence() {
		t.Error("before the mends, the lesson had another ID or was as sure")
	}
}

func TestEditsOfOtherLinesMendAHeaderAndAnOrder(t *testing.T) {
	const header, inOrder, outOfOrder = "// Copyright A.\n", "import a.B;\nimport a.C;\n", "import a.C;\nimport a.B;\n"
	var h history
	for i := range 8 {
		h = h.commit(repotest.Files{pathOf(src, i): "package p;\n" + outOfOrder + "class A { }\n"})
		h = h.commit(repotest.Files{pathOf(src, i): header + "package p;\n" + inOrder + "class A { }\n"})
	}
	lessons := h.learn(t)
	for _, choice := range []string{"licence-header", "import-order"} {
		if l := about(lessons, choice); len(l) != 1 || !strings.HasSuffix(l[0].Basis, "mended in 8 commits") {
			t.Errorf("%s has the lessons %+v", choice, l)
		}
	}
}

func TestModulesAndTestsHaveTheirOwnSides(t *testing.T) {
	const core, old, small, tests = "core/" + src, "old/" + src, "small/" + src, "core/src/test/java"
	h := history{}.add(8, old, tight).add(3, small, tight).add(20, core, spaced).add(6, tests, tight)
	lessons := h.learn(t)
	for folder, flagged := range map[string]string{core: tight, "new/" + src: tight, old: spaced, tests: spaced, small: ""} {
		for _, statement := range []string{spaced, tight} {
			if got := statusOf(t, lessons, "space-after-keyword", pathOf(folder, 99), class(statement)); (got != "none") != (statement == flagged) || got == "quiet" {
				t.Errorf("in %s, %s is %s", folder, statement, got)
			}
		}
	}
}

func TestOneUnbrokenModuleAmongDividedOnesMayBeChance(t *testing.T) {
	const tidy, mixed = "tidy/" + src, "mixed/" + src
	divided := history{}.add(20, mixed, spaced+tight)
	for commits, want := range map[int]string{minModuleFiles: "none", minModuleChances: "shown"} {
		if got := statusOf(t, divided.add(commits, tidy, spaced).learn(t), "space-after-keyword", pathOf(tidy, 99), class(tight)); got != want {
			t.Errorf("after %d commits a departure is %s", commits, got)
		}
	}
}

func TestASideForEachAnswer(t *testing.T) {
	var h history
	for i := range 6 {
		h = h.commit(repotest.Files{pathOf(src, i): "import shop.Nullable;\nclass A { }\n"})
	}
	found := lesson.NewSet(about(h.learn(t), "nullable")).Find(parsed(t, "A.java", "import shop.Nullable; import other.Nullable; class A { }"), nil, rank.Threshold)
	if len(found) != 1 || !strings.Contains(found[0].Message(), "`shop.Nullable`") || found[0].Span.Start == 0 {
		t.Errorf("the findings are %+v", found)
	}
}

func TestWhatTheBuildEnforcesIsListedButNotFound(t *testing.T) {
	const checkstyle = "<project><artifactId>maven-checkstyle-plugin</artifactId></project>"
	rules := func(module string) string {
		return `<module name="Checker"><module name="TreeWalker">` + module + `</module></module>`
	}
	for name, c := range map[string]struct {
		files repotest.Files
		want  string
	}{
		"Spotless":                {repotest.Files{"build.gradle": "spotless { java { googleJavaFormat() } }"}, "Spotless (build.gradle)"},
		"a formatter":             {repotest.Files{"pom.xml": "<artifactId>spring-javaformat-maven-plugin</artifactId>"}, "spring-javaformat (pom.xml)"},
		"Checkstyle":              {repotest.Files{"pom.xml": checkstyle, "etc/checkstyle.xml": rules(`<module name="WhitespaceAround"/>`)}, "Checkstyle (etc/checkstyle.xml)"},
		"a file of any name":      {repotest.Files{"pom.xml": checkstyle, "etc/shop-style.xml": rules(`<module name="WhitespaceAround"/>`)}, "Checkstyle (etc/shop-style.xml)"},
		"another check":           {repotest.Files{"pom.xml": checkstyle, "checkstyle.xml": rules(`<module name="NeedBraces"/>`)}, ""},
		"a check that is off":     {repotest.Files{"pom.xml": checkstyle, "checkstyle.xml": rules(`<module name="WhitespaceAround"><property name="severity" value="ignore"/></module>`)}, ""},
		"rules that nothing runs": {repotest.Files{"pom.xml": "<project/>", "checkstyle.xml": rules(`<module name="WhitespaceAround"/>`)}, ""},
		"a comment":               {repotest.Files{"build.gradle": "spotless { java {\n// googleJavaFormat()\n} }"}, ""},
	} {
		t.Run(name, func(t *testing.T) {
			lessons := history{}.add(6, src, spaced).commit(c.files).learn(t)
			l := about(lessons, "space-after-keyword")[0]
			if l.EnforcedBy != c.want || l.Confidence() < rank.Threshold || !strings.Contains(l.Support(), c.want) {
				t.Errorf("its confidence is %v, and its support %q", l.Confidence(), l.Support())
			}
			if got := statusOf(t, lessons, "space-after-keyword", "A.java", class(tight)); (got == "none") != (c.want != "") {
				t.Errorf("a departure is %s", got)
			}
		})
	}
}

func TestLittleToLearnFrom(t *testing.T) {
	if lessons, notes := learn(t, repotest.Build(t, history{}.add(3, src, spaced)...)); len(lessons) > 0 || len(notes) != 1 {
		t.Errorf("three files teach %d lessons, with the notes %q", len(lessons), notes)
	}
	origin, clone := repotest.Dir(t, history{}.add(minUnanimous, src, spaced)...), filepath.Join(t.TempDir(), "clone")
	repotest.Git(t, origin, "", "clone", "--quiet", "--depth=1", "file:///"+strings.TrimPrefix(filepath.ToSlash(origin), "/"), clone)
	lessons, notes := learn(t, repotest.Open(t, clone, time.Time{}))
	if got := statusOf(t, lessons, "space-after-keyword", "A.java", class(tight)); got != "shown" || len(notes) != 1 {
		t.Errorf("in a shallow clone a departure is %s, with the notes %q", got, notes)
	}
}

func TestLearningStopsWhenCancelled(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, _, err := Learn(ctx, repotest.Build(t, history{}.add(6, src, spaced)...), progress.Discard); !errors.Is(err, context.Canceled) {
		t.Errorf("it returns %v", err)
	}
}

func TestSamplesAreBoundedAndReachEveryModule(t *testing.T) {
	r := &repo.Repository{}
	for i := range 10 * maxFiles {
		f := repo.File{Path: pathOf(src, i), Module: fmt.Sprint("m", i/maxFiles), Changed: repotest.Day(i)}
		r.Files, r.Commits = append(r.Files, f), append(r.Commits, repo.Commit{Edits: slices.Repeat([]repo.Edit{{Path: f.Path, NewBlob: "b"}}, 10)})
	}
	sample, modules := sampleFiles(r.Files), map[string]int{}
	for _, f := range sample {
		modules[f.Module]++
	}
	if len(sample) != maxFiles || len(modules) != 10 || slices.Min(slices.Collect(maps.Values(modules))) < minModuleFiles || sample[0] != &r.Files[len(r.Files)-1] {
		t.Errorf("%d files are sampled, from %v", len(sample), modules)
	}
	if edits := sampleEdits(r); len(edits) >= maxEdits+maxEditsOfCommit || edits[maxEditsOfCommit].commit != &r.Commits[1] {
		t.Errorf("%d edits are sampled, or too many of one commit", len(edits))
	}
}
