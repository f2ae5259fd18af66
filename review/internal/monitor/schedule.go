package monitor

import (
	"context"
	"math/rand/v2"
	"time"

	"mcpadmit/records"
	"mcpadmit/review/internal/admission"
)

const (
	advisoryInterval = time.Hour
	firstRetry       = time.Minute
	// longestBackoff bounds the wait after failures, unless the record's own interval is longer.
	longestBackoff = 15 * time.Minute
	// The gap between the checks that notices cause doubles, within these bounds, while notices keep coming.
	shortestNoticeGap, longestNoticeGap = time.Second, 5 * time.Minute
)

// watched is the schedule of one record. A server's ttlMs has no part in it.
type watched struct {
	name      string
	digest    records.Hash
	every     time.Duration
	expiresAt time.Time
	// jitter is the share of an interval that is waited. It is never above 1, so the delay that the
	// record states holds.
	jitter float64
	// checkedAt is zero for a record that was never checked, which is due at once.
	checkedAt, advisoriesAt, notBefore time.Time
	failures, triggers                 int
	hasPackage, busy, dropped          bool
	// announced is the last that was said of its expiry.
	announced EventKind

	noticed       bool
	noticeCheckAt time.Time
	noticeGap     time.Duration
	stopListening context.CancelFunc
}

func newWatched(s admission.Summary) *watched {
	return &watched{
		name: s.Name, digest: s.Detail.Digest, every: time.Duration(s.Every), expiresAt: s.ExpiresAt, jitter: newJitter(), hasPackage: true,
	}
}

func newJitter() float64 { return 0.9 + 0.1*rand.Float64() }

func (s *watched) drop() {
	s.dropped = true
	if s.stopListening != nil {
		s.stopListening()
	}
}

func earliest(a, b time.Time) time.Time {
	if a.Before(b) {
		return a
	}
	return b
}

func (s *watched) after(last time.Time, wait time.Duration) time.Time {
	return last.Add(time.Duration(float64(wait) * s.jitter))
}

// interval after a failure starts at a minute or less, and doubles.
func (s *watched) interval() time.Duration {
	if s.failures == 0 {
		return s.every
	}
	const doublings = 20
	return min(min(s.every, firstRetry)<<min(s.failures-1, doublings), max(s.every, min(8*s.every, longestBackoff)))
}

func (s *watched) nextCheck() time.Time {
	next := s.after(s.checkedAt, s.interval())
	if s.checkedAt.Before(s.expiresAt) {
		next = earliest(next, s.expiresAt)
	}
	if s.noticed {
		next = earliest(next, s.noticeCheckAt.Add(s.noticeGap))
	}
	return next
}

func (s *watched) nextLook() time.Time {
	if !s.hasPackage {
		return s.nextCheck()
	}
	return earliest(s.nextCheck(), latest(s.notBefore, s.after(latest(s.advisoriesAt, s.checkedAt), advisoryInterval)))
}

// begin notes the start of a check, or of a search for advisories. A notice that arrives during a
// check calls for another.
func (s *watched) begin(now time.Time, whole bool) {
	s.advisoriesAt = now
	if !whole {
		return
	}
	if s.noticed {
		if now.Sub(s.noticeCheckAt) > 2*longestNoticeGap {
			s.noticeGap = 0
		}
		s.noticed, s.noticeCheckAt = false, now
		s.noticeGap = min(max(2*s.noticeGap, shortestNoticeGap), longestNoticeGap)
	}
	s.checkedAt, s.jitter = now, newJitter()
}

// expiryNews is what has not yet been said of the record's end, or "".
func (s *watched) expiryNews(now time.Time) EventKind {
	news := EventExpired
	if now.Before(s.expiresAt) {
		news = EventExpiring
	}
	if !admission.IsExpiring(s.expiresAt, now) || news == s.announced {
		return ""
	}
	s.announced = news
	return news
}

func (s *watched) nextExpiryNews() time.Time {
	switch s.announced {
	case "":
		return s.expiresAt.Add(-admission.ExpiryWarning)
	case EventExpiring:
		return s.expiresAt
	default:
		return s.expiresAt.AddDate(100, 0, 0)
	}
}

// forgetTimes makes a check due at once, after the clock was set back.
func (s *watched) forgetTimes() {
	s.checkedAt, s.advisoriesAt, s.notBefore, s.noticeCheckAt = time.Time{}, time.Time{}, time.Time{}, time.Time{}
}
