package main

import (
	"fmt"
	"io"
	"slices"

	"github.com/dustin/go-humanize/english"
	"github.com/spf13/cobra"

	"github.com/ragrev/ragrev-lsp/internal/review/report"
)

// A choice is a flag that takes one of a few words.
type choice struct {
	value *string
	words []string
}

func addChoice(cmd *cobra.Command, value *string, name, usage string, words []string) {
	cmd.Flags().Var(choice{value, words}, name, usage+": "+english.WordSeries(words, "or"))
	_ = cmd.RegisterFlagCompletionFunc(name, cobra.FixedCompletions(words, cobra.ShellCompDirectiveNoFileComp)) // the flag exists
}

func (c choice) String() string { return *c.value }
func (c choice) Type() string   { return "string" }

func (c choice) Set(word string) error {
	if !slices.Contains(c.words, word) {
		return fmt.Errorf("use %s", english.WordSeries(c.words, "or"))
	}
	*c.value = word
	return nil
}

// listingFormat is the --format flag of the commands that print one result.
type listingFormat string

func addListingFormat(cmd *cobra.Command) *listingFormat {
	format := listingFormat("text")
	addChoice(cmd, (*string)(&format), "format", "print as `FORMAT`", []string{"text", "json"})
	return &format
}

// print writes a listing in the chosen format.
func (f *listingFormat) print(w io.Writer, listing fmt.Stringer) error {
	if *f == "text" {
		_, err := io.WriteString(w, listing.String())
		return err
	}
	return report.WriteJSON(w, listing)
}
