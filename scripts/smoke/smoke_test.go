//go:build smoke

// Package smoke does the product's main job with what is shipped, as a user who
// has nothing but git would:
//
//	go test -count=1 -v -tags smoke ./scripts/smoke -args PATH...
//
// Each path is a full one, of an archive, a SHA256SUMS that lists archives, a
// .vsix, or an installed program.
package smoke

import (
	"debug/buildinfo"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/ragrev/ragrev-lsp/internal/model/ortlib"
	"github.com/ragrev/ragrev-lsp/internal/testenv/forgetest"
)

// The first commit has an older cart, whose own line is no part of the change.
const (
	cartPath = "src/Cart.java"
	oldCart  = "class Cart {\n    void close() {\n        Money sum = count();\n        bank(sum);\n    }\n}\n"
	newCart  = "class Cart {\n    void report() {\n        Date day = today();\n        print(day);\n    }\n\n" +
		"    void close() {\n        Money sum = count();\n        bank(sum);\n    }\n}\n"
	request = "Add `final` to `day`"
	// diagnostic is how an editor shows it, where backticks would not be rendered.
	diagnostic = "Add ‘final’ to ‘day’"
)

// encoder is a tiny checkpoint, so that the runtime is tried without a download.
const encoder = "../../internal/model/convert/testdata/unixcoder"

func TestShipped(t *testing.T) {
	if flag.NArg() == 0 {
		t.Fatal("name what to test after -args")
	}
	for _, path := range checked(t, flag.Args()) {
		t.Run(filepath.Base(path), func(t *testing.T) {
			program := unpack(t, path)
			checkLicences(t, program)
			t.Run("as shipped", func(t *testing.T) { mainJob(t, program, ortlib.Published()) })
			t.Run("without the runtime", func(t *testing.T) { mainJob(t, alone(t, program), false) })
		})
	}
}

func checkLicences(t *testing.T, program string) {
	dir := filepath.Dir(must(filepath.EvalSymlinks(program)))
	wanted := map[string][]string{
		"LICENSE":     {"Apache License"},
		"NOTICES.txt": {"\ntree-sitter\n", "\ntree-sitter-java\n", "\nSQLite\n", "The Go Authors"},
	}
	for _, module := range must(buildinfo.ReadFile(program)).Deps {
		wanted["NOTICES.txt"] = append(wanted["NOTICES.txt"], "\n"+module.Path+" "+module.Version+": ")
	}
	if ortlib.Published() {
		wanted[ortlib.NoticesName] = []string{"MIT License", "THIRD PARTY SOFTWARE NOTICES"}
	}
	for name, parts := range wanted {
		expect(t, name, string(must(os.ReadFile(filepath.Join(dir, name)))), parts...)
	}
}

func mainJob(t *testing.T, program string, hasRuntime bool) {
	u := newUser(t, program)
	origin := filepath.Join(t.TempDir(), "shop.git")
	reviews().WriteNotes(t, origin)
	forgetest.Git(t, "", "clone", "--quiet", "--config", "core.autocrlf=true", origin, u.repo) // as on Windows
	cart, edited := filepath.Join(u.repo, cartPath), strings.ReplaceAll(newCart, "\n", "\r\n")
	check(os.WriteFile(cart, []byte(edited), 0o644))

	version := strings.TrimSpace(strings.TrimPrefix(u.run("--version"), "ragrev-lsp "))
	if out := u.run("review"); strings.Contains(out, request) {
		t.Fatalf("the finding is there before anything is learned:\n%s", out)
	}

	learn := []string{"learn", "--format", "json"}
	embedded, runtime := 0, []string{"missing  runtime"}
	if hasRuntime {
		u.run("model", "pull", must(filepath.Abs(encoder)), "--use")
		learn = append(learn, "--embed")
		embedded, runtime = len(reviews().Changes), []string{"ok       runtime    ONNX Runtime", "beside the program", "unixcoder runs on cpu"}
	}
	expect(t, "doctor", u.run("doctor"), append(runtime, "ragrev-lsp "+version+" for ")...)
	expect(t, "learn", u.run(learn...), fmt.Sprintf(`"embedded": %d`, embedded))

	out := u.run("review", "--no-starter")
	expect(t, "review", out, cartPath+":3:", request, "asked in 4 changes")
	if strings.Contains(out, "also on line") || strings.Contains(out, "`sum`") {
		t.Errorf("an unchanged line is reported:\n%s", out)
	}
	expect(t, "the precedents", u.run("review", "--no-starter", cartPath, "--line", "3"), "is never assigned again")

	u.edit(cart, edited, version)

	u.run("review", "--no-starter", "--fix")
	if got := string(must(os.ReadFile(cart))); got != strings.Replace(edited, "Date day", "final Date day", 1) {
		t.Errorf("the fix gives %q", got)
	}
}

// reviews returns a history in which reviewers keep asking for one thing.
func reviews() forgetest.History {
	h := forgetest.History{Files: forgetest.Files{cartPath: oldCart}}
	for i, local := range []string{"Order order = load", "String name = read", "Date day = today", "int size = length"} {
		n, name := i+1, strings.Fields(local)[1]
		path := fmt.Sprintf("src/Part%d.java", n)
		code := func(modifier string) forgetest.Files {
			return forgetest.Files{path: fmt.Sprintf("class Part%d {\n    void report() {\n        %s%s();\n        print(%s);\n    }\n}\n", n, modifier, local, name)}
		}
		h.Changes = append(h.Changes, forgetest.Change{
			Number: n, Author: "author", Merged: forgetest.Day(10*n + 3),
			Revisions: []forgetest.Revision{{Date: forgetest.Day(10 * n), Files: code("")}, {Date: forgetest.Day(10*n + 2), Files: code("final ")}},
			Comments: []forgetest.Comment{{
				ID: n, Author: fmt.Sprint("reviewer", n%2), Date: forgetest.Day(10*n + 1), Path: path, Line: 3,
				Text: "Make it final: " + name + " is never assigned again",
			}},
		})
	}
	return h
}

func expect(t *testing.T, what, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%s lacks %q:\n%.2000s", what, part, text)
		}
	}
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}

func must[T any](value T, err error) T {
	check(err)
	return value
}
