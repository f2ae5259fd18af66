package review

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"slices"

	"mcpadmit/records"
	"mcpadmit/records/store"
	"mcpadmit/review/export"
)

// Exporting says what is exported, and how.
type Exporting struct {
	// Format is a name from export.Formats. It defaults to the record.
	Format string
	// Draft exports the open review in place of the record in force.
	Draft bool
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
	if options.Database == "" {
		options.Database, _ = filepath.Abs(w.Path())
	}
	var subjects []export.Subject
	var skipped []string
	err = w.store.Read(func(tx *store.Tx) error {
		all := len(names) == 0
		if all && format.Name != export.Schema {
			names = store.Servers.Names(tx)
		}
		for _, name := range slices.Compact(slices.Sorted(slices.Values(names))) {
			subject, err := w.subject(tx, name, format, options.Draft)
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
		output.Notes = append(output.Notes, fmt.Sprintf("Left out, as never approved: %s.", some(skipped)))
	}
	return output, err
}

func (w *Workbench) subject(tx *store.Tx, name string, format export.Format, draft bool) (export.Subject, error) {
	c, err := w.load(tx, name)
	switch {
	case err != nil:
		return export.Subject{}, err
	case format.Name == export.Request:
		if c.Pending == nil {
			return export.Subject{}, records.Refusedf("%s is not waiting for its domain owner; security signs first, with `mcpadmit sign %[1]s --role security`", name)
		}
		return export.Subject{Record: *c.Pending, Previous: c.previous()}, nil
	case draft && c.Review.Status != records.StatusApproved:
		return w.draftSubject(tx, c)
	case c.Status() == records.StatusRejected && format.HasDenyList():
		return export.Subject{Record: c.underReview()}, nil
	case c.Record == nil && format.Point != "":
		return export.Subject{}, records.Refusedf("%s is not approved (its status is %s); `mcpadmit show %[1]s` says what is left to do", name, c.Status())
	case c.Record == nil:
		return export.Subject{}, records.Refusedf("%s is not approved (its status is %s); finish the review, or pass --draft to export it as it stands", name, c.Status())
	}
	subject := export.Subject{Record: *c.Record, Exposed: c.Exposed()}
	if earlier := c.Record.Supersedes; earlier != nil {
		subject.Previous = new(tx.Terms(name, *earlier))
	}
	// A trigger that is not yet stored carries the time of reading, which must not show.
	for i := len(c.Record.Triggers) - len(c.raised); i < len(c.Record.Triggers); i++ {
		if trigger := &subject.Record.Triggers[i]; trigger.Kind == records.ApprovalExpired {
			trigger.At = c.Record.ExpiresAt
		} else {
			trigger.At = tx.Log("", 1)[0].At
		}
	}
	return subject, nil
}

// draftSubject works a draft's scores and dates out as at the server's last action, so that they
// do not move with the clock.
func (w *Workbench) draftSubject(tx *store.Tx, c *Case) (export.Subject, error) {
	subject := export.Subject{Record: c.underReview(), Exposed: c.Exposed(), Previous: c.previous()}
	if c.Pending != nil {
		return subject, nil
	}
	then, err := w.At(tx.Log(c.Server.Name, 1)[0].At).load(tx, c.Server.Name)
	if err == nil {
		subject.Record.Terms = then.terms()
	}
	return subject, err
}

// DenyEntry is what stops the server at its enforcement point: text to paste where the point has a
// deny list, and otherwise the step to take. It can hold outside text.
func (c *Case) DenyEntry() string {
	if c.Record != nil {
		return export.DenyEntry(*c.Record)
	}
	return export.DenyEntry(c.underReview())
}
