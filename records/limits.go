package records

import "time"

// Past these limits a listing is refused.
const (
	MaxListingBytes = 64 << 20
	MaxTools        = 20_000
	MaxPages        = 1_000
	MaxNesting      = 200
)

// DefaultSettle is how long a capture waits for a server that announces changes to finish its lists.
const DefaultSettle = time.Second

// ListingTimeouts is how many waits for a reply a whole listing may take.
const ListingTimeouts = 10

// The default waits for a reply. A local server's first one may include a download.
const (
	ReplyTimeout      = 30 * time.Second
	FirstReplyTimeout = 120 * time.Second
)
