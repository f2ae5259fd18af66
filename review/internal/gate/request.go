package gate

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"mcpadmit/collect/wire/rpc"
	"mcpadmit/records"
	"mcpadmit/records/safe"
)

const (
	methodComplete            = "completion/complete"
	methodSample              = "sampling/createMessage"
	methodProgress            = "notifications/progress"
	methodRootsChanged        = "notifications/roots/list_changed"
	methodElicitationComplete = "notifications/elicitation/complete"
)

// codeRefused is the gate's own error code, outside the range that JSON-RPC reserves.
const codeRefused = -31001

// request is a client's request whose params are unambiguous.
type request struct {
	rpc.Message
	params rpc.Object
	modern bool
	// capabilities are the client's, from the request or from the handshake.
	capabilities rpc.Object
}

func (g *gate) readRequests(in io.Reader) error {
	for reader := bufio.NewReader(in); g.life.Err() == nil; {
		line, err := rpc.ReadLine(reader)
		if errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return fmt.Errorf("cannot read from the client: %w", err)
		}
		if len(line) > 0 {
			g.receive(line)
		}
	}
	// A script that pipes its requests in still gets the replies.
	close(g.client.inputClosed)
	deadline := time.AfterFunc(records.ReplyTimeout,
		func() { g.client.fail(errors.New("the client left while a call was open; check the server")) })
	defer deadline.Stop()
	g.client.relays.Wait()
	return nil
}

func (g *gate) receive(line []byte) {
	message, err := rpc.Parse(line)
	switch {
	case err != nil &&
		!jsontext.Value(line).IsValid(jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true)):
		g.client.send(message.Fail(rpc.CodeParse, "the line is not JSON; send one JSON-RPC message on each line"))
	case err != nil:
		g.client.send(g.refuse(message, rpc.CodeInvalidRequest,
			fmt.Errorf("the message is refused: %w; send one JSON-RPC message on each line", err)))
	case message.Method == "":
		g.client.deliver(message)
	case message.ID == nil:
		g.notified(message)
	default:
		if reply := g.serve(message); reply.ID != nil {
			g.client.send(reply)
		}
	}
}

func (g *gate) notified(notice rpc.Message) {
	switch notice.Method {
	case rpc.MethodCancelled:
		if g.client.cancel(rpc.ObjectOf(notice.Params).Get("requestId")) {
			if now, err := g.refresh(); err == nil {
				now.upstream.syncSubscriptionsSoon()
			}
		}
	case rpc.MethodInitialized:
		g.client.mu.Lock()
		g.client.initialized = true
		g.client.mu.Unlock()
	case methodRootsChanged:
		if now, err := g.refresh(); err == nil {
			if session := now.upstream.ready(); session != nil && !session.Modern() {
				go session.Notify(rpc.Message{Method: methodRootsChanged})
			}
		}
	}
}

func (g *gate) refuse(message rpc.Message, code int, why error) rpc.Message {
	g.calls.refusal(message, code)
	return g.fail(message, code, why)
}

// fail is the gate's own error reply.
func (g *gate) fail(message rpc.Message, code int, why error) rpc.Message {
	g.logf("refused %.80q: %v", message.Method, why)
	return message.Fail(code, "mcpadmit gate: "+safe.Line(why.Error()))
}

// serve gives the reply to a request, or the zero Message if that comes later.
func (g *gate) serve(message rpc.Message) rpc.Message {
	r := request{Message: message, params: rpc.ObjectOf(message.Params), capabilities: g.client.legacyCapabilities()}
	if err := r.checkParams(); err != nil {
		return g.refuse(message, rpc.CodeInvalidParams,
			fmt.Errorf("the params have more than one reading: %w; correct the client", err))
	}
	meta := r.params.Object("_meta")
	r.modern = meta.Get(rpc.MetaVersion) != nil || r.Method == string(records.MethodDiscover)
	if r.Method == string(records.MethodInitialize) {
		r.modern = meta.Text(rpc.MetaVersion) == rpc.Modern
	}
	if r.modern {
		if refusal := g.checkModern(message, meta); refusal.Error != nil {
			return refusal
		}
		r.capabilities = meta.Object(rpc.MetaCapabilities)
	}
	if r.Method == rpc.MethodPing {
		return message.Reply(nil)
	}
	now, err := g.refresh()
	if err != nil {
		return g.refuse(message, codeRefused, err)
	}
	return g.route(now, r)
}

