package main

import (
	"path/filepath"
	"regexp"
	"strconv"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
)

func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){"ragrev-lsp": main})
}

// TestScripts runs the command line as a user would, one script at a time.
func TestScripts(t *testing.T) {
	testscript.Run(t, testscript.Params{
		Dir:                 filepath.Join("testdata", "script"),
		RequireExplicitExec: true,
		Setup: func(env *testscript.Env) error {
			for variable, dir := range map[string]string{"RAGREV_CACHE": "cache", "RAGREV_CONFIG": "config", "RAGREV_DATA": "data"} {
				env.Setenv(variable, filepath.Join(env.WorkDir, ".user", dir))
			}
			env.Setenv("GORACE", "atexit_sleep_ms=0") // or every command lingers for a second
			startHub(env)
			return nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"capture":    captureCmd,
			"codebase":   codebaseCmd,
			"exits":      exitsCmd,
			"fixture":    fixtureCmd,
			"history":    historyCmd,
			"hub":        hubCmd,
			"checkpoint": checkpointCmd,
			"real":       realCmd,
			"precommit":  precommitCmd,
			"npm":        npmCmd,
			"job":        jobCmd,
			"reviewdog":  reviewdogCmd,
			"inventory":  inventoryCmd,
			"registry":   registryCmd,
			"snapshot":   snapshotCmd,
			"team":       teamCmd,
			"java":       javaCmd,
			"save":       saveCmd,
			"endpoint":   endpointCmd,
			"training":   trainingCmd,
		},
	})
}

// exitsCmd is `exits CODE PROGRAM ARG...`: exec, with the exit code that is expected.
func exitsCmd(ts *testscript.TestScript, negated bool, args []string) {
	if negated || len(args) < 2 {
		ts.Fatalf("usage: exits CODE PROGRAM ARG...")
	}
	code, err := 0, ts.Exec(args[1], args[2:]...)
	if exit, ok := err.(interface{ ExitCode() int }); ok {
		code = exit.ExitCode()
	} else {
		ts.Check(err)
	}
	if strconv.Itoa(code) != args[0] {
		ts.Fatalf("the exit code is %d, want %s", code, args[0])
	}
}

// captureCmd is `capture VARIABLE REGEXP`: it sets a variable to the first group of a match in the last output.
func captureCmd(ts *testscript.TestScript, negated bool, args []string) {
	if negated || len(args) != 2 {
		ts.Fatalf("usage: capture VARIABLE REGEXP")
	}
	match := regexp.MustCompile("(?m)" + args[1]).FindStringSubmatch(ts.ReadFile("stdout"))
	if match == nil {
		ts.Fatalf("no match for %s", args[1])
	}
	ts.Setenv(args[0], match[1])
}
