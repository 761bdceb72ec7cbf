package migration_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/ragrev/ragrev-lsp/internal/base/progress"
	"github.com/ragrev/ragrev-lsp/internal/base/text"
	"github.com/ragrev/ragrev-lsp/internal/history/repo"
	"github.com/ragrev/ragrev-lsp/internal/java/syntax"
	"github.com/ragrev/ragrev-lsp/internal/java/types"
	"github.com/ragrev/ragrev-lsp/internal/lesson"
	"github.com/ragrev/ragrev-lsp/internal/lesson/migration"
	"github.com/ragrev/ragrev-lsp/internal/lesson/rank"
	"github.com/ragrev/ragrev-lsp/internal/testenv/repotest"
)

// A form is some imports and a statement.
type form struct{ imports, code string }

func (f form) in(class string) string {
	imports := ""
	for imported := range strings.SplitSeq(f.imports, ",") {
		if imported != "" {
			imports += "import " + imported + ";\n"
		}
	}
	return fmt.Sprintf("package p;\n\n%s\nclass %s {\n  void run(String a, String b, java.util.List<String> list, Box box) {\n    %s\n  }\n}\n", imports, class, f.code)
}

// write returns a commit that leaves some classes in a form.
func (f form) write(author string, classes ...string) repotest.Commit {
	c := repotest.Commit{Author: author, Files: repotest.Files{}}
	for _, class := range classes {
		c.Files["src/p/"+class+".java"] = f.in(class)
	}
	return c
}

const box = "package p;\npublic class Box { public int size() { return 0; } public String name() { return null; } public String label() { return null; } }"

func start(old form) []repotest.Commit {
	base := old.write("Ann", "A", "B", "C", "D")
	base.Files["src/p/Box.java"] = box
	base.Files["src/p/Other.java"] = form{"org.junit.Before,lib.Other", ""}.in("Other")
	return []repotest.Commit{base}
}

func moving(old, updated form) []repotest.Commit {
	return append(start(old), updated.write("Ann", "A"), updated.write("Bob", "B"), updated.write("Cy", "C"))
}

func learn(t *testing.T, commits []repotest.Commit) (*repo.Repository, []*lesson.Lesson) {
	t.Helper()
	r := repotest.Build(t, commits...)
	lessons, _, err := migration.Learn(t.Context(), r, progress.Discard)
	if err != nil {
		t.Fatal(err)
	}
	return r, slices.DeleteFunc(lessons, func(l *lesson.Lesson) bool { return l.Confidence() < rank.Threshold })
}

func review(t *testing.T, r *repo.Repository, lessons []*lesson.Lesson, path string, code form) []lesson.Match {
	t.Helper()
	f, err := syntax.Parse(path, code.in("New"))
	if err != nil {
		t.Fatal(err)
	}
	types.Attach(f, r.World(path))
	return lesson.NewSet(lessons).Find(f, nil, rank.Threshold)
}

var (
	junit = form{"static org.junit.Assert.assertEquals", "assertEquals(a, b);"}
	truth = form{"static com.google.common.truth.Truth.assertThat", "assertThat(b).isEqualTo(a);"}
	size  = form{"", "use(list.size() == 0);"}
	empty = form{"", "use(list.isEmpty());"}
)

func TestCallsAreMigratedAsTrees(t *testing.T) {
	r, lessons := learn(t, moving(junit, truth))
	if len(lessons) != 1 || lessons[0].Basis != "replaced in 3 commits by 3 authors" || len(lessons[0].Rules[0].Examples) != 3 {
		t.Fatalf("%+v", lessons)
	}
	matches := review(t, r, lessons, "src/p/New.java", form{"org.junit.Assert", `Assert.assertEquals("x", a + b);`})
	if len(matches) != 1 {
		t.Fatalf("%d matches", len(matches))
	}
	offer := matches[0].Offer()
	fixed := text.Apply(matches[0].Site.File.Source, offer.Edits)
	if !strings.Contains(fixed, `assertThat(a + b).isEqualTo("x");`) || !strings.Contains(fixed, "import "+truth.imports+";") || offer.Caution == "" {
		t.Errorf("%q\n%s", offer.Caution, fixed)
	}
	if len(review(t, r, lessons, "src/p/New.java", junit)) != 1 {
		t.Error("a static import hides it")
	}
	if len(review(t, r, lessons, "src/p/New.java", form{"org.testng.Assert", "Assert.assertEquals(a, b);"})) != 0 {
		t.Error("it holds for another class of that name")
	}
	if len(review(t, r, lessons, "other/src/p/New.java", junit)) != 0 {
		t.Error("it holds in a module that lacks the library")
	}
}

func TestReceiversGuardAMigration(t *testing.T) {
	r, lessons := learn(t, moving(size, empty))
	if len(review(t, r, lessons, "src/p/New.java", size)) != 1 || len(review(t, r, lessons, "src/p/New.java", form{"", "use(box.size() == 0);"})) != 0 {
		t.Errorf("%+v", lessons)
	}
}

