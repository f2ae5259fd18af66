package flow

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"mcpadmit/records"
	"mcpadmit/review"
	"mcpadmit/review/export"
	"mcpadmit/tui/internal/dialog"
	"mcpadmit/tui/internal/ui"
)

func paths(typed string) []string {
	if typed == "" {
		return nil
	}
	return []string{dialog.ExpandPath(typed)}
}

func showNotes(host ui.Host, title string, alarm bool, notes []string) {
	host.Open(&dialog.Notice{Host: host, Title: title, Alarm: alarm, Copyable: strings.Join(notes, "\n"), Body: func(width int) (rows []ui.Line) {
		for _, note := range notes {
			rows = append(rows, ui.Hanging(ui.Text(ui.Faint, "· "), ui.Text(ui.Plain, note), width)...)
		}
		return rows
	}})
}

// Export asks for a format and a file, and writes the open server or all of them.
func Export(host ui.Host) {
	r, first := host.State().Review, export.Name("")
	if r.Pending != nil {
		first = export.Request
	}
	pickFormat(host, r.Server.Name, export.Formats(), first, func(format export.Format) { exportAs(host, r, format) })
}

// pickFormat starts with the cursor on the format that is named first, or else at the top.
func pickFormat(host ui.Host, subject string, formats []export.Format, first export.Name, picked func(export.Format)) {
	picker := &dialog.Picker{Host: host, Title: "Export " + subject, Picked: func(i int) { picked(formats[i]) }}
	for i, format := range formats {
		picker.Options = append(picker.Options, dialog.Option{Label: string(format.Name), Meaning: format.Title})
		if format.Name == first {
			picker.Start = i
		}
	}
	host.Open(picker)
}

// exportForm asks for the file to write.
func exportForm(host ui.Host, format export.Format) *dialog.Form {
	return &dialog.Form{Host: host, Title: "Export as " + string(format.Name), Verb: "write", Fields: []dialog.Field{{
		Label: "File", Complete: dialog.Paths, Value: format.FileName, Proposed: true,
		Hint: "A file that exists is replaced",
	}}}
}

// ExportRequest writes the file for a domain owner on another machine.
func ExportRequest(host ui.Host) {
	if format, err := export.Lookup(export.Request); err == nil {
		exportAs(host, host.State().Review, format)
	}
}

var notInFileNames = regexp.MustCompile(`[^\w.-]+`)

func exportAs(host ui.Host, r *ui.Review, format export.Format) {
	const everyServer = "every server"
	name := r.Server.Name
	form, draft := exportForm(host, format), false
	switch {
	case format.Point != "":
		form.Intro = dialog.Prose(fmt.Sprintf("Pins: %s\nDoes not pin: %s", format.Pins, format.Unpinned))
		covers := dialog.Field{Label: "Covers", Value: everyServer, Choices: []string{everyServer, "only " + name}}
		form.Fields = append(form.Fields, covers)
	case format.Name != export.Schema:
		form.Fields[0].Value = notInFileNames.ReplaceAllString(name, "-") + "." + format.FileName
		draft = r.Record == nil && format.Name != export.Request
	}
	if draft {
		form.Intro = dialog.Prose("This review is not approved. The file will say that it is a draft.")
	}
	form.Submit = func(values []string, retry func(error)) {
		names := []string{name}
		if len(values) > 1 && values[1] == everyServer || format.Name == export.Schema {
			names = nil
		}
		write(host, names, review.Exporting{Format: string(format.Name), Draft: draft}, values[0], retry)
	}
	host.Open(form)
}

// ExportEach asks for a format and a file, and writes several servers to it.
func ExportEach(host ui.Host, rows []review.Row) {
	names := NamesOf(rows)
	formats := slices.DeleteFunc(export.Formats(), func(format export.Format) bool {
		return format.Name == export.Request || format.Name == export.Schema
	})
	unapproved := slices.ContainsFunc(rows, func(row review.Row) bool { return row.ExpiresAt.IsZero() })
	pickFormat(host, subjectOf(names), formats, "", func(format export.Format) {
		form := exportForm(host, format)
		options := review.Exporting{Format: string(format.Name), Draft: format.Point == "" && unapproved}
		if options.Draft {
			form.Intro = dialog.Prose("Some are not approved, so each open review is exported as a draft.")
		}
		form.Submit = func(values []string, retry func(error)) { write(host, names, options, values[0], retry) }
		host.Open(form)
	})
}

