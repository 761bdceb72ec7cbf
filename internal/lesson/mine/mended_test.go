package mine

import (
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/ragrev/ragrev-lsp/internal/lesson"
	"github.com/ragrev/ragrev-lsp/internal/testenv/minetest"
)

func TestMends(t *testing.T) {
	final, deletion := lesson.Request{Kind: lesson.Declaration, Add: "final"}, lesson.Request{Kind: lesson.Code, Becomes: lesson.Nothing}
	layout := lesson.Request{Kind: lesson.Line, Remove: "extra empty line"}
	for name, c := range map[string]struct {
		request lesson.Request
		// marked has a line for each word, and the site on the second.
		marked string
		unmet  []int
		want   bool
	}{
		"the edit":                       {final, "a «b»final» c", nil, true},
		"no edit":                        {final, "a b c", nil, false},
		"the edit of the line above":     {final, "«a»final» b c", nil, false},
		"the edit of the line below":     {final, "a b «c»final»", nil, false},
		"an insertion above":             {final, "a «»final »b c", nil, false},
		"another edit":                   {final, "a «b»x» c", nil, false},
		"an edit that leaves it unmet":   {final, "a «b»final x» c", []int{2}, false},
		"an unmet site elsewhere":        {final, "a «b»final» c", []int{0, 2}, true},
		"many lines, each edited":        {final, "a «b c d e f»final v w x y» g", nil, true},
		"a rewrite of many lines":        {final, "a «b c d e f»final x» g", nil, false},
		"a line that grew into many":     {final, "a «b»final v w x y» c", nil, false},
		"a deletion, where none is due":  {final, "a «b »»c", nil, false},
		"a deletion that was due":        {deletion, "a «b »»c", nil, true},
		"a deletion of a line's trait":   {layout, "a «b »»c", nil, true},
		"a deletion of all that is near": {deletion, "a «b c d e »»f", nil, false},
	} {
		before, after := minetest.Versions(strings.ReplaceAll(c.marked, " ", "\n"))
		if got := NewRevision(before, after).Mends(c.request, 1, c.unmet); got != c.want {
			t.Errorf("%s: %v", name, got)
		}
	}
}

func TestOnlyAnEditThatBringsTheTokenMends(t *testing.T) {
	random, mended := rand.New(rand.NewPCG(19, 2)), 0
	file := func() (content string) {
		for range random.IntN(8) {
			content += []string{"a", "final", "\n", "\n", "\r\n"}[random.IntN(5)]
		}
		return content
	}
	for range 3000 {
		before, after, line := file(), file(), random.IntN(6)
		if NewRevision(before, after).Mends(lesson.Request{Add: "final"}, line, nil) {
			if mended++; before == after || !strings.Contains(after, "final") || line > strings.Count(before, "\n") {
				t.Fatalf("line %d of %q, as %q", line, before, after)
			}
		}
	}
	if mended == 0 {
		t.Error("nothing was mended")
	}
}

func TestUnaskedEditsStandForAThirdRequest(t *testing.T) {
	const marked = "show#(Text.«first»second»(name#));"
	for _, c := range []struct {
		asked, unasked int
		isLearned      bool
	}{{2, 1, false}, {2, 2, true}, {1, 6, false}} {
		h := &minetest.History{}
		for i := range smallHistory {
			h.Pass(minetest.Class(""))
			h.Records[i].Additions = nil
		}
		for i := range c.asked {
			h.Ask(t, "Use the second one.", inMethod(i, marked))
		}
		for i := range c.unasked {
			h.Mend(inMethod(10+i, marked))
		}
		result := learn(t, h, Options{})
		if got := said(t, result, "print(Text.first(title));"); got != "" != c.isLearned {
			t.Errorf("%+v: %q", c, got)
		} else if c.isLearned && (result.Lessons[0].Tally.Changes != c.asked || result.Lessons[0].Tally.Unasked != c.unasked) {
			t.Errorf("%+v: %+v", c, result.Lessons[0].Tally)
		}
	}
}
