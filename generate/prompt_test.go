package generate

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

// The method is 2 tokens. The exemplars' comments are 2, 4 and 1, and their code 2, 1 and 1.
const method = "int x"

var past = []Exemplar{{"int a", "Make final"}, {"b", "Give a longer name"}, {"c", "Unused"}}

func build(t *testing.T, config Config, code string, exemplars []Exemplar) (string, Prompt) {
	t.Helper()
	tok := newLexicon()
	p, err := BuildPrompt(tok, config, code, exemplars)
	if err != nil {
		t.Fatal(err)
	}
	return tok.show(p.Tokens), p
}

func TestPaperPrompts(t *testing.T) {
	for _, c := range []struct {
		strategy Strategy
		budget   int
		want     string
		used     int
	}{
		{Vanilla, 512, "int x", 0},
		{Singleton, 512, "int x[nsep]Make final[nsep]Give a longer name[nsep]Unused", 3},
		{Singleton, 10, "int x[nsep]Make final[nsep]Give a longer name", 2},
		{Singleton, 9, "int x[nsep]Make final", 1}, // the third would fit, but leave a gap
		{Pair, 512, "int x[nsep]Make final[csep]int a[nsep]Give a longer name[csep]b[nsep]Unused[csep]c", 3},
		{Pair, 8, "int x[nsep]Make final[csep]int a", 1},
		{Pair, 7, "int x", 0},
		{Pair, 1, "int", 0},
	} {
		got, p := build(t, configFor(c.strategy, nil, c.budget), method, past)
		if got != c.want || len(p.Used) != c.used || p.Cut != (c.budget == 1) {
			t.Errorf("%s in %d tokens: got %q, %+v; want %q", c.strategy, c.budget, got, p, c.want)
		}
	}
}

func TestMarkupCountsAgainstTheBudget(t *testing.T) {
	config := configFor(Singleton, nil, 11)
	config.Prefix, config.Suffix = "<s>", "<end>"
	if got, _ := build(t, config, method, past); got != "<s>int x[nsep]Make final<end>" {
		t.Errorf("got %q", got)
	}
}

func TestNumberOfExemplars(t *testing.T) {
	for strategy, want := range map[Strategy]int{Vanilla: 0, Singleton: 30, Pair: 8} {
		for _, form := range []*Chat{nil, chat} {
			if _, p := build(t, configFor(strategy, form, 4000), method, slices.Repeat(past, 20)); len(p.Used) != want {
				t.Errorf("%s, chat %t: %d exemplars, want %d", strategy, form != nil, len(p.Used), want)
			}
		}
	}
}

func TestFewShotPrompts(t *testing.T) {
	ask := func(notes, code string) string {
		return "<user>" + notes + "```java\n" + code + "\n```\nReview comment:<end><assistant>"
	}
	head := "<system>" + instruction + "<end>"
	for _, e := range demonstrations {
		head += ask("", e.Code) + e.Comment + "<end>"
	}
	const code, compacted = "  void f() {\r\n\r\n\tg();\n  }", "void f() {\ng();\n}"
	exemplars := []Exemplar{{"  int a", "Make\n final"}, {strings.Repeat("long ", 900), "Split"}, {"b", " "}, {"c", "Unused"}}
	for _, c := range []struct {
		strategy Strategy
		want     string
		used     []int
	}{
		{Vanilla, ask("", compacted), nil},
		{Singleton, ask("Reviewers said this about similar code:\n- Make final\n- Split\n- Unused\n", compacted), []int{0, 1, 3}},
		{Pair, ask("", "c") + "Unused<end>" + ask("", "int a") + "Make final<end>" + ask("", compacted), []int{0, 3}},
	} {
		if got, p := build(t, configFor(c.strategy, chat, 512), code, exemplars); got != head+c.want || !slices.Equal(p.Used, c.used) {
			t.Errorf("%s: got %q with %v\nwant %q", c.strategy, got, p.Used, head+c.want)
		}
	}
}

func TestLongMethodLeavesRoomForExemplars(t *testing.T) {
	if _, p := build(t, configFor(Pair, chat, 512), strings.Repeat("g();\n", 50_000), past); !p.Cut || len(p.Used) != len(past) {
		t.Errorf("cut: %t, used: %v", p.Cut, p.Used)
	}
}

func TestRefusedPrompts(t *testing.T) {
	for want, config := range map[string]Config{
		`strategy "triple" is not one of`: configFor("triple", nil, 512),
		"at least one token":              configFor(Pair, nil, 0),
		"leaves no room for the code":     configFor(Pair, chat, 20),
	} {
		if _, err := BuildPrompt(newLexicon(), config, method, past); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

// Whatever the input: the budget holds, an exemplar is whole or absent, and
// text that spells a control token does not become one.
func TestBudgetHolds(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	pieces := []string{"a", " name", ";", "\n", " ", "中", "[nsep]", "<end>", "<user>"}
	text := func(most int) string {
		s := "x"
		for range random.IntN(1 + random.IntN(most)) {
			s += pieces[random.IntN(len(pieces))]
		}
		return s
	}
	tok, withExemplars := newLexicon(), 0
	for round := range 600 {
		config := configFor([]Strategy{Vanilla, Singleton, Pair}[round%3], []*Chat{nil, chat}[round%2], 1+random.IntN(500))
		config.Prefix = strings.Repeat("<s>", random.IntN(3))
		exemplars := make([]Exemplar, random.IntN(12))
		for i := range exemplars {
			exemplars[i] = Exemplar{text(80), text(30)}
		}
		p, err := BuildPrompt(tok, config, text(300), exemplars)
		if err != nil {
			if !strings.Contains(err.Error(), "no room") || config.InputTokens > 150 {
				t.Fatalf("round %d, budget %d: %v", round, config.InputTokens, err)
			}
			continue
		}
		if len(p.Tokens) > config.InputTokens || !slices.IsSorted(p.Used) {
			t.Fatalf("round %d: %d tokens of %d, using %v", round, len(p.Tokens), config.InputTokens, p.Used)
		}
		shown, separators := tok.show(p.Tokens), len(p.Used)
		for _, i := range p.Used {
			e := exemplars[i]
			if config.Chat != nil {
				e, separators = Exemplar{compact(e.Code), oneLine(e.Comment)}, 0
			}
			if !strings.Contains(shown, e.Comment) || config.Strategy == Pair && !strings.Contains(shown, e.Code) {
				t.Fatalf("round %d: exemplar %d is not whole in %q", round, i, shown)
			}
		}
		nsep := tok.EncodeMarkup(exemplarSeparator)[0]
		if n := len(slices.DeleteFunc(p.Tokens, func(id int) bool { return id != nsep })); n != separators {
			t.Fatalf("round %d: %d separators, want %d", round, n, separators)
		}
		withExemplars += min(len(p.Used), 1)
	}
	if withExemplars < 100 {
		t.Errorf("only %d prompts had exemplars", withExemplars)
	}
}