func write(host ui.Host, names []string, options review.Exporting, path string, retry func(error)) {
	var output export.Output
	target, _ := filepath.Abs(dialog.ExpandPath(path))
	host.Start(ui.Job{
		Title: "Exporting", Failed: retry,
		Run: func(_ context.Context, w *review.Workbench, _ func(string)) (err error) {
			if output, err = w.Export(names, options); err != nil {
				return err
			}
			return review.WriteFile(target, output.Body)
		},
		Then: func() {
			if options.Format == string(export.Request) {
				host.Memory().Replies[names[0]] = review.ReplyPathOf(target)
			}
			showNotes(host, "Exported", output.Omitted, append([]string{"Wrote " + target}, output.Notes...))
		},
	})
}

// Import takes servers from client configurations, or a record or a sign-off reply.
func Import(host ui.Host) { importFile(host, "") }

// ImportReply proposes the file beside the open server's request.
func ImportReply(host ui.Host) {
	name := host.State().Review.Server.Name
	importFile(host, cmp.Or(host.Memory().Replies[name], notInFileNames.ReplaceAllString(name, "-")+".reply.json"))
}

func importFile(host ui.Host, proposed string) {
	host.Open(&dialog.Form{
		Host: host, Title: "Import", Verb: "read",
		Fields: []dialog.Field{{
			Label: "File", Complete: dialog.Paths, Value: proposed, Proposed: proposed != "",
			Hint: "A client's configuration, a record, or a domain owner's reply. " +
				"Leave it empty to find this machine's client configurations. Nothing is started",
		}},
		Submit: func(values []string, retry func(error)) {
			var configured *review.Configured
			var notes []string
			host.Start(ui.Job{
				Title: "Importing", Failed: retry,
				Run: func(_ context.Context, w *review.Workbench, _ func(string)) (err error) {
					if file := dialog.ExpandPath(values[0]); file != "" && !review.IsConfig(file) {
						notes, err = w.ImportFile(file, review.Importing{})
						return err
					}
					found, err := w.FindConfigured(paths(values[0]))
					configured = &found
					return err
				},
				Then: func() {
					if configured == nil {
						showNotes(host, "Imported", false, notes)
					} else {
						pickConfigured(host, *configured)
					}
				},
			})
		},
	})
}

func pickConfigured(host ui.Host, configured review.Configured) {
	var fresh []review.ConfiguredServer
	picker := &dialog.Picker{Host: host, Title: "Import which servers?"}
	for _, server := range configured.Servers {
		if !server.Known && !server.Gated {
			fresh = append(fresh, server)
			picker.Options = append(picker.Options, dialog.Option{Label: server.Name, Meaning: server.Launch, Ticked: !server.Disabled})
		}
	}
	notes := append([]string{fmt.Sprintf("Files read: %d. Servers in them: %d, of which new: %d.",
		len(configured.Files), len(configured.Servers), len(fresh))}, configured.Problems...)
	if len(fresh) == 0 {
		showNotes(host, "Nothing to import", len(configured.Problems) > 0, notes)
		return
	}
	picker.Intro = dialog.Prose(strings.Join(notes, "\n"))
	picker.PickedMany = func(indices []int) {
		var picked []review.ConfiguredServer
		var secrets []records.SecretReference
		for _, i := range indices {
			picked, secrets = append(picked, fresh[i]), append(secrets, fresh[i].Secrets...)
		}
		var added []string
		host.Do(ui.Task{
			Run: func(w *review.Workbench) (_ *review.Case, err error) {
				added, err = w.ImportConfigured(picked)
				return nil, err
			},
			Then: func() {
				if host.Say(ui.Good, "Servers imported: %d. None was started.", len(added)); len(secrets) > 0 {
					showSecrets(host, secrets)
				}
			},
		})
	}
	host.Open(picker)
}
