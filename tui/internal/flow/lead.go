package flow

import (
	"mcpadmit/records"
	"mcpadmit/review"
	"mcpadmit/tui/internal/dialog"
	"mcpadmit/tui/internal/ui"
)

// offer is a step that no blocker demands and a good review takes. It uses the network, so it waits to
// be asked for. Once skipped, it is not offered again for that server in this session.
type offer struct {
	question   string
	take, skip dialog.Option
}

var (
	lockOffer = offer{
		question: "Lock the code of ",
		take:     dialog.Option{Label: "Lock it", Meaning: "downloads every package and pins it by digest; none of it runs"},
		skip:     dialog.Option{Label: "Go on without", Meaning: "its dependencies can then change under the approval"},
	}
	collectOffer = offer{
		question: "Collect evidence on ",
		take:     dialog.Option{Label: "Collect", Meaning: "asks its endpoint, the registries and OSV, over the network"},
		skip:     dialog.Option{Label: "Go on without", Meaning: "the index stays not assessed"},
	}
)

func (o offer) key(host ui.Host) string { return o.question + host.State().Review.Server.Name + "?" }

// make reports whether it asked. After a skip it calls next.
func (o offer) make(host ui.Host, take, next func()) bool {
	key := o.key(host)
	if host.Memory().Skipped[key] || host.State().Review.Review.Status != records.StatusDraft {
		return false
	}
	host.Open(&dialog.Picker{Host: host, Title: key, Options: []dialog.Option{o.take, o.skip}, Picked: func(index int) {
		if index == 0 {
			take()
			return
		}
		host.Memory().Skipped[key] = true
		next()
	}})
	return true
}

func offerLock(host ui.Host, next func()) bool {
	r := host.State().Review
	return r.Code == nil && r.Lockable() && lockOffer.make(host, func() { lock(host, r.Server.Name, false) }, next)
}

// Lead is NextStep, after the offers to lock and to collect.
func Lead(host ui.Host) {
	r, again := host.State().Review, func() { Lead(host) }
	_, packaged := r.Server.Launch.Package()
	uncaptured := len(r.Blockers) > 0 && r.Blockers[0].NeedsCapture()
	collectable := !uncaptured && !r.Collected() && (packaged || !r.Server.Launch.Local())
	switch {
	case offerLock(host, again):
	case collectable && collectOffer.make(host, func() { Collect(host, again) }, again):
	default:
		NextStep(host)
	}
}

// captureLocked offers the lock before a capture of the open server, which then runs verified code.
func captureLocked(host ui.Host, label string) {
	r := host.State().Review
	capture := func() { Capture(host, r.Server.Name, review.Capture{Context: records.Context{Label: label}}) }
	if !offerLock(host, capture) {
		capture()
	}
}
