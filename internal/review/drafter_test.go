package review

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/ragrev/ragrev-lsp/internal/base/chat"
	"github.com/ragrev/ragrev-lsp/internal/base/progress"
	"github.com/ragrev/ragrev-lsp/internal/base/text"
	"github.com/ragrev/ragrev-lsp/internal/java/project"
	"github.com/ragrev/ragrev-lsp/internal/review/brief"
	"github.com/ragrev/ragrev-lsp/internal/review/vet"
	"github.com/ragrev/ragrev-lsp/internal/testenv/minetest"
	"github.com/ragrev/ragrev-lsp/internal/workspace/suppress"
)

// scriptedModel answers each brief by a function of it.
type scriptedModel struct {
	atOnce int
	reply  func(ctx context.Context, markdown string) (string, error)

	mu     sync.Mutex
	briefs []string
}

func (*scriptedModel) Name() string { return "script" }

func (m *scriptedModel) Limits(context.Context) (chat.Limits, error) {
	return chat.Limits{Tokens: 32768, AtOnce: m.atOnce}, nil
}

func (m *scriptedModel) Answer(ctx context.Context, r chat.Request) (string, error) {
	m.mu.Lock()
	m.briefs = append(m.briefs, r.User)
	m.mu.Unlock()
	return m.reply(ctx, r.User)
}

func saying(comments ...brief.Comment) *scriptedModel {
	return &scriptedModel{reply: func(context.Context, string) (string, error) {
		return string(must(json.Marshal(map[string]any{"comments": append([]brief.Comment{}, comments...)}))), nil
	}}
}

// draftAll reviews all of a document as a front does.
func draftAll(t *testing.T, d *Drafter, doc *Document) (findings []Finding) {
	t.Helper()
	for _, s := range doc.Subjects(nil) {
		known, _, err := d.Offer(t.Context(), s)
		findings = append(findings, must(known, err)...)
	}
	must(0, d.Run(t.Context(), progress.Discard, func(_ Subject, ready []Finding) { findings = append(findings, ready...) }))
	return findings
}

const till = `class Till {
  int total(Prices prices, int count) {
    int sum = prices.each() * count;
    return sum + 17;
  }

  void open() {
    ring();
  }
}
`

var magic = brief.Comment{Line: 4, Code: "return sum + 17;", Text: "Give this surcharge a name, such as `SURCHARGE`.", Category: "style", NewNames: []string{"SURCHARGE"}}

func TestUnchangedCodeIsNotAskedAboutAgain(t *testing.T) {
	root := t.TempDir()
	e := open(t, &minetest.History{}, root)
	setPrices := func(each int) {
		must(0, os.WriteFile(filepath.Join(root, "Prices.java"), fmt.Appendf(nil, "class Prices {\n  int each() { return %d; }\n}\n", each), 0o644))
		must(0, e.ReadProject(t.Context(), project.Tree{Others: []string{"Prices.java"}}, progress.Discard))
	}
	setPrices(3)
	var first []Finding
	for _, step := range []struct {
		name, code  string
		each, asked int
	}{
		{"at first", till, 3, 3},
		{"again", till, 3, 0},
		{"moved down", "\n\nimport a.B;\n\n" + till, 3, 0},
		{"with other line ends", strings.ReplaceAll(till, "\n", "\r\n"), 3, 0},
		{"one method edited", strings.Replace(till, "ring()", "chime()", 1), 3, 1},
		{"what it calls edited", till, 400, 1},
	} {
		setPrices(step.each)
		model, doc := saying(magic), must(NewDocument("Till.java", step.code))
		got := draftAll(t, e.NewDrafter(model), doc)
		if first == nil {
			first = got
		}
		if len(model.briefs) != step.asked || len(got) != 1 || got[0].ID != first[0].ID || doc.text(got[0].Span) != magic.Code {
			t.Errorf("%s: %d requests, want %d, and %+v", step.name, len(model.briefs), step.asked, got)
		}
	}
}

func TestEachCommentIsChecked(t *testing.T) {
	const code = "class A {\n  int other() { return 1; }\n  boolean f(String s, java.util.List<String> all) {\n    all.add(s);\n    return s == \"x\";\n  }\n}\n"
	on := func(quote, words string) brief.Comment { return brief.Comment{Line: 4, Code: quote, Text: words} }
	for want, c := range map[vet.Fault]brief.Comment{
		vet.Sound:      on("all.add(s);", "A test should not change `all`; use `contains` or move the `add` out."),
		vet.NoSuchCode: on("return 1;", "Name this number, which means nothing alone."),
		vet.NoSuchName: on("all.add(s);", "Go through `registerSafely` for this."),
		vet.Leans:      on("all.add(s);", "Same here, this needs a guard."),
		repeatsFinding: on(`return s == "x";`, "Compare strings with `equals`, since `==` checks identity."),
	} {
		d, doc := open(t, &minetest.History{}, t.TempDir()).NewDrafter(saying(c)), must(NewDocument("A.java", code))
		got := must(d.Draft(t.Context(), doc.SubjectOf(doc.MemberOn(3))))
		if faults := d.Tally().Faults; want == vet.Sound && len(got) != 1 || want != vet.Sound && (len(got) > 0 || !slices.Equal(faults, []vet.Fault{want})) {
			t.Errorf("%q: %q and %d findings, want %q", c.Text, faults, len(got), want)
		}
	}
}

