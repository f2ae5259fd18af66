package admission

import "mcpadmit/records"

// serverInfo is not pinned, so its change voids no reading and no sign-off. Yet the gate serves it.
// A record therefore holds the one that the review began with, or a later one that was read.

func serverInfoOf(snapshot *records.Snapshot) records.Hash {
	info, _ := snapshot.Listing.Find(records.Ref{Kind: records.KindServerInfo})
	return info.SHA256
}

// BringsServerInfo reports whether a new snapshot has another serverInfo than the review began with.
func BringsServerInfo(facts *Facts, snapshot *records.Snapshot) bool {
	for _, earlier := range facts.Snapshots {
		if !earlier.LateServerInfo && serverInfoOf(earlier) == serverInfoOf(snapshot) {
			return false
		}
	}
	return len(facts.Snapshots) > 0 && serverInfoOf(snapshot) != ""
}

// IsLateServerInfo reports whether a text enters the record only if it is read.
func IsLateServerInfo(context ContextReview, text Text) bool {
	return text.Kind == records.KindServerInfo && context.Snapshot.LateServerInfo
}

// withLateServerInfo makes a worksheet stale that was printed before the text arrived.
func withLateServerInfo(basis records.Hash, contexts []ContextReview) records.Hash {
	for _, context := range contexts {
		if context.Snapshot != nil && context.Snapshot.LateServerInfo {
			basis = records.HashValue([]records.Hash{basis, serverInfoOf(context.Snapshot)})
		}
	}
	return basis
}
