package gate

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"mcpadmit/collect/wire"
	"mcpadmit/collect/wire/rpc"
	"mcpadmit/records"
)

// subject is the definition that a request is about. A list of resources has the zero Ref.
func (r request) subject() records.Ref {
	switch ref := r.params.Object("ref"); {
	case r.Method == rpc.MethodCallTool:
		return records.Ref{Kind: records.KindTool, Name: r.params.Text("name")}
	case r.Method == rpc.MethodGetPrompt:
		return records.Ref{Kind: records.KindPrompt, Name: r.params.Text("name")}
	case r.Method == rpc.MethodReadResource, r.Method == rpc.MethodSubscribe, r.Method == rpc.MethodUnsubscribe:
		return records.Ref{Kind: records.KindResource, Name: r.params.Text("uri")}
	case r.Method == methodComplete && ref.Text("type") == "ref/prompt":
		return records.Ref{Kind: records.KindPrompt, Name: ref.Text("name")}
	case r.Method == methodComplete:
		return records.Ref{Kind: records.KindTemplate, Name: ref.Text("uri")}
	}
	return records.Ref{}
}

// maxListings is how often one call waits for a listing before it is refused.
const maxListings = 5

// relay decides on a request. After every wait it decides afresh, on the record as it is then.
func (g *gate) relay(ctx context.Context, now state, r request) rpc.Message {
	ref, repeated := r.subject(), false
	for range maxListings {
		aboutResources := ref.Kind != records.KindTool && ref.Kind != records.KindPrompt && r.Method != methodSetLevel
		if aboutResources && !now.allow.Resources || ref.Kind != "" && !now.covers(ref) {
			return g.refuse(r.Message, rpc.CodeInvalidParams,
				fmt.Errorf("%s has no approved %s %.200q; use one that is listed", now.server, ref.Kind, ref.Name))
		}
		// A listing notes its drift before it makes the session ready, so ready is read first.
		session := now.upstream.ready()
		if err := now.permits(ref); err != nil {
			return g.refuse(r.Message, codeRefused, err)
		}
		if session != nil {
			began := time.Now()
			reply, notRun := now.forward(ctx, session, r)
			if notRun == nil {
				g.calls.call(now.approval, r, began, reply)
				return reply
			} else if repeated {
				return g.refuse(r.Message, codeRefused, notRun)
			}
			repeated = true
		}
		listing, listed := now.upstream.relist(), now.upstream
		select {
		case <-listing.done:
		case <-ctx.Done():
			return rpc.Message{}
		}
		var err error
		if now, err = g.refresh(); err == nil && listing.err != nil && now.upstream == listed {
			err = listed.unavailable(listing.err)
		}
		if err != nil {
			return g.refuse(r.Message, codeRefused, err)
		}
	}
	return g.refuse(r.Message, codeRefused, fmt.Errorf("the lists of %s keep changing; try again later", now.server))
}

// forward sends a permitted request, and translates between the modern and legacy ways of asking for input.
// An error means that the server has not run the request, which may then be repeated.
func (s state) forward(ctx context.Context, session *wire.Session, r request) (rpc.Message, error) {
	switch r.Method {
	case methodSetLevel:
		return s.setLevel(ctx, session, r), nil
	case rpc.MethodSubscribe, rpc.MethodUnsubscribe:
		return s.subscribe(ctx, session, r), nil
	}
	u := s.upstream
	r.capabilities = s.allowedCapabilities(r.capabilities)
	// The gate advertises no tasks, and such a receiver is to run the request as a plain one.
	meta := s.withLogLevel(ctx, session, r, r.params.Object("_meta"))
	params := r.params.Without("task").WithMeta(meta.With(rpc.MetaCapabilities, r.capabilities.JSON()))
	definition, _ := s.served.Find(r.subject())
	if r.Method == rpc.MethodCallTool || r.Method == rpc.MethodGetPrompt {
		// A name with a broken escape must reach the server as the name that it was taken for.
		params = params.With("name", rpc.Quote(definition.Name))
	}
	var rounds int
	send := func(ctx context.Context, params rpc.Object) (rpc.Message, error) {
		rounds++
		reply, err := session.Call(ctx, r.Method, params, definition.HeaderParams())
		if err != nil {
			if ctx.Err() == nil {
				u.gate.logf("%s failed: %v", r.Method, err)
				u.markStale()
			}
			if rounds == 1 && errors.Is(err, wire.ErrNotRun) {
				return reply, notRunError{u.unavailable(err)}
			}
			return reply, u.unavailable(err)
		}
		return reply, nil
	}
	var reply rpc.Message
	var err error
	if r.modern && !session.Modern() {
		reply, err = u.suspendOnInput(ctx, r, params, send)
	} else {
		reply, err = u.repeatOnInput(ctx, r, params, send)
	}
	switch {
	case ctx.Err() != nil:
		return rpc.Message{}, nil //nolint:nilerr // A cancelled request gets no reply.
	case errors.As(err, new(notRunError)):
		return rpc.Message{}, err
	case err != nil:
		return u.gate.fail(r.Message, codeRefused, err), nil
	case reply.Error != nil:
		return reply, nil
	case r.Method == string(records.MethodListResources):
		return s.resources(r, rpc.ObjectOf(reply.Result)), nil
	}
	return s.inClientsRevision(r, reply, session.Modern()), nil
}