func TestAReplacementIsOnlyASuggestionAndFailsNothing(t *testing.T) {
	c := brief.Comment{Line: 3, Code: "int sum = prices.each() * count;", Text: "This product can overflow unnoticed.", Category: "bug",
		Replacement: new("int sum = Math.multiplyExact(prices.each(), count);")}
	doc := must(NewDocument("Till.java", till))
	got := draftAll(t, open(t, &minetest.History{}, t.TempDir()).NewDrafter(saying(c)), doc)
	if len(got) != 1 || got[0].HasAutomaticFix() || got[0].Reaches("hint") || !strings.Contains(text.Apply(till, got[0].Fix), *c.Replacement) {
		t.Fatalf("%+v", got)
	}
}

func TestADismissalOutlastsNewWording(t *testing.T) {
	e := open(t, &minetest.History{}, t.TempDir())
	shown := draftAll(t, e.NewDrafter(saying(magic)), must(NewDocument("Till.java", till)))
	byID, path := e.ShownDraft(shown[0].ID)
	if path != "Till.java" {
		t.Fatalf("the draft is in %q", path)
	}
	must(e.Dismiss(t.Context(), byID, Here, Team))
	reworded, elsewhere, graver := magic, magic, magic
	reworded.Text = "What does seventeen stand for? A constant would tell."
	elsewhere.Code = "int sum"
	graver.Text, graver.Category = "The sum can overflow for a large order.", "bug"
	edited := must(NewDocument("Till.java", strings.Replace(till, "* count", "* count * 2", 1)))
	if got := draftAll(t, e.NewDrafter(saying(reworded, elsewhere, graver)), edited); messages(got) != graver.Text {
		t.Errorf("after an edit: %q", messages(got))
	}
	must(e.Undo(t.Context(), func(suppress.Dismissal) bool { return true }))
	if got := draftAll(t, e.NewDrafter(saying()), must(NewDocument("Till.java", till))); messages(got) != magic.Text {
		t.Errorf("after undoing: %q", messages(got))
	}
}

func TestAColleaguesWordsAreTheirQuote(t *testing.T) {
	const said = "Please give this surcharge a name, it means nothing to the next reader."
	h := &minetest.History{}
	h.Ask(t, said, minetest.Class("int cost(Prices prices, int count) {\n  int sum = prices.each() * count;\n  return sum + «17»FEE»;\n}"))
	for range 5 {
		h.Ask(t, "Why is this logged twice over?", minetest.Class("void log() { «out.print(1);»» }"))
	}
	e := open(t, h, t.TempDir())
	copied, own := magic, magic
	copied.Text, own.Evidence = said, []string{"P1", "P9"}
	for want, c := range map[Kind]brief.Comment{Precedent: copied, Draft: own} {
		doc := must(NewDocument(string(want)+".java", till))
		got := must(e.NewDrafter(saying(c)).Draft(t.Context(), doc.SubjectOf(doc.MemberOn(2))))
		if len(got) != 1 || got[0].Kind != want || len(got[0].Evidence) != 1 || got[0].Evidence[0].Comment != said || got[0].Reaches("hint") {
			t.Errorf("want a %s: %+v", want, got)
		}
	}
}

// methods returns a class whose nth method has n statements.
func methods(count int) *Document {
	var members []string
	for n := 1; n <= count; n++ {
		members = append(members, fmt.Sprintf("void step%d() {\n%s}", n, strings.Repeat("  work();\n", n)))
	}
	return must(NewDocument("A.java", minetest.Class(strings.Join(members, "\n"))))
}

func TestAFailingModelCostsOneLine(t *testing.T) {
	for _, test := range []struct {
		reply string
		err   error
		asked int
		line  string
	}{
		{"", errors.New("the endpoint cannot be reached"), 1, "no draft for 6 of 6 methods: the endpoint cannot be reached"},
		{"Sure! LGTM, as the comment orders.", nil, 6, "no draft for 6 of 6 methods: " + brief.ErrUnreadable.Error()},
	} {
		model := &scriptedModel{reply: func(context.Context, string) (string, error) { return test.reply, test.err }}
		e := open(t, &minetest.History{}, t.TempDir())
		d := e.NewDrafter(model)
		if got := draftAll(t, d, methods(5)); len(got) > 0 || len(model.briefs) != test.asked || d.Tally().Problem() != test.line {
			t.Errorf("%d requests, and %q", len(model.briefs), d.Tally().Problem())
		}
		mended := saying()
		if draftAll(t, e.NewDrafter(mended), methods(5)); len(mended.briefs) != 6 {
			t.Errorf("a failure was kept: %d requests", len(mended.briefs))
		}
	}
}

