package gate

import (
	"context"
	"errors"
	"fmt"
	"time"

	"mcpadmit/collect/wire/rpc"
	"mcpadmit/records"
)

// state is what may be served at one moment.
type state struct {
	*approval
	upstream *upstream
	triggers []records.Trigger
	// stopped is why no call at all is relayed, or nil.
	stopped error
}

// refresh asks the authority afresh, and connects or disconnects to match.
func (g *gate) refresh() (state, error) {
	g.mu.Lock()
	before, wasRefusal := g.upstream, g.refusal
	now, err := g.readState()
	g.refusal = ""
	if err != nil {
		g.refusal = err.Error()
		g.disconnect()
	}
	changed := g.life.Err() == nil && (g.refusal != wasRefusal || before != nil && before != g.upstream)
	g.mu.Unlock()
	if !changed {
		return now, err
	}
	if err != nil {
		g.logf("serving nothing: %v", err)
	} else {
		g.logf("now serving record %s", now.digest.Short())
	}
	g.client.announce(rpc.Topics()...)
	return now, err
}

func (g *gate) readState() (state, error) {
	if err := g.life.Err(); err != nil {
		return state{}, err
	}
	for ; len(g.unreported) > 0; g.unreported = g.unreported[1:] {
		if err := g.unreported[0](g.life); err != nil {
			return state{}, fmt.Errorf("the server changed, and that cannot be recorded: %w", err)
		}
	}
	record, err := g.authority.Record(g.life)
	if err != nil {
		return state{}, err
	}
	g.calls.noteRecord(record)
	if err := inForce(record, time.Now()); err != nil {
		return state{}, err
	}
	approved, known := g.approvals[record.Digest]
	if !known {
		if err := CheckSandbox(record, g.opts); err != nil {
			return state{}, err
		}
		if approved, err = newApproval(record, g.opts.Context); err != nil {
			return state{}, err
		}
		g.approvals[record.Digest] = approved
	}
	if g.upstream == nil || g.upstream.approved != approved {
		g.disconnect()
		g.upstream = newUpstream(g, approved)
	}
	now := state{approved, g.upstream, record.Triggers, approved.stoppedBy(record.Triggers)}
	if now.stopped != nil {
		g.upstream.stop(now.stopped)
	}
	return now, nil
}

func (g *gate) disconnect() {
	if g.upstream != nil {
		reason := "the record in force changed during the call; try again"
		if g.refusal != "" {
			reason = g.refusal
		}
		g.upstream.stop(errors.New(reason))
		g.upstream = nil
	}
}

// report gives drift to the authority. Until it has been taken, nothing is served.
func (g *gate) report(send func(context.Context) error) {
	g.mu.Lock()
	g.unreported = append(g.unreported, send)
	g.mu.Unlock()
	_, _ = g.refresh()
}

func inForce(record records.Record, now time.Time) error {
	serving := record.Status == records.StatusApproved || record.Status == records.StatusNeedsReReview
	switch {
	case record.Revocation != nil:
		return fmt.Errorf("the approval of %s was revoked (%s); ask its reviewer", record.Server,
			record.Revocation.Reason)
	case record.Status == records.StatusExpired, serving && !now.Before(record.ExpiresAt):
		return fmt.Errorf("the approval of %s expired at %s; ask its reviewer to renew it", record.Server,
			record.ExpiresAt.UTC().Format(time.RFC3339))
	case !serving:
		return fmt.Errorf("the record of %s is %s, not approved; ask its reviewer", record.Server, record.Status)
	}
	return nil
}
