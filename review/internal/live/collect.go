package live

import (
	"cmp"
	"context"
	"time"

	"mcpadmit/collect/evidence"
	"mcpadmit/records"
)

// CollectOptions varies one run of the collectors.
type CollectOptions struct {
	// Timeout is the wait for each reply, or 0 for the default.
	Timeout time.Duration
	// Progress is called as each collector ends. It may be nil.
	Progress func(run records.CollectorRun, done, total int)
}

// Collect runs every collector, or only those named.
func (c Client) Collect(ctx context.Context, server records.Server, options CollectOptions, only ...records.Collector) (records.Collection, error) {
	config, err := c.Services()
	if err != nil {
		return records.Collection{}, err
	}
	config.Timeout = cmp.Or(options.Timeout, config.Timeout)
	collection := evidence.Collect(ctx, server, config, evidence.Options{Now: c.Ledger.Now(), Only: only, Progress: options.Progress})
	return collection, ctx.Err()
}
