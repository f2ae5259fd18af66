package web

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"slices"
	"strings"
	"testing"

	"mcpadmit/records"
)

// world is a network in which every connection ends at one loopback mock.
type world struct {
	client  *http.Client
	dialled []string
}

func newWorld(t *testing.T, server, proxy string) *world {
	for _, name := range []string{"HTTP_PROXY", "http_proxy", "HTTPS_PROXY", "https_proxy"} {
		t.Setenv(name, proxy)
	}
	t.Setenv("NO_PROXY", "nothing.test")
	mock := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if to := r.URL.Query().Get("to"); to != "" {
			http.Redirect(w, r, to, http.StatusTemporaryRedirect)
			return
		}
		fmt.Fprint(w, r.Header.Get("Authorization"), r.Header.Get("X-Key"), r.Referer())
	}))
	t.Cleanup(mock.Close)
	names := map[string][]string{
		"public.test": {"203.0.113.1"}, "other.test": {"203.0.113.2"}, "intranet.test": {"10.0.0.1"}, "wiki.test": {"192.168.0.1"},
		"mixed.test": {"203.0.113.3", "10.0.0.2"}, "inward.test": {"127.0.0.1"}, "localhost": {"127.0.0.1"}, "link.test": {"169.254.0.1"},
	}
	w := &world{}
	var err error
	w.client, err = Guard{
		Server: server,
		Resolve: func(_ context.Context, host string) (addresses []netip.Addr, err error) {
			for _, text := range names[host] {
				addresses = append(addresses, netip.MustParseAddr(text))
			}
			return addresses, nil
		},
		Dial: func(_ context.Context, _, address string) (net.Conn, error) {
			w.dialled = append(w.dialled, address)
			return net.Dial("tcp", mock.Listener.Addr().String())
		},
	}.Client()
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(w.client.CloseIdleConnections)
	return w
}

func (w *world) send(method, address string) (string, error) {
	request, err := http.NewRequest(method, address, nil)
	if err != nil {
		return "", err
	}
	request.Header = http.Header{"Authorization": {"token"}, "X-Key": {"key"}}
	response, err := w.client.Do(request)
	if err != nil {
		return "", err
	}
	defer response.Body.Close()
	body, err := ReadBody(response.Body, 1000)
	return string(body), err
}

func TestTheGuardFollowsOnlyWhereTheServerIs(t *testing.T) {
	for _, test := range []struct{ server, allowed, refused string }{
		{"public.test", "public.test other.test", "intranet.test mixed.test inward.test localhost link.test 0.0.0.0 100.64.0.1 " +
			"[::1] [::ffff:10.0.0.1] [fd00::1] [fe80::1] [64:ff9b::a00:1] [2002:7f00:1::]"},
		{"", "public.test", "intranet.test localhost"},
		{"intranet.test", "wiki.test public.test", "localhost link.test"},
		{"localhost:8000", "127.0.0.1:9000 public.test", "intranet.test link.test"},
		// The operator writes the DNS answers, so these open nothing.
		{"mixed.test", "mixed.test", "intranet.test"},
		{"inward.test", "inward.test", "inward.test:9000 localhost"},
	} {
		for _, proxy := range []string{"", "http://proxy.test:3128"} {
			for host := range strings.FieldsSeq(test.allowed) {
				if _, err := newWorld(t, "http://"+test.server, proxy).send(http.MethodGet, "http://"+host); err != nil {
					t.Errorf("server %s, proxy %q: %v", test.server, proxy, err)
				}
			}
			for host := range strings.FieldsSeq(test.refused) {
				w := newWorld(t, "http://"+test.server, proxy)
				if _, err := w.send(http.MethodGet, "http://"+host); !errors.Is(err, ErrGuarded) || len(w.dialled) > 0 {
					t.Errorf("server %s, proxy %q: %s gave %v after dialling %v", test.server, proxy, host, err, w.dialled)
				}
			}
		}
	}
}

func TestTheCheckedAddressIsTheOneDialled(t *testing.T) {
	w := newWorld(t, "http://public.test", "")
	if _, err := w.send(http.MethodGet, "http://other.test"); err != nil || !slices.Equal(w.dialled, []string{"203.0.113.2:80"}) {
		t.Errorf("dialled %v: %v", w.dialled, err)
	}
}

func TestNamesThatOnlyTheProxyKnows(t *testing.T) {
	w := newWorld(t, "http://public.test", "http://proxy.test:3128")
	if _, err := w.send(http.MethodGet, "http://unknown.test"); err != nil || !slices.Equal(w.dialled, []string{"proxy.test:3128"}) {
		t.Errorf("dialled %v: %v", w.dialled, err)
	}
	for _, host := range []string{"wiki", "wiki.internal", "0x7f.1", "2130706433", "app.localhost"} {
		if _, err := w.send(http.MethodGet, "http://"+host); !errors.Is(err, ErrGuarded) {
			t.Errorf("%s: %v", host, err)
		}
	}
}

func TestRedirects(t *testing.T) {
	w := newWorld(t, "http://public.test", "")
	const from = "http://public.test/?to="
	if seen, err := w.send(http.MethodPost, from+"/here"); err != nil || !strings.HasPrefix(seen, "tokenkey") {
		t.Errorf("the same origin saw %q: %v", seen, err)
	}
	if seen, err := w.send(http.MethodGet, from+"http://public.test:81"); err != nil || seen != "" {
		t.Errorf("another origin saw %q: %v", seen, err)
	}
	for method, to := range map[string]string{http.MethodGet: "http://intranet.test", http.MethodPost: "http://other.test"} {
		if _, err := w.send(method, from+to); !errors.Is(err, ErrGuarded) {
			t.Errorf("%s to %s: %v", method, to, err)
		}
	}
}

func TestReadBodyStopsAtItsLimit(t *testing.T) {
	for text, want := range map[string]error{"abc": nil, "abcd": ErrTooLarge} {
		if body, err := ReadBody(strings.NewReader(text), 3); string(body) != "abc" || !errors.Is(err, want) {
			t.Errorf("%s gave %q, %v", text, body, err)
		}
	}
}

func TestBadTLSFilesAreBadInput(t *testing.T) {
	for _, files := range []records.TLSFiles{{CA: "missing.pem"}, {CA: "guard_test.go"}, {Cert: "guard_test.go"}, {Key: "guard_test.go"}} {
		if _, err := Transport(files); !errors.Is(err, records.ErrInvalid) {
			t.Errorf("%+v: %v", files, err)
		}
	}
}
