package gate

import (
	"mcpadmit/collect/process"
	"mcpadmit/collect/wire"
	"mcpadmit/records"
)

// CheckSandbox says why a record that demands the built-in sandbox cannot be served here, or is nil.
func CheckSandbox(record records.Record, opts Options) error {
	admitted, err := record.ContextToServe(opts.Context)
	if err != nil || !record.Confined {
		return nil //nolint:nilerr // A missing context is reported with each request.
	}
	return process.CanConfine(record.Launch.For(admitted.Credential), opts.Protected)
}

// confine completes the options with the sandbox that the record or the gate's flag asks for.
func (u *upstream) confine(opts *wire.Options) {
	opts.Confined = u.approved.confined
	opts.Unsandboxed = !u.approved.confined && !u.gate.opts.Sandbox
	opts.Refused = func(host records.RefusedHost) {
		u.gate.logf("the sandbox refused %s the host %s; only a new record can grant it", u.approved.server, host)
		u.gate.calls.egress(u.approved, host)
	}
}

// otherSetting is the end of a refusal for a changed text, where the cause may be that the server
// does not run as it did when it was listed. It is "" otherwise.
func (s state) otherSetting() string {
	sandboxed := s.launch.Local() && (s.confined || s.upstream.gate.opts.Sandbox)
	switch listed := s.context.Confinement; {
	case listed.BuiltIn() && !sandboxed:
		return ". It was listed in the built-in sandbox and runs outside it, which can change its text: " +
			"approve it with the sandbox built-in, or start the gate with --sandbox"
	case !listed.BuiltIn() && sandboxed:
		return ". It runs in the built-in sandbox and was not listed there, which can change its text: " +
			"capture it in the sandbox, and approve that"
	}
	return ""
}
