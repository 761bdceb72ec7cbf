package facts

import (
	"maps"
	"slices"
	"testing"

	"github.com/ragrev/ragrev-lsp/internal/java/syntax"
)

// A team's written rule may put any question to any code, by any steps.
func TestEveryQuestionCanBeAskedOfEveryNode(t *testing.T) {
	f, err := syntax.Parse("A.java", `package a; import java.util.*; import static a.B.c;
/** Doc. */ @Deprecated(since = "1") public abstract class A<T extends B> extends B implements C {
	enum E { X(1) { }, Y } record R(int a, int... b) { R { } } interface I { int K = 1; void m(); } @interface N { int v() default 1; }
	static int[] all = {1}, none; static { } A() { this(1); } abstract <U> U g() throws Exception;
	int f(List<? super T> list, char c) {
		l: for (int i = 0; ; i++) { if (i > -1 && !(c == 'a')) break l; else continue; }
		for (var x : list) while (x instanceof String s) do ; while (true);
		try (var in = open(); out) { assert all[0] != 1 : "no"; } catch (X | Y e) { throw new Z(e) { }; } finally { }
		synchronized (this) { run(() -> { }, (a, b) -> a, A::new, int.class, new int[1][], (long) 1, null); }
		switch (c) { case 'a': default: }
		return switch (o) { case R(int a, var b) when a > 0 -> c > 1 ? 1 : 2; default -> { yield super.k += 1; } };
	}
	void half( { x. }
}`)
	if err != nil {
		t.Fatal(err)
	}
	names, answers := slices.Concat(slices.Collect(maps.Keys(questions)), slices.Collect(maps.Keys(narrowQuestions))), 0
	f.Root.Walk(func(n *syntax.Node) bool {
		site := Site{File: f, Node: n}
		for _, name := range names {
			fact := Fact{Self, name}
			if site.AnswersAny(fact, []string{"never"}); site.Answer(fact) != "" {
				answers++
			}
		}
		for _, subject := range []string{Self, Parent, Call, Statement, Caught, Function, Member, Class, ".left", "$1"} {
			for _, step := range []string{Parent, "held", "previous", "next", "last", "0", "9", "name", ""} {
				site.Subject(subject + "/" + step + "/" + step)
			}
		}
		return true
	})
	if answers == 0 {
		t.Error("nothing was answered")
	}
}
