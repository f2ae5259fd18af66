package review

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"

	"mcpadmit/records"
	"mcpadmit/records/store"
	"mcpadmit/review/export"
	"mcpadmit/review/internal/lists"
	"mcpadmit/review/internal/phrase"
)

// Exporting says what is exported, and how.
type Exporting struct {
	// Format is a name from export.Formats. It defaults to the record.
	Format string
	// Draft exports the open review in place of the record in force.
	Draft bool
	// Digest, or its start, picks any record of one server in place of the one in force.
	Digest string
	// Options.Database defaults to the workbench's own.
	export.Options
}

// Export renders the named servers, or else all of them. The same facts give the same bytes.
func (w *Workbench) Export(names []string, options Exporting) (export.Output, error) {
	format, err := export.Lookup(cmp.Or(export.Name(options.Format), export.Record))
	if err != nil {
		return export.Output{}, err
	}
	if options.Draft && format.Point != "" {
		return export.Output{}, records.Invalidf("a draft cannot be exported as %s, which would enforce it; leave --draft out, or export a record or markdown", format.Name)
	}
	if options.Digest != "" && (len(names) != 1 || options.Draft) {
		return export.Output{}, records.Invalidf("--digest picks a signed record of one server; give one name, and leave --draft out")
	}
	if options.Database == "" {
		options.Database, _ = filepath.Abs(w.Path())
	}
	var subjects []export.Subject
	var skipped []string
	err = w.ledger.Read(func(tx *store.Tx) error {
		all := len(names) == 0
		if all && format.Name != export.Schema {
			names = store.Servers.Names(tx)
		}
		for _, name := range lists.Union(names) {
			subject, err := w.exportSubject(tx, name, format, options)
			switch {
			case all && errors.Is(err, records.ErrRefused):
				skipped = append(skipped, name)
			case err != nil:
				return err
			default:
				subjects = append(subjects, subject)
			}
		}
		return nil
	})
	if err != nil {
		return export.Output{}, err
	}
	output, err := export.Render(format.Name, subjects, options.Options)
	if len(skipped) > 0 && format.Name != export.Request {
		output.Notes = append(output.Notes, fmt.Sprintf("Left out, as never approved: %s.", phrase.Some(skipped)))
	}
	return output, err
}

func (w *Workbench) exportSubject(tx *store.Tx, name string, format export.Format, options Exporting) (export.Subject, error) {
	if options.Digest != "" {
		return w.ledger.PastSubject(tx, name, format, options.Digest)
	}
	return w.ledger.ExportSubject(tx, name, format, options.Draft)
}
