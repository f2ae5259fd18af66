package records

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"mcpadmit/records/safe"
)

// Hash is a SHA-256 in lower-case hex.
type Hash string

// HashOf hashes bytes as they are.
func HashOf(data []byte) Hash {
	sum := sha256.Sum256(data)
	return Hash(hex.EncodeToString(sum[:]))
}

// Short is a label for people. Comparisons use the whole hash.
func (h Hash) Short() string { return string(h[:min(len(h), 8)]) }

// HashValue hashes the canonical JSON of one of the project's own types.
// It panics if the type cannot be encoded, which no input can cause.
func HashValue[T any](value T) Hash {
	encoded, err := json.Marshal(value, encodeOptions)
	if err == nil {
		encoded, err = canonicalWithin(encoded, 2*MaxNesting)
	}
	if err != nil {
		panic(fmt.Sprintf("hashing a %T: %v", value, err))
	}
	return HashOf(encoded)
}

// Invalid UTF-8 in a note or in stderr becomes U+FFFD; definitions never hold any.
var encodeOptions = json.JoinOptions(json.Deterministic(true), jsontext.AllowInvalidUTF8(true))

// Encode writes value as indented JSON with a final line break. The same value gives the same
// bytes, and hidden characters are escaped.
func Encode[T any](value T) ([]byte, error) {
	encoded, err := json.Marshal(value, encodeOptions, jsontext.WithIndent("  "))
	return append(safe.JSON(encoded), '\n'), err
}

// EncodeLine is Encode on one line.
func EncodeLine[T any](value T) ([]byte, error) {
	encoded, err := json.Marshal(value, encodeOptions)
	return append(safe.JSON(encoded), '\n'), err
}

// RawJSON is a JSON value that is kept as text.
type RawJSON string

// MarshalJSON writes the value itself.
func (r RawJSON) MarshalJSON() ([]byte, error) {
	if r == "" {
		return []byte("null"), nil
	}
	return []byte(r), nil
}

// UnmarshalJSON keeps the value's canonical form.
func (r *RawJSON) UnmarshalJSON(value []byte) error {
	if string(value) == "null" {
		*r = ""
		return nil
	}
	canonical, err := Canonical(value)
	*r = RawJSON(canonical)
	return err
}
