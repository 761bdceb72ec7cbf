package pattern

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/ragrev/ragrev-lsp/internal/base/text"
	"github.com/ragrev/ragrev-lsp/internal/java/lex"
	"github.com/ragrev/ragrev-lsp/internal/java/syntax"
)

func method(t *testing.T, body string) *syntax.File {
	t.Helper()
	return parse(t, "class A {\n  void f() {\n    "+body+"\n  }\n}\n")
}

func parse(t *testing.T, source string) *syntax.File {
	t.Helper()
	f, err := syntax.Parse("", source)
	if err != nil || len(f.Problems) > 0 {
		t.Fatalf("%s does not parse: %v", source, err)
	}
	return f
}

func everything(f *syntax.File) text.Span { return text.Span{End: len(f.Source)} }

func TestGeneralise(t *testing.T) {
	for _, c := range []struct {
		before, after string
		level         Level
		want          string
	}{
		{"use(all.size() == 0);", "use(all.isEmpty());", Exact, "$1.size() == 0 => $1.isEmpty()"},
		{"if (a) go();", "if (a) { go(); }", Exact, "$1 => { $1 }"},
		{`log.info("x", a);`, `log.debug("x", a);`, Exact, "$1.info$2 => $1.debug$2"},
		{"map(x -> parse(x));", "map(this::parse);", Unnamed, "$1 -> $2($1) => this::$2"},
		{`run("a" + b);`, `run("a?", b);`, AnyString, `("…" + $1) => ("a?", $1)`},
		{"In in = open(); a(in); b(); in.close();", "try (In in = open()) { a(in); b(); }", Exact, "$1 $2 = $3; $4… $2.close(); => try ($1 $2 = $3) { $4… }"},
		{"if (a) { return; } else { b(); c(); }", "if (a) { return; } b(); c();", Exact, "if $1 $2 else { $3… } => if $1 $2 $3…"},
		{"a(); System.gc();", "a();", Exact, "System.gc(); => "},
	} {
		old, updated := method(t, c.before), method(t, c.after)
		edits := Diff(old, updated, everything(old)).Rewrites
		var got []string
		for _, e := range edits {
			before, after := Generalise(e, c.level, old.Source, updated.Source)
			got = append(got, before.String()+" => "+after.String())
		}
		if !slices.Contains(got, c.want) {
			t.Errorf("%s: no %q among %q", c.before, c.want, got)
		}
	}
}

func TestOnlyEditsNearTheCommentCount(t *testing.T) {
	old, updated := method(t, "a(1);\n    keep();\n    b(1);"), method(t, "a(2);\n    keep();\n    b(2);")
	at := strings.Index(old.Source, "b(1)")
	edits := Diff(old, updated, text.Span{Start: at, End: at + 4}).Rewrites
	if len(edits) == 0 || slices.ContainsFunc(edits, func(e Rewrite) bool { return e.Before[0].Start < at }) {
		t.Errorf("edits: %v", edits)
	}
}

func TestAnEditIsNotWholeWithoutItsOtherHalf(t *testing.T) {
	old, updated := method(t, "if (a != b) { x(); } else { y(); }"), method(t, "if (a == b) { y(); } else { x(); }")
	edits := Diff(old, updated, everything(old)).Rewrites
	i := slices.IndexFunc(edits, func(e Rewrite) bool { return e.Before[0].Is("binary_expression") })
	if i < 0 || edits[i].IsSelfContained() {
		t.Error("turning the test round is no edit by itself")
	}
}

func TestMarkEdits(t *testing.T) {
	for _, c := range [][3]string{
		{"int a;", "private final int a;", "+private +final"},
		{"public int a;", "private int a;", "-public+private"},
		{"final static int A = 1;", "static final int A = 1;", "-final static+static final"},
		{"@Inject int a;", "@Autowired int a;", "-@Inject+@Autowired"},
		{"void f() {}", "/** Runs.\n * @since 2 */ void f() {}", "+/**"},
		{"/** Runs. */ void f() {}", "/** Runs.\n * @since 2 */ void f() {}", "+* @since"},
	} {
		var files [2]*syntax.File
		for i := range files {
			source, _ := syntax.CompleteFile(c[i])
			files[i], _ = syntax.Parse("", source)
		}
		marks := Diff(files[0], files[1], everything(files[0])).Labels
		var got []string
		for _, m := range marks {
			got = append(got, strings.TrimPrefix("-"+m.Remove+"+"+m.Add, "-+"))
			if m.Remove == "" {
				got[len(got)-1] = "+" + m.Add
			}
		}
		if strings.Join(got, " ") != c[2] {
			t.Errorf("%s: %q, want %q", c[0], got, c[2])
		}
	}
}

