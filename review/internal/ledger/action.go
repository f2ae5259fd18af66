package ledger

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"mcpadmit/records"
	"mcpadmit/records/store"
	"mcpadmit/review/internal/admission"
	"mcpadmit/review/internal/phrase"
	"mcpadmit/review/internal/trust"
	"mcpadmit/scoring/detect"
)

// Action is one change to one server, in one transaction.
type Action struct {
	Tx       *store.Tx
	Analyses *admission.Cache
	// Before and Facts are the server as the action found it.
	Before *admission.Case
	Facts  *admission.Facts
	Name   string
	actor  string
	// Server, Review and Standing start as copies of the facts, and are stored afterwards.
	Server   records.Server
	Review   records.Review
	Standing records.Standing
	details  []string
	// alsoTrusted are signers that count for this action, beside the stored ones.
	alsoTrusted []records.Signer
}

// Note adds to the action's entry in the log.
func (a *Action) Note(format string, args ...any) {
	a.details = append(a.details, fmt.Sprintf(format, args...))
}

// Act runs change, then stores what it set off: triggers, voided sign-offs and a reopened review.
// Change can be run more than once, as in Change.
func (l *Ledger) Act(name, verb string, change func(*Action) error) (after *admission.Case, err error) {
	entry := l.LogEntry(name, verb)
	err = l.Change(entry, func(l *Ledger, tx *store.Tx) error {
		after, err = l.ActIn(tx, entry, name, change)
		return err
	})
	if err != nil {
		return nil, err
	}
	return after, nil
}

// ActOnEach runs change on several servers in one transaction, with an entry in the log of each.
func (l *Ledger) ActOnEach(names []string, verb string, change func(*Action) error) error {
	return l.Change(l.LogEntry("", verb), func(l *Ledger, tx *store.Tx) error { return l.actOnEachIn(tx, names, verb, change) })
}

func (l *Ledger) actOnEachIn(tx *store.Tx, names []string, verb string, change func(*Action) error) error {
	for _, name := range names {
		entry := l.LogEntry(name, verb)
		// Going on gathers every server's analyses for one more attempt.
		if _, err := l.ActIn(tx, entry, name, change); err != nil && !errors.Is(err, ErrPostponed) {
			return err
		}
		tx.LogWrites(entry)
	}
	return nil
}

// ErrPostponed ends an attempt of Change that needs an analysis.
var ErrPostponed = errors.New("an analysis was postponed")

// mostAttempts allows for two analyses in a row before a change, one within it and two after it.
const mostAttempts = 8

// Change is a write transaction in which no text is analysed, since that would hold up every other
// writer. An attempt that needs an analysis is rolled back, and repeated once the analysis is done.
func (l *Ledger) Change(entry *records.LogEntry, attempt func(*Ledger, *store.Tx) error) error {
	postponing, detail := *l, entry.Detail
	postponing.Analyses = l.Analyses.Postponing()
	for range mostAttempts {
		entry.Detail = detail
		err := l.Write(entry, func(tx *store.Tx) error {
			err := attempt(&postponing, tx)
			if postponing.Analyses.Postponed() > 0 {
				return ErrPostponed
			}
			return err
		})
		if !errors.Is(err, ErrPostponed) {
			return err
		}
		postponing.Analyses.CatchUp()
	}
	// Other processes keep changing the text, so only holding them off can end this.
	entry.Detail = detail
	return l.Write(entry, func(tx *store.Tx) error { return attempt(l, tx) })
}

