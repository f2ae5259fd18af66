package gate

import (
	"context"
	"crypto/rand"
	"errors"
	"slices"
	"time"

	"mcpadmit/collect/wire"
	"mcpadmit/collect/wire/rpc"
	"mcpadmit/records"
)

const inputRequired = "input_required"

// maxSuspension is how long a legacy server's call waits for a modern client to return with input.
const maxSuspension = 30 * time.Minute

// call is a request that is open at the server.
type call struct {
	ctx    context.Context
	cancel context.CancelFunc
	// request is the client's first, with only the allowed capabilities.
	request request
	// progressKey is the token that the server knows, and progressToken the client's present one.
	progressKey   string
	progressToken []byte

	// The rest serves a modern client whose server is legacy.
	questions chan question
	outcome   chan outcome
	// state is the requestState that resumes the call, and "" unless it is suspended on waiting.
	state   string
	waiting question
	expiry  *time.Timer
}

type question struct {
	request rpc.Message
	answer  chan rpc.Message
}

type outcome struct {
	reply rpc.Message
	err   error
}

func (r request) progressToken() []byte { return r.params.Object("_meta").Get("progressToken") }

func (u *upstream) openCall(ctx context.Context, r request) *call {
	c := &call{
		request: r, progressToken: r.progressToken(), questions: make(chan question), outcome: make(chan outcome, 1),
	}
	c.ctx, c.cancel = context.WithCancel(ctx)
	if c.progressToken != nil {
		c.progressKey = keyOf(c.progressToken)
	}
	u.mu.Lock()
	defer u.mu.Unlock()
	u.calls = append(u.calls, c)
	return c
}

func (u *upstream) closeCall(c *call) {
	c.cancel()
	u.mu.Lock()
	defer u.mu.Unlock()
	u.calls = slices.DeleteFunc(u.calls, func(other *call) bool { return other == c })
}

func (u *upstream) passProgress(notice rpc.Message, params rpc.Object) {
	var token []byte
	key := keyOf(params.Get("progressToken"))
	u.mu.Lock()
	for _, c := range u.calls {
		if c.progressKey == key && c.state == "" {
			token = c.progressToken
		}
	}
	u.mu.Unlock()
	if token == nil {
		return
	}
	if keyOf(token) != key {
		notice.Params = params.With("progressToken", token).JSON()
	}
	u.gate.client.send(notice)
}

// grants reports whether capabilities let a server make the request.
func grants(capabilities rpc.Object, method string) bool {
	capability, known := map[string]string{rpc.MethodElicit: "elicitation", rpc.MethodListRoots: "roots", methodSample: "sampling"}[method]
	return known && capabilities.Get(capability) != nil
}

// wantedInputs reads a modern result's requests for input, and refuses those that are not granted.
func wantedInputs(result, capabilities rpc.Object) (map[string]rpc.Message, error) {
	wanted := result.Object("inputRequests")
	valid := unambiguous(result, "inputRequests", "resultType", "_meta") == nil && unambiguous(wanted) == nil &&
		unambiguous(result.Object("_meta"), rpc.MetaServerInfo) == nil
	inputs := make(map[string]rpc.Message, len(wanted))
	for _, member := range wanted {
		input := rpc.ObjectOf(member.Value)
		valid = valid && unambiguous(input, "method") == nil
		if !grants(capabilities, input.Text("method")) {
			return nil, errors.New("the server asked for sampling or other input that the record or the client does not allow; ask its reviewer")
		}
		inputs[member.Name] = rpc.Message{Method: input.Text("method"), Params: input.Get("params")}
	}
	if !valid {
		return nil, errors.New("the server's result has ambiguous keys; tell its operator")
	}
	return inputs, nil
}

