package main

import (
	"fmt"
	"io"
	"os"

	"github.com/dustin/go-humanize/english"
	"github.com/spf13/cobra"

	"github.com/ragrev/ragrev-lsp/internal/base/progress"
	"github.com/ragrev/ragrev-lsp/internal/base/safefile"
	"github.com/ragrev/ragrev-lsp/internal/memory/export"
	"github.com/ragrev/ragrev-lsp/internal/memory/store"
)

func exportCommand(a *app) *cobra.Command {
	var opts export.Options
	cmd := &cobra.Command{
		Use:   "export [FILE]",
		Short: "Write the memory as one file that learn reads",
		Long: `Write the memory as one file that learn reads: memory` + export.Extension + `, unless another is named.

It holds the threads, the reviewed code, the vectors and the repository's lessons, so share it as you would the source code.`,
		Example: `  ragrev-lsp export --anonymise team.ragrev
  ragrev-lsp learn https://ci.example.com/team.ragrev`,
		Args: cobra.MaximumNArgs(1),
	}
	format := addListingFormat(cmd)
	cmd.Flags().BoolVar(&opts.Anonymise, "anonymise", false, "drop the names of people, and links")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		ctx := cmd.Context()
		listing := exportListing{File: append(args, "memory"+export.Extension)[0]}
		if !mayWriteExport(listing.File) {
			return fmt.Errorf("%s is there already and is not an export; name another file", listing.File)
		}
		opts.Reporter = progress.New(cmd.ErrOrStderr())
		err := a.withStore(ctx, func(s *store.Store) error {
			safefile.RemoveLeftovers(listing.File)
			return safefile.WriteFunc(listing.File, 0o644, func(out io.Writer) (err error) {
				listing.Summary, err = export.Write(ctx, out, s, opts)
				return err
			})
		})
		if err != nil {
			return err
		}
		return format.print(cmd.OutOrStdout(), listing)
	}
	return cmd
}

// mayWriteExport reports whether a path has nothing, an empty file, or an earlier export.
func mayWriteExport(path string) bool {
	info, err := os.Stat(path)
	if err != nil {
		return true // writing says what is wrong
	}
	return info.Mode().IsRegular() && (info.Size() == 0 || export.Open(path) != nil)
}

type exportListing struct {
	File string `json:"file"`
	export.Summary
}

func (l exportListing) String() string {
	return fmt.Sprintf("Wrote %s (%d with vectors) and %s%s to %s.\n",
		english.Plural(l.Threads, "thread", ""), l.Embedded, english.Plural(l.Additions, "addition", ""), withLessons(l.Lessons), l.File)
}

// withLessons ends a list of what was written or forgotten.
func withLessons(n int) string {
	if n == 0 {
		return ""
	}
	return ", with " + english.Plural(n, "lesson", "") + " from the code and its commits"
}
