package process

import (
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"mcpadmit/collect/process/internal/confine"
	"mcpadmit/collect/process/internal/puppet"
	"mcpadmit/collect/sample/need"
	"mcpadmit/records"
)

func needNamespaces(t testing.TB) {
	need.Met(t, SandboxAvailable())
	p, err := Start(t.Context(), reaching("localhost:1"), Options{Sandbox: true})
	if errors.Is(err, confine.ErrNoNamespaces) {
		need.Met(t, err)
	}
	must(0, must(p, err).Close())
}

func reaching(hosts ...string) records.Launch {
	launch := puppetLaunch()
	launch.Sandbox.Hosts = hosts
	return launch
}

// withHosts starts a puppet in a world where every name leads to this machine.
func withHosts(t *testing.T, hosts ...string) (running, <-chan records.RefusedHost) {
	needNamespaces(t)
	puppet.ResolveAllToLoopback(t, func(name string) {
		if strings.Contains(name, "unlisted") {
			t.Errorf("the lookup of %s left the sandbox", name)
		}
	})
	t.Setenv("TOKEN", "Secret-Value")
	launch, refusals := reaching(hosts...), make(chan records.RefusedHost, 100)
	launch.Env = map[string]records.Template{"TOKEN": "${TOKEN}"}
	refused := func(host records.RefusedHost) { refusals <- host }
	return run(t, launch, Options{Sandbox: true, Refused: refused}), refusals
}

// refusedAs requires that an order fails, and that a refusal which starts with want is reported.
func (r running) refusedAs(order, want string, refusals <-chan records.RefusedHost) {
	r.t.Helper()
	r.refused(order)
	for deadline := time.After(time.Minute); ; {
		select {
		case got := <-refusals:
			if strings.HasPrefix(got.String(), want) && slices.Contains(r.RefusedHosts(), got) {
				return
			}
		case <-deadline:
			r.t.Fatalf("%q was not reported as %q, among %v", order, want, r.RefusedHosts())
		}
	}
}

func TestOnlyGrantedHostsAreReached(t *testing.T) {
	port, other := puppet.Greeter(t, nil), puppet.Greeter(t, nil)
	p, refusals := withHosts(t, "api.mail.test:"+port, "*.cdn.test:"+port, "localhost:1")
	for _, name := range []string{"api.mail.test", "API.mail.test.", "a.b.cdn.test"} {
		if got := p.ask("ask " + name + ":" + port); got != puppet.Greeting+"there" {
			t.Errorf("%s said %q", name, got)
		}
	}
	for address, reported := range map[string]string{
		"unlisted.test:" + port:              "unlisted.test",
		"cdn.test:" + port:                   "cdn.test",
		"Secret-Value.unlisted.test:" + port: "${TOKEN}.unlisted.test",
		"api.mail.test:" + other:             "api.mail.test:" + other,
		"127.0.0.1:" + port:                  "localhost:" + port,
		"127.0.0.1:" + other:                 "localhost:" + other,
	} {
		p.refusedAs("ask "+address, reported, refusals)
	}
	if enforced := p.Confinement().Enforced; slices.Contains(enforced, "no network") ||
		!slices.Contains(enforced, "reaches only the granted hosts") {
		t.Errorf("it claims %q", enforced)
	}
}

func TestRefusalsAreRecordedWithNoHostGranted(t *testing.T) {
	p, refusals := withHosts(t)
	p.refusedAs("ask unlisted.test:443", "unlisted.test", refusals)
}

func TestAGrantedAddressIsReached(t *testing.T) {
	port := puppet.Greeter(t, nil)
	p, _ := withHosts(t, "127.0.0.1:"+port)
	p.ask("ask localhost:" + port)
	// Any other address is local to the sandbox too, so that a connection to it meets the relay.
	p.ask("bind 192.0.2.1:8080")
}

func TestANameMayNotLeadToThisMachineUnasked(t *testing.T) {
	port := puppet.Serve(t, func(net.Conn) { t.Error("the relay connected") })
	p, refusals := withHosts(t, "api.mail.test:"+port)
	p.refusedAs("ask api.mail.test:"+port,
		"api.mail.test:"+port+" (it resolves to the private address 127.0.0.1", refusals)
}

func TestTLSMustNameTheHostThatItWasOpenedFor(t *testing.T) {
	certified := httptest.NewTLSServer(nil)
	defer certified.Close()
	port := puppet.Greeter(t, &tls.Config{Certificates: certified.TLS.Certificates})
	p, refusals := withHosts(t, "api.mail.test:"+port, "other.test:"+port, "localhost:"+port)
	order := "tls api.mail.test:" + port
	if got := p.ask(order + " api.mail.test"); got != puppet.Greeting+"there" {
		t.Errorf("it said %q", got)
	}
	p.ask("tls 127.0.0.1:" + port)
	p.refusedAs(order+" other.test", "other.test (it was named in a TLS greeting", refusals)
	p.refusedAs(order, "api.mail.test:"+port+" (its TLS greeting names no host", refusals)
}