func TestAClassThatIsMovedOffNamesItsSuccessor(t *testing.T) {
	old, updated := form{"java.util.Vector", "Vector<String> all = null;"}, form{"java.util.ArrayList", "ArrayList<String> all = null;"}
	r, lessons := learn(t, moving(old, updated))
	matches := review(t, r, lessons, "src/p/New.java", old)
	if len(matches) != 1 || !strings.HasPrefix(matches[0].Message(), "Use `ArrayList` instead of `Vector`.") || matches[0].Fix() != nil {
		t.Fatalf("%+v", matches)
	}
}

func TestAClassOfTheProjectSucceedsOnlyALibraryClassOfALikeName(t *testing.T) {
	for name, want := range map[string]bool{"SafeVector": true, "Basket": false} {
		old, updated := form{"java.util.Vector", "Vector all = null;"}, form{"p.own." + name, name + " all = null;"}
		commits := moving(old, updated)
		commits[0].Files["src/p/own/"+name+".java"] = "package p.own;\npublic class " + name + " { }"
		r, lessons := learn(t, commits)
		if matches := review(t, r, lessons, "src/p/New.java", old); (len(matches) > 0) != want {
			t.Errorf("%s: %+v", name, matches)
		}
	}
}

func TestWhatIsRemovedForGoodNeedsManyCommits(t *testing.T) {
	old, classes := form{"java.util.Stack", "use(new Stack<>());"}, []string{"A", "B", "C", "D", "E", "F"}
	for _, count := range []int{5, 6} {
		commits := []repotest.Commit{old.write("Ann", classes[:count]...)}
		for _, class := range classes[:count] {
			commits = append(commits, form{}.write("Author "+class, class))
		}
		r, lessons := learn(t, commits)
		matches := review(t, r, lessons, "src/p/New.java", old)
		if len(matches) != count-5 || count == 6 && !strings.HasPrefix(matches[0].Message(), "Do without `java.util.Stack`.") {
			t.Errorf("after %d commits: %+v", count, matches)
		}
	}
}

func TestAnImportIsSwappedIfThatIsAllItTook(t *testing.T) {
	old, updated := form{"lib.Nullable", "@Nullable String c;"}, form{"org.jspecify.Nullable", "@Nullable String c;"}
	r, lessons := learn(t, moving(old, updated))
	matches := review(t, r, lessons, "src/p/New.java", old)
	if len(matches) != 1 || text.Apply(old.in("New"), matches[0].Fix()) != updated.in("New") {
		t.Fatalf("%+v", matches)
	}
}

func TestWhatIsShown(t *testing.T) {
	name, label := form{"", "use(box.name());"}, form{"", "use(box.label());"}
	without := func(method string) repotest.Commit {
		return repotest.Commit{Files: repotest.Files{"src/p/Box.java": strings.Replace(box, method, "other", 1)}}
	}
	sweep := append(start(junit), truth.write("Ann", "A", "B", "C", "D"), truth.write("Bob", "E"), truth.write("Cy", "F"))
	oneDay := moving(size, empty)
	for i := 1; i < len(oneDay); i++ {
		oneDay[i].Author, oneDay[i].Date = "Ann", repotest.Day(1)
	}
	for title, c := range map[string]struct {
		commits []repotest.Commit
		want    string
	}{
		"a sweep that held":          {sweep, "assertThat"},
		"a sweep that did not":       {append(slices.Clone(sweep), junit.write("Di", "G")), ""},
		"still being added":          {append(moving(size, empty), size.write("Di", "E"), size.write("Ed", "F")), ""},
		"added, and mended":          {append(moving(size, empty), size.write("Di", "E"), empty.write("Ed", "E")), "isEmpty"},
		"turned round":               {append(moving(size, empty), size.write("Di", "A"), size.write("Ed", "B"), size.write("Flo", "C")), ""},
		"one author on one day":      {oneDay, ""},
		"another member, both used":  {moving(name, label), ""},
		"a rename":                   {append(moving(name, label), label.write("Ann", "D"), without("name")), ""},
		"a member given up":          {append(moving(name, label), label.write("Ann", "D")), "label"},
		"a value of the place's own": {moving(form{"", "use(a.trim());"}, form{"", "use(a.concat(b));"}), ""},
		"the same change twice":      {moving(form{"", "use(a.trim() + b.trim());"}, form{"", "use(a.strip() + b.strip());"}), ""},
		"code with no name":          {moving(form{"", "use(a == b);"}, form{"java.util.Objects", "use(Objects.equals(a, b));"}), ""},
	} {
		_, lessons := learn(t, c.commits)
		var got []string
		for _, l := range lessons {
			got = append(got, l.Add)
		}
		if strings.Join(got, " ") != c.want {
			t.Errorf("%s: got %q, want %q", title, got, c.want)
		}
	}
}

func TestAShortHistorySaysSo(t *testing.T) {
	lessons, notes, err := migration.Learn(t.Context(), repotest.Build(t, start(size)...), progress.Discard)
	if lessons != nil || len(notes) != 1 || err != nil {
		t.Error(lessons, notes, err)
	}
}