// answerServer answers a legacy server's own request. It may ask for roots at any time, and for anything
// else only during a call, so that a server that nobody calls cannot put text before the user.
func (u *upstream) answerServer(ctx context.Context, request rpc.Message) rpc.Message {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	key := keyOf(request.ID)
	var during *call
	u.mu.Lock()
	u.questions[key] = cancel
	// The request does not say which call it belongs to. Any will do, as the answer goes by id.
	for _, c := range u.calls {
		if c.request.takesInput() && grants(c.request.capabilities, request.Method) &&
			(during == nil || c.state == "") {
			during = c
		}
	}
	u.mu.Unlock()
	defer func() {
		u.mu.Lock()
		defer u.mu.Unlock()
		delete(u.questions, key)
	}()
	client := u.gate.client
	switch _, err := u.gate.refresh(); {
	case err != nil || u.life.Err() != nil:
	case during != nil && during.request.modern:
		return during.ask(ctx, request)
	case during != nil:
		return client.ask(ctx, request)
	case request.Method == rpc.MethodListRoots && grants(client.legacyCapabilities(), request.Method):
		return client.ask(ctx, rpc.Message{Method: request.Method})
	}
	return wire.Decline(request)
}

// ask hands a server's request to the modern client that is waiting on the call.
func (c *call) ask(ctx context.Context, request rpc.Message) rpc.Message {
	asked := question{request, make(chan rpc.Message, 1)}
	for questions := c.questions; ; questions = nil {
		select {
		case questions <- asked:
		case reply := <-asked.answer:
			return reply
		case <-ctx.Done():
			return wire.Decline(request)
		case <-c.ctx.Done():
			return wire.Decline(request)
		}
	}
}

// suspendOnInput serves a modern client from a legacy server. The server's own request becomes an
// input_required result, and its call stays open until the client repeats the request with the answer.
func (u *upstream) suspendOnInput(ctx context.Context, r request, params rpc.Object, send sender) (rpc.Message, error) {
	const inputKey = "input"
	var c *call
	if state := params.Text("requestState"); state == "" {
		c = u.openCall(u.life, r)
		go func() {
			reply, err := send(c.ctx, params)
			if err == nil {
				_, err = wantedInputs(rpc.ObjectOf(reply.Result), r.capabilities)
			}
			c.outcome <- outcome{reply, err}
		}()
	} else if c = u.resume(state, r); c == nil {
		return r.Fail(rpc.CodeInvalidParams,
			"mcpadmit gate: unknown or expired requestState; make the request anew"), nil
	} else if answer := params.Object("inputResponses").Get(inputKey); answer != nil {
		c.waiting.answer <- rpc.Message{Result: answer}
	} else {
		c.waiting.answer <- wire.Decline(c.waiting.request)
	}
	select {
	case asked := <-c.questions:
		input := rpc.Object{}.With("method", rpc.Quote(asked.request.Method)).With("params", asked.request.Params)
		return r.Reply(rpc.Object{}.With("resultType", rpc.Quote(inputRequired)).
			With("inputRequests", rpc.Object{}.With(inputKey, input.JSON()).JSON()).
			With("requestState", rpc.Quote(u.suspend(c, asked)))), nil
	case ended := <-c.outcome:
		u.closeCall(c)
		return ended.reply, ended.err
	case <-ctx.Done():
		u.closeCall(c)
		return rpc.Message{}, ctx.Err()
	}
}

func (u *upstream) suspend(c *call, asked question) (state string) {
	u.mu.Lock()
	defer u.mu.Unlock()
	c.state, c.waiting = rand.Text(), asked
	c.expiry = time.AfterFunc(maxSuspension, func() { u.closeCall(c) })
	return c.state
}

// resume finds a suspended call. Its state is good once, and only for the same subject.
func (u *upstream) resume(state string, r request) *call {
	u.mu.Lock()
	defer u.mu.Unlock()
	for _, c := range u.calls {
		if c.state == state && c.request.Method == r.Method && c.request.subject() == r.subject() {
			c.expiry.Stop()
			c.state, c.progressToken = "", r.progressToken()
			return c
		}
	}
	return nil
}

// takesInput reports whether a server may ask for input during the request.
func (r request) takesInput() bool {
	return r.Method != methodComplete && r.Method != string(records.MethodListResources)
}
