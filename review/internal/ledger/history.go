package ledger

import (
	"slices"
	"strings"

	"mcpadmit/records"
	"mcpadmit/records/store"
	"mcpadmit/review/internal/admission"
)

// History lists the records that a server has had in force, oldest first. They have no status,
// and only the outline of their terms.
func History(tx *store.Tx, name string) (history []records.Record) {
	standings := map[records.Hash]records.Standing{}
	replaces := map[records.Hash]records.Hash{}
	store.Standings.Each(tx, name, func(key string, standing records.Standing) {
		standings[records.Hash(key)] = standing
		if standing.SupersededBy != "" {
			replaces[standing.SupersededBy] = records.Hash(key)
		}
	})
	if len(standings) == 0 {
		return nil
	}
	review, _ := store.Reviews.Get(tx, name, "")
	for digest := review.InForce; digest != "" && len(history) < len(standings); digest = replaces[digest] {
		standing := standings[digest]
		history = append(history, records.Record{
			Digest: digest, Terms: tx.Outline(name, digest), Approvals: relabelled(tx, standing.Approvals), Revocation: standing.Revocation,
		})
	}
	slices.Reverse(history)
	return history
}

// findDigest completes the digest of one of a server's records.
func findDigest(tx *store.Tx, name, prefix string) (records.Hash, error) {
	if _, err := ReadEvidence(tx, name); err != nil {
		return "", err
	}
	const shortest = 8
	wanted := admission.HexDigits(prefix)
	found := slices.DeleteFunc(History(tx, name), func(past records.Record) bool { return !strings.HasPrefix(string(past.Digest), wanted) })
	switch {
	case len(wanted) < shortest || len(found) > 1:
		return "", records.Invalidf("%q is too short to name one record; give %d or more digits of its digest", prefix, shortest)
	case len(found) == 0:
		return "", records.Invalidf("%s never had a record with the digest %q; `mcpadmit report` lists every record", name, prefix)
	}
	return found[0].Digest, nil
}
