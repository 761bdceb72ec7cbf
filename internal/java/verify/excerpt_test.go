package verify

import (
	"math/rand/v2"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"strings"
	"testing"

	"github.com/ragrev/ragrev-lsp/internal/base/text"
	"github.com/ragrev/ragrev-lsp/internal/java/syntax"
)

// markedEdit is «old»new», as in the cases of package batch.
var markedEdit = regexp.MustCompile(`«(.*?)»(.*?)»`)

// scopeCases have edits that bear on code at a distance.
const scopeCases = `
int f(boolean b) { «if (b) { return 1; } else { int x = 2; use(x); }»if (b) { return 1; } int x = 2; use(x);» a(); b(); { int x = 3; } return 0; }
int x; int f(boolean b) { «if (b) { return 1; } else { int x = 2; use(x); }»if (b) { return 1; } int x = 2; use(x);» a(); b(); return x; }
void f() { «int x = 1;»long y = 1;» a(); b(); use(x); }
void f() { «String x = "";»var x = "";» a(); b(); use(x); }
String s; void f(Object o) { if («!(o instanceof String s)»(o instanceof String s)») { return; } a(); b(); use(s); }
String s; void f(Object o) { if (!(o instanceof String s)) { a(); b(); «return;»c();» } a(); b(); use(s); }
void f(Object o) { if (!(o instanceof String s)) { «a(1)»a((1))»; b(); c(); return; } a(); b(); use(«s.length() == 0»s.isEmpty()»); }
void f(String s) { try { s.getBytes("a"); a(); b(); «s.getBytes("b")»s.getBytes()»; } catch (java.io.UnsupportedEncodingException e) { } }
void f(String s) { try { a(); b(); «s.getBytes("b")»s.getBytes()»; } catch (java.io.UnsupportedEncodingException e) { } }
static final int K = 1; int f(int n) { final int k = K; var list = new java.util.ArrayList<String>(); var same = list; a(); b(); return «same.size() == 0»same.isEmpty()» ? k : 0; }
int n; void f(int k) { int n = 1; a(); b(); c(); «this.n»n» = k; }
void f(int k) { switch (k) { case 1: String s = ""; a(); break; case 2: a(); break; case 3: a(); b(); s = "x"; use(«s.length() == 0»s.isEmpty()»); } }
enum E { A(«new Integer(1)»Integer.valueOf(1)»), B(2); final Integer n; E(Integer n) { this.n = n; } }
int n; void f(int n) { this.n = 0; a(); b(); «n = n»this.n = n»; }
`

func TestAnExcerptGetsTheVerdictOfTheWholeFile(t *testing.T) {
	defer func(usual int) { smallMember = usual }(smallMember)
	smallMember = 0
	cases := scopeCases
	for _, path := range must(filepath.Glob("../../review/batch/testdata/*.txtar")) {
		_, own, _ := strings.Cut(string(must(os.ReadFile(path))), "-- mended --")
		cases += own
	}
	r, abridged := rand.New(rand.NewPCG(3, 4)), 0
	pad := strings.NewReplacer("¶", "\n", ") { ", ") { pad(); pad(); ").Replace
	for line := range strings.Lines(cases) {
		members, _, _ := strings.Cut(line, " => ")
		marked := "import java.util.*; import java.io.*; class Self { int other; " + pad(members) + "\nvoid other() { } }"
		f := must(syntax.Parse("A.java", markedEdit.ReplaceAllString(marked, "$1")))
		if len(f.Problems) > 0 {
			continue
		}
		var edits []text.Edit
		for _, at := range markedEdit.FindAllStringSubmatchIndex(marked, -1) {
			start := len(markedEdit.ReplaceAllString(marked[:at[0]], "$1"))
			edits = append(edits, text.Edit{Span: text.Span{Start: start, End: start + at[3] - at[2]}, Text: marked[at[4]:at[5]]})
		}
		for range 3 {
			edits = append(edits, randomEdit(r, f))
		}
		for _, edit := range edits {
			if sameVerdict(t, f, edit) {
				abridged++
			}
		}
	}
	if abridged < 300 {
		t.Errorf("only %d edits were judged without some statements", abridged)
	}
}

// randomEdit puts other code of the file in the place of an expression or a statement, or wraps it.
func randomEdit(r *rand.Rand, f *syntax.File) text.Edit {
	nodes := below(f.Root, func(n *syntax.Node) bool { return isValue(n) || n.IsStatement() || n.IsMember() })
	n, other := nodes[r.IntN(len(nodes))], nodes[r.IntN(len(nodes))]
	code := n.Of(f.Source)
	forms := []string{"{ " + code + " }", code + " " + other.Of(f.Source), "if (true)"}
	if isValue(n) {
		forms = []string{"(" + code + ")", "!" + code, "this." + code}
	}
	return text.Edit{Span: n.Span, Text: append(forms, other.Of(f.Source))[r.IntN(4)]}
}

// sameVerdict reports whether the excerpt left out statements.
func sameVerdict(t *testing.T, f *syntax.File, edit text.Edit) bool {
	t.Helper()
	c, _ := compare(f, edit, nil)
	if c == nil || c.excerpt == nil {
		return false
	}
	claims := Claims{MendsOnlyFlaw: true, FitsRelease: true}
	got, want := c.verdict(Footprint{}, claims), verdict(wrong, false, Footprint{})
	if whole, _ := compareIn(nil, f, c.oldMember, edit, nil); whole != nil {
		want = whole.verdict(Footprint{}, claims)
	}
	if !reflect.DeepEqual(got, want) {
		t.Errorf("%s to %s in %.2000s:\n%+v, but whole\n%+v", edit.Span.Of(f.Source), edit.Text, c.oldMember.Of(f.Source), got, want)
	}
	return c.excerpt.Lacks(c.oldMember.Span)
}
