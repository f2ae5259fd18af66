package ledger

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"mcpadmit/records"
	"mcpadmit/records/store"
	"mcpadmit/review/internal/admission"
	"mcpadmit/review/internal/phrase"
	"mcpadmit/review/signature"
	"mcpadmit/scoring/detect"
)

// Case loads one server.
func (l *Ledger) Case(name string) (c *admission.Case, err error) {
	err = l.Read(func(tx *store.Tx) error {
		c, err = l.Load(tx, name)
		return err
	})
	return c, err
}

// Facts reads a server's registration, review and record, and derives nothing.
func (l *Ledger) Facts(name string) (facts admission.Facts, err error) {
	err = l.Read(func(tx *store.Tx) error {
		if facts, err = ReadEvidence(tx, name); err == nil {
			readReview(tx, &facts)
		}
		return err
	})
	return facts, err
}

// Load reads a server's facts and derives its case. It writes nothing.
func (l *Ledger) Load(tx *store.Tx, name string) (*admission.Case, error) {
	facts, err := ReadEvidence(tx, name)
	if err != nil {
		return nil, err
	}
	readReview(tx, &facts)
	if l.rewinds {
		if err := rewind(tx, &facts, l.Now()); err != nil {
			return nil, err
		}
	}
	readCode(tx, &facts)
	if facts.WantsBuiltIn() {
		facts.Sandbox = l.InspectSandbox(facts.Server.Launch)
	}
	postponed := l.Analyses.Postponed()
	keys := l.Analyses.PeerKeys(facts.Listing())
	if l.Analyses.Postponed() > postponed {
		return nil, ErrPostponed
	}
	for _, peer := range tx.Peers(name, keys) {
		facts.Peers = append(facts.Peers, detect.Peer{Server: peer.Server, Tool: peer.Tool})
	}
	c, err := admission.Derive(facts, l.Now(), l.Analyses)
	if l.Analyses.Postponed() > postponed {
		return nil, ErrPostponed
	}
	return c, err
}

// ReadEvidence reads the few facts that the index needs.
func ReadEvidence(tx *store.Tx, name string) (admission.Facts, error) {
	server, found := store.Servers.Get(tx, name, "")
	if !found {
		return admission.Facts{}, UnknownServer(name, store.Servers.Names(tx))
	}
	facts := admission.Facts{Server: server, Incidents: store.Incidents.All(tx, name), Collected: optional(store.Collections.Get(tx, name, ""))}
	launch := server.Launch.ID()
	store.Observations.Each(tx, name, func(key string, observation records.Observation) {
		if key == observationKey(launch, observation.Check) {
			facts.Entered = append(facts.Entered, observation)
		}
	})
	return facts, nil
}

func optional[T any](value T, found bool) *T {
	if !found {
		return nil
	}
	return &value
}

// UnknownServer is the error for a name that is not registered.
func UnknownServer(name string, known []string) error {
	similar := slices.DeleteFunc(known, func(other string) bool {
		return !strings.Contains(strings.ToLower(other), strings.ToLower(name))
	})
	if len(similar) > 0 && name != "" {
		return records.Invalidf("no server is named %q; did you mean %s?", name, phrase.Some(similar))
	}
	return records.Invalidf("no server is named %q; `mcpadmit list` shows the servers, and `mcpadmit add` registers one", name)
}