// ActIn is Act within a transaction that is already open.
func (l *Ledger) ActIn(tx *store.Tx, entry *records.LogEntry, name string, change func(*Action) error) (*admission.Case, error) {
	before, err := l.Load(tx, name)
	if err != nil {
		return nil, err
	}
	a := &Action{
		Tx: tx, Analyses: l.Analyses, Before: before, Facts: admission.FactsOf(before), Name: name, actor: entry.Actor,
		Server: clone(before.Server), Review: clone(before.Review), Standing: clone(admission.FactsOf(before).Standing),
	}
	a.noteConsequences(before)
	a.Review.Code = admission.CompleteCode(admission.CodeOf(before), a.Review.Code)
	if err := change(a); err != nil {
		return nil, err
	}
	// A review that was just signed or rejected has no seal yet.
	if a.Review.Status != records.StatusDraft && a.Review.Seal == "" {
		a.Review.Seal = a.fingerprint()
	}
	a.save(a.Server, a.Review, a.Standing)
	after, err := l.Load(tx, name)
	if err != nil {
		return nil, err
	}
	a.noteConsequences(after)
	if followCode(&after.Review, after) {
		a.save(after.Server, after.Review, admission.FactsOf(after).Standing)
		if after, err = l.Load(tx, name); err != nil {
			return nil, err
		}
		a.noteConsequences(after)
	}
	a.save(after.Server, after.Review, admission.FactsOf(after).Standing)
	if listing := admission.FactsOf(after).Listing(); admission.ListingKey(listing) != admission.ListingKey(a.Facts.Listing()) {
		l.indexNames(tx, name, listing)
	}
	PutSummary(tx, admission.Summarize(after))
	entry.Detail = strings.Join(slices.DeleteFunc(append([]string{entry.Detail}, a.details...), phrase.Blank), "; ")
	return after, nil
}

func (a *Action) save(server records.Server, review records.Review, standing records.Standing) {
	store.Servers.Put(a.Tx, a.Name, "", server)
	store.Reviews.Put(a.Tx, a.Name, "", review)
	if review.InForce != "" {
		store.Standings.Put(a.Tx, a.Name, string(review.InForce), standing)
	}
}

func (a *Action) noteConsequences(c *admission.Case) {
	raised, void := admission.Unstored(c)
	if len(raised) > 0 {
		a.Note("needs re-review: %s", admission.DescribeTriggers(raised))
	}
	if void != "" {
		a.Note("%s", voided(void))
	}
}

// voided is what the log says of a void sign-off. Rewinding looks for it, so it must not change.
func voided(digest records.Hash) string { return "the sign-off of " + digest.Short() + " is void" }

// clone copies a stored fact through its JSON, which holds all of it.
func clone[T records.Server | records.Review | records.Standing | records.Decisions](fact T) (copied T) {
	encoded, err := records.EncodeLine(fact)
	if err == nil {
		err = records.Decode(encoded, &copied)
	}
	if err != nil {
		panic(fmt.Sprintf("copying a %T: %v", fact, err))
	}
	return copied
}

// fingerprint is that of the server as the action has changed it so far.
func (a *Action) fingerprint() records.Hash {
	facts := admission.Facts{Server: a.Server}
	readReview(a.Tx, &facts)
	facts.Review, facts.Standing = a.Review, a.Standing
	return facts.Fingerprint()
}

func (a *Action) reopen() { admission.Reopen(&a.Review, a.Before.Record, a.Before.Policy, a.Before.At) }

// Stated runs an action for which a named person must give a reason.
func (l *Ledger) Stated(name, verb, reason string, change func(*Action, *records.Statement) error) (*admission.Case, error) {
	if phrase.Blank(reason) {
		return nil, records.Invalidf("a reason is needed; give one with --reason")
	}
	if err := trust.CheckIdentity(l.Actor()); err != nil {
		return nil, err
	}
	return l.Act(name, verb, func(a *Action) error {
		a.Note("%s", reason)
		return change(a, l.Statement(reason))
	})
}

// indexNames lets other servers' scans find this one's tools.
func (l *Ledger) indexNames(tx *store.Tx, server string, listing records.Listing) {
	var names []store.ToolName
	for _, tool := range listing.Of(records.KindTool) {
		names = append(names, store.ToolName{Key: detect.NameKey(tool.Name), Tool: tool.Name})
	}
	tx.IndexNames(server, names, l.Analyses.PeerKeys(listing))
}
