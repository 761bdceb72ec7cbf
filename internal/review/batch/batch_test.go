package batch

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/ragrev/ragrev-lsp/internal/base/progress"
	"github.com/ragrev/ragrev-lsp/internal/base/text"
	"github.com/ragrev/ragrev-lsp/internal/memory/learn"
	"github.com/ragrev/ragrev-lsp/internal/review"
	"github.com/ragrev/ragrev-lsp/internal/workspace"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func method(value string) string {
	return "class A {\n  Object get(String s) {\n    return " + value + ";\n  }\n}\n"
}

// newJob returns a job outside git whose memory has learned some rewrites of a returned value.
func newJob(t *testing.T, rewrites ...[2]string) *Job {
	t.Helper()
	w := &workspace.Workspace{Root: must(filepath.EvalSymlinks(t.TempDir())), Store: t.TempDir()}
	if len(rewrites) > 0 {
		var lines []byte
		for i := range 6 * len(rewrites) {
			rewrite, names := rewrites[i/6], strings.NewReplacer("get", fmt.Sprint("get", i), "(s)", fmt.Sprintf("(s%d)", i), " s)", fmt.Sprintf(" s%d)", i))
			lines = append(append(lines, must(json.Marshal(map[string]any{
				"code": names.Replace(method(rewrite[0])), "revised": names.Replace(method(rewrite[1])), "line": 3,
				"comment": "Please write " + rewrite[1] + " here instead.", "change": fmt.Sprint(i), "reviewer": fmt.Sprint("reviewer", i%3),
			}))...), '\n')
		}
		path := filepath.Join(w.Root, "reviews.jsonl")
		must(0, os.WriteFile(path, lines, 0o644))
		sources := must(learn.OpenSources(t.Context(), w, []string{path}, learn.SourceOptions{}))
		must(learn.Run(t.Context(), sources, learn.Options{Store: w.Store, Reporter: progress.Discard}))
	}
	engine := must(review.Open(t.Context(), review.Options{Store: w.Store, Root: w.Root, Repo: w.Repo, RebuildIndex: learn.RebuildIndex, NoStarter: true}))
	t.Cleanup(func() { engine.Close() })
	return &Job{Workspace: w, Engine: engine, Skipped: func(_ workspace.File, cause error) error { return cause }}
}

func (j *Job) add(t *testing.T, name, content string) (path string) {
	path = filepath.Join(j.Workspace.Root, name)
	must(0, os.WriteFile(path, []byte(content), 0o644))
	j.Files = append(j.Files, must(j.Workspace.Files(t.Context(), []string{path}))...)
	return path
}

func TestEachKeepsOrderAndFewResults(t *testing.T) {
	j := newJob(t)
	for i := range 2000 {
		j.Files = append(j.Files, workspace.File{Path: fmt.Sprint(i, ".java"), Read: func() ([]byte, error) { return nil, nil }})
	}
	var held atomic.Int64
	var paths []string
	stop := errors.New("the output is closed")
	_, err := Each(t.Context(), j, func(_ context.Context, s *Source) (string, error) {
		held.Add(1)
		return s.File.Path, nil
	}, func(path string) error {
		if n := held.Add(-1); n > int64(ahead*runtime.GOMAXPROCS(0)+1) {
			t.Errorf("%d results are held", n)
		}
		if paths = append(paths, path); len(paths) == 1000 {
			return stop
		}
		return nil
	})
	if !errors.Is(err, stop) || len(paths) != 1000 || !slices.IsSorted(paths) {
		t.Errorf("got %v after %q", err, paths)
	}
}

func TestMergeSharesOnlyImports(t *testing.T) {
	edit := func(start, end int, s string) text.Edit {
		return text.Edit{Span: text.Span{Start: start, End: end}, Text: s}
	}
	imported, brace := edit(0, 0, "import a.B;\n"), edit(50, 50, "}")
	edits, lessons := merge([]review.Finding{
		{Lesson: "first", Fix: []text.Edit{imported, edit(20, 30, "x")}},
		{Lesson: "overlaps", Fix: []text.Edit{edit(25, 35, "y")}},
		{Lesson: "no fix"},
		{Lesson: "same import", Fix: []text.Edit{imported, edit(10, 12, "z")}},
		{Lesson: "other import", Fix: []text.Edit{edit(0, 0, "import a.A;\n"), edit(40, 42, "w")}},
		{Lesson: "brace", Fix: []text.Edit{brace}},
		{Lesson: "second brace", Fix: []text.Edit{edit(45, 45, "{"), brace}},
	})
	if !slices.Equal(lessons, []string{"first", "same import", "brace"}) ||
		!slices.Equal(edits, []text.Edit{imported, edit(10, 12, "z"), edit(20, 30, "x"), brace}) {
		t.Errorf("got %v of %q", edits, lessons)
	}
}

