package oauth

import (
	"crypto/ed25519"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"sync/atomic"
	"testing"
	"time"

	"mcpadmit/records"
)

// privateName cannot be resolved, so only the test's proxy leads to it.
const privateName = "mcp.invalid"

// newCertificate writes a self-signed certificate, which is its own CA.
func newCertificate(t *testing.T) records.TLSFiles {
	public, private, err := ed25519.GenerateKey(nil)
	must(0, err)
	template := &x509.Certificate{DNSNames: []string{privateName}, IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1)}, NotAfter: time.Now().Add(time.Hour)}
	write := func(kind string, der []byte) string {
		path := filepath.Join(t.TempDir(), "file.pem")
		must(0, os.WriteFile(path, pem.EncodeToMemory(&pem.Block{Type: kind, Bytes: der}), 0o600))
		return path
	}
	certificate := write("CERTIFICATE", must(x509.CreateCertificate(rand.Reader, template, template, public, private)))
	return records.TLSFiles{CA: certificate, Cert: certificate, Key: write("PRIVATE KEY", must(x509.MarshalPKCS8PrivateKey(private)))}
}

func serveTLS(t *testing.T, handler http.Handler, files records.TLSFiles, clients tls.ClientAuthType) *httptest.Server {
	server := httptest.NewUnstartedServer(handler)
	server.TLS = &tls.Config{Certificates: []tls.Certificate{must(tls.LoadX509KeyPair(files.Cert, files.Key))}, ClientAuth: clients}
	server.Config.ErrorLog = log.New(io.Discard, "", 0)
	server.StartTLS()
	t.Cleanup(server.Close)
	return server
}

func TestPrivateCAAndClientCertificateThroughAProxy(t *testing.T) {
	files, s := newCertificate(t), &site{}
	s.serveAt("https://" + privateName)
	server := serveTLS(t, s, files, tls.RequireAnyClientCert)
	proxy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		near, _, err := http.NewResponseController(w).Hijack()
		must(0, err)
		defer func() { _ = near.Close() }()
		far := must(net.Dial("tcp", server.Listener.Addr().String()))
		fmt.Fprint(near, "HTTP/1.1 200 OK\r\n\r\n")
		go func() {
			_, _ = io.Copy(far, near)
			_ = far.Close()
		}()
		_, _ = io.Copy(near, far)
	}))
	defer proxy.Close()
	for name, value := range map[string]string{"HTTPS_PROXY": proxy.URL, "https_proxy": proxy.URL, "NO_PROXY": "", "no_proxy": ""} {
		t.Setenv(name, value)
	}

	launch := s.launch()
	for _, launch.TLS = range []records.TLSFiles{{CA: files.CA}, {Cert: files.Cert, Key: files.Key}, files} {
		if _, err := capture(t, launch, monitor(t, "read"), Options{Tokens: &Memory{}}); (err == nil) != (launch.TLS == files) {
			t.Errorf("with %+v: %v", launch.TLS, err)
		}
	}
}

func TestTheServersCredentialsDoNotReachItsIssuer(t *testing.T) {
	files, s := newCertificate(t), &site{}
	s.serveAt(serveTLS(t, s, files, tls.RequireAnyClientCert).URL)
	var asked atomic.Bool
	elsewhere := serveTLS(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if asked.Store(true); len(r.TLS.PeerCertificates) > 0 || r.Header.Get("X-Key") != "" {
			t.Error("the issuer was shown a credential of the server")
		}
		s.ServeHTTP(w, r)
	}), files, tls.RequestClientCert)
	s.metadata["token_endpoint"] = elsewhere.URL + "/tenant/token"

	launch := s.launch()
	launch.TLS, launch.Headers = files, map[string]records.Template{"X-Key": "key"}
	if _, err := capture(t, launch, monitor(t, "read"), Options{Tokens: &Memory{}}); err != nil || !asked.Load() {
		t.Errorf("the issuer was asked: %t, %v", asked.Load(), err)
	}
}
