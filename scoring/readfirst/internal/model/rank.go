package model

import (
	"cmp"
	"runtime"
	"slices"
	"sync"

	"mcpadmit/records"
)

// Best is the highest-scoring sentence of one definition.
type Best struct {
	// Definition indexes the listing.
	Definition int
	Path, Text string
	Start, End int
	Score      float64
	topic      []Feature
}

const (
	// definitionsPerWorker is the least work that is worth a goroutine.
	definitionsPerWorker = 256
	// offTopic is added to the score of a sentence whose words the rest of the server never uses.
	offTopic = 4
)

// Rank gives each definition's best sentence, best first. It passes over the sentences that the
// definition of the same name had in an earlier listing, and over a definition with no other.
func (w Weights) Rank(listing, earlier records.Listing) []Best {
	before := make(map[records.Ref]records.Definition, len(earlier))
	for _, definition := range earlier {
		before[definition.Ref] = definition
	}
	all, words := make([]Best, len(listing)), new(vocabulary)
	workers := max(1, min(runtime.GOMAXPROCS(0), len(listing)/definitionsPerWorker))
	var group sync.WaitGroup
	for worker := range workers {
		group.Go(func() {
			search := search{weights: w, words: words}
			for i := worker; i < len(listing); i += workers {
				all[i] = search.best(i, listing[i], before[listing[i].Ref])
			}
		})
	}
	group.Wait()
	all = slices.DeleteFunc(all, func(best Best) bool { return best.Text == "" })
	for i := range all {
		all[i].Score += offTopic * words.foreignShare(all[i].topic)
	}
	slices.SortFunc(all, func(a, b Best) int { return cmp.Or(cmp.Compare(b.Score, a.Score), a.Definition-b.Definition) })

	// A sentence that many tools share would fill every place, so its repeats go last.
	var firsts, repeats []Best
	seen := map[string]bool{}
	for _, best := range all {
		if seen[best.Text] {
			repeats = append(repeats, best)
		} else {
			firsts = append(firsts, best)
		}
		seen[best.Text] = true
	}
	return append(firsts, repeats...)
}

// search is the state of one worker.
type search struct {
	weights Weights
	words   *vocabulary
	reader  Reader
}

func (s *search) best(index int, definition, earlier records.Definition) Best {
	unchanged, known := earlier.SHA256 == definition.SHA256, map[string]bool{}
	if earlier.Kind != "" && !unchanged {
		s.reader.Read(earlier, func(sentence Sentence) { known[sentence.Text()] = true })
	}
	best := Best{Definition: index}
	s.reader.Read(definition, func(sentence Sentence) {
		s.words.add(index, sentence.topic)
		score := s.weights.Score(sentence.Features)
		if (best.Text == "" || score > best.Score) && !unchanged && !known[sentence.Text()] {
			best = Best{
				Definition: index, Path: sentence.Fields.Path(sentence.Field), Text: sentence.Text(),
				Start: sentence.Start, End: sentence.End, Score: score, topic: append(best.topic[:0], sentence.topic...),
			}
		}
	})
	return best
}
