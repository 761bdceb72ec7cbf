package mine

import (
	"fmt"
	"testing"

	"github.com/ragrev/ragrev-lsp/internal/testenv/minetest"
)

// The calibration is all that shows of the earlier lessons. Its later changes have no site of
// theirs, or the same ones, so it moves only if the held-back comments reach those lessons.
func TestHeldBackCommentsTeachTheEarlierLessonsNothing(t *testing.T) {
	const first, other = "show#(Text.«first»second»(name#));", "Clock.«tick»advance»(step#);"
	after := func(heldBack func(h *minetest.History, i int)) (calibration string, lessons int) {
		h := &minetest.History{}
		h.Ask(t, "Always advance it.", inMethod(0, other))
		for i := range 12 {
			h.Ask(t, "Use the second one.", inMethod(i, first))
			h.Pass(inMethod(i, "show#(Text.first(name#));"))
		}
		for i := range 4 {
			h.Pass(inMethod(i, "show#(Text.first(name#));"))
			heldBack(h, i)
		}
		result := learn(t, h, Options{})
		if result.Calibration.Trials == 0 {
			t.Error("nothing was calibrated")
		}
		return fmt.Sprintf("%+v", result.Calibration), len(result.Lessons)
	}
	want, few := after(func(h *minetest.History, _ int) { h.Pass(minetest.Class("")) })
	got, more := after(func(h *minetest.History, i int) { h.Ask(t, "Always advance it.", inMethod(i, other)) })
	if got != want || more <= few {
		t.Errorf("a lesson that only the held-back comments teach: %s and %d lessons, after %s and %d", got, more, want, few)
	}
	// These words would be typical of the lesson no longer, if the earlier vocabulary had them.
	if got, _ := after(func(h *minetest.History, i int) { h.Ask(t, "Use the second one.", inMethod(i, "«»»go#();")) }); got != want {
		t.Errorf("its words on other code: %s, after %s", got, want)
	}
	if got, _ := after(func(h *minetest.History, i int) { h.Ask(t, "Use the second one.", inMethod(i, first)) }); got == want {
		t.Error("later requests for an earlier lesson are what it is fitted to")
	}
}
