package batch

import (
	"fmt"
	"testing"

	"github.com/ragrev/ragrev-lsp/internal/base/progress"
	"github.com/ragrev/ragrev-lsp/internal/java/decl"
	"github.com/ragrev/ragrev-lsp/internal/memory/learn"
	"github.com/ragrev/ragrev-lsp/internal/review"
	"github.com/ragrev/ragrev-lsp/internal/workspace"
)

func TestAHelperIsNotMadeToCallItselfThroughOtherFiles(t *testing.T) {
	const (
		helper = "class Lists { static boolean blank(java.util.List<?> a) { return a.size() == 0; } }"
		list   = `class Rows extends java.util.AbstractList<String> { public String get(int i) { return ""; } public int size() { return 1; } `
		direct = list + "public boolean isEmpty() { return Lists.blank(this); } }"
	)
	crowd := func(sources ...string) []string {
		for i := range 60 {
			sources = append(sources, fmt.Sprintf("class Box%d { public boolean isEmpty() { return true; } }", i))
		}
		return sources
	}
	for name, c := range map[string]struct {
		others      []string
		isAutomatic bool
	}{
		"a list that does not call it": {[]string{list + "public boolean isEmpty() { return size() < 1; } boolean f() { return Lists.blank(this); } }"}, true},
		"no collection":                {[]string{"class Cart { public boolean isEmpty() { return Lists.blank(java.util.List.of()); } }"}, true},
		"many other methods":           {crowd(), true},
		"directly":                     {[]string{direct}, false},
		"among many other methods":     {crowd(direct), false},
		"an anonymous class":           {[]string{"class A { Object a = new java.util.ArrayList<String>() { public boolean isEmpty() { return Lists.blank(this); } }; }"}, false},
		"a subclass":                   {[]string{list + "}", "class Few extends Rows { public boolean isEmpty() { return Lists.blank(this); } }"}, false},
		"another helper": {[]string{
			list + "public boolean isEmpty() { return !Checks.any(this); } }", "class Checks { static boolean any(Rows a) { return !Lists.blank(a); } }",
		}, false},
		"a hook that a subclass fills": {[]string{
			list + "public boolean isEmpty() { return none(); } boolean none() { return false; } }", "class Few extends Rows { boolean none() { return Lists.blank(this); } }",
		}, false},
		"a superclass's constructor": {[]string{
			list + "public boolean isEmpty() { return new Probe().none; } }", "class Probe extends Base { }", "class Base { boolean none = Lists.blank(new Rows()); }",
		}, false},
		"a function that is handed in": {[]string{
			list + "java.util.function.Predicate<Rows> test; public boolean isEmpty() { return test.test(this); } }", "class A { void f(Rows a) { a.test = Lists::blank; } }",
		}, false},
	} {
		t.Run(name, func(t *testing.T) {
			j := newJob(t)
			j.Engine = must(review.Open(t.Context(), review.Options{Store: j.Workspace.Store, Root: j.Workspace.Root, RebuildIndex: learn.RebuildIndex}))
			defer j.Engine.Close()
			for i, source := range c.others {
				j.add(t, fmt.Sprintf("Other%d.java", i), source)
			}
			j.add(t, "Lists.java", helper)
			must(0, j.Engine.ReadProject(t.Context(), workspace.TreeOf(j.Files), progress.Discard))
			source := must(j.parse(j.Files[len(c.others)], []byte(helper), j.Engine.World(t.Context(), "Lists.java")))
			found := must(j.Engine.Check(t.Context(), source.Doc, source.Scope))
			if len(found) != 1 || len(found[0].Fix) == 0 || found[0].HasAutomaticFix() != c.isAutomatic {
				t.Errorf("%+v", found)
			}
		})
	}
}

// A readWorld counts the sources that are asked of it.
type readWorld struct {
	decl.World
	reads *int
}

func (w readWorld) Source(path string) (string, bool) {
	*w.reads++
	return w.World.Source(path)
}

func TestACallThatLeadsIntoTooManyFilesIsGivenUpUnread(t *testing.T) {
	const helper = "class Lists { static boolean blank(java.util.List<?> a) { return a.size() == 0; } }"
	j, calls, reads := newJob(t), "", 0
	j.Engine = must(review.Open(t.Context(), review.Options{Store: j.Workspace.Store, Root: j.Workspace.Root}))
	defer j.Engine.Close()
	j.add(t, "Lists.java", helper)
	for i := range 50 {
		j.add(t, fmt.Sprintf("Step%d.java", i), fmt.Sprintf("class Step%d { static void run() { } }", i))
		calls += fmt.Sprintf("Step%d.run(); ", i)
	}
	j.add(t, "Rows.java", "class Rows extends java.util.ArrayList<String> { public boolean isEmpty() { "+calls+"return true; } }")
	must(0, j.Engine.ReadProject(t.Context(), workspace.TreeOf(j.Files), progress.Discard))
	source := must(j.parse(j.Files[0], []byte(helper), readWorld{j.Engine.World(t.Context(), "Lists.java"), &reads}))
	found := must(j.Engine.Check(t.Context(), source.Doc, source.Scope))
	if len(found) != 1 || len(found[0].Fix) == 0 || found[0].HasAutomaticFix() || reads > 2 {
		t.Errorf("%d files were read, for %+v", reads, found)
	}
}
