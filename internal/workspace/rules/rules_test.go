package rules

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/ragrev/ragrev-lsp/internal/workspace/config"
)

var fixture = config.Checkout{Root: filepath.Join("testdata", "v1")}

func TestTheFirstFormatIsReadWhole(t *testing.T) {
	all, faults := Load(fixture)
	if len(all) != 4 || len(faults) > 0 {
		t.Fatalf("got %d rules and %v", len(all), faults)
	}
	for _, r := range all {
		if faults := r.Check(); len(faults) > 0 {
			t.Error(faults)
		}
	}
	r := all[0]
	got := fmt.Sprint(r.Lesson.ID, "|", r.Lesson.Title(), "|", r.Category, "|", r.Severity, "|", r.Scope(), "|", r.Imports, len(r.Examples), r.Covers("lib/A.java"), r.Covers("A.java"))
	if want := "0e13ace0|Use the constant, which cannot be misspelt.|bug|error|in `src`, `lib`, outside `src/legacy`|[java.nio.charset.StandardCharsets] 3 true false"; got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}

func TestFaultsAreNamedWithTheirLines(t *testing.T) {
	const say, call = "say: No.\n", "say: No.\nmatch: $1.a()\n"
	for _, c := range [][2]string{
		{"", `:1: a rule needs a line "say:"`},
		{"# ragrev rule, format 2\nfuture: x\n", ":1: written by a newer ragrev-lsp"},
		{say + "mach: a()\n", `:2: "mach" is not a key; the nearest is "match"`},
		{say + "more words\n", ":2: this line has no key"},
		{say + say, ":2: say is on line 1 already"},
		{say + "severity: eror\n", `:2: severity cannot be "eror"; the nearest is "error"`},
		{say + "paths: !src\n", ":2: paths takes path patterns"},
		{say + "fix: a()\n", `:2: fix needs a line "match:"`},
		{say + "match: a(\n", ":2: match is not Java"},
		{say + "match: a(); } void b() { c();\n", ":2: match is not Java"},
		{say + "match: $1\n", ":2: match cannot start with a hole"},
		{say + "match: a(); $1... b(); $2...\n", ":2: match is past the limit of one run"},
		{say + "match: a(" + strings.Repeat("1,", 1000) + "1)\n", ":2: match is past the limit of 2,000 bytes"},
		{say + "match: any feld\nadd: final\n", `:2: match cannot be "any feld"; the nearest is "any field"`},
		{say + "match: any field\n", `:2: match of a declaration needs a line "add:"`},
		{say + "match: any field\nadd: rm -rf\n", ":3: add takes one modifier"},
		{call + "fix: $2.b()\n", ":3: fix has $2, which the match has not"},
		{call + "fix: $1.b(...)\n", `:3: fix cannot keep what "..." matched`},
		{call + "fix: b($1...)\n", ":3: fix must write $1 as the match does"},
		{call + "fix: return;\n", ":3: fix is not Java of the same sort"},
		{call + "fix: nothing\n", ":3: fix can delete only a whole statement"},
		{call + "where: $1.type is A\nwhere: $1.colour is red\n", `:4: there is no question "colour"`},
		{call + "where: $3.type is A\n", ":3: match has no hole $3"},
		{call + "where: sight.type is A\n", `the nearest is "site"`},
		{call + "where: $1.name matches (\n", ":3: error parsing regexp"},
		{call + "-- fixed --\n", `:3: "-- fixed --" must follow`},
		{call + "-- flaged --\n", `:3: a section cannot be "flaged"`},
		{call + "<<<<<<< HEAD\n", ":3: a merge conflict"},
		{"say: " + strings.Repeat("a", 301), ":1: say has 301 characters"},
		{say + strings.Repeat("\n", maxFile), "past the limit of 64 KiB"},
		// These are read, and fail their examples.
		{call, ":1: nothing shows that the rule works"},
		{call + "-- flagged --\nx.b();\n", ":3: the rule does not flag this example"},
		{call + "-- flagged --\nx.a(\n", ":3: this example is not Java"},
		{call + "-- flagged --\nx.a()\n-- quiet --\ny.a()\n", ":5: the rule flags this example"},
		{call + "-- flagged --\nx.a();\n-- fixed --\nx.b();\n", ":5: the rule offers no fix here"},
		{call + "fix: $1.c()\n-- flagged --\nx.a();\n-- fixed --\nx.b();\n", ":6: the fix gives other code: x.c();"},
	} {
		r, err := Parse("r", c[0])
		if err == nil && len(r.Check()) > 0 {
			err = r.Check()[0]
		}
		if err == nil || !strings.HasPrefix(err.Error(), ".ragrev/rules/r.rule") || !strings.Contains(err.Error(), c[1]) {
			t.Errorf("%.80q gives %v, want %s", c[0], err, c[1])
		}
	}
}

func TestARuleIsReadHoweverItWasSaved(t *testing.T) {
	want, _ := Load(fixture)
	for _, r := range want {
		plain, _ := fixture.ReadFile(r.File())
		for name, saved := range map[string]string{
			"a BOM and CRLF":  "\ufeff" + strings.ReplaceAll(plain, "\n", "\r\n"),
			"trailing spaces": strings.ReplaceAll(plain, "\n", " \t\n"),
			"no last newline": strings.TrimSpace(plain),
			"an ellipsis":     strings.ReplaceAll(plain, "...", "…"),
			"capitals":        strings.NewReplacer("say:", "Say :", "-- flagged --", "--FLAGGED--").Replace(plain),
		} {
			c := config.Checkout{Root: t.TempDir()}
			if err := os.MkdirAll(c.Path(Dir), 0o755); err != nil {
				t.Fatal(err)
			} else if err := os.WriteFile(c.Path(r.File()), []byte(saved), 0o644); err != nil {
				t.Fatal(err)
			}
			got, faults := Load(c)
			if len(got) != 1 || len(got[0].Check()) > 0 || got[0].Say != r.Say || got[0].Lesson.Key() != r.Lesson.Key() {
				t.Errorf("%s with %s gives %d rules and %v", r.Name, name, len(got), faults)
			}
		}
	}
}

// Whatever is read can be tried, and is the same rule once it has been written and read again.
func FuzzParse(f *testing.F) {
	all, _ := Load(fixture)
	for _, r := range all {
		f.Add(r.String())
	}
	f.Add("say: a\nmatch: new A<$1...>(\"...\", $2) {...}\nwhere: .type/parent/next.labels lacks x\n-- flagged --\nnew A<B>(\"\", 1) {}")
	f.Fuzz(func(t *testing.T, content string) {
		r, err := Parse("r", content)
		if err != nil {
			return
		}
		r.Check()
		if again, err := Parse("r", r.String()); err == nil && (again.Say != r.Say || again.Lesson.Key() != r.Lesson.Key()) {
			t.Errorf("it became\n%s", again)
		}
	})
}
