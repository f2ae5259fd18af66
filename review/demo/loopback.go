package demo

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"io"
	"log"
	"net"
	"net/http"
	"os"
	"time"

	"mcpadmit/records"
)

// certificate is made for one run, and only the samples' launches trust it.
type certificate struct {
	config *tls.Config
	path   string
}

func newCertificate(path string) (certificate, error) {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err != nil {
		return certificate{}, err
	}
	template := &x509.Certificate{
		Subject:     pkix.Name{CommonName: "mcpadmit demo"},
		IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1)},
		NotBefore:   time.Now().AddDate(0, -3, 0), NotAfter: time.Now().AddDate(0, 3, 0),
		KeyUsage: x509.KeyUsageDigitalSignature, ExtKeyUsage: []x509.ExtKeyUsage{x509.ExtKeyUsageServerAuth},
	}
	signed, err := x509.CreateCertificate(rand.Reader, template, template, key.Public(), key)
	if err != nil {
		return certificate{}, err
	}
	config := &tls.Config{Certificates: []tls.Certificate{{Certificate: [][]byte{signed}, PrivateKey: key}}}
	return certificate{config, path}, os.WriteFile(path, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: signed}), 0o600)
}

// serve listens on loopback until Close, with TLS if there is a config.
func (d *Demo) serve(handler http.Handler, config *tls.Config) (address string, err error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return "", err
	}
	if config != nil {
		listener = tls.NewListener(listener, config)
	}
	// A logged handshake would be written across the workbench's screen.
	server := &http.Server{Handler: handler, ErrorLog: log.New(io.Discard, "", 0)}
	go func() { _ = server.Serve(listener) }()
	d.onClose(server.Close)
	return listener.Addr().String(), nil
}

// host serves a site whose MCP endpoint is /mcp, and gives the launch that reaches it.
func (d *Demo) host(site http.Handler) (records.Launch, error) {
	address, err := d.serve(site, d.certificate.config)
	return records.Launch{URL: "https://" + address + endpointPath, TLS: records.TLSFiles{CA: d.certificate.path}}, err
}
