package review

import (
	"context"
	"errors"
	"io"

	"mcpadmit/collect/oauth"
	"mcpadmit/collect/wire"
	"mcpadmit/records"
	"mcpadmit/review/internal/admission"
	"mcpadmit/review/internal/authority"
	"mcpadmit/review/internal/gate"
	"mcpadmit/review/internal/trust"
)

// ServeGate speaks MCP on in and out until in or ctx ends. It creates no database. A record that
// is missing, untrusted or not consented to is an error at once. One that is revoked or expired
// is not, so that the client is told why.
func ServeGate(ctx context.Context, in io.Reader, out io.Writer, options Options, gating Gating) (err error) {
	if gating.Digest, err = admission.ParseHash("digest", string(gating.Digest)); err != nil {
		return err
	}
	source := authority.FromFile(gating, func() ([]records.Signer, error) { return signersFor(options, gating.SignersFile) })
	if gating.RecordFile == "" {
		if gating.Name == "" || gating.SignersFile != "" {
			return records.Invalidf("a gate serves a server of the database, or a file; use `gate NAME`, or `gate --record FILE --signers FILE`")
		}
		w, err := openExisting(options)
		if err != nil {
			return err
		}
		defer func() { _ = w.Close() }()
		source = authority.FromDatabase(gating, w.live())
	}
	record, err := source.Record(ctx)
	if hidden, found := errors.AsType[*trust.HiddenCause](err); found {
		return hidden.Unwrap() // Only a person reads this.
	}
	if err != nil {
		return err
	}
	protected, err := protectedByGate(options, gating, out)
	if err != nil {
		return err
	}
	opts := gate.Options{
		Context: gating.Context, Relist: gating.Relist, Log: gating.Log, Timeout: gating.Timeout, Sandbox: gating.Sandbox,
		Prepare: options.client(nil).Prepare, CallLog: gating.CallLog, Protected: protected,
		Token: func(launch records.Launch, as records.Context) (wire.TokenSource, error) {
			return oauth.NewSource(record.Server, launch, as, oauth.Options{}), nil
		},
	}
	if err := gate.CheckSandbox(record, opts); err != nil {
		return err
	}
	return gate.Serve(ctx, in, out, source, opts)
}
