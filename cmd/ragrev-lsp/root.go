package main

import (
	"context"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"github.com/ragrev/ragrev-lsp/internal/base"
	"github.com/ragrev/ragrev-lsp/internal/base/safefile"
	"github.com/ragrev/ragrev-lsp/internal/workspace"
)

// app holds the flags that every command takes.
type app struct {
	dir   string
	store string
}

func newRoot() *cobra.Command {
	a := &app{}
	root := &cobra.Command{
		Use:               "ragrev-lsp",
		Short:             "Bring your team's past code reviews to the Java code you are writing",
		Example:           "  ragrev-lsp learn\n  ragrev-lsp review\n  ragrev-lsp hook install",
		Version:           base.Version(),
		SilenceUsage:      true,
		SilenceErrors:     true,
		PersistentPreRunE: func(*cobra.Command, []string) error { return a.enter() },
	}
	root.Flags().Bool("version", false, "print the version") // or Cobra would take -v for it
	root.SetVersionTemplate("{{.Name}} {{.Version}}\n")
	root.PersistentFlags().StringVarP(&a.dir, "directory", "C", "", "run as if started in `DIR`")
	root.PersistentFlags().StringVar(&a.store, "store", "", "keep the memory in `DIR`")
	root.AddCommand(learnCommand(a), reviewCommand(a))
	root.AddCommand(baselineCommand(a), hookCommand(a))
	root.AddCommand(lessonsCommand(a), explainCommand(a), dismissCommand(a), teachCommand(a), evalCommand(a), trainCommand(a))
	root.AddCommand(searchCommand(a), exportCommand(a), forgetCommand(a))
	root.AddCommand(setupCommand(), modelCommand(), doctorCommand(a), workerCommand())
	addServe(root, a)
	root.AddCommand(mcpCommand(a))
	addCompletion(root)
	return root
}

// enter obeys -C, so that every other path is relative to that folder, as in git.
func (a *app) enter() error {
	if a.dir == "" {
		return nil
	}
	if err := os.Chdir(a.dir); err != nil {
		return fmt.Errorf("-C %s: %w", a.dir, safefile.Cause(err))
	}
	return nil
}

func (a *app) workspace(ctx context.Context) (*workspace.Workspace, error) {
	return workspace.Find(ctx, ".", a.store)
}
