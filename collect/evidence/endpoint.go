package evidence

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"

	"mcpadmit/collect/evidence/internal/probe"
	"mcpadmit/collect/internal/web"
	"mcpadmit/records"
)

// fewestSessionBits lies under the 64 bits of a sound id, which three samples can underestimate.
const fewestSessionBits = 48

var endpointChecks = append([]records.CheckID{
	checkTLS, checkRefusal, checkRemoteTransport,
	penaltyPlaintext, penaltyCertificate, penaltyNoAuthorization, penaltySession,
}, authorizationChecks...)

// endpoint is the URL of a remote server or of a bridge's far end, with nothing that could be a
// credential: no user name, no query, and no value from the environment.
func (r *run) endpoint() (*url.URL, error) {
	address, bridged := r.server.Launch.BridgeURL()
	if !bridged {
		address = r.server.Launch.URL
	}
	address, _, _ = strings.Cut(address, "?")
	expanded, err := records.Template(address).Expand(func(string) (string, bool) { return "", false })
	if err != nil {
		return nil, errors.New("the endpoint's address has a variable, which may hold a credential; enter this evidence by hand")
	}
	parsed, ok := parseHTTP(expanded)
	if !ok {
		return nil, errors.New("the endpoint is not an HTTP address; correct it with mcpadmit edit")
	}
	return parsed, nil
}

// admit judges an address without contacting it, for a client that starts from the given one.
func (r *run) admit(ctx context.Context, from string, address *url.URL) error {
	ctx, cancel := context.WithTimeout(ctx, r.config.Timeout)
	defer cancel()
	guard := r.config.network
	guard.Server = from
	return guard.Admit(ctx, address.Hostname())
}

func collectEndpoint(ctx context.Context, r *run, found *report) error {
	found.source = "the launch"
	endpoint, err := r.endpoint()
	if err != nil {
		return found.giveUp(err, endpointChecks...)
	}
	client, err := r.client(endpoint.String())
	if err != nil {
		return found.giveUp(err, endpointChecks...)
	}
	found.source = endpoint.String()
	found.add(records.StateUnknown, "the code behind an endpoint cannot be seen", checkDeployedCode)
	if records.IsLoopback(endpoint.Hostname()) {
		found.add(records.StateNotApplicable, "a loopback endpoint is not a public remote", penaltyPlaintext, penaltyNoAuthorization, penaltyPrivateIssuer)
	} else {
		found.judge(endpoint.Scheme == "https", "the endpoint's scheme is "+endpoint.Scheme, penaltyPlaintext)
	}

	result, err := probe.Run(ctx, client, endpoint.String())
	gatedByCertificate := observeTLS(found, endpoint, result.Answered, err)
	if result.Answered {
		r.observeOrigin(ctx, found, endpoint, result.Opened || result.Refusal != 0)
	}
	observeAccess(found, endpoint, result, err == nil)
	if result.Opened || result.Refusal != 0 {
		err = errors.Join(err, r.observeAuthorization(ctx, found, client, endpoint, result))
	}
	if err == nil {
		return nil
	}
	if gatedByCertificate {
		err = errors.New("the endpoint requires a client certificate, which collection never presents; enter this evidence by hand")
	}
	if found.reach == "" && r.unbounded.Err() == nil {
		found.reach = records.ReachUnreachable
	}
	return found.giveUp(err, endpointChecks...)
}

func observeTLS(found *report, endpoint *url.URL, answered bool, failure error) (gatedByCertificate bool) {
	rejected, untrusted := errors.AsType[*tls.CertificateVerificationError](failure)
	switch {
	case endpoint.Scheme != "https":
		found.judge(false, "the endpoint is plain HTTP", checkTLS, checkRemoteTransport)
		found.add(records.StateNotApplicable, "plain HTTP has no certificate", penaltyCertificate)
	case answered:
		found.judge(true, "the certificate is trusted and covers "+endpoint.Hostname(), checkTLS, penaltyCertificate)
	case untrusted:
		found.reach = records.ReachUntrusted
		found.judge(false, rejected.Err.Error(), checkTLS, checkRemoteTransport, penaltyCertificate)
		if mismatch, ok := errors.AsType[x509.HostnameError](rejected.Err); ok {
			found.judge(false, mismatch.Error(), penaltyImpersonation)
		}
	// crypto/tls exports no type for an alert that it receives.
	case failure != nil && strings.Contains(failure.Error(), "tls: certificate required"):
		found.reach = records.ReachAuthGated
		return true
	}
	return false
}

// observeOrigin applies the index's demand for HTTPS on a public origin. A bridge's identity is its package.
func (r *run) observeOrigin(ctx context.Context, found *report, endpoint *url.URL, speaksMCP bool) {
	public := endpoint.Scheme == "https" && !errors.Is(r.admit(ctx, "", endpoint), web.ErrGuarded)
	note := either(public, "the endpoint answered over HTTPS on a public origin", "the endpoint is not an HTTPS one on a public origin")
	found.judge(public, note, checkRemoteTransport)
	if speaksMCP && !r.server.Launch.Local() {
		found.judge(public, note, checkIdentity)
	}
}

func observeAccess(found *report, endpoint *url.URL, result probe.Result, complete bool) {
	refusal := fmt.Sprintf("a request with no credential got status %d", result.Refusal)
	switch {
	case result.Opened:
		found.reach = records.ReachOpen
		found.judge(false, "the endpoint served the opening request with no credential", checkRefusal)
	case result.Refusal == http.StatusUnauthorized:
		found.judge(true, refusal, checkRefusal)
	case result.Refusal != 0:
		found.add(records.StateUnknown, refusal+", which a firewall could also send; the check needs 401", checkRefusal)
	}
	if result.Refusal != 0 {
		found.reach = records.ReachAuthGated
	}
	if !records.IsLoopback(endpoint.Hostname()) && (result.Refusal != 0 || result.Opened && complete) {
		found.judge(result.Refusal != 0, either(result.Refusal != 0, refusal, "nothing stops a client with no credential from listing tools"), penaltyNoAuthorization)
	}
	switch {
	case len(result.Sessions) > 1:
		bits := probe.SessionBits(result.Sessions)
		found.judge(bits >= fewestSessionBits, fmt.Sprintf("%d session ids differ in at most %.0f bits", len(result.Sessions), bits), penaltySession)
	case !complete:
	case result.Opened && len(result.Sessions) == 0:
		found.add(records.StateNotApplicable, "the server issues no session id", penaltySession)
	default:
		found.add(records.StateUnknown, "session ids cannot be compared without a credential", penaltySession)
	}
}
