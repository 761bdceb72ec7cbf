package main

import (
	"strconv"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/ragrev/ragrev-lsp/internal/testenv/history"
)

// historyCmd is `history notes DIR [DAY]`: it writes history.Sample as a bare
// repository with Gerrit's notes, whole or as it stood on a day of January 2024.
func historyCmd(ts *testscript.TestScript, negated bool, args []string) {
	if negated || len(args) < 2 || args[0] != "notes" {
		ts.Fatalf("usage: history notes DIR [DAY]")
	}
	h := history.Sample()
	if len(args) > 2 {
		day, err := strconv.Atoi(args[2])
		ts.Check(err)
		h = h.Before(history.Day(day))
	}
	h.WriteNotes(world(ts).t, ts.MkAbs(args[1]))
}
