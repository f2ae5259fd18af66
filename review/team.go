package review

import (
	"slices"
	"time"

	"mcpadmit/records"
	"mcpadmit/review/internal/admission"
	"mcpadmit/review/internal/ledger"
	"mcpadmit/review/internal/phrase"
	"mcpadmit/review/signature"
)

// Filter picks servers. The zero value picks all but the archived ones.
type Filter struct {
	// Statuses picks servers that have any of them. A renewal that waits counts as awaiting-sign-off.
	Statuses []records.Status
	// SignedBy is someone who signed the record in force, or the one that waits.
	Owner, Reviewer, SignedBy string
	ExpiresBefore             time.Time
	// OnlyArchived and AlsoArchived bring in archived servers.
	OnlyArchived, AlsoArchived bool
}

func (f Filter) picks(row *Row) bool {
	is := func(wanted string, people ...string) bool {
		return wanted == "" || slices.ContainsFunc(people, func(person string) bool { return signature.SamePerson(person, wanted) })
	}
	waits := row.ReviewStatus == records.StatusAwaitingSignOff && slices.Contains(f.Statuses, row.ReviewStatus)
	return (f.AlsoArchived || row.Archived == f.OnlyArchived) &&
		(len(f.Statuses) == 0 || slices.Contains(f.Statuses, row.Status) || waits) &&
		is(f.Owner, row.Owner) && is(f.Reviewer, row.Reviewer) && is(f.SignedBy, row.SignedBy...) &&
		(f.ExpiresBefore.IsZero() || !row.ExpiresAt.IsZero() && row.Status != records.StatusRevoked && row.ExpiresAt.Before(f.ExpiresBefore))
}

// pick gives the summaries that a filter picks, most urgent first, each with its row completed.
func (w *Workbench) pick(filter Filter, withDetail bool) (picked []*admission.Summary, err error) {
	summaries, err := w.ledger.Summaries(withDetail)
	now := w.Now()
	for i := range summaries {
		s := &summaries[i]
		s.Row = s.RowAt(now)
		if filter.picks(&s.Row) {
			picked = append(picked, s)
		}
	}
	slices.SortFunc(picked, func(a, b *admission.Summary) int { return admission.CompareRows(&a.Row, &b.Row) })
	return picked, err
}

// QueueWhere is the Queue of the servers that a filter picks.
func (w *Workbench) QueueWhere(filter Filter) ([]Row, error) {
	picked, err := w.pick(filter, false)
	rows := make([]Row, len(picked))
	for i, s := range picked {
		rows[i] = s.Row
	}
	return rows, err
}

// OverviewsWhere is QueueWhere with all that Case.Overview gives.
func (w *Workbench) OverviewsWhere(filter Filter) ([]Overview, error) {
	picked, err := w.pick(filter, true)
	overviews := make([]Overview, len(picked))
	for i, s := range picked {
		overviews[i] = Overview{Row: s.Row, Detail: s.Detail}
	}
	return overviews, err
}

// Assign names the domain owner and the reviewer of some servers, all or none. A nil person stays
// as they are, and an empty one is taken off. It voids no sign-off.
func (w *Workbench) Assign(names []string, owner, reviewer *string) error {
	return w.ledger.ActOnEach(names, "assign", func(a *ledger.Action) error {
		_, err := a.Register(func(server *records.Server) error {
			if owner != nil {
				server.Team.Owner = *owner
			}
			if reviewer != nil {
				server.Team.Reviewer = *reviewer
			}
			return nil
		})
		return err
	})
}

// Archive hides servers from the queue and the monitor, or brings them back, all or none. Their
// history stays, and so do their entries on deny lists.
func (w *Workbench) Archive(names []string, archived bool) error {
	return w.ledger.ActOnEach(names, "archive", func(a *ledger.Action) error {
		if status := a.Before.Status(); archived && (status == records.StatusApproved || status == records.StatusNeedsReReview) {
			return records.Refusedf("%s has a record in force, which must stay in sight; first run `mcpadmit revoke %[1]s --reason TEXT`", a.Name)
		}
		a.Server.Team.Archived = archived
		a.Note("archived: %s", phrase.YesOrNo(archived))
		return nil
	})
}