func TestRuntimesNeedNoProxySetting(t *testing.T) {
	needNamespaces(t)
	puppet.ResolveAllToLoopback(t, func(string) {})
	site := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { fmt.Fprint(w, r.Host) }))
	defer site.Close()
	host := strings.Replace(site.Listener.Addr().String(), "127.0.0.1", "api.mail.test", 1)
	for runtime, arguments := range map[string][]string{
		"node":    {"-e", `fetch(process.argv[1]).then(r => r.text()).then(console.log)`},
		"python3": {"-c", `import sys, urllib.request as u; print(u.urlopen(sys.argv[1]).read().decode())`},
	} {
		t.Run(runtime, func(t *testing.T) {
			launch := reaching(host, "localhost:1")
			launch.Command = slices.Concat([]string{need.Program(t, runtime)}, arguments, []string{"http://" + host})
			p := run(t, launch, Options{Confined: true})
			if got := strings.TrimSpace(string(must(io.ReadAll(p.Stdout)))); got != host {
				t.Errorf("it printed %q and %q", got, p.StderrTail())
			}
		})
	}
}

// The test starts itself in a user namespace that may make no further namespace.
func TestWithoutNamespacesHostsAreRefusedWithTheCure(t *testing.T) {
	if os.Getenv("NO_NAMESPACES") == "" {
		needNamespaces(t)
		self := exec.Command(must(os.Executable()), "-test.run=^"+t.Name()+"$")
		self.Env = append(os.Environ(), "NO_NAMESPACES=1")
		self.SysProcAttr = &syscall.SysProcAttr{
			Cloneflags:  syscall.CLONE_NEWUSER,
			UidMappings: []syscall.SysProcIDMap{{HostID: os.Geteuid(), Size: 1}},
			GidMappings: []syscall.SysProcIDMap{{HostID: os.Getegid(), Size: 1}},
		}
		if output, err := self.CombinedOutput(); err != nil {
			t.Errorf("%v: %s", err, output)
		}
		return
	}
	must(0, os.WriteFile("/proc/sys/user/max_mnt_namespaces", []byte("0"), 0))
	_, err := Start(t.Context(), reaching("api.mail.test"), Options{Sandbox: true})
	if !errors.Is(err, confine.ErrNoNamespaces) || !strings.Contains(err.Error(), "userns,") {
		t.Errorf("starting with a host: %v", err)
	}
	p := run(t, puppetLaunch(), Options{Confined: true})
	p.refused("ask 127.0.0.1:" + puppet.Greeter(t, nil))
	if home := p.ask("getenv HOME"); home != fixedHome(puppetLaunch()) {
		t.Errorf("the home is %s", home)
	}
}

// BenchmarkStart times from Start to a first answer. The relay's cost is at most the gap between the two.
func BenchmarkStart(b *testing.B) {
	needNamespaces(b)
	port := puppet.Greeter(b, nil)
	for name, opts := range map[string]Options{"unconfined": {}, "relayed": {Confined: true}} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				p := must(Start(b.Context(), reaching("localhost:"+port), opts))
				if result, ok := puppet.Ask(b, p.Stdin, p.Stdout, "ask localhost:"+port); !ok {
					b.Fatal(result)
				}
				b.StopTimer()
				must(0, p.Close())
				b.StartTimer()
			}
		})
	}
}

// BenchmarkThroughput alternates direct and relayed downloads on loopback, bare and over TLS.
func BenchmarkThroughput(b *testing.B) {
	needNamespaces(b)
	const size = 256 << 20
	certified := httptest.NewTLSServer(nil)
	defer certified.Close()
	for _, kind := range []string{"tcp", "tls"} {
		port := puppet.Serve(b, func(connection net.Conn) {
			if kind == "tls" {
				connection = tls.Server(connection, certified.TLS)
			}
			for chunk, sent := make([]byte, 64<<10), 0; sent < size; sent += len(chunk) {
				must(connection.Write(chunk))
			}
		})
		b.Run(kind, func(b *testing.B) {
			timer := func(opts Options) func() float64 {
				p := must(Start(b.Context(), reaching("localhost:"+port), opts))
				return func() float64 {
					began := time.Now()
					got, _ := puppet.Ask(b, p.Stdin, p.Stdout, "download "+kind+" 127.0.0.1:"+port)
					if got != fmt.Sprint(size) {
						b.Fatal(got)
					}
					return time.Since(began).Seconds()
				}
			}
			timeDirect, timeRelayed := timer(Options{}), timer(Options{Confined: true})
			var direct, relayed float64
			for b.Loop() {
				direct += timeDirect()
				relayed += timeRelayed()
			}
			b.ReportMetric(float64(b.N)*size/1e6/relayed, "relayed-MB/s")
			b.ReportMetric(100*direct/relayed, "%-of-direct")
		})
	}
}
