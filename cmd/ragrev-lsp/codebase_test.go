package main

import (
	"fmt"
	"strconv"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/ragrev/ragrev-lsp/internal/testenv/repotest"
)

// codebaseCmd is `codebase DIR NAME COUNT`: it makes a bare repository to which three people add one class
// a day from 2024-01-01, from NAME0 on. Each imports its classes by name.
func codebaseCmd(ts *testscript.TestScript, negated bool, args []string) {
	if negated || len(args) != 3 {
		ts.Fatalf("usage: codebase DIR NAME COUNT")
	}
	count, err := strconv.Atoi(args[2])
	ts.Check(err)
	commits := make([]repotest.Commit, count)
	for i := range commits {
		name := fmt.Sprint(args[1], i)
		commits[i] = repotest.Commit{Author: []string{"Ottoline", "Barnaby", "Crispin"}[i%3], Files: repotest.Files{
			"src/" + name + ".java": "import java.util.List;\n\nclass " + name + " {\n  List<String> names;\n}\n",
		}}
	}
	ts.Check(ts.Exec("git", "clone", "--quiet", "--bare", repotest.Dir(world(ts).t, commits...), args[0]))
	ts.Check(ts.Exec("git", "-C", args[0], "remote", "remove", "origin"))
}
