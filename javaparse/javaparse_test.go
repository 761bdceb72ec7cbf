package javaparse_test

import (
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/ragrev/ragrev-lsp/javaparse"
)

func parse(t testing.TB, source string) *javaparse.File {
	t.Helper()
	file, err := javaparse.Parse(source)
	if err != nil {
		t.Fatal(err)
	}
	return file
}

func memberAt(file *javaparse.File, mark string) string {
	m := file.MemberAt(strings.Index(file.Source, mark))
	if m == nil {
		return "none"
	}
	return string(m.Kind) + " " + m.QualifiedName()
}

func TestInnermostMember(t *testing.T) {
	for source, want := range map[string]string{
		"class A { A() { HERE(); } }":                                          "constructor A.A",
		"record R(int x) { R { HERE(); } }":                                    "constructor R.R",
		"enum E { ONE { void f() { HERE(); } } }":                              "method E.ONE.f",
		"interface I { default void f() { HERE(); } }":                         "method I.f",
		"class A { void f() { new B() { void g() { HERE(); } }; } }":           "method A.f.g",
		"class A { void f() { class L { void g() { HERE(); } } } }":            "method A.f.L.g",
		"class A { void f() { run(() -> { HERE(); }); } }":                     "method A.f",
		"class A { Runnable r = () -> HERE(); }":                               "field A.r",
		"class A { static { HERE(); } }":                                       "initializer A",
		"class A { { HERE(); } }":                                              "initializer A",
		"void main() { HERE(); }":                                              "method main",
		"int n = HERE;\nvoid main() { }":                                       "field n",
		"import module HERE;\nclass A {}":                                      "import ",
		"class A extends HERE { void f() {} }":                                 "type A",
		"import a.HERE;\nclass A {}":                                           "import ",
		"class A {\n /** HERE */\n void f() {}\n}":                             "method A.f",
		"class A {\n int x;  // HERE\n void f() {}\n}":                         "none",
		"class A { // note\r void f() { HERE(); }\r}":                          "method A.f",
		"class A { void f() { if (o instanceof O.P(String id)) HERE(); } }":    "method A.f",
		"class A { void f() { switch (o) { case final S s -> HERE(); } } }":    "method A.f",
		"class A { void f() { switch (o) { case B _, C _ -> HERE(); } } }":     "method A.f",
		"import module java.base;\nclass A { void f() { HERE(); } }":           "method A.f",
		"class A { A(int x) { check(x); super(x); HERE(); } }":                 "constructor A.A",
		"class A { void f(String @Nullable ... x) { HERE(); } void g() { } }":  "method A.f",
		"class A {\n void f() {\n  list.\n }\n void g() {\n  HERE();\n }\n}\n": "method A.g",
	} {
		if got := memberAt(parse(t, source), "HERE"); got != want {
			t.Errorf("%q: got %q, want %q", source, got, want)
		}
	}
}

const sample = `package p;

/** A sample. */
class Sample {
    private final int[] sizes = {1, 2};

    @Named({"a", "b"})
    int first(int n) {
        if (n > 0) { // positive
            n--; // closer
        }
        switch (n) {
        case 1:
            return 1;
        }
        return n;
    }

    void second(List<String> all) {
        for (String s : all) {
            run(() -> {
                use(s, "}", Sample.class);
            });
        }
    }

    record Pair(int a, int b) {
        int sum() {
            return a + b;
        }
    }

    void third() {
        done();
    }
}
`

func names(file *javaparse.File) []string {
	var all []string
	for _, m := range file.Members {
		all = append(all, m.QualifiedName())
	}
	return all
}

func TestAnyOneClosingBraceMayBeMissing(t *testing.T) {
	for _, ending := range []string{"\n", "\r\n", "\r"} {
		lines := strings.Split(sample, "\n")
		want := names(parse(t, sample))
		for i, line := range lines {
			if strings.TrimSpace(line) != "}" {
				continue
			}
			file := parse(t, strings.Join(slices.Delete(slices.Clone(lines), i, i+1), ending))
			if diff := cmp.Diff(want, names(file)); diff != "" || len(file.Problems) == 0 {
				t.Errorf("without line %d, ending %q: %d problems, members:\n%s", i+1, ending, len(file.Problems), diff)
			}
		}
	}
}

