//nolint:misspell // the typos are what is tested
package choose

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/ragrev/ragrev-lsp/internal/base/text"
	"github.com/ragrev/ragrev-lsp/internal/java/lex"
	"github.com/ragrev/ragrev-lsp/internal/java/syntax"
	"github.com/ragrev/ragrev-lsp/internal/review/brief"
	"github.com/ragrev/ragrev-lsp/internal/review/vet"
)

// A judge scores each text by a function of it and its place, where 0 is the code as it is.
type judge struct {
	score func(place int, text string) float64
	err   error
	asked [][]string
}

func (j *judge) Likelihoods(_ context.Context, texts []string) (scores []float64, _ error) {
	j.asked = append(j.asked, texts)
	for i, text := range texts {
		scores = append(scores, j.score(i, text))
	}
	return scores, j.err
}

func (*judge) Words(context.Context) ([]string, error) {
	return strings.Fields("always receive system the a an is not exist it order orders pack packs stable mids inserted thing trust"), nil
}

// eager takes the first option of every question, and stubborn none.
func eager() *judge {
	return &judge{score: func(place int, _ string) float64 { return 100 * float64(min(place, 1)) }}
}

func stubborn() *judge {
	return &judge{score: func(place int, _ string) float64 { return -100 * float64(place) }}
}

func codeOf(t testing.TB, source string) *Code {
	t.Helper()
	file, err := syntax.Parse("A.java", source)
	if err != nil {
		t.Skip(err)
	}
	return &Code{File: file, Lines: text.NewLines(source), Spans: []text.Span{{End: len(source)}}, IsNew: func(int) bool { return true }}
}

func class(members string) string { return "class A {\n" + members + "\n}\n" }

func comments(t testing.TB, model Model, c *Code) []brief.Comment {
	t.Helper()
	found, err := Comments(t.Context(), model, c)
	if err != nil {
		t.Fatal(err)
	}
	return found
}

// proposals has members, and what an eager model says of them: a comment, and after "=>" its replacement.
var proposals = map[string]string{
	"void f(int w, int h) {\n a = w;\n b = w;\n}":                                "Should this be `h` rather than `w`? `h` is never used. => b = h;",
	"void f(int w, long h) {\n a = w;\n b = w;\n}":                               "",
	"// It is alwyas so.\nint a;":                                                `Typo: "alwyas" should be "always". => // It is always so.`,
	"void f() {\n g(); // alwyas\n}":                                             `Typo: "alwyas" should be "always". => g(); // always`,
	"int midx, midxs;":                                                           "",
	"void recieveAll() {}":                                                       "Typo: `recieveAll` should be `receiveAll`.",
	"int SSYTEM_ID;":                                                             "Typo: `SSYTEM_ID` should be `SYSTEM_ID`.",
	"@Override void recieveAll() {}":                                             "",
	"// Has midxs.\nPackMidx a;":                                                 "",
	"// The inserter is unstable.\nint a;":                                       "",
	`String a = "one \ttrust and two";`:                                          "",
	`String a = "It does not exists.";`:                                          `Grammar: "not exists" should be "not exist". => String a = "It does not exist.";`,
	"// Takes a order.\nint a;":                                                  `Grammar: "a order" should be "an order". => // Takes an order.`,
	"// Takes the the thing.\nint a;":                                            `Grammar: "the the" should be "the". => // Takes the thing.`,
	"void f() {\n long p = x.findOffsetOf(y);\n g(p);\n}":                        "`p` says little about what it holds. `offset` would be clearer.",
	"void f(int offset) {\n long p = x.getOffset();\n g(p, offset);\n}":          "",
	"void f() {\n RevWalk w = x.getWalk();\n g(w);\n}":                           "",
	"void f(List<Order> tmp) {\n g(tmp);\n}":                                     "`tmp` says little about what it holds. `orders` would be clearer.",
	"void f(@A(tmp = 1) List<Order> tmp) {\n g(tmp);\n}":                         "`tmp` says little about what it holds. `orders` would be clearer.",
	"void f(Set<Pack> pack) {\n g(pack);\n}":                                     "`pack` holds several, so name it in the plural: `packs`.",
	"void f() {\n setDepth(40);\n}":                                              "Why 40? Give this number a name, as a constant such as `DEPTH`.",
	"void f(int size) {\n g(size > 40);\n}":                                      "Why 40? Give this number a name, as a constant such as `MAX_SIZE`.",
	"void f(int size) {\n g(40 < size);\n}":                                      "Why 40? Give this number a name, as a constant such as `MAX_SIZE`.",
	"void f() {\n setDepth(1);\n}":                                               "",
	"class ATest { void f() {\n setDepth(40);\n} }":                              "",
	"static final int MOST = 40;\nvoid f() {\n g(40);\n}":                        "Use the constant `MOST`, which this class has for 40. => g(MOST);",
	"void f(B b) {\n g(b.getKey(), b.getKey());\n h(b.getKey());\n}":             "`b.getKey()` is called 3 times here. Keep its result in a local variable, such as `key`.",
	"void f(B b) {\n g(b.getKey(), b.getKey());\n b.move();\n h(b.getKey());\n}": "",
	"void f(B b) {\n g(b.getKey(), b.getKey());\n b = c;\n h(b.getKey());\n}":    "",
	"void f(B b, C über) {\n g(b.getÜber(), b.getÜber(), b.getÜber());\n}":       "`b.getÜber()` is called 3 times here. Keep its result in a local variable, such as `bÜber`.",
	"void f() {\n long p = x.getİd();\n long q = x.getİsim();\n g(p, q);\n}":     "`q` says little about what it holds. `isim` would be clearer.",
	"void f(B b) {\n g(b.getNextKey(), b.getNextKey(), b.getNextKey());\n}":      "",
}

