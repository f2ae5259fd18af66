package dialog

import (
	"os"
	"path/filepath"
	"strings"
	"unicode/utf8"
)

// ExpandPath expands the ~ that a shell would have.
func ExpandPath(typed string) string {
	if home, err := os.UserHomeDir(); err == nil && strings.HasPrefix(typed, "~/") {
		return filepath.Join(home, typed[2:])
	}
	return typed
}

// Paths offers the files and folders that start with what was typed, unless it names one already.
func Paths(typed string) (offers []string) {
	folder, start := filepath.Split(typed)
	if _, err := os.Lstat(ExpandPath(typed)); typed == "" || err == nil && start != "" {
		return nil
	}
	entries, _ := os.ReadDir(filepath.Clean(ExpandPath(folder))) // A folder that cannot be read has nothing to offer.
	for _, entry := range entries {
		name := entry.Name()
		if !strings.HasPrefix(name, start) || start == "" && name[0] == '.' {
			continue
		}
		if entry.IsDir() {
			name += string(filepath.Separator)
		}
		offers = append(offers, folder+name)
	}
	return offers
}

// Word offers one word.
func Word(word string) func(string) []string {
	return func(typed string) []string {
		if !strings.HasPrefix(word, typed) {
			return nil
		}
		return []string{word}
	}
}

// complete extends the value as far as all offers agree, or else lists them once. It is false
// when it has nothing to add.
func (f *Field) complete() bool {
	if f.Complete == nil || f.Proposed {
		return false
	}
	offers, listed := f.Complete(f.Value), f.offers != nil
	if len(offers) == 0 {
		return false
	}
	shared := offers[0]
	for _, offer := range offers {
		for !strings.HasPrefix(offer, shared) {
			_, size := utf8.DecodeLastRuneInString(shared)
			shared = shared[:len(shared)-size]
		}
	}
	grew := shared != f.Value
	f.set(shared)
	if len(offers) > 1 && (grew || !listed) {
		for _, offer := range offers {
			f.offers = append(f.offers, filepath.Base(offer))
		}
	}
	return grew || f.offers != nil
}
