package gate

import (
	"context"
	"errors"
	"slices"

	"mcpadmit/collect/wire"
	"mcpadmit/collect/wire/rpc"
)

const (
	methodSetLevel = "logging/setLevel"
	methodLog      = "notifications/message"
	metaLogLevel   = "io.modelcontextprotocol/logLevel"
)

// severity orders the log levels of RFC 5424. It is -1 for any other text.
func severity(level string) int {
	levels := []string{"debug", "info", "notice", "warning", "error", "critical", "alert", "emergency"}
	return slices.Index(levels, level)
}

// logLevel is the least level that the client wants during a request, or "". A modern client says
// so in each request, and a legacy one for the connection.
func (c *client) logLevel(r request) string {
	if r.modern {
		return r.params.Object("_meta").Text(metaLogLevel)
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.level
}

func (s state) setLevel(ctx context.Context, session *wire.Session, r request) rpc.Message {
	g, level := s.upstream.gate, r.params.Text("level")
	if severity(level) < 0 {
		return g.refuse(r.Message, rpc.CodeInvalidParams,
			errors.New("unknown log level; use one from debug to emergency"))
	}
	g.client.mu.Lock()
	g.client.level = level
	g.client.mu.Unlock()
	s.withLogLevel(ctx, session, r, nil)
	return r.Reply(nil)
}

// withLogLevel tells the server the client's level, in the way that the server's revision has.
func (s state) withLogLevel(ctx context.Context, session *wire.Session, r request, meta rpc.Object) rpc.Object {
	u, level := s.upstream, s.upstream.gate.client.logLevel(r)
	meta = meta.Without(metaLogLevel)
	if !s.allow.Logging || severity(level) < 0 {
		return meta
	}
	if session.Modern() {
		return meta.With(metaLogLevel, rpc.Quote(level))
	}
	settings, unlock := u.settingsOf(session)
	defer unlock()
	// Another open request of a modern client may want more than this one.
	if level != settings.level && (!r.modern || settings.level == "" || severity(level) < severity(settings.level)) {
		settings.level = level
		ctx, cancel := context.WithTimeout(ctx, u.gate.replyTimeout())
		defer cancel()
		// If the server refuses, passLog still filters by level.
		_, _ = session.Call(ctx, methodSetLevel, rpc.Object{}.With("level", rpc.Quote(level)), nil)
	}
	return meta
}

// passLog relays a log message if the record allows it and the client wants that level.
func (u *upstream) passLog(params rpc.Object) {
	client, level := u.gate.client, severity(params.Text("level"))
	if !u.approved.allow.Logging || level < 0 {
		return
	}
	client.mu.Lock()
	wanted := client.initialized && level >= severity(client.level)
	client.mu.Unlock()
	u.mu.Lock()
	for _, c := range u.calls {
		least := severity(c.request.params.Object("_meta").Text(metaLogLevel))
		wanted = wanted || c.request.modern && c.state == "" && least >= 0 && level >= least
	}
	u.mu.Unlock()
	if wanted {
		client.send(rpc.Message{Method: methodLog, Params: params.Without("_meta").JSON()})
	}
}
