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
		err = s.subscribe(ctx, ready)
	case s.facts.Transport == records.TransportHTTP:
		err = remote.holdStream(ctx, ready)
	default:
		ready()
		<-ctx.Done()
	}
	return s.scrub(cmp.Or(context.Cause(ctx), err))
}

func (s *Session) subscribe(ctx context.Context, ready func()) error {
	var filter rpc.Object
	for _, topic := range rpc.Topics() {
		filter = filter.With(topic.Filter(), []byte("true"))
	}
	ended := make(chan answer, 1)
	go func() {
		reply, err := s.Call(ctx, rpc.MethodListen, rpc.Object{}.With("notifications", filter.JSON()), nil)
		ended <- answer{reply, err}
	}()
	var got answer
	select {
	case granted := <-s.granted:
		if !slices.ContainsFunc(granted, func(m rpc.Member) bool { return string(m.Value) != "false" }) {
			return ErrNoNotices
		}
		ready()
		got = <-ended
	case got = <-ended:
		if got.err == nil {
			return ErrNoNotices
		}
	}
	return cmp.Or(got.err, errStreamEnded)
}
