// Package web builds the HTTP clients of collect: trust, proxies, bounded reads, and a guard for
// addresses that a server supplies.
package web

import (
	"cmp"
	"crypto/tls"
	"crypto/x509"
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
	if files.Key == "" {
		files.Key = files.Cert
	}
	chain, chainErr := file.Read(files.Cert, file.Settings)
	key, keyErr := file.Read(files.Key, file.Settings)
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
	switch {
	case address.Port() != "":
		return address.Port()
	case address.Scheme == "https":
		return "443"
	default:
		return "80"
	}
}
