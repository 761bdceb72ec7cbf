package main

import (
	"fmt"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/ragrev/ragrev-lsp/internal/testenv"
)

// A scriptWorld is what the script commands for models share within one script.
type scriptWorld struct {
	t   testing.TB
	hub *testenv.Hub
}

type worldKey struct{}

// startHub gives a script an empty hub of its own, so that none reaches the real one.
func startHub(env *testscript.Env) {
	t := env.T().(testing.TB)
	hub := testenv.NewHub(t)
	env.Values[worldKey{}] = scriptWorld{t, hub}
	env.Setenv("HF_ENDPOINT", hub.URL)
}

func world(ts *testscript.TestScript) scriptWorld { return ts.Value(worldKey{}).(scriptWorld) }

// hubCmd steers the script's hub.
func hubCmd(ts *testscript.TestScript, negated bool, args []string) {
	hub := world(ts).hub
	is := func(verb string, operands int) bool { return !negated && len(args) == 1+operands && args[0] == verb }
	switch {
	case is("publish", 2):
		hub.Publish(args[1], ts.MkAbs(args[2]))
	case is("cut", 1), is("corrupt", 1):
		hub.Break(args[1], testenv.Fault(args[0]))
	case is("mend", 1):
		hub.Break(args[1], "")
	case is("token", 1):
		hub.RequireToken(args[1])
	case is("downloads", 0):
		out := ts.Stdout() // clears the last command's output, even if there are no downloads
		for _, download := range hub.Downloads() {
			fmt.Fprintln(out, download)
		}
	default:
		ts.Fatalf("usage: hub publish REPO DIR | cut FILE | corrupt FILE | mend FILE | token TOKEN | downloads")
	}
}

// checkpointCmd is `checkpoint DIR`: it writes a tiny generator with random weights.
func checkpointCmd(ts *testscript.TestScript, negated bool, args []string) {
	if negated || len(args) != 1 {
		ts.Fatalf("usage: checkpoint DIR")
	}
	testenv.WriteCheckpoint(world(ts).t, ts.MkAbs(args[0]), 1)
}

// realCmd is `real`: it sets $REAL_CACHE, which holds the real runtime and
// models and must not be changed, and $RUNTIME and $ENCODER, which lie in it.
func realCmd(ts *testscript.TestScript, negated bool, args []string) {
	if negated || len(args) != 0 {
		ts.Fatalf("usage: real")
	}
	t := world(ts).t
	ts.Setenv("REAL_CACHE", testenv.Cache(t))
	ts.Setenv("RUNTIME", testenv.Runtime(t))
	ts.Setenv("ENCODER", testenv.Encoder(t))
}
