package monitor

import (
	"fmt"
	"path/filepath"
	"testing"
	"time"

	"mcpadmit/review/internal/ledger"

	"pgregory.net/rapid"

	"mcpadmit/records/seeded"
)

func TestNoCheckComesLaterThanTheRecordStates(t *testing.T) {
	seeded.Check(t, func(t *rapid.T) {
		last := time.Unix(1_800_000_000, 0)
		server := watched{
			every:    time.Duration(rapid.Int64Range(1, 365*24*3600).Draw(t, "seconds")) * time.Second,
			failures: rapid.IntRange(0, 200).Draw(t, "failures"), checkedAt: last, expiresAt: last.AddDate(2, 0, 0), jitter: newJitter(),
		}
		least, most := server.every/10*9, server.every
		if server.failures > 0 {
			least, most = min(server.every, firstRetry)/10*9, max(server.every, longestBackoff)
		}
		if wait := server.nextCheck().Sub(last); wait < least || wait > most {
			t.Fatalf("it waits %s, want %s to %s", wait, least, most)
		}
	})
}

// BenchmarkIdleWatch times one pulse of a monitor with 10,000 records of which none is due: as it
// usually is, and after a change has made it go through them all.
func BenchmarkIdleWatch(b *testing.B) {
	opened, err := ledger.Open(filepath.Join(b.TempDir(), "mcpadmit.db"), nil, time.Now)
	if err != nil {
		b.Fatal(err)
	}
	const day = 24 * time.Hour
	m := watcher{Monitor: Monitor{Ledger: opened}, servers: map[string]*watched{}}
	for i := range 10_000 {
		m.servers[fmt.Sprint(i)] = &watched{every: day, jitter: newJitter(), checkedAt: m.Now(), expiresAt: m.Now().Add(90 * day)}
	}
	for name, woken := range map[string]bool{"quiet": false, "woken": true} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				if err := m.catchUp(); err != nil {
					b.Fatal(err)
				}
				if woken {
					m.wake = time.Time{}
				}
				m.enqueue()
			}
		})
	}
}
