package model

import "sync/atomic"

// vocabulary knows, by hash, which words more than one definition of a server uses. It is safe
// for concurrent use, and the order of additions does not matter.
type vocabulary [1 << 13]atomic.Int32

// Besides these two, a slot holds one more than the index of the only definition with the word.
const unused, shared = 0, -1

func (v *vocabulary) add(definition int, words []Feature) {
	owner := int32(definition + 1)
	for _, word := range words {
		slot := &v[int(word)%len(v)]
		if held := slot.Load(); held == owner || held == shared {
			continue
		}
		if !slot.CompareAndSwap(unused, owner) {
			slot.Store(shared)
		}
	}
}

// foreignShare is the share of the words that no other definition has. A few words prove little,
// so their share is drawn toward zero.
func (v *vocabulary) foreignShare(words []Feature) float64 {
	foreign := 0
	for _, word := range words {
		if v[int(word)%len(v)].Load() != shared {
			foreign++
		}
	}
	return float64(foreign) / float64(len(words)+2)
}
