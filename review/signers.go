package review

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"mcpadmit/collect/file"
	"mcpadmit/records"
	"mcpadmit/records/store"
	"mcpadmit/review/internal/files"
	"mcpadmit/review/internal/ledger"
	"mcpadmit/review/internal/lists"
	"mcpadmit/review/internal/trust"
	"mcpadmit/review/signature"
)

// KnownSigner is a trusted key, with what ssh-keygen -l prints for it.
type KnownSigner struct {
	records.Signer `json:",inline"`
	Fingerprint    string `json:"fingerprint"`
}

func withFingerprint(signer records.Signer) KnownSigner {
	fingerprint, _ := signature.Fingerprint(signer.PublicKey) // The key was parsed before it was stored.
	return KnownSigner{signer, fingerprint}
}

func (s KnownSigner) rowKey() string { return strings.ToLower(s.Identity) + " " + s.Fingerprint }

// String names the person, the roles and the key.
func (s KnownSigner) String() string {

	return fmt.Sprintf("%s (%s) %s", s.Identity, strings.Join(lists.Strings(s.Roles), ", "), s.Fingerprint)
}

// signersFor gives the keys in a file, or without one those of the database, if there is one.
func signersFor(options Options, path string) (signers []records.Signer, err error) {
	if path != "" {
		signers, _, err = trust.ReadSigners(path)
		return signers, err
	}
	err = readIfExists(options, func(_ *ledger.Ledger, tx *store.Tx) error {
		signers = ledger.TrustedSigners(tx, nil)
		return nil
	})
	return signers, err
}

// Signers lists who may sign in which role.
func (w *Workbench) Signers() ([]KnownSigner, error) {
	return ledger.Get(w.ledger, func(tx *store.Tx) []KnownSigner {
		return lists.Map(ledger.TrustedSigners(tx, nil), withFingerprint)
	})
}

// AllowedSigners is the list of signers as an allowed_signers file.
func (w *Workbench) AllowedSigners() (file []byte, err error) {
	err = w.ledger.Read(func(tx *store.Tx) error {
		file, err = signature.FormatAllowedSigners(withKeys(tx, ledger.TrustedSigners(tx, nil)))
		return err
	})
	return file, err
}

// AddSigner trusts a key for a person in some roles, beside any that it has. The key is the text
// of a .pub file, its path, or its fingerprint.
func (w *Workbench) AddSigner(identity, key string, roles []records.Role) (added KnownSigner, err error) {
	if len(roles) == 0 {
		return added, records.Invalidf("a key is trusted for a role; pass --role security or --role domain-owner")
	}
	if key, err = readKey(strings.TrimSpace(key)); err != nil {
		return added, err
	}
	added = withFingerprint(records.Signer{Identity: strings.TrimSpace(identity), PublicKey: key})
	entry := w.ledger.LogEntry("", "signers")
	err = w.ledger.Write(entry, func(tx *store.Tx) error {
		if stored, found := store.Signers.Get(tx, "", added.rowKey()); found {
			added.Signer = stored
			if signature.IsFingerprint(stored.PublicKey) {
				added.PublicKey = key
			}
		}
		added.Roles = lists.Union(added.Roles, roles)
		entry.Detail = "trust " + added.String()
		return putSigner(tx, added)
	})
	return added, err
}

func readKey(given string) (string, error) {
	switch {
	case given == "":
		return "", records.Invalidf("no key is given; give its fingerprint, name a .pub file, or give its text")
	case signature.IsFingerprint(given):
		return given, nil
	case strings.HasPrefix(given, "SHA256:"):
		return "", records.Invalidf("%s is not a whole fingerprint; 43 characters follow SHA256:", given)
	case files.IfExists(given) == "" && strings.ContainsAny(given, " \t\n"):
		return signature.ParsePublicKey(given)
	}
	data, err := file.Read(given, file.Settings)
	if err != nil {
		return "", err
	}
	return signature.ParsePublicKey(string(data))
}

