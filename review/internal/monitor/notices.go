package monitor

import (
	"context"
	"errors"
	"sync"
	"time"

	"mcpadmit/collect/wire"
	"mcpadmit/records"
	"mcpadmit/review/internal/admission"
	"mcpadmit/review/internal/live"
)

// listen holds a connection to each admitted context of a server that announces its changes.
func (w *watcher) listen(ctx context.Context, server *watched) {
	listening, stop := context.WithCancel(ctx)
	server.stopListening = stop
	noticed := func() {
		if !server.noticed && !server.dropped {
			server.noticed, w.wake = true, time.Time{}
			w.emit(Event{Kind: EventNotice, Server: server.name})
		}
	}
	w.work.Go(func() {
		defer w.tell(ctx, func() { w.listening-- })
		defer stop()
		c, err := w.Case(server.name)
		if err != nil || c.Record == nil {
			return
		}
		var contexts sync.WaitGroup
		name, launch := c.Server.Name, admission.ApprovedLaunch(c.Server, c.Record)
		for _, approved := range c.Record.Snapshots {
			as := approved.Credential
			options := live.Options(live.Dialing{Timeout: w.Timeout}, name, launch, as, live.ApprovedOffer(c.Record.Terms, approved))
			contexts.Go(func() {
				w.keepListening(listening, name, launch, as, options, func() {
					w.tell(listening, noticed)
					// Notices that come faster than the monitor acts would only keep it busy.
					sleep(listening, time.Millisecond)
				})
			})
		}
		contexts.Wait()
	})
}

// keepListening reconnects quietly: a server that cannot be reached is for a check to report.
func (m Monitor) keepListening(ctx context.Context, name string, launch records.Launch, as records.Context, options wire.Options, changed func()) {
	const shortest = 2 * time.Second
	for pause := shortest; ; pause = min(2*pause, longestBackoff) {
		began := time.Now()
		err := m.Live.RequireConsent(name, launch.For(as))
		if err == nil {
			err = wire.Listen(ctx, launch, as, m.Live.WithLock(name, options), changed)
		}
		if time.Since(began) > records.FirstReplyTimeout+pause {
			pause = shortest
		}
		if errors.Is(err, wire.ErrNoNotices) || !sleep(ctx, pause) {
			return
		}
	}
}

// sleep is false if ctx ended first.
func sleep(ctx context.Context, length time.Duration) bool {
	select {
	case <-ctx.Done():
		return false
	case <-time.After(length):
		return true
	}
}