// checkModern gives the refusal of a request that breaks the stateless revision's rules, if it does.
func (g *gate) checkModern(message rpc.Message, meta rpc.Object) rpc.Message {
	removed := []string{
		string(records.MethodInitialize), rpc.MethodPing, methodSetLevel, rpc.MethodSubscribe, rpc.MethodUnsubscribe,
	}
	switch version := meta.Text(rpc.MetaVersion); {
	case version != "" && version != rpc.Modern:
		return message.FailVersion(version, rpc.Revisions())
	case slices.Contains(removed, message.Method):
		return g.refuse(message, rpc.CodeUnknownMethod, fmt.Errorf("revision %s has no such method", rpc.Modern))
	case version == "" || meta.Get(rpc.MetaCapabilities) == nil:
		missing := fmt.Errorf("_meta needs %s and %s; correct the client", rpc.MetaVersion, rpc.MetaCapabilities)
		return g.refuse(message, rpc.CodeInvalidParams, missing)
	}
	return rpc.Message{}
}

// offers says why the gate does not have a method for this record, or is nil.
func (a *approval) offers(r request) error {
	subscription := r.Method == rpc.MethodSubscribe || r.Method == rpc.MethodUnsubscribe
	switch {
	case strings.HasPrefix(r.Method, "resources/") && !a.allow.Resources:
		return fmt.Errorf("the record of %s does not allow resources; ask its reviewer", a.server)
	case r.Method == methodSetLevel && !a.allow.Logging:
		return fmt.Errorf("the record of %s does not allow logging; ask its reviewer", a.server)
	case subscription && !a.offersSubscriptions():
		return fmt.Errorf("%s was approved without subscriptions", a.server)
	case r.modern && r.Method == string(records.MethodListPrompts) && !a.offersPrompts():
		return fmt.Errorf("%s was approved without prompts", a.server)
	}
	return nil
}

func (g *gate) route(now state, r request) rpc.Message {
	if err := now.offers(r); err != nil {
		return g.refuse(r.Message, rpc.CodeUnknownMethod, err)
	}
	var err error
	switch r.Method {
	case string(records.MethodInitialize):
		return g.initialize(now, r)
	case string(records.MethodDiscover):
		return now.reply(r, now.greeting().With("supportedVersions", rpc.VersionList(rpc.Revisions())))
	case string(records.MethodListTools), string(records.MethodListPrompts), string(records.MethodListTemplates):
		now.upstream.listEarly()
		return now.page(r)
	case rpc.MethodListen:
		uris := slices.DeleteFunc(subscribedIn(r.Message),
			func(uri string) bool { return !now.allowsSubscription(uri) })
		uris = uris[:min(len(uris), maxOpen)]
		err = g.client.listen(r.Message, uris)
		if len(uris) > 0 {
			now.upstream.syncSubscriptionsSoon()
		}
	case rpc.MethodCallTool, rpc.MethodGetPrompt, rpc.MethodReadResource, methodComplete, string(records.MethodListResources),
		rpc.MethodSubscribe, rpc.MethodUnsubscribe, methodSetLevel:
		err = g.client.relay(r.Message, func(ctx context.Context) rpc.Message { return g.relay(ctx, now, r) })
	default:
		return g.refuse(r.Message, rpc.CodeUnknownMethod, errors.New("the gate does not pass this method"))
	}
	if err != nil {
		return g.refuse(r.Message, rpc.CodeInvalidRequest, err)
	}
	return rpc.Message{}
}

// checkParams refuses what the gate and the server could read differently. Arguments may differ
// only in case, because a schema can name both and no decision rests on them.
func (r request) checkParams() error {
	if r.Params != nil && (r.Params[0] != '{' || !jsontext.Value(r.Params).IsValid(jsontext.AllowInvalidUTF8(true))) {
		return errors.New("they are not an object without duplicate keys")
	}
	return errors.Join(
		unambiguous(r.params, "name", "uri", "ref", "arguments", "task", "_meta", "inputResponses", "requestState"),
		unambiguous(r.params.Object("ref"), "type", "name", "uri"),
		unambiguous(r.params.Object("_meta"), rpc.MetaVersion, rpc.MetaCapabilities),
	)
}

// unambiguous refuses keys that are equal but for case, and the known keys in any other case.
func unambiguous(object rpc.Object, known ...string) error {
	if name, found := object.Twin(); found {
		return fmt.Errorf("the key %.40q is there twice", name)
	}
	for _, member := range object {
		wrongCase := func(name string) bool { return name != member.Name && strings.EqualFold(name, member.Name) }
		if slices.ContainsFunc(known, wrongCase) {
			return fmt.Errorf("the key %q is in the wrong case", member.Name)
		}
	}
	return nil
}
