package index

import (
	"maps"
	"slices"
	"time"

	"mcpadmit/records"
)

// Current returns the observation that counts for each check, whatever method the check belongs
// to, sorted by check. That is the newest one not dated after at; of two equally new, the later in
// the list. If it is stale the check has none: older evidence never comes back.
func Current(observations []records.Observation, at time.Time) []records.Observation {
	newest := make(map[records.CheckID]*records.Observation, len(observations))
	for i := range observations {
		if observation := &observations[i]; supersedes(observation, newest[observation.Check], at) {
			newest[observation.Check] = observation
		}
	}
	current := make([]records.Observation, 0, len(newest))
	for _, check := range slices.Sorted(maps.Keys(newest)) {
		if lapse(newest[check], at) == "" {
			current = append(current, *newest[check])
		}
	}
	return current
}

// Combine joins what collectors found with what reviewers entered. It leaves out a collector's
// unknown on a check that a reviewer has answered: the newest observation counts, so a run with
// no network, or a page that matches no rule, would otherwise erase the answer.
func Combine(collected, entered []records.Observation) []records.Observation {
	answered := make(map[records.CheckID]bool, len(entered))
	for _, entry := range entered {
		answered[entry.Check] = true
	}
	combined := make([]records.Observation, 0, len(collected)+len(entered))
	for _, observation := range collected {
		if observation.State != records.StateUnknown || !answered[observation.Check] {
			combined = append(combined, observation)
		}
	}
	return append(combined, entered...)
}

// supersedes reports whether next takes the place of held. Evidence from the future is held only
// for want of any other, so that a result can say why it does not count.
func supersedes(next, held *records.Observation, at time.Time) bool {
	switch {
	case held == nil || held.ObservedAt.After(at):
		return true
	case next.ObservedAt.After(at):
		return false
	}
	return !next.ObservedAt.Before(held.ObservedAt)
}

// FreshUntil is the last moment at which an observation counts.
func FreshUntil(observation *records.Observation) time.Time {
	switch {
	case observation.Check == CheckAdvisories:
		return observation.ObservedAt.Add(advisoryWindow)
	case observation.Origin == records.OriginReviewer:
		return observation.ObservedAt.Add(reviewerWindow)
	}
	return observation.ObservedAt.Add(collectedWindow)
}

// lapse says why an observation does not count at a time, or "" if it does.
func lapse(observation *records.Observation, at time.Time) Reason {
	switch {
	case observation.ObservedAt.IsZero():
		return ReasonUndated
	case observation.ObservedAt.After(at):
		return ReasonFuture
	case at.After(FreshUntil(observation)):
		return ReasonStale
	}
	return ""
}
