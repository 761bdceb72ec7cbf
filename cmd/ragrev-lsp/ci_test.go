package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
)

// tool returns the path of a program that `make test` installed, or else of the one on the PATH.
func tool(t testing.TB, name string) string {
	t.Helper()
	installed, err := filepath.Abs(filepath.Join("..", "..", ".tools", "bin", name))
	if err == nil {
		_, err = exec.LookPath(installed)
	}
	if err != nil {
		installed, err = exec.LookPath(name)
	}
	if err != nil {
		t.Fatalf("%v; install it, or run `make test`, which does", err)
	}
	return installed
}

// precommitCmd is `precommit`: it sets $PRECOMMIT to the pre-commit program.
func precommitCmd(ts *testscript.TestScript, negated bool, args []string) {
	if negated || len(args) != 0 {
		ts.Fatalf("usage: precommit")
	}
	ts.Setenv("PRECOMMIT", tool(world(ts).t, "pre-commit"))
	ts.Setenv("PRE_COMMIT_HOME", filepath.Join(ts.Getenv("WORK"), ".pre-commit"))
}

// snapshotCmd is `snapshot`: it sets $PROJECT and $REV to a git repository that holds this checkout as it is
// now, on the branch main. Go keeps its caches and compiler flags, so that building from there is quick.
func snapshotCmd(ts *testscript.TestScript, negated bool, args []string) {
	if negated || len(args) != 0 {
		ts.Fatalf("usage: snapshot")
	}
	for _, name := range []string{"GOCACHE", "GOMODCACHE", "GOROOT", "CGO_CFLAGS"} {
		value, err := exec.Command("go", "env", name).Output()
		ts.Check(err)
		ts.Setenv(name, strings.TrimSpace(string(value)))
	}
	ts.Setenv("GOPROXY", "off") // every module is in the cache, or this test would not have been built
	ts.Setenv("PATH", ts.Getenv("PATH")+string(filepath.ListSeparator)+filepath.Join(ts.Getenv("GOROOT"), "bin"))

	checkout, err := filepath.Abs(filepath.Join("..", ".."))
	ts.Check(err)
	project := filepath.Join(ts.Getenv("WORK"), "project.git")
	ts.Check(ts.Exec("git", "init", "--quiet", "--bare", "--initial-branch=main", project))
	for _, step := range [][]string{{"add", "."}, {"commit", "--quiet", "--message=Snapshot"}, {"rev-parse", "HEAD"}} {
		ts.Check(ts.Exec("git", append([]string{"-C", checkout, "--git-dir", project, "--work-tree", checkout}, step...)...))
	}
	ts.Setenv("REV", strings.TrimSpace(ts.ReadFile("stdout")))
	ts.Setenv("PROJECT", project)
}

// npmCmd is `npm PACKAGE@VERSION...`: it installs packages into $WORK, and puts their programs on the PATH.
func npmCmd(ts *testscript.TestScript, negated bool, args []string) {
	if negated || len(args) == 0 {
		ts.Fatalf("usage: npm PACKAGE@VERSION...")
	}
	t, work := world(ts).t, ts.Getenv("WORK")
	// Outside the script's environment, so that npm has the user's settings and cache.
	install := exec.Command(tool(t, "npm"), append([]string{"install", "--prefix", work, "--prefer-offline", "--ignore-scripts", "--no-audit", "--no-fund"}, args...)...)
	if out, err := install.CombinedOutput(); err != nil {
		ts.Fatalf("%v\n%s", err, out)
	}
	path := []string{filepath.Join(work, "node_modules", ".bin"), ts.Getenv("PATH"), filepath.Dir(tool(t, "node"))}
	ts.Setenv("PATH", strings.Join(path, string(filepath.ListSeparator)))
}

func readDoc(t testing.TB, name string) string {
	t.Helper()
	data, err := os.ReadFile(filepath.Join("..", "..", "docs", name))
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

// readPipelines returns the manual's page on pipelines, with those that learn and review.
func readPipelines(t testing.TB) string {
	return readDoc(t, "ci.md") + readExample(t, "github-learn.yml") + readExample(t, "github-review.yml") + readExample(t, "gitlab.yml")
}

func TestDocumentedWorkflowsPassActionlint(t *testing.T) {
	for _, name := range []string{"github-learn.yml", "github-review.yml", "reviewdog-github.yml"} {
		lint := exec.CommandContext(t.Context(), tool(t, "actionlint"), "-")
		lint.Stdin = strings.NewReader(readExample(t, name))
		if out, err := lint.CombinedOutput(); err != nil {
			t.Errorf("%s: %v\n%s", name, err, out)
		}
	}
}

// The module's path is not published, so what is there could be anyone's.
func TestEveryPipelineInstallsFromTheUsersCopy(t *testing.T) {
	manual := readPipelines(t)
	installs := regexp.MustCompile(`(?s)source=\$\(mktemp.*?go install.*?\n`).FindAllString(manual, -1)
	if len(installs) != 3 || strings.Contains(manual, "github.com/ragrev") {
		t.Fatalf("the manual names the module's path, or has %d installations", len(installs))
	}
	for _, install := range installs {
		if !slices.Equal(strings.Fields(install), strings.Fields(installs[2])) {
			t.Errorf("this is not the one that ci_install.txtar runs:\n%s", install)
		}
	}
}

func TestDocumentedCommandsParse(t *testing.T) {
	commands := regexp.MustCompile(`(?m)^[ -]*(?:run: )?(?:timeout \w+ )?ragrev-lsp ([^#>|\n]*)`).FindAllStringSubmatch(readPipelines(t)+readDoc(t, "review.md"), -1)
	if len(commands) < 10 {
		t.Fatalf("found only %d commands", len(commands))
	}
	for _, command := range commands {
		cmd, args, err := newRoot().Find(strings.Fields(command[1]))
		if err == nil {
			err = cmd.ParseFlags(args)
		}
		if err != nil {
			t.Errorf("%s: %v", command[0], err)
		}
	}
}