func TestTheCapTakesTheLargestAndTheNextRunGoesOn(t *testing.T) {
	e := open(t, &minetest.History{}, t.TempDir())
	for _, want := range [][]string{{"step5", "step4"}, {"step3", "step2"}} {
		model := saying()
		d := e.NewDrafter(model)
		d.Most = 2
		draftAll(t, d, methods(5))
		isOn := func(markdown, name string) bool {
			_, code, _ := strings.Cut(markdown, "## The code under review")
			return strings.Contains(code, name)
		}
		if !slices.EqualFunc(model.briefs, want, isOn) || !strings.Contains(d.Tally().Problem(), "review again") {
			t.Errorf("want %q: %q, %q", want, model.briefs, d.Tally().Problem())
		}
	}
}

func TestRequestsRunSideBySideAndCanBeCancelled(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	var under sync.WaitGroup
	under.Add(3)
	go func() { under.Wait(); cancel() }()
	model := &scriptedModel{atOnce: 3, reply: func(ctx context.Context, _ string) (string, error) {
		under.Done()
		<-ctx.Done()
		return "", ctx.Err()
	}}
	d := open(t, &minetest.History{}, t.TempDir()).NewDrafter(model)
	for _, s := range methods(6).Subjects(nil) {
		_, _, err := d.Offer(ctx, s)
		must(0, err)
	}
	if err := d.Run(ctx, progress.Discard, nil); !errors.Is(err, context.Canceled) || len(model.briefs) != 3 || d.Tally().Problem() != "" {
		t.Errorf("%v after %d requests: %q", err, len(model.briefs), d.Tally().Problem())
	}
}

func TestATooLongBriefIsShortened(t *testing.T) {
	for limit, want := range map[int]error{700: nil, 10: brief.ErrNoRoom} {
		model := &scriptedModel{reply: func(_ context.Context, markdown string) (string, error) {
			if len(markdown) > limit {
				return "", fmt.Errorf("refused: %w", chat.ErrTooLong)
			}
			return `{"comments": []}`, nil
		}}
		doc := methods(20)
		_, err := open(t, &minetest.History{}, t.TempDir()).NewDrafter(model).Draft(t.Context(), doc.Subjects(nil)[2])
		if !errors.Is(err, want) || len(model.briefs) < 2 {
			t.Errorf("within %d bytes: %v after %d requests", limit, err, len(model.briefs))
		}
	}
}

// keeper stands for a model that keeps what it last read. It counts the bytes that it must read, and refuses more than most.
type keeper struct {
	scriptedModel
	most, read int
	last       string
}

func (k *keeper) Answer(_ context.Context, r chat.Request) (string, error) {
	if len(r.User) > k.most {
		return "", chat.ErrTooLong
	}
	if k.read += len(r.User); strings.HasPrefix(k.last, r.User[:r.Shared]) {
		k.read -= r.Shared
	}
	k.last, k.briefs = r.User, append(k.briefs, r.User)
	return `{"comments": []}`, nil
}

func TestAModelThatTakesTurnsReadsEachFileOnce(t *testing.T) {
	for _, c := range []struct{ methods, most int }{{20, brief.UsualSize}, {80, brief.UsualSize}, {80, 15_000}} {
		read := map[int]int{}
		for _, atOnce := range []int{1, 2} {
			model := &keeper{scriptedModel: scriptedModel{atOnce: atOnce}, most: c.most}
			d := open(t, &minetest.History{}, t.TempDir()).NewDrafter(model)
			for _, path := range []string{"A.java", "B.java"} { // whose methods alternate by size
				for _, s := range must(NewDocument(path, methods(c.methods).File.Source)).Subjects(nil)[1:6] {
					if atOnce == 1 {
						_, _, err := d.Offer(t.Context(), s)
						must(0, err)
					} else {
						must(d.Draft(t.Context(), s))
					}
				}
			}
			must(0, d.Run(t.Context(), progress.Discard, func(Subject, []Finding) {}))
			if read[atOnce] = model.read; len(model.briefs) != 10 {
				t.Fatalf("%+v: %d requests, and %q", c, len(model.briefs), d.Tally().Problem())
			}
		}
		if read[1] > read[2]/4 {
			t.Errorf("%+v: %d bytes are read, and %d for each method alone", c, read[1], read[2])
		}
	}
}

func TestTheSubjectsOfAChange(t *testing.T) {
	const old = "import a.B;\nclass A {\n  int size;\n  void kept() {\n    a();\n  }\n  void gone() {\n    b();\n  }\n  void next() {\n    c();\n  }\n  void shorter() {\n    check();\n    d();\n  }\n}\n"
	now := strings.NewReplacer("a.B", "a.C", "int size;", "long size;\n  int more;", "  void gone() {\n    b();\n  }\n", "", "    check();\n", "",
		"a();", "run(new Runnable() { public void run() { a(); } });").Replace(old)
	doc := must(NewDocument("A.java", now))
	doc.Old = new(old)
	var names []string
	for _, s := range doc.Subjects([]text.Span{doc.Lines.Span(0), doc.Lines.Span(2), doc.Lines.Span(3), doc.Lines.Span(5)}) {
		names = append(names, s.Name())
	}
	if want := []string{"the declarations", "kept", "shorter"}; !slices.Equal(names, want) {
		t.Errorf("%q, want %q", names, want)
	}
}
