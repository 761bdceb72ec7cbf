package main

import (
	"github.com/spf13/cobra"
)

// app holds the flags that every command takes.
type app struct {
	dir   string
	store string
}

func newRoot() *cobra.Command {
	a := &app{}
	root := &cobra.Command{
		Use:           "ragrev-lsp",
		SilenceUsage:  true,
		SilenceErrors: true,
	}
	root.PersistentFlags().StringVarP(&a.dir, "directory", "C", "", "run as if started in `DIR`")
	root.PersistentFlags().StringVar(&a.store, "store", "", "keep the memory in `DIR`")
	root.AddCommand(modelCommands(a)...)
	return root
}
