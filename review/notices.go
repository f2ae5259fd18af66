package review

import (
	"context"
	"errors"
	"sync"
	"time"

	"mcpadmit/collect/wire"
	"mcpadmit/records"
)

// listen holds a connection to each admitted context of a server that announces its changes.
func (m *monitor) listen(ctx context.Context, server *watched) {
	listening, stop := context.WithCancel(ctx)
	server.stopListening = stop
	noticed := func() {
		if !server.noticed && !server.dropped {
			server.noticed, m.wake = true, time.Time{}
			m.emit(Event{Kind: EventNotice, Server: server.name})
		}
	}
	m.work.Go(func() {
		defer m.tell(ctx, func() { m.listening-- })
		defer stop()
		c, err := m.Case(server.name)
		if err != nil || c.Record == nil {
			return
		}
		var contexts sync.WaitGroup
		name, launch := c.Server.Name, c.approvedLaunch()
		for _, approved := range c.Record.Snapshots {
			as := approved.Credential
			options := Dialing{Timeout: m.Timeout}.options(name, launch, as, approvedOffer(c.Record.Terms, approved))
			contexts.Go(func() {
				m.keepListening(listening, name, launch, as, options, func() {
					m.tell(listening, noticed)
					// Notices that come faster than the monitor acts would only keep it busy.
					sleep(listening, time.Millisecond)
				})
			})
		}
		contexts.Wait()
	})
}

// keepListening reconnects quietly: a server that cannot be reached is for a check to report.
func (w *Workbench) keepListening(ctx context.Context, name string, launch records.Launch, as records.Context, options wire.Options, changed func()) {
	const shortest = 2 * time.Second
	for pause := shortest; ; pause = min(2*pause, longestBackoff) {
		began := time.Now()
		err := w.requireConsent(name, launch.For(as))
		if err == nil {
			err = wire.Listen(ctx, launch, as, options, changed)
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
