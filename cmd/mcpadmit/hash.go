package main

import (
	"runtime/debug"

	"github.com/spf13/cobra"

	"mcpadmit/records"
	"mcpadmit/review"
)

const savedRepliesHelp = "A PATH is a file of saved replies, a folder of .json files, or - for stdin. Together they are the pages of one listing."

func (a *app) hashCommand() *cobra.Command {
	var label string
	command := &cobra.Command{
		Use:     "hash PATH...",
		Short:   "Print the canonical hashes of saved replies",
		Long:    "Print the SHA-256 of each tool and of the whole set, always as JSON. They equal those of the admission guide's script.\n\n" + savedRepliesHelp,
		Example: "  mcpadmit hash page-1.json page-2.json --context reader",
		Args:    takes(1, -1),
		RunE: func(_ *cobra.Command, paths []string) error {
			// Nearly all that is allocated lives to the end, so collecting early is wasted work.
			debug.SetGCPercent(-1)
			debug.SetMemoryLimit(6 * records.MaxListingBytes)
			hashed, err := review.HashFiles(label, paths, a.stdin)
			if err != nil {
				return err
			}
			a.log.warnAll(hashed.Warnings)
			return printJSON(a.out, hashed)
		},
	}
	command.Flags().StringVar(&label, "context", records.DefaultContext, "the `LABEL` of the authorization context")
	return command
}
