// Package web builds the HTTP clients of collect: trust, proxies, bounded reads, and a guard for
// addresses that a server supplies.
package web

import (
	"cmp"
	"crypto/tls"
	"crypto/x509"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"strings"
	"time"

	"golang.org/x/net/http/httpproxy"

	"mcpadmit/collect/file"
	"mcpadmit/records"
)

const connectTimeout = 15 * time.Second

// PublicPyPI is the base URL of Python's public index.
const PublicPyPI = "https://pypi.org"

// Transport trusts the system's roots and the private CA, presents the client certificate, and
// obeys HTTPS_PROXY, HTTP_PROXY and NO_PROXY.
func Transport(files records.TLSFiles) (*http.Transport, error) {
	config, err := tlsConfig(files)
	if err != nil {
		return nil, err
	}
	// http.ProxyFromEnvironment would read the variables only once in the life of the process.
	proxy := httpproxy.FromEnvironment().ProxyFunc()
	return &http.Transport{
		Proxy:               func(request *http.Request) (*url.URL, error) { return proxy(request.URL) },
		DialContext:         (&net.Dialer{Timeout: connectTimeout}).DialContext,
		TLSClientConfig:     config,
		TLSHandshakeTimeout: connectTimeout,
		IdleConnTimeout:     30 * time.Second,
		ForceAttemptHTTP2:   true,
	}, nil
}

func tlsConfig(files records.TLSFiles) (*tls.Config, error) {
	config := &tls.Config{MinVersion: tls.VersionTLS12}
	if files.CA != "" {
		authority, err := file.Read(files.CA, file.Settings)
		if err != nil {
			return nil, records.Invalidf("cannot read the CA file: %w; name a PEM file with --ca", err)
		}
		if config.RootCAs, err = x509.SystemCertPool(); err != nil {
			config.RootCAs = x509.NewCertPool()
		}
		if !config.RootCAs.AppendCertsFromPEM(authority) {
			return nil, records.Invalidf("%s holds no certificate; name a PEM file with --ca", files.CA)
		}
	}
	if files.Cert == "" && files.Key == "" {
		return config, nil
	}

	chain, chainErr := file.Read(files.Cert, file.Settings)
	key, keyErr := file.Read(cmp.Or(files.Key, files.Cert), file.Settings)
	certificate, err := tls.X509KeyPair(chain, key)
	if err := cmp.Or(chainErr, keyErr, err); err != nil {
		return nil, records.Invalidf("cannot load the client certificate: %w; name its PEM files with --cert and --key", err)
	}
	config.Certificates = []tls.Certificate{certificate}
	return config, nil
}

// ErrTooLarge marks a body that passed its limit.
var ErrTooLarge = errors.New("the reply is too large")

// ReadBody reads at most limit bytes. A longer body gives its start and ErrTooLarge.
func ReadBody(body io.Reader, limit int64) ([]byte, error) {
	data, err := io.ReadAll(io.LimitReader(body, limit+1))
	if int64(len(data)) > limit {
		return data[:limit], fmt.Errorf("%w (over %d bytes)", ErrTooLarge, limit)
	}
	return data, err
}

// SameOrigin reports whether two URLs have one scheme, host and port.
func SameOrigin(a, b *url.URL) bool {
	return a.Scheme == b.Scheme && strings.EqualFold(a.Hostname(), b.Hostname()) && port(a) == port(b)
}

func port(address *url.URL) string {
	if address.Scheme == "https" {
		return cmp.Or(address.Port(), "443")
	}
	return cmp.Or(address.Port(), "80")
}

// IsHTTP reports whether a URL is an http or https one with a host.
func IsHTTP(address *url.URL) bool {
	return address.Host != "" && (address.Scheme == "http" || address.Scheme == "https")
}

// WithoutCredentials drops the parts of a URL that can hold a credential.
func WithoutCredentials(address url.URL) *url.URL {
	address.User, address.RawQuery, address.Fragment = nil, "", ""
	return &address
}

// WithoutURL drops the address, which may hold a secret, from an HTTP client's error.
func WithoutURL(err error) error {
	if failed, ok := errors.AsType[*url.Error](err); ok {
		return failed.Err
	}
	return err
}

// Authorizing is a transport that adds an Authorization header. A redirect is a request of its own,
// so no credential follows one to another place.
type Authorizing struct {
	// Header gives the value for an address, or "".
	Header func(*url.URL) string
	Next   http.RoundTripper
}

// RoundTrip implements http.RoundTripper.
func (a Authorizing) RoundTrip(request *http.Request) (*http.Response, error) {
	if header := a.Header(request.URL); header != "" {
		request = request.Clone(request.Context())
		request.Header.Set("Authorization", header)
	}
	return a.Next.RoundTrip(request)
}

// Basic is the Authorization header for a user name and password.
func Basic(user *url.Userinfo) string {
	password, _ := user.Password()
	return "Basic " + base64.StdEncoding.EncodeToString([]byte(user.Username()+":"+password))
}
