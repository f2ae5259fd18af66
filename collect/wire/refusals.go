package wire

import (
	"fmt"
	"slices"
	"sync"

	"mcpadmit/collect/process"
	"mcpadmit/records"
)

// refusals gathers the hosts that the sandbox refused during a capture, which may start its server twice.
type refusals struct {
	mu    sync.Mutex
	hosts []records.RefusedHost
}

func noteRefusals(opts *Options) *refusals {
	r, tell := &refusals{}, opts.Refused
	opts.Refused = func(host records.RefusedHost) {
		if tell != nil {
			tell(host)
		}
		r.mu.Lock()
		defer r.mu.Unlock()
		if !slices.Contains(r.hosts, host) {
			r.hosts = append(r.hosts, host)
		}
	}
	return r
}

// explain adds the refusals to any failure: without its host a server may exit, hang or answer with an error.
func (r *refusals) explain(server string, err error) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	if err == nil || len(r.hosts) == 0 {
		return err
	}
	return fmt.Errorf("%w\n%s", err, process.HostHint(server, r.hosts))
}