func readReview(tx *store.Tx, f *admission.Facts) {
	name := f.Server.Name
	f.Review, _ = store.Reviews.Get(tx, name, "")
	f.Policy = LoadPolicy(tx)
	f.Marks, f.Rulings = map[records.Hash]records.ReadMark{}, map[records.FindingID]records.Ruling{}
	store.Marks.Each(tx, name, func(key string, mark records.ReadMark) { f.Marks[records.Hash(key)] = mark })
	store.Rulings.Each(tx, name, func(key string, ruling records.Ruling) { f.Rulings[records.FindingID(key)] = ruling })
	f.Examinations = store.Examinations.All(tx, name)
	slices.SortStableFunc(f.Examinations, func(a, b records.Examination) int { return cmp.Compare(a.Evidence.Date, b.Evidence.Date) })
	f.Gateway = optional(store.Gateways.Get(tx, "", admission.GatewayName(f.Review.Decisions.Enforcement)))
	f.LastCheck = optional(store.Checks.Get(tx, name, ""))
	if f.Review.InForce != "" {
		f.Record, f.Standing = loadRecord(tx, name, f.Review.InForce)
	}
	if f.Review.Pending != "" {
		f.Pending, _ = loadRecord(tx, name, f.Review.Pending)
		f.Pending.Status = records.StatusAwaitingSignOff
	}
	f.Snapshots = map[string]*records.Snapshot{}
	for _, context := range f.Server.Contexts {
		if id, found := store.CurrentSnapshots.Get(tx, name, context.Label); found {
			snapshot, _ := tx.Snapshot(name, id)
			f.Snapshots[context.Label] = &snapshot
		}
	}
}

// loadRecord leaves the status to the caller, who knows the time.
func loadRecord(tx *store.Tx, name string, digest records.Hash) (*records.Record, records.Standing) {
	standing, _ := store.Standings.Get(tx, name, string(digest))
	terms := tx.Terms(name, digest)
	return &records.Record{
		SchemaVersion: terms.FormatVersion(), Digest: digest, Terms: terms, Approvals: relabelled(tx, standing.Approvals),
		Triggers: standing.Triggers, Rollout: standing.Rollout, Revocation: standing.Revocation,
	}, standing
}

// relabelled counts a sign-off as verified once its key is trusted, even if that came later.
func relabelled(tx *store.Tx, stored []records.SignOff) []records.SignOff {
	signOffs := slices.Clone(stored)
	for i, signOff := range signOffs {
		if signOff.Signature != "" && signOff.Verification != records.Verified {
			outcome, _ := signature.Check(signOff, TrustedSigners(tx, nil)) // A bad signature stays unverified.
			signOffs[i].Verification = outcome.Verification()
		}
	}
	return signOffs
}

// LoadPolicy gives the stored policy, or the default.
func LoadPolicy(tx *store.Tx) records.Policy {
	if policy, set := store.Policies.Get(tx, "", ""); set {
		return policy
	}
	return records.Policy{MaxExpiryDays: admission.LongestTermDays}
}

// TrustedSigners are the stored signers and those given.
func TrustedSigners(tx *store.Tx, also []records.Signer) []records.Signer {
	return append(store.Signers.All(tx, ""), also...)
}

// RecordInForce reads the approved record without deriving a case.
func RecordInForce(tx *store.Tx, name string) (*records.Record, error) {
	review, found := store.Reviews.Get(tx, name, "")
	switch {
	case !found:
		return nil, UnknownServer(name, store.Servers.Names(tx))
	case review.InForce == "":
		return nil, records.Refusedf("%s is not approved: its status is %s; `mcpadmit show %[1]s` gives the next step", name, review.Status)
	}
	record, _ := loadRecord(tx, name, review.InForce)
	record.Status = records.StatusApproved
	return record, nil
}

// SignedRecords lists a server's records, and the terms that wait for its domain owner.
func SignedRecords(tx *store.Tx, name string, now time.Time) (list []records.Record) {
	review, _ := store.Reviews.Get(tx, name, "")
	var digests []records.Hash
	store.Standings.Each(tx, name, func(key string, standing records.Standing) {
		if digest := records.Hash(key); digest == review.InForce || digest == review.Pending || standing.SupersededBy != "" {
			digests = append(digests, digest)
		}
	})
	for _, digest := range digests {
		record, _ := loadRecord(tx, name, digest)
		switch digest {
		case review.InForce:
			record.Status = admission.RecordStatus(*record, now)
		case review.Pending:
			record.Status = records.StatusAwaitingSignOff
		default:
			record.Status = records.StatusSuperseded
		}
		list = append(list, *record)
	}
	return list
}
