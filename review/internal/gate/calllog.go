package gate

import (
	"strings"
	"sync/atomic"
	"time"

	"mcpadmit/collect/wire/rpc"
	"mcpadmit/records"
	"mcpadmit/review/internal/calllog"
)

// callLog puts the gate's events in the file of Options.CallLog. Without one it does nothing.
type callLog struct {
	writer *calllog.Writer
	// last names the record that was read last, for a refusal while none is in force.
	last atomic.Pointer[calllog.Entry]
}

func (g *gate) openCallLog() {
	if g.opts.CallLog != "" {
		g.calls.writer = calllog.NewWriter(g.opts.CallLog, func(err error) {
			g.logf("the call log cannot be written: %v; calls go on, and this is said only once", err)
		})
	}
}

func (l *callLog) noteRecord(record records.Record) {
	if l.writer != nil {
		l.last.Store(&calllog.Entry{Server: record.Server, Digest: record.Digest})
	}
}

// call logs a request that went to the server.
func (l *callLog) call(approved *approval, r request, began time.Time, reply rpc.Message) {
	if l.writer == nil {
		return
	}
	entry := about(r.Message)
	entry.Server, entry.Digest, entry.Event = approved.server, approved.digest, calllog.Call
	entry.MS = new(float64(time.Since(began).Microseconds()) / 1000)
	switch result := rpc.ObjectOf(reply.Result); {
	case reply.ID == nil:
		entry.Outcome = calllog.Cancelled
	case reply.Error != nil || string(result.Get("isError")) == "true":
		entry.Outcome = calllog.Failed
	case result.Text("resultType") == inputRequired:
		entry.Outcome = calllog.InputRequired
	default:
		entry.Outcome = calllog.OK
	}
	l.writer.Write(entry)
}

// refusal leaves out the reason, which can quote an argument such as a resource's address.
func (l *callLog) refusal(message rpc.Message, code int) {
	if l.writer == nil {
		return
	}
	entry := about(message)
	entry.Event, entry.Outcome = calllog.Refused, calllog.NotApproved
	if code == codeRefused {
		entry.Outcome = calllog.Unavailable
	}
	if last := l.last.Load(); last != nil {
		entry.Server, entry.Digest = last.Server, last.Digest
	}
	l.writer.Write(entry)
}

func (l *callLog) egress(approved *approval, refused records.RefusedHost) {
	if l.writer != nil {
		l.writer.Write(calllog.Entry{
			Server: approved.server, Digest: approved.digest, Event: calllog.EgressRefused,
			Host: refused.Host, Reason: refused.Reason,
		})
	}
}

func about(message rpc.Message) calllog.Entry {
	const longest = 256
	shorten := func(text string) string { return strings.ToValidUTF8(text[:min(len(text), longest)], "") }
	if message.Method == rpc.MethodCallTool {
		return calllog.Entry{Tool: shorten(rpc.ObjectOf(message.Params).Text("name"))}
	}
	return calllog.Entry{Method: shorten(message.Method)}
}