func TestWhatIsProposed(t *testing.T) {
	for members, want := range proposals {
		for _, source := range []string{class(members), strings.ReplaceAll(class(members), "\n", "\r\n")} {
			var got []string
			c := codeOf(t, source)
			for _, comment := range comments(t, eager(), c) {
				if comment.Replacement != nil {
					comment.Text += " => " + *comment.Replacement
				}
				got = append(got, comment.Text)
			}
			if strings.Join(got, "\n") != want {
				t.Errorf("of %q it says %q, want %q", source, got, want)
			}
			if unwanted := comments(t, stubborn(), c); len(unwanted) > 0 {
				t.Errorf("of %q it says %+v, against the model", source, unwanted)
			}
		}
	}
}

func TestEveryProposalPassesTheCheck(t *testing.T) {
	for members := range proposals {
		c := codeOf(t, class(members))
		file := vet.NewFile(c.File, nil)
		for _, comment := range comments(t, eager(), c) {
			span, isThere := vet.Locate(c.Lines, c.Spans, comment.Code, comment.Line-1)
			if !isThere || vet.Wording(comment.Text) != vet.Sound || file.UnknownName(comment.Text, comment.NewNames, span.Start) != "" {
				t.Errorf("%+v would be dropped", comment)
			} else if comment.Replacement != nil && len(file.Replacement(span, *comment.Replacement, nil)) == 0 {
				t.Errorf("%q would not be offered", *comment.Replacement)
			}
		}
	}
}

func TestTheModelChoosesTheWording(t *testing.T) {
	model := &judge{score: func(_ int, text string) float64 { return float64(strings.Count(text, "DELAY_SECONDS")) }}
	got := comments(t, model, codeOf(t, class("void f() {\n  g(30, SECONDS);\n}")))
	if len(got) != 1 || !slices.Equal(got[0].NewNames, []string{"DELAY_SECONDS"}) {
		t.Errorf("it says %+v", got)
	}
	if want := "class A {\nvoid f() {\ng(30, SECONDS);\n"; model.asked[0][0] != want {
		t.Errorf("the model read %q, want %q", model.asked[0][0], want)
	}
}

func TestOnlyNewLinesUnderReviewAreAskedAbout(t *testing.T) {
	c := codeOf(t, class("// alwyas\n// recieve\n// ssytem\nint a;"))
	c.Spans, c.IsNew = []text.Span{{Start: c.Lines.Span(2).Start, End: c.Lines.Span(4).End}}, func(line int) bool { return line != 3 }
	if got := comments(t, eager(), c); len(got) != 1 || got[0].Line != 3 {
		t.Errorf("it says %+v", got)
	}
}

func TestTheWorkIsBounded(t *testing.T) {
	var body strings.Builder
	for i := range 500 {
		fmt.Fprintf(&body, "setDepth(%d);\n", 10+i)
	}
	model := stubborn()
	comments(t, model, codeOf(t, class("void f() {\n"+body.String()+"}")))
	if len(model.asked) != maxQuestions {
		t.Errorf("the model was asked %d times", len(model.asked))
	}
}

func TestAModelsErrorIsPassedOn(t *testing.T) {
	model := eager()
	model.err = errors.New("the worker died")
	if _, err := Comments(t.Context(), model, codeOf(t, class("// alwyas"))); !errors.Is(err, model.err) {
		t.Errorf("the error is %v", err)
	}
}

func FuzzCommentsQuoteTheirLine(f *testing.F) {
	for members := range proposals {
		source := class(members)
		for end := len(source); end > 0; end -= 7 { // half-typed code is normal input
			f.Add(source[:end])
		}
		for _, token := range lex.Code(source) { // a stray character shifts the children of a node
			f.Add(source[:token.Start] + "#" + source[token.Start:])
		}
	}
	f.Fuzz(func(t *testing.T, source string) {
		c := codeOf(t, source)
		for _, comment := range comments(t, eager(), c) {
			if !strings.Contains(c.Lines.Text(comment.Line-1), comment.Code) {
				t.Errorf("%+v is not on its line", comment)
			}
		}
	})
}
