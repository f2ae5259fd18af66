package ledger

import (
	"mcpadmit/records"
	"mcpadmit/records/store"
	"mcpadmit/review/internal/admission"
	"mcpadmit/review/internal/phrase"
)

// SetGrant gives a grant or takes it away.
func (a *Action) SetGrant(grant admission.Grant) error {
	_, err := a.Register(func(server *records.Server) error {
		return admission.SetGrant(&server.Launch.Sandbox, grant)
	})
	a.Note("%s %s: %s", grant.Kind, grant.Value, phrase.YesOrNo(grant.Granted))
	return err
}

func (a *Action) applyGrants(grants []admission.WorksheetGrant) error {
	for _, entry := range grants {
		if entry.Allow == nil {
			continue
		}
		entry.Granted = *entry.Allow
		if err := a.SetGrant(entry.Grant); err != nil {
			return err
		}
	}
	return nil
}

// consentToGrants takes security's sign-off as consent to grants that were confirmed after the
// capture. The command itself was agreed to on this machine, or there would be no live snapshot.
func (a *Action) consentToGrants(terms records.Terms) {
	for _, context := range terms.Snapshots {
		if launch := terms.Launch.For(context.Credential); terms.Confined && context.Source == records.SourceLive {
			consent := records.Statement{By: a.actor, At: a.Before.At, Reason: launch.String()}
			store.Consents.Put(a.Tx, a.Name, string(records.HashValue(launch)), consent)
		}
	}
}

// AddUsage stores what one call log says of the record with a digest.
func (a *Action) AddUsage(digest, log records.Hash, usage records.Usage) error {
	if a.Review.InForce != digest {
		return records.Refusedf("%s got a new record while the log was read; import it again", a.Name)
	}
	if a.Standing.Usage == nil {
		a.Standing.Usage = map[records.Hash]records.Usage{}
	}
	if earlier := a.Standing.Usage[log]; !usage.To.Before(earlier.To) {
		a.Standing.Usage[log] = usage
	}
	a.Note("%s", usage)
	return nil
}