// withKeys replaces each fingerprint by its key, if a stored sign-off carries that.
func withKeys(tx *store.Tx, signers []records.Signer) []records.Signer {
	if !slices.ContainsFunc(signers, func(signer records.Signer) bool { return signature.IsFingerprint(signer.PublicKey) }) {
		return signers
	}
	keys := map[string]string{}
	for _, name := range store.Reviews.Names(tx) {
		for _, standing := range store.Standings.All(tx, name) {
			for _, signOff := range standing.Approvals {
				outcome, _ := signature.Check(signOff, nil) // A bad signature gives no key.
				keys[outcome.Fingerprint] = outcome.PublicKey
			}
		}
	}
	for i, signer := range signers {
		signers[i].PublicKey = cmp.Or(keys[signer.PublicKey], signer.PublicKey)
	}
	return signers
}

// SecurityKey is the path of this user's key for signing as security, which is made if there is none.
// It is not the domain owner's, so that two people at one terminal still have two keys.
func SecurityKey() (path, fingerprint string, err error) {
	if path, err = inDataDirectory("security-key"); err != nil {
		return "", "", err
	}
	key, _, err := signature.EnsureKey(path)
	if err != nil {
		return "", "", err
	}
	return path, key.Fingerprint(), nil
}

func putSigner(tx *store.Tx, signer KnownSigner) error {
	if _, err := signature.FormatAllowedSigners([]records.Signer{signer.Signer}); err != nil {
		return err
	}
	store.Signers.Put(tx, "", signer.rowKey(), signer.Signer)
	tx.DropSummaries() // They hold the labels of sign-offs.
	return trust.CheckIdentity(signer.Identity)
}

// ImportSigners trusts the keys of an allowed_signers file, with the roles and dates that it gives.
// Roles, if any are given, narrow the file's. Skipped explains the lines that were not taken.
func (w *Workbench) ImportSigners(path string, roles []records.Role) (added []KnownSigner, skipped []string, err error) {
	signers, skipped, err := trust.ReadSigners(path)
	if err != nil {
		return nil, nil, err
	}
	for _, signer := range signers {
		next := withFingerprint(signer)
		next.Roles = slices.DeleteFunc(slices.Clone(next.Roles), func(role records.Role) bool { return len(roles) > 0 && !slices.Contains(roles, role) })
		at := slices.IndexFunc(added, func(other KnownSigner) bool { return other.rowKey() == next.rowKey() })
		switch {
		case len(next.Roles) == 0:
			skipped = append(skipped, withFingerprint(signer).String()+" is skipped: it is for another role")
		case at < 0:
			added = append(added, next)
		case added[at].ValidAfter.Equal(next.ValidAfter) && added[at].ValidBefore.Equal(next.ValidBefore):
			added[at].Roles = lists.Union(added[at].Roles, next.Roles)
		default:
			skipped = append(skipped, next.String()+" is skipped: an earlier line gives that key other dates")
		}
	}
	entry := w.ledger.LogEntry("", "signers")
	entry.Detail = "trust " + describeSigners(added)
	return added, skipped, w.ledger.Write(entry, func(tx *store.Tx) error {
		for _, signer := range added {
			if err := putSigner(tx, signer); err != nil {
				return err
			}
		}
		return nil
	})
}

// RemoveSigner stops trusting a person's keys, or the key with a fingerprint. Records that they
// signed stay in force until they are revoked.
func (w *Workbench) RemoveSigner(identityOrFingerprint string) (removed []KnownSigner, err error) {
	entry := w.ledger.LogEntry("", "signers")
	err = w.ledger.Write(entry, func(tx *store.Tx) error {
		for _, stored := range ledger.TrustedSigners(tx, nil) {
			if signer := withFingerprint(stored); signer.Fingerprint == identityOrFingerprint || signature.SamePerson(signer.Identity, identityOrFingerprint) {
				store.Signers.Delete(tx, "", signer.rowKey())
				removed = append(removed, signer)
			}
		}
		if len(removed) == 0 {
			return records.Invalidf("no signer has the address or fingerprint %q; `mcpadmit signers` lists them", identityOrFingerprint)
		}
		tx.DropSummaries()
		entry.Detail = "stop trusting " + describeSigners(removed)
		return nil
	})
	return removed, err
}

func describeSigners(signers []KnownSigner) string {
	return strings.Join(lists.Map(signers, KnownSigner.String), "; ")
}
