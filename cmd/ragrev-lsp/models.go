package main

import "github.com/spf13/cobra"

// modelCommands returns the commands that install, run and diagnose models.
func modelCommands(*app) []*cobra.Command { return nil }
