package pattern

import (
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/ragrev/ragrev-lsp/internal/java/syntax"
)

// editOf returns the exact edit of the value of a declaration, with the old value.
func editOf(t *testing.T, before, after string) (Edit, *syntax.Node) {
	t.Helper()
	value := func(f *syntax.File) []*syntax.Node {
		return []*syntax.Node{f.Root.Find(func(n *syntax.Node) bool { return n.Field == "value" })}
	}
	old, updated := method(t, "var v = "+before+";"), method(t, "var v = "+after+";")
	var e Edit
	e.Before, e.After = Generalise(Rewrite{value(old), value(updated)}, Exact, old.Source, updated.Source)
	return e, value(old)[0]
}

func TestUnify(t *testing.T) {
	for _, c := range [][3]string{
		{"Ids.of(a).max() => ids(a).max()", "Ids.of(b).min() => ids(b).min()", "Ids.of$1.$2() => ids$1.$2()"},
		{`Ids.of(a, "x") => id(a)`, `Ids.of(b, KIND) => id(b)`, "Ids.of($1, $2) => id($1)"},
		{"Ids.of(a, a) => id(a)", "Ids.of(b, c) => id(b)", "Ids.of($1, $2) => id($1)"},
		{"Ids.of(a) => one(a)", "Ids.at(b) => two(b)", "Ids.$1$2 => "},
		{"a.size() > 0 => a.any()", "b.size() > 1 => b.any()", "$1.size() > $2 => "},
		{"a.size() > 0 => a.any()", "b.size() != 0 => b.any()", " => "},
	} {
		var edits [2]Edit
		for i := range edits {
			before, after, _ := strings.Cut(c[i], " => ")
			edits[i], _ = editOf(t, before, after)
		}
		general, _ := Unify(edits[0], edits[1])
		if got := general.Before.String() + " => " + general.After.String(); got != c[2] {
			t.Errorf("%s and %s: %q, want %q", c[0], c[1], got, c[2])
		}
	}
}

// What two edits have in common matches the code of both, and is not changed by either again.
func TestAUnifiedEditCoversBoth(t *testing.T) {
	r, unified := rand.New(rand.NewPCG(3, 4)), 0
	for range 300 {
		a, first := editOf(t, expression(r, 2), expression(r, 1))
		b, second := editOf(t, expression(r, 2), expression(r, 1))
		general, _ := Unify(a, b)
		if general.Before == nil {
			continue
		}
		unified++
		for site, e := range map[*syntax.Node]Edit{first: a, second: b} {
			if covered, _ := general.Before.Match(site); covered == nil {
				t.Errorf("%v does not match %v", general.Before, syntax.Tokens(site))
			}
			if again, _ := Unify(general, e); again.Before.Key() != general.Before.Key() {
				t.Errorf("%v and %v give %v", general.Before, e.Before, again.Before)
			}
		}
	}
	if unified < 30 {
		t.Errorf("only %d pairs were unified", unified)
	}
}