// notRunError is the failure of a request that the server cannot have run.
type notRunError struct{ error }

// allowedCapabilities is the part of a client's capabilities that a server may use through the gate.
func (a *approval) allowedCapabilities(capabilities rpc.Object) rpc.Object {
	if extensions := capabilities.Object("extensions"); extensions != nil {
		// The client could not fetch the result of a task.
		capabilities = capabilities.With("extensions", extensions.Without("io.modelcontextprotocol/tasks").JSON())
	}
	return slices.DeleteFunc(slices.Clone(capabilities), func(m rpc.Member) bool {
		return m.Name != "roots" && m.Name != "elicitation" && m.Name != "extensions" &&
			(m.Name != "sampling" || !a.allow.Sampling)
	})
}

// inClientsRevision changes only a result's protocol fields, among them the live serverInfo.
func (a *approval) inClientsRevision(r request, reply rpc.Message, fromModern bool) rpc.Message {
	result := rpc.ObjectOf(reply.Result)
	if reply.Result[0] != '{' {
		return reply
	}
	if meta := result.Object("_meta"); meta.Get(rpc.MetaServerInfo) != nil {
		var info []byte
		if r.modern {
			info = a.serverInfo()
		}
		result = result.WithMeta(meta.With(rpc.MetaServerInfo, info))
	}
	if !r.modern && fromModern {
		result = result.Without("resultType", "ttlMs", "cacheScope")
	}
	if r.modern && result.Get("resultType") == nil {
		result = result.With("resultType", rpc.Quote("complete"))
	}
	if r.modern && r.Method == rpc.MethodReadResource && result.Get("contents") != nil {
		result = uncached(result)
	}
	return r.Reply(result)
}

// sender sends a request upstream. Its errors are fit for the client.
type sender func(ctx context.Context, params rpc.Object) (rpc.Message, error)

// maxRounds bounds the rounds of input that the gate gathers for one request of a legacy client.
const maxRounds = 32

// repeatOnInput serves every pairing but a modern client with a legacy server. When a modern
// server wants input, a modern client repeats the request itself, and for a legacy one the gate does.
func (u *upstream) repeatOnInput(ctx context.Context, r request, params rpc.Object, send sender) (rpc.Message, error) {
	defer u.closeCall(u.openCall(ctx, r))
	for range maxRounds {
		reply, err := send(ctx, params)
		if err != nil {
			return reply, err
		}
		result := rpc.ObjectOf(reply.Result)
		inputs, err := wantedInputs(result, r.capabilities)
		if err != nil || r.modern || result.Text("resultType") != inputRequired {
			return reply, err
		}
		var responses rpc.Object
		for _, input := range result.Object("inputRequests") {
			answer := u.gate.client.ask(ctx, inputs[input.Name])
			if answer.Error != nil {
				return answer, nil
			}
			responses = responses.With(input.Name, answer.Result)
		}
		params = params.Without("inputResponses").With("requestState", result.Get("requestState"))
		if len(responses) > 0 {
			params = params.With("inputResponses", responses.JSON())
		}
		// A person may have taken long to answer, and each round is a call.
		if err := u.stillPermits(ctx, r); err != nil {
			return reply, err
		}
	}
	return rpc.Message{}, errors.New("the server asks for input without end; tell its operator")
}

func (u *upstream) stillPermits(ctx context.Context, r request) error {
	if u.ready() == nil {
		select {
		case <-u.relist().done:
		case <-ctx.Done():
		}
	}
	ready := u.ready() != nil
	now, err := u.gate.refresh()
	if err != nil {
		return err
	}
	if !ready || now.upstream != u {
		return u.unavailable(nil)
	}
	return now.permits(r.subject())
}