func statements(file *javaparse.File, mark string) []string {
	var all []string
	for _, span := range file.MemberAt(strings.Index(file.Source, mark)).Statements() {
		all = append(all, file.Text(span))
	}
	return all
}

func TestStatements(t *testing.T) {
	want := []string{"if (n > 0)", "n--;", "switch (n)", "return 1;", "return n;"}
	if diff := cmp.Diff(want, statements(parse(t, sample), "first")); diff != "" {
		t.Error(diff)
	}
}

func TestParseAroundKeepsMembersAndTouchedBodies(t *testing.T) {
	whole := parse(t, sample)
	at := strings.Index(sample, "void second")
	file, err := javaparse.ParseAround(sample, []javaparse.Span{{Start: at, End: at + 4}})
	if err != nil || len(file.Problems) > 0 {
		t.Fatal(err, file.Problems)
	}
	for i, m := range whole.Members {
		if got := file.Members[i]; got.Span != m.Span || got.Name != m.Name {
			t.Errorf("member %d is %s at %v, want %s at %v", i, got.Name, got.Span, m.Name, m.Span)
		}
	}
	if diff := cmp.Diff(statements(whole, "second"), statements(file, "second")); diff != "" {
		t.Error(diff)
	}
	if got := statements(file, "sum()"); len(got) > 0 {
		t.Errorf("an untouched body was parsed: %q", got)
	}
}

func TestOutlineFindsTheSameMembers(t *testing.T) {
	const nested = `/** Licence. */ class A {
	/***/ /**/ int a;
	/** Plain. */
	void plain() { if (a()) { run(() -> { skipped(); }); } }
	void anonymous() { run(new B<>() { /** Inner. */ public void inner() throws X, y.Z { } }); }
	void local() { record R(int x) { static int y; } }
	enum E { ONE { void of() { } } }
}`
	for _, source := range []string{sample, nested} {
		whole := parse(t, source)
		file, err := javaparse.Outline(source)
		if err != nil || len(file.Problems) > 0 || len(file.Members) != len(whole.Members) {
			t.Fatal(err, file.Problems, len(file.Members), len(whole.Members))
		}
		for i, m := range whole.Members {
			if got := file.Members[i]; got.Span != m.Span || got.Doc != m.Doc || got.QualifiedName() != m.QualifiedName() {
				t.Errorf("member %d is %+v, want %+v", i, got, m)
			}
		}
		if source == nested && len(statements(file, "plain")) > 0 {
			t.Error("a body without members was parsed")
		}
	}
}

func TestOutlineAroundHasEveryMemberThatIsTouched(t *testing.T) {
	const tricky = `/** Licence. */ package a;
import b.C; // why
import static b.D.*;
@Any({1, 2}) class A {
	int first;
	/** Two. */ int[] grid = {1, 2}, more = {};
	Runnable job = () -> { far(); };
	int size = new B() { int n() { return 1; } }.n();
	static { far(); }
	void stray() { far(); };
	enum E { ONE { void of() { } }, TWO(2) { }, THREE; int n; void last() { } }
	enum Bare { X, Y }
	@interface Any { int[] a(); int[] value() default {1}; int b(); }
	record R(int x) { R { } static int y; }
	// Of the last.
	void last() { run(new B() { void inner() { } }); }
}
class Second { }`
	for _, source := range []string{sample, tricky} {
		whole, fewest := parse(t, source), len(source)
		for at := range len(source) + 1 {
			file, err := javaparse.OutlineAround(source, []javaparse.Span{{Start: len(source), End: len(source)}, {Start: at, End: at}})
			if err != nil || len(file.Problems) > 0 {
				t.Fatalf("around %d: %v, with problems at %v", at, err, file.Problems)
			}
			fewest = min(fewest, len(file.Members))
			got, want := file.MemberAt(at), whole.MemberAt(at)
			if (got == nil) != (want == nil) || got != nil && (got.Span != want.Span || got.Doc != want.Doc || got.QualifiedName() != want.QualifiedName()) {
				t.Fatalf("at %d is %+v, want %+v", at, got, want)
			}
		}
		if fewest >= len(whole.Members) {
			t.Errorf("none of %d members was ever left out", fewest)
		}
	}
}

