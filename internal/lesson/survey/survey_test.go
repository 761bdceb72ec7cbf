package survey

import (
	"slices"
	"strings"
	"testing"

	"github.com/ragrev/ragrev-lsp/internal/testenv/repotest"
)

const head = "/* Licence {\nimport no.Such;\n*/\npackage a.b; // here\n\nimport static  c.D.e;\n// import no.Other;\nimport f.*;\nclass A {\nimport late.One;\n}"

func TestHeadSkipsCommentsAndEndsAtTheClass(t *testing.T) {
	if h := HeadOf(head); h.Package != "a.b" || !slices.Equal(h.Imports, []string{"static c.D.e", "f.*"}) {
		t.Errorf("%+v", h)
	}
}

func FuzzHeadOf(f *testing.F) {
	f.Add(head)
	f.Fuzz(func(t *testing.T, source string) {
		for _, imported := range HeadOf(source).Imports {
			if Split(imported); imported == "" || strings.ContainsAny(imported, ";\n") {
				t.Errorf("%q is no import", imported)
			}
		}
	})
}

func TestRootsAreThoseShownToReachAClass(t *testing.T) {
	s, err := Of(t.Context(), repotest.Build(t, repotest.Commit{Files: repotest.Files{
		"core/src/main/java/core/Util.java":  "package core;\npublic class Util {}",
		"core/src/test/java/core/Check.java": "package core;\nimport lib.Truth;\npublic class Check {}",
		"web/src/main/java/web/Page.java":    "package web;\nimport core.Util;\nclass Page {}",
		"cli/src/main/java/cli/Main.java":    "package cli;\nclass Main {}",
	}}))
	if err != nil {
		t.Fatal(err)
	}
	for classes, want := range map[string]string{
		"core.Util":           "core/src/main/java core/src/test/java web/src/main/java",
		"core.Check":          "core/src/test/java",
		"core.Util lib.Other": "core/src/test/java",
		"unused.Library":      "",
	} {
		if got := s.Roots(strings.Fields(classes)...); got == nil || strings.Join(got, " ") != want {
			t.Errorf("%s: got %q, want %q", classes, got, want)
		}
	}
	if got := s.Roots("java.util.List"); got != nil {
		t.Errorf("the JDK is reached only from %q", got)
	}
}
