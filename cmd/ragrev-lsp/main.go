// Command ragrev-lsp is a language server and command line that bring a team's
// past code reviews to the Java code being written.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"syscall"

	"github.com/ragrev/ragrev-lsp/internal/base/text"
	"github.com/ragrev/ragrev-lsp/internal/review/report"
)

// The exit codes.
const (
	exitOK       = 0
	exitFindings = 1
	exitFailed   = 2
)

// errFindings ends a command that ran well and found something at the fail level.
var errFindings = errors.New("findings at the fail level")

func main() { os.Exit(run()) }

func run() int {
	putOffFirstCollection()
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	context.AfterFunc(ctx, stop) // a second Ctrl-C ends the process at once

	err := newRoot().ExecuteContext(ctx)
	switch {
	case err == nil:
		return exitOK
	case errors.Is(err, errFindings):
		return exitFindings
	case ctx.Err() != nil:
		fmt.Fprintln(os.Stderr, "ragrev-lsp: interrupted")
	default:
		fmt.Fprintln(os.Stderr, "ragrev-lsp:", report.Inert(text.Printable(err.Error())))
	}
	return exitFailed
}