func TestAFixThatBreaksTheSyntaxCostsOnlyItself(t *testing.T) {
	s := must(newJob(t).parse(workspace.File{}, []byte("class A { int a; int b; }"), nil))
	insert := func(at int, code string) review.Finding {
		return review.Finding{Fix: []text.Edit{{Span: text.Span{Start: at, End: at}, Text: code}}}
	}
	edits, _ := s.mergeSound([]review.Finding{insert(10, "// "), insert(17, "final ")})
	if got := string(s.splice(edits)); got != "class A { int a; final int b; }" {
		t.Errorf("got %s", got)
	}
}

func TestFixesFollowEachOtherUnlessTheyNeverEnd(t *testing.T) {
	steps := [][2]string{{"Text.first(s)", "Text.second(s)"}, {"Text.second(s)", "Text.third(s)"}, {"Text.third(s)", "Text.first(s)"}}
	for n, want := range map[int]string{2: "Text.third(s)", 3: ""} {
		j := newJob(t, steps[:n]...)
		j.Unsafe = true
		names := "class Text { Object first, second, third; }\n"
		j.add(t, "A.java", method(steps[0][0])+names)
		changes := must(j.Plan(t.Context(), false))
		if len(changes) != 1 || changes[0].Refusal != nil || changes[0].Fixes >= 3 || want != "" && string(changes[0].New) != method(want)+names {
			t.Errorf("with %d lessons: %+v", n, changes)
		}
	}
}

func TestApplySparesAFileThatWasEditedMeanwhile(t *testing.T) {
	j := newJob(t)
	path := j.add(t, "A.java", "edited")
	changes := []Change{{File: j.Files[0], disk: Fixed{Old: []byte("reviewed"), New: []byte("fixed")}}}
	must(0, j.Apply(t.Context(), changes, false))
	if got := string(must(os.ReadFile(path))); got != "edited" || changes[0].Refusal == nil {
		t.Errorf("the file holds %q, and the refusal is %v", got, changes[0].Refusal)
	}
}

// The editor keeps one engine, and asks it about a file without naming it.
func TestAnOpenEngineFollowsTheTeamsFiles(t *testing.T) {
	j := newJob(t, [2]string{"Text.first(s)", "Text.second(s)"})
	doc := must(review.NewDocument("old/A.java", method("Text.first(s)")))
	check := func() []review.Finding { return must(j.Engine.Check(t.Context(), doc, review.Scope{})) }
	found := check()
	if len(found) != 1 {
		t.Fatalf("found %+v", found)
	}
	must(0, os.Mkdir(filepath.Join(j.Workspace.Root, ".ragrev"), 0o755))
	for _, c := range []struct{ file, content, severity string }{
		{"config.toml", `severity = "error"`, "error"},
		{"config.toml", "typo = 1\nseverity = \"hint\"", "hint"},
		{"config.toml", `exclude = ["old"]`, ""},
		{"config.toml", "min-confidence = 1.00", ""},
		{"config.toml", fmt.Sprintf("mute = [%q]", found[0].Lesson), ""},
		{"config.toml", "", string(found[0].Severity)},
		{"baseline", `"old/A.java" ` + found[0].ID, ""},
	} {
		must(0, os.WriteFile(filepath.Join(j.Workspace.Root, ".ragrev", c.file), []byte(c.content), 0o644))
		got := ""
		for _, f := range check() {
			got += string(f.Severity)
		}
		if got != c.severity {
			t.Errorf("with %s the severity is %q, want %q", c.content, got, c.severity)
		}
	}
}

func TestALaterFileSeesTheFixesOfTheEarlierOnes(t *testing.T) {
	const files = 30
	j := newJob(t)
	for i := range files {
		j.add(t, fmt.Sprintf("C%02d.java", i), fmt.Sprintf("class C%d { int n; }", i))
	}
	must(0, j.Engine.ReadProject(t.Context(), workspace.TreeOf(j.Files), progress.Discard))
	// Each file's field is named after that of the file before.
	changes := must(j.planInOrder(t.Context(), func(_ context.Context, s *Source) Change {
		var i int
		must(fmt.Sscanf(s.File.Path, "C%d.java", &i))
		name := "x"
		if before := s.Doc.World.Class(fmt.Sprint("C", i-1)); before != nil {
			name += before.Fields[0].Name
		}
		if users, _ := s.Doc.World.Users("mended"); len(users) != i {
			name += "Stale"
		}
		return Change{File: s.File, Fixed: Fixed{Old: s.Data, New: fmt.Appendf(nil, "class C%d { int %s, mended; }", i, name)}}
	}))
	if len(changes) != files || !strings.Contains(string(changes[files-1].New), " "+strings.Repeat("x", files)+",") {
		t.Errorf("the last of %d changes gives %s", len(changes), changes[len(changes)-1].New)
	}
	if name := j.Engine.World(t.Context(), "").Class("C0").Fields[0].Name; name != "n" {
		t.Errorf("after a plan that was not applied, the field is %s", name)
	}
}
