package ledger

import (
	"mcpadmit/records"
	"mcpadmit/records/store"
	"mcpadmit/review/export"
	"mcpadmit/review/internal/admission"
)

// ExportSubject is what a format exports of one server.
func (l *Ledger) ExportSubject(tx *store.Tx, name string, format export.Format, draft bool) (export.Subject, error) {
	c, err := l.Load(tx, name)
	switch {
	case err != nil:
		return export.Subject{}, err
	case format.Name == export.Request:
		if c.Pending == nil {
			return export.Subject{}, records.Refusedf("%s is not waiting for its domain owner; security signs first, with `mcpadmit sign %[1]s --role security`", name)
		}
		return export.Subject{Record: *c.Pending, Previous: admission.PreviousTerms(c)}, nil
	case draft && c.Review.Status != records.StatusApproved:
		return l.draftSubject(tx, c)
	case c.Status() == records.StatusRejected && format.HasDenyList():
		return export.Subject{Record: admission.UnderReview(c)}, nil
	case c.Record == nil && format.Point != "":
		return export.Subject{}, records.Refusedf("%s is not approved (its status is %s); `mcpadmit show %[1]s` says what is left to do", name, c.Status())
	case c.Record == nil:
		return export.Subject{}, records.Refusedf("%s is not approved (its status is %s); finish the review, or pass --draft to export it as it stands", name, c.Status())
	}
	subject := export.Subject{Record: *c.Record, Exposed: c.Exposed()}
	for _, rejected := range c.Review.Rejected {
		subject.Rejected = append(subject.Rejected, rejected.Launch)
	}
	subject.Previous = SupersededTerms(tx, *c.Record)
	// A trigger that is not yet stored carries the time of reading, which must not show.
	raised, _ := admission.Unstored(c)
	for i := len(c.Record.Triggers) - len(raised); i < len(c.Record.Triggers); i++ {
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
func (l *Ledger) draftSubject(tx *store.Tx, c *admission.Case) (export.Subject, error) {
	subject := export.Subject{Record: admission.UnderReview(c), Exposed: c.Exposed(), Previous: admission.PreviousTerms(c)}
	if c.Pending != nil {
		return subject, nil
	}
	then, err := l.At(tx.Log(c.Server.Name, 1)[0].At).Load(tx, c.Server.Name)
	if err == nil {
		subject.Record.Terms = admission.Terms(then)
	}
	return subject, err
}

// PastSubject is what a document exports of the record whose digest starts with a prefix.
func (l *Ledger) PastSubject(tx *store.Tx, name string, format export.Format, prefix string) (export.Subject, error) {
	digest, err := findDigest(tx, name, prefix)
	if err != nil {
		return export.Subject{}, err
	}
	record, standing := loadRecord(tx, name, digest)
	switch {
	case standing.SupersededBy == "":
		return l.ExportSubject(tx, name, format, false)
	case format.Point != "" || format.Name == export.Request:
		return export.Subject{}, records.Invalidf("record %s is superseded, and cannot be exported as %s; choose record, markdown or html", digest.Short(), format.Name)
	}
	record.Status = records.StatusSuperseded
	return export.Subject{Record: *record, Previous: SupersededTerms(tx, *record)}, nil
}

// SupersededTerms are those that a record replaced, or nil. It is nil also for an imported record that
// replaced one which this database never had.
func SupersededTerms(tx *store.Tx, record records.Record) *records.Terms {
	if record.Supersedes == nil {
		return nil
	}
	if _, known := store.Standings.Get(tx, record.Server, string(*record.Supersedes)); !known {
		return nil
	}
	return new(tx.Terms(record.Server, *record.Supersedes))
}
