package syntax

import (
	"strings"
	"testing"
)

func TestANameInAHeaderDoesNotMeanWhatTheHeaderDeclares(t *testing.T) {
	for _, member := range []string{
		"@A(/*field*/s) void f(S s) { g(/*local*/s); }",
		"void f(@A(/*field*/s) S s, @A(/*field*/s) int b) { g(/*local*/s); }",
		"C(@A(/*field*/s) S s) { this(/*local*/s, 1); }",
		"F f = (@A(/*field*/s) S s) -> g(/*local*/s);",
		"void f() { for (S s : /*field*/s.all()) g(/*local*/s); }",
		"void f() { try { } catch (@A(/*field*/s) S s) { g(/*local*/s); } }",
	} {
		source := "class C { F s; " + member + " }"
		f, err := Parse("C.java", source)
		if err != nil || len(f.Problems) > 0 {
			t.Fatal(member, err)
		}
		field, local := f.Variables()["s"][0], f.Variables()["s"][1]
		for _, n := range f.Identifiers("s") {
			want := local
			if n == field.Name || strings.HasSuffix(source[:n.Start], "/*field*/") {
				want = field
			}
			if f.Variable(n) != want {
				t.Errorf("%s: the name at %d means the wrong variable", source, n.Start)
			}
		}
		if ofField, ofLocal := f.Usage(field).Reads, f.Usage(local).Reads; ofField != strings.Count(member, "/*field*/") || ofLocal != 1 {
			t.Errorf("%s: %d reads of the field, and %d of the other", member, ofField, ofLocal)
		}
		// It is in the way of a new name all the same.
		if f.Lookup("s", local.Scope.Start) != local {
			t.Errorf("%s: s seems free in the header", member)
		}
	}
}
