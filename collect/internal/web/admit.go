package web

import "context"

// Admit judges a host as the client would, without contacting it. The error matches ErrGuarded if
// the client would refuse the host; any other means that the name did not resolve.
func (g Guard) Admit(ctx context.Context, host string) error {
	client, err := g.Client()
	if err != nil {
		return err
	}
	guard := client.Transport.(*guarded)
	addresses, err := guard.resolve(ctx, host)
	if err == nil {
		return guard.admitAll(host, addresses)
	}
	if refusal := guard.admit(host, zoneOfName(host)); refusal != nil {
		return refusal
	}
	return err
}
