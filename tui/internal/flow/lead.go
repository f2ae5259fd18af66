package flow

import (
	"mcpadmit/records"
	"mcpadmit/tui/internal/dialog"
	"mcpadmit/tui/internal/ui"
)

// Lead is NextStep, after an offer of each step that no blocker demands and a good review takes.
func Lead(host ui.Host) {
	r := host.State().Review
	_, packaged := r.Server.Launch.Package()
	uncaptured := len(r.Blockers) > 0 && r.Blockers[0].NeedsCapture()
	collect := offer{
		step: "collect", title: "Collect evidence on " + r.Server.Name + "?",
		take: dialog.Option{Label: "Collect", Meaning: "asks its endpoint, the registries and OSV, over the network"},
		skip: dialog.Option{Label: "Go on without", Meaning: "the index stays not assessed"},
	}
	switch {
	case r.Review.Status != records.StatusDraft:
		NextStep(host)
	case !uncaptured && !r.Collected() && (packaged || !r.Server.Launch.Local()) && collect.pending(host):
		collect.open(host, func() { Collect(host, func() { Lead(host) }) }, func() { Lead(host) })
	default:
		NextStep(host)
	}
}

// offer is a step that uses the network, so it waits to be asked for. Once skipped, it is not offered again
// for that server in this session.
type offer struct {
	step, title string
	take, skip  dialog.Option
}

func (o offer) key(host ui.Host) string { return o.step + " " + host.State().Review.Server.Name }

func (o offer) pending(host ui.Host) bool { return !host.Memory().Skipped[o.key(host)] }

func (o offer) open(host ui.Host, take, skip func()) {
	key := o.key(host)
	host.Open(&dialog.Picker{Host: host, Title: o.title, Options: []dialog.Option{o.take, o.skip}, Picked: func(index int) {
		if index == 0 {
			take()
			return
		}
		host.Memory().Skipped[key] = true
		skip()
	}})
}
