package store

import (
	"fmt"

	"github.com/go-json-experiment/json"

	"mcpadmit/records"
)

func (tx *Tx) putBlob(body []byte) records.Hash {
	hash := records.HashOf(body)
	if body == nil {
		body = []byte{}
	}
	tx.exec("INSERT OR IGNORE INTO blobs VALUES (?, ?)", string(hash), body)
	return hash
}

// blob never returns bytes that are not those of the hash.
func (tx *Tx) blob(hash records.Hash) []byte {
	var body []byte
	if !tx.row("SELECT body FROM blobs WHERE sha256 = ?", []any{string(hash)}, &body) || records.HashOf(body) != hash {
		tx.fail(fmt.Errorf("the text with hash %s is %w", hash, errAltered))
	}
	return body
}

// manifestEntry stands for a definition in a stored listing.
type manifestEntry struct {
	records.Ref `json:",inline"`
	SHA256      records.Hash `json:"sha256"`
}

func (tx *Tx) putListing(listing records.Listing) records.Hash {
	manifest := make([]manifestEntry, len(listing))
	for i, definition := range listing {
		manifest[i] = manifestEntry{definition.Ref, definition.SHA256}
	}
	encoded, err := json.Marshal(manifest)
	tx.fail(err)
	hash, known := records.HashOf(encoded), 0
	if !tx.row("SELECT 1 FROM blobs WHERE sha256 = ?", []any{string(hash)}, &known) {
		for _, definition := range listing {
			tx.putBlob([]byte(definition.Body))
		}
		tx.putBlob(encoded)
	}
	return hash
}

// listing gives a value that callers share and must not change.
func (tx *Tx) listing(hash records.Hash) records.Listing {
	if listing, cached := tx.store.listings.Get(hash); cached {
		return listing
	}
	manifest := tx.manifest(hash)
	listing := make(records.Listing, len(manifest))
	for i, entry := range manifest {
		listing[i] = records.Definition{Ref: entry.Ref, SHA256: entry.SHA256, Body: string(tx.blob(entry.SHA256))}
	}
	if tx.err == nil {
		tx.store.listings.Add(hash, listing)
	}
	return listing
}

func (tx *Tx) manifest(hash records.Hash) (manifest []manifestEntry) {
	tx.fail(json.Unmarshal(tx.blob(hash), &manifest))
	return manifest
}
