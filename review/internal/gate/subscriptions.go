package gate

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/go-json-experiment/json"

	"mcpadmit/collect/wire"
	"mcpadmit/collect/wire/rpc"
	"mcpadmit/records"
)

const methodUpdated = "notifications/resources/updated"

// sessionSettings is what one session has been told of the client's log level and subscriptions.
// A session that replaces a lost one is told again.
type sessionSettings struct {
	session *wire.Session
	level   string
	// unsubscribe ends the subscription to each URI.
	unsubscribe map[string]func()
}

func (u *upstream) settingsOf(session *wire.Session) (settings *sessionSettings, unlock func()) {
	u.configuring.Lock()
	if u.settings.session != session {
		u.settings = sessionSettings{session: session, unsubscribe: map[string]func(){}}
	}
	return &u.settings, u.configuring.Unlock
}

func resourceRef(uri string) records.Ref { return records.Ref{Kind: records.KindResource, Name: uri} }

func (a *approval) allowsSubscription(uri string) bool {
	return a.allow.Resources && a.offersSubscriptions() && a.covers(resourceRef(uri))
}

func (a *approval) offersSubscriptions() bool {
	return string(a.capabilities().Object("resources").Get("subscribe")) == "true"
}

// subscribedIn lists the URIs of a subscriptions/listen.
func subscribedIn(listen rpc.Message) (uris []string) {
	_ = json.Unmarshal(rpc.ObjectOf(listen.Params).Object("notifications").Get(rpc.FilterResources), &uris)
	return uris
}

// subscriptions is the set of URIs that the client has subscribed to, in either revision's way.
func (c *client) subscriptions() map[string]bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	uris := maps.Clone(c.subscribed)
	for _, listen := range c.listens {
		for _, uri := range listen.uris {
			uris[uri] = true
		}
	}
	return uris
}

func (c *client) setSubscribed(uri string, subscribed bool) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	switch {
	case !subscribed:
		delete(c.subscribed, uri)
	case len(c.subscribed) >= maxOpen:
		return fmt.Errorf("%d subscriptions are open; end one first", maxOpen)
	default:
		c.subscribed[uri] = true
	}
	return nil
}

// subscribe serves a legacy client's resources/subscribe and resources/unsubscribe.
func (s state) subscribe(ctx context.Context, session *wire.Session, r request) rpc.Message {
	g, uri := s.upstream.gate, r.params.Text("uri")
	if err := g.client.setSubscribed(uri, r.Method == rpc.MethodSubscribe); err != nil {
		return g.refuse(r.Message, rpc.CodeInvalidRequest, err)
	}
	if refused := s.upstream.syncSubscriptions(ctx, session); slices.Contains(refused, uri) {
		_ = g.client.setSubscribed(uri, false)
		return g.refuse(r.Message, codeRefused,
			errors.New("the server did not take the subscription; see the gate's log on stderr"))
	}
	return r.Reply(nil)
}

// syncSubscriptions makes the session's subscriptions those of the client, and lists the ones that failed.
func (u *upstream) syncSubscriptions(ctx context.Context, session *wire.Session) (failed []string) {
	settings, unlock := u.settingsOf(session)
	defer unlock()
	wanted := u.gate.client.subscriptions()
	for uri, unsubscribe := range settings.unsubscribe {
		if !wanted[uri] {
			unsubscribe()
			delete(settings.unsubscribe, uri)
		}
	}
	for uri := range wanted {
		if settings.unsubscribe[uri] != nil || !u.approved.allowsSubscription(uri) {
			continue
		}
		unsubscribe, err := session.Subscribe(ctx, uri)
		if err != nil {
			u.gate.logf("cannot subscribe to %.200q: %v", uri, err)
			failed = append(failed, uri)
			continue
		}
		settings.unsubscribe[uri] = unsubscribe
	}
	return failed
}

// syncSubscriptionsSoon does not wait. Every listing ends with syncSubscriptions.
func (u *upstream) syncSubscriptionsSoon() {
	u.markStale()
	u.relist()
}

// passUpdate relays only the URI, which is one that the client itself has named.
func (u *upstream) passUpdate(uri string) {
	if !u.approved.allowsSubscription(uri) {
		return
	}
	c := u.gate.client
	notice := rpc.Message{Method: methodUpdated, Params: rpc.Object{}.With("uri", rpc.Quote(uri)).JSON()}
	c.mu.Lock()
	subscribed, listens := c.subscribed[uri], maps.Clone(c.listens)
	c.mu.Unlock()
	if subscribed {
		c.send(notice)
	}
	for _, listen := range listens {
		if slices.Contains(listen.uris, uri) {
			c.send(notice.Within(listen.ID))
		}
	}
}
