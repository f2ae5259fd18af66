package store

import (
	"fmt"
	"slices"
	"time"

	"mcpadmit/records"
)

type storedSnapshot struct {
	Snapshot records.Snapshot `json:"snapshot"`
	Listing  records.Hash     `json:"listing"`
	Replies  []storedReply    `json:"replies"`
}

type storedReply struct {
	Method records.Method `json:"method"`
	Result records.Hash   `json:"result"`
}

func snapshotKey(id int) string { return fmt.Sprintf("%09d", id) }

// AddSnapshot stores a snapshot with its raw replies, and returns the ID that it was given.
func (tx *Tx) AddSnapshot(server string, snapshot records.Snapshot) int {
	snapshot.ID = tx.NewestSnapshot(server) + 1
	stored := storedSnapshot{Snapshot: snapshot, Listing: tx.putListing(snapshot.Listing)}
	for _, reply := range snapshot.Replies {
		stored.Replies = append(stored.Replies, storedReply{reply.Method, tx.putBlob(reply.Result)})
	}
	snapshots.Put(tx, server, snapshotKey(snapshot.ID), stored)
	return snapshot.ID
}

// NewestSnapshot is the highest ID of a server's snapshots, or 0.
func (tx *Tx) NewestSnapshot(server string) (id int) {
	tx.row("SELECT CAST(key AS INTEGER) FROM snapshots WHERE server = ? ORDER BY key DESC LIMIT 1", []any{server}, &id)
	return id
}

// Snapshot reads a snapshot with its listing and without its raw replies.
func (tx *Tx) Snapshot(server string, id int) (records.Snapshot, bool) {
	stored, found := snapshots.Get(tx, server, snapshotKey(id))
	if found {
		stored.Snapshot.Listing = tx.listing(stored.Listing)
	}
	return stored.Snapshot, found
}

// Replies reads the bytes that the server sent for a snapshot.
func (tx *Tx) Replies(server string, id int) (replies []records.Reply) {
	stored, _ := snapshots.Get(tx, server, snapshotKey(id))
	for _, reply := range stored.Replies {
		replies = append(replies, records.Reply{Method: reply.Method, Result: tx.blob(reply.Result)})
	}
	return replies
}

// SnapshotHistory lists a server's snapshots, oldest first, without their listings.
func (tx *Tx) SnapshotHistory(server string) (history []records.Snapshot) {
	snapshots.Each(tx, server, func(_ string, stored storedSnapshot) { history = append(history, stored.Snapshot) })
	return history
}

type storedTerms struct {
	Terms records.Terms `json:"terms"`
	// Listings holds the definitions of each of Terms.Snapshots.
	Listings []records.Hash `json:"listings"`
}

// AddTerms stores terms under their digest, which it returns.
func (tx *Tx) AddTerms(value records.Terms) records.Hash {
	digest := value.ComputeDigest()
	if _, known := terms.Get(tx, value.Server, string(digest)); known {
		return digest
	}
	stored := storedTerms{Terms: value}
	stored.Terms.Snapshots = slices.Clone(value.Snapshots)
	for i, context := range value.Snapshots {
		stored.Listings = append(stored.Listings, tx.putListing(context.Definitions))
		stored.Terms.Snapshots[i].Definitions = nil
	}
	terms.Put(tx, value.Server, string(digest), stored)
	return digest
}

// Terms reads the terms with a digest that the caller knows to be stored.
func (tx *Tx) Terms(server string, digest records.Hash) records.Terms {
	stored, found := terms.Get(tx, server, string(digest))
	if !found || len(stored.Listings) != len(stored.Terms.Snapshots) {
		tx.fail(fmt.Errorf("record %s of %q is %w", digest.Short(), server, errAltered))
		return records.Terms{}
	}
	for i, listing := range stored.Listings {
		stored.Terms.Snapshots[i].Definitions = tx.listing(listing)
	}
	return stored.Terms
}

// Outline is Terms with only what a register shows, which is far quicker to read.
func (tx *Tx) Outline(server string, digest records.Hash) records.Terms {
	stored, _ := Table[storedOutline](terms).Get(tx, server, string(digest))
	t := stored.Terms
	return records.Terms{
		Server: server, Launch: t.Launch, Purpose: t.Purpose, Gaps: t.Gaps, Enforcement: t.Enforcement, ExpiresAt: t.ExpiresAt,
	}
}

type storedOutline struct {
	Terms struct {
		Launch      records.Launch      `json:"launch"`
		Purpose     string              `json:"purpose"`
		Gaps        records.Gaps        `json:"gaps"`
		Enforcement records.Enforcement `json:"enforcement"`
		ExpiresAt   time.Time           `json:"expiresAt"`
	} `json:"terms"`
}
