package review

import (
	"context"

	"mcpadmit/review/internal/monitor"
)

// Monitored lists the servers that have a record which was not revoked.
func (w *Workbench) Monitored() (names []string, err error) {
	summaries, err := w.ledger.Summaries(false)
	for _, s := range summaries {
		if s.Monitored() {
			names = append(names, s.Name)
		}
	}
	return names, err
}

// Check looks for reasons to review an approved server again. A server that cannot be listed
// gives a failed result; the error is for a wrong request, a cancelled one, or storage.
func (w *Workbench) Check(ctx context.Context, name string, checking Checking) (Checked, error) {
	return w.monitor().Check(ctx, name, checking)
}

// CheckAll checks several servers at once, and returns their results in the order of the names.
// It calls done, which may be nil, from any goroutine as each ends. A name that Check refuses has a
// failed result, and the error joins every such refusal.
func (w *Workbench) CheckAll(ctx context.Context, names []string, checking Checking, done func(Checked)) ([]Checked, error) {
	return w.monitor().CheckAll(ctx, names, checking, done)
}

// Watch checks every record on its schedule until ctx ends, which is no error. It calls log for
// each event, never twice at once.
func (w *Workbench) Watch(ctx context.Context, watching Watching, log func(Event)) error {
	return w.monitor().Watch(ctx, watching, log)
}

// ReportStop posts to a monitor's webhook that it cannot run, as when its database will not open.
// Watch does so itself for the errors that it returns.
func ReportStop(watching Watching, cause error) error {
	return monitor.ReportStop(watching.Webhook, cause)
}
