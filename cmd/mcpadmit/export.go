package main

import (
	"context"
	"errors"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/spf13/cobra"

	"mcpadmit/review"
	"mcpadmit/review/export"
)

func (a *app) exportCommand() *cobra.Command {
	options := review.Exporting{Format: string(export.Record)}
	var output string
	var list bool
	command := &cobra.Command{
		Use:   "export [NAME...]",
		Short: "Write records, reports and enforcement configurations",
		Long: "Export the named servers, or all of them. The record is the one in force, with its present status. Exporting twice gives the same bytes.\n\n" +
			"An enforcement format says on stderr what it pins and what it does not. The exit code is 1 if a server had to be left out.",
		Example: "  mcpadmit export docs --output docs.record.json\n  mcpadmit export docs --format html --draft --output docs.html\n" +
			"  mcpadmit export --format claude-code --output managed-settings.json",
		ValidArgsFunction: a.serverNames,
		RunE: func(command *cobra.Command, names []string) error {
			switch {
			case list:
				return a.listFormats()
			case options.Format == string(export.Schema):
				schema, err := export.Render(export.Schema, nil, options.Options)
				return errors.Join(err, a.deliver(schema, options.Format, output))
			}
			return a.withWorkbench(func(_ context.Context, w *review.Workbench, names []string) error {
				exported, err := w.Export(names, options)
				if err != nil {
					return err
				}
				return a.deliver(exported, options.Format, output)
			})(command, names)
		},
	}
	formats := mapped(export.Formats(), func(format export.Format) string { return string(format.Name) })
	choiceFlag(command, &options.Format, "format", "what to write", formats...)
	flags := command.Flags()
	flags.StringVarP(&output, "output", "o", "", "write to `PATH`, in one step, in place of stdout")
	flags.BoolVar(&options.Draft, "draft", false, "export the open review, which is no approval")
	flags.StringVar(&options.Digest, "digest", "", "export the record whose digest starts with `HASH`, even if it is superseded")
	flags.BoolVar(&list, "list-formats", false, "describe the formats, and export nothing")
	flags.StringVar(&options.Context, "context", "", "enforce only the context with this `LABEL`")
	flags.StringVar(&options.Program, "program", "", "the `PATH` of mcpadmit in gate entries; give an absolute one that users cannot write")
	flags.StringVar(&options.CallLog, "log", "", "have gate entries log their calls to this `FILE`")
	flags.StringVar(&options.GatewayID, "gateway-id", "", "the `ID` of the AgentCore gateway")
	flags.StringVar(&options.ProviderARN, "provider-arn", "", "the `ARN` of AgentCore's credential provider")
	flags.StringVar(&options.ReturnURL, "return-url", "", "the `URL` to which AgentCore returns a user who has signed in")
	flags.StringVar(&options.RefreshRole, "refresh-role", "", "the `ARN` of the role that may refresh targets, in place of the records' own")
	flags.StringVar(&options.ConnectionID, "connection-id", "", "the `ID` of the Foundry connection that holds the credential")
	return command
}

// delivery is the JSON of an export that went to a file, or is not JSON itself.
type delivery struct {
	Format string   `json:"format"`
	Output string   `json:"output,omitzero"`
	Body   string   `json:"body,omitzero"`
	Notes  []string `json:"notes"`
}

func (a *app) deliver(exported export.Output, format, path string) (err error) {
	switch {
	case path != "" && path != "-":
		if err = review.WriteFile(path, exported.Body); err == nil {
			err = result(a, delivery{Format: format, Output: path, Notes: exported.Notes}, func(*printer) { a.log.text("Wrote %s", path) })
		}
	case a.json && !jsontext.Value(exported.Body).IsValid():
		err = printJSON(a.out, delivery{Format: format, Body: string(exported.Body), Notes: exported.Notes})
	default:
		_, err = a.out.Write(exported.Body)
	}
	for _, note := range exported.Notes {
		a.log.text("%s", note)
	}
	if exported.Omitted {
		return errors.Join(err, errLook)
	}
	return err
}

func (a *app) listFormats() error {
	type described struct {
		Name     export.Name `json:"name"`
		Title    string      `json:"title"`
		Pins     string      `json:"pins,omitzero"`
		Unpinned string      `json:"unpinned,omitzero"`
	}
	var formats []described
	var rows [][]cell
	for _, format := range export.Formats() {
		formats = append(formats, described{format.Name, format.Title, format.Pins, format.Unpinned})
		rows = append(rows, cells(string(format.Name), format.Title))
	}
	return result(a, struct {
		Formats []described `json:"formats"`
	}{formats}, func(p *printer) { p.table([]string{"FORMAT", "WRITES"}, rows) })
}
