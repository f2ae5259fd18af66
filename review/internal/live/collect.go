package live

import (
	"cmp"
	"context"
	"time"

	"mcpadmit/collect/evidence"
	"mcpadmit/records"
	"mcpadmit/review/internal/admission"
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
	return c.collect(ctx, server, options.Timeout, evidence.Options{Only: only, Progress: options.Progress})
}

// CollectForReview is Collect for the launch under review, which it compares with the approved one.
func (c Client) CollectForReview(
	ctx context.Context, under *admission.Case, options CollectOptions, only ...records.Collector,
) (records.Collection, error) {
	run := evidence.Options{Only: only, Progress: options.Progress, Approved: admission.ApprovedVersion(under)}
	return c.collect(ctx, under.Server, options.Timeout, run)
}

func (c Client) collect(
	ctx context.Context, server records.Server, timeout time.Duration, run evidence.Options,
) (records.Collection, error) {
	config, err := c.Services()
	if err != nil {
		return records.Collection{}, err
	}
	config.Timeout, run.Now = cmp.Or(timeout, config.Timeout), c.Ledger.Now()
	collection := evidence.Collect(ctx, server, config, run)
	err = c.addDependencies(ctx, server, config, &collection)
	return collection, cmp.Or(ctx.Err(), err)
}
