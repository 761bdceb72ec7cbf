package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"

	"github.com/spf13/cobra"
)

// modelCommands returns the commands that install, run and diagnose models.
func modelCommands(a *app) []*cobra.Command {
	return []*cobra.Command{setupCommand(), modelCommand(), doctorCommand(a), workerCommand()}
}

// listingFormat is the --format flag of the commands that describe the installation.
type listingFormat string

func addListingFormat(cmd *cobra.Command) *listingFormat {
	format := listingFormat("text")
	cmd.Flags().Var(&format, "format", "print as `FORMAT`: text or json")
	return &format
}

func (f *listingFormat) String() string { return string(*f) }
func (f *listingFormat) Type() string   { return "string" }

func (f *listingFormat) Set(value string) error {
	if value != "text" && value != "json" {
		return errors.New("use text or json")
	}
	*f = listingFormat(value)
	return nil
}

// print writes a listing in the chosen format.
func (f *listingFormat) print(w io.Writer, listing fmt.Stringer) error {
	if *f == "text" {
		_, err := io.WriteString(w, listing.String())
		return err
	}
	encoder := json.NewEncoder(w)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	return encoder.Encode(listing)
}