func TestOutlineOfMoreBodiesThanAreSkipped(t *testing.T) {
	const methods = 2000
	source := "class A {\n" + strings.Repeat("/** Runs. */\nvoid f() { g(); }\n", methods) + "}\n"
	outline, err := javaparse.Outline(source)
	if err != nil || len(outline.Problems) > 0 || len(outline.Members) != methods+1 {
		t.Fatalf("got %v", err)
	}
	last := outline.Members[methods]
	if outline.Text(last.Doc) != "/** Runs. */" || outline.Text(last.Span) != "void f() { g(); }" || len(last.Statements()) > 0 {
		t.Errorf("the last member is %q, with %d statements", outline.Text(last.Span), len(last.Statements()))
	}
}

func TestLimits(t *testing.T) {
	deep := "class A { int x = " + strings.Repeat("(", 50_000) + "1" + strings.Repeat(")", 50_000) + "; }"
	for source, want := range map[string]error{
		deep: javaparse.ErrTooDeep, strings.Repeat(" ", 4<<20+1): javaparse.ErrTooLarge,
		strings.Repeat("# a ", 1<<18):                                    javaparse.ErrTooSlow, // which allocates ever more
		strings.Repeat("/* ", 1<<15):                                     javaparse.ErrTooSlow, // which reads ever more
		"class A { int[] a = {" + strings.Repeat("1,", 490_000) + "}; }": nil,
	} {
		if _, err := javaparse.Parse(source); !errors.Is(err, want) {
			t.Errorf("got %v, want %v", err, want)
		}
	}
}

func TestAnOpenLiteralSpoilsOnlyItsOwnStatement(t *testing.T) {
	for _, line := range []string{
		`String s = "abc;`, `String s = "`, `log("abc);`, `log("a" + b + "`, `char c = 'a;`, `String s = """`, `if (is("a)) { go(); }`,
		"log(\"\u2022\\\");", // Shift-JIS's second byte can be that of a backslash
		"log(\"\u2022\\\" + a + \"b\");",
	} {
		for _, end := range []string{"\n", "\r\n"} {
			source := strings.ReplaceAll("class A {\n  void first() {\n    "+line+"\n  }\n  void second() {\n    log(\"b\");\n  }\n  int third;\n}\n", "\n", end)
			file, err := javaparse.Parse(source)
			if err != nil {
				t.Fatal(err)
			}
			var names []string
			for _, m := range file.Members {
				names = append(names, m.QualifiedName())
			}
			isLater := func(p javaparse.Span) bool { return p.End > strings.Index(source, "void second") }
			if strings.Join(names, " ") != "A A.first A.second A.third" || len(file.Problems) == 0 || slices.ContainsFunc(file.Problems, isLater) {
				t.Errorf("%s gives %q, with problems at %v", line, names, file.Problems)
			}
		}
	}
}

func FuzzParse(f *testing.F) {
	f.Add(sample, 100)
	f.Add("", 0)
	f.Add("class A {\r\n void f() { // c\r\n void g() {} /* \"", 3)
	f.Fuzz(func(t *testing.T, source string, at int) {
		whole, err := javaparse.Parse(source)
		part, partErr := javaparse.ParseAround(source, []javaparse.Span{{Start: at, End: at}})
		outline, outlineErr := javaparse.Outline(source)
		around, aroundErr := javaparse.OutlineAround(source, []javaparse.Span{{Start: at, End: at}})
		if errors.Join(err, partErr, outlineErr, aroundErr) != nil {
			return
		}
		for _, m := range slices.Concat(whole.Members, part.Members, outline.Members, around.Members) {
			if m.Doc.Start < 0 || m.Doc.Start > m.Start || m.Start > m.End || m.End > len(source) {
				t.Fatalf("member at %v with comment at %v in %d bytes", m.Span, m.Doc, len(source))
			}
		}
	})
}