func TestEqualHolesMatchEqualCode(t *testing.T) {
	old, updated := method(t, "a = a;"), method(t, "this.a = a;")
	edits := Diff(old, updated, everything(old)).Rewrites
	before, _ := Generalise(edits[len(edits)-1], Exact, old.Source, updated.Source)
	for body, want := range map[string]bool{"size = size;": true, "size = other;": false} {
		f := method(t, body)
		if covered, _ := before.Match(f.At(strings.Index(f.Source, body))[0]); covered != nil != want {
			t.Errorf("%v on %s: want %v", before, body, want)
		}
	}
}

func expression(r *rand.Rand, depth int) string {
	switch choice := r.IntN(6); {
	case depth == 0 || choice == 0:
		return []string{"a", "b", "1", `"s"`, "null", "LIMIT"}[r.IntN(6)]
	case choice == 1:
		return fmt.Sprintf("(%s == %s)", expression(r, depth-1), expression(r, depth-1))
	case choice == 2:
		return fmt.Sprintf("new Box(%s)", expression(r, depth-1))
	default:
		return fmt.Sprintf("all.%s(%s, %s)", []string{"get", "put"}[r.IntN(2)], expression(r, depth-1), expression(r, depth-1))
	}
}

// Whatever the edit, its pattern matches the old code, and its template gives the new.
func TestAnEditGeneralisedRedoesItself(t *testing.T) {
	r, redone := rand.New(rand.NewPCG(1, 2)), 0
	for range 300 {
		shared := expression(r, 2)
		old := method(t, fmt.Sprintf("use(%s, %s);", shared, expression(r, 2)))
		updated := method(t, fmt.Sprintf("use(%s, %s);", expression(r, 2), shared))
		edits := Diff(old, updated, everything(old)).Rewrites
		for _, e := range edits {
			before, after := Generalise(e, Level(r.IntN(4)), old.Source, updated.Source)
			if before == nil || after == nil {
				continue
			}
			covered, holes := before.Match(e.Before[0])
			got := lex.Texts(lex.Code(after.Fill(holes, old.Source, Layout{Newline: "\n"})))
			if redone++; covered == nil || !slices.Equal(got, syntax.Tokens(e.After...)) {
				t.Fatalf("%v => %v gives %q for\n%s%s", before, after, got, old.Source, updated.Source)
			}
		}
	}
	if redone < 300 {
		t.Errorf("only %d edits were tried", redone)
	}
}

func TestARunThatOpensItsParentIsFilled(t *testing.T) {
	for _, c := range [][2]string{
		{"import b.B;\nimport a.A;\nclass C {}", "import a.A;\nimport b.B;\nimport c.D;\nclass C {}"},
		{"class C { void f() { switch (a) { case 1: g(); } } }", "class C { void f() { if (b) switch (a) { case 1: g(); break; } } }"},
	} {
		old, updated := parse(t, c[0]), parse(t, c[1])
		edits := Diff(old, updated, everything(old)).Rewrites
		filled := 0
		for _, e := range edits {
			before, after := Generalise(e, Exact, old.Source, updated.Source)
			if after == nil {
				continue
			}
			_, holes := before.Match(e.Before[0])
			got := lex.Texts(lex.Code(after.Fill(holes, old.Source, Layout{Newline: "\n"})))
			if filled++; !slices.Equal(got, syntax.Tokens(e.After...)) {
				t.Errorf("%v => %v gives %q", before, after, got)
			}
		}
		if filled == 0 {
			t.Errorf("no template for %s", c[0])
		}
	}
}

func FuzzParse(f *testing.F) {
	for _, code := range []string{"$1.size() == 0", "new $1(…)", "if ($1) { return true; } else { return false; }", "$1 += $2", "block", "a; b;", ""} {
		f.Add(code)
	}
	f.Fuzz(func(t *testing.T, code string) {
		run, err := Parse(code)
		if err != nil {
			return
		}
		if spellings := run.Spellings(); spellings[0].Key() != run.Key() {
			t.Errorf("the first spelling of %s is %s", run, spellings[0])
		}
	})
}
