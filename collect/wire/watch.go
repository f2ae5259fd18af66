package wire

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"mcpadmit/collect/wire/rpc"
	"mcpadmit/records"
)

var errStreamEnded = errors.New("the server ended its stream of notices; listen again")

// Watch holds open whatever brings list-changed notices to the Peer, and calls ready once it is
// open. It returns when ctx or the stream ends, or with ErrNoNotices.
func (s *Session) Watch(ctx context.Context, ready func()) error {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	defer context.AfterFunc(s.life, func() { cancel(context.Cause(s.life)) })()
	var err error
	switch remote, _ := s.link.(*httpLink); {
	case s.Modern():
		err = s.listenToLists(ctx, ready)
	case s.facts.Transport == records.TransportHTTP:
		err = remote.holdStream(ctx, ready)
	default:
		ready()
		<-ctx.Done()
	}
	return s.scrub(cmp.Or(context.Cause(ctx), err))
}

func (s *Session) listenToLists(ctx context.Context, ready func()) error {
	var filter rpc.Object
	for _, topic := range rpc.Topics() {
		filter = filter.With(topic.Filter(), []byte("true"))
	}
	ended, err := s.listen(ctx, filter)
	if err != nil {
		return err
	}
	ready()
	return cmp.Or((<-ended).err, errStreamEnded)
}

// listen opens a modern subscription, which lasts as long as ctx, and waits until it is granted.
func (s *Session) listen(ctx context.Context, filter rpc.Object) (<-chan answer, error) {
	request := s.newRequest(rpc.MethodListen, s.stamp(rpc.Object{}.With("notifications", filter.JSON()), true))
	granted, ended := make(chan rpc.Object, 1), make(chan answer, 1)
	s.listens.Store(string(request.ID), granted)
	go func() {
		defer s.listens.Delete(string(request.ID))
		ended <- s.call(ctx, request, nil)
	}()
	select {
	case filter = <-granted:
	case got := <-ended:
		if got.err != nil {
			return nil, got.err
		}
		return nil, ErrNoNotices
	}
	if !slices.ContainsFunc(filter, func(m rpc.Member) bool { return string(m.Value) != "false" }) {
		return nil, ErrNoNotices
	}
	return ended, nil
}

func (s *Session) acknowledge(params rpc.Object) {
	named := params.Object("_meta").Get(rpc.MetaSubscription)
	s.listens.Range(func(id, granted any) bool {
		if named == nil || idKey(named) == id {
			select {
			case granted.(chan rpc.Object) <- params.Object("notifications"):
			default:
			}
		}
		return true
	})
}

// Subscribe asks for a resource's updates, which then go to the Peer.
func (s *Session) Subscribe(ctx context.Context, uri string) (unsubscribe func(), err error) {
	if !s.Modern() {
		params := rpc.Object{}.With("uri", rpc.Quote(uri))
		unsubscribe = func() { s.ask(s.life, rpc.MethodUnsubscribe, params) }
		return unsubscribe, s.scrub(s.failure(rpc.MethodSubscribe, s.ask(ctx, rpc.MethodSubscribe, params)))
	}
	waiting, cancel := s.replyDeadline(ctx, rpc.MethodListen)
	defer cancel()
	held, unsubscribe := context.WithCancel(s.life)
	defer context.AfterFunc(waiting, unsubscribe)()
	_, err = s.listen(held, rpc.Object{}.With(rpc.FilterResources, rpc.Array([][]byte{rpc.Quote(uri)})))
	if err != nil {
		unsubscribe()
	}
	return unsubscribe, s.scrub(err)
}
