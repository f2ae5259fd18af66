package align

import (
	"bytes"
	"crypto/sha256"
	"hash/crc32"
	"path"
	"slices"
	"unicode"
)

// File is a file that only one of two releases has.
type File struct {
	Path string
	Data []byte
}

const (
	sketchSize = 128
	// shortestWord leaves out a minifier's names.
	shortestWord = 4
	// commonest is the number of files above which a word tells nothing about them.
	commonest = 32
)

// Renamed pairs removed files with the added files of the same extension that are most like them,
// and returns the added file for each removed one. Likeness is the share of words in common,
// estimated by Broder's MinHash.
func Renamed(removed, added []File) map[int]int {
	if len(removed) == 0 || len(added) == 0 {
		return nil
	}
	type feature struct {
		extension string
		hash      uint32
	}
	holders := map[feature][]int{}
	sizes, digests := make([]int, len(removed)), make([][sha256.Size]byte, len(removed))
	for i, file := range removed {
		digests[i] = sha256.Sum256(file.Data)
		for _, hash := range sketch(file.Data) {
			key := feature{path.Ext(file.Path), hash}
			holders[key] = append(holders[key], i)
			sizes[i]++
		}
	}
	votes := map[Pair]int{}
	for j, file := range added {
		hashes, digest, shared := sketch(file.Data), sha256.Sum256(file.Data), map[int]int{}
		for _, hash := range hashes {
			if files := holders[feature{path.Ext(file.Path), hash}]; len(files) <= commonest {
				for _, i := range files {
					shared[i]++
				}
			}
		}
		for i, count := range shared {
			percent := 100 * count / max(sizes[i], len(hashes))
			if digests[i] == digest {
				percent = 200
			}
			if percent >= 40 {
				votes[Pair{i, j}] = percent<<8 + min(commonPrefix(removed[i].Path, file.Path), 255)
			}
		}
	}
	return elect(votes)
}

// sketch returns the lowest hashes of a file's words, and a hash of all of it.
func sketch(data []byte) []uint32 {
	var hashes []uint32
	for word := range bytes.FieldsFuncSeq(data, func(r rune) bool { return !unicode.IsLetter(r) }) {
		if len(word) >= shortestWord {
			hashes = append(hashes, crc32.ChecksumIEEE(word))
		}
	}
	slices.Sort(hashes)
	hashes = slices.Compact(hashes)
	return append(hashes[:min(len(hashes), sketchSize)], crc32.ChecksumIEEE(data))
}

func commonPrefix(a, b string) (length int) {
	for length < min(len(a), len(b)) && a[length] == b[length] {
		length++
	}
	return length
}
