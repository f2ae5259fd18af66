package confine

import (
	"errors"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"mcpadmit/collect/process/internal/egress"
	"mcpadmit/collect/process/internal/launcher"
	"mcpadmit/collect/process/internal/puppet"
	"mcpadmit/collect/process/internal/spawn"
	"mcpadmit/collect/sample/need"
	"mcpadmit/records"
)

func TestMain(m *testing.M) { puppet.Main(m) }

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func puppetIn(t *testing.T, dir string) spawn.Spec {
	self := must(os.Executable())
	return spawn.Spec{Path: self, Args: []string{self, puppet.Argument}, Dir: dir, Scratch: t.TempDir()}
}

// Older kernels are stood in for by asking this one for only what they knew.
func TestEveryClaimHolds(t *testing.T) {
	need.Met(t, Available())
	ways := map[isolation]string{asAdministrator: "namespaces", asUser: "user namespace", withoutNamespaces: "no namespace"}
	for way, name := range ways {
		for _, abi := range []int{1, launcher.ABITCP, launcher.ABIScopes, launcher.ABIUDP} {
			for _, network := range []bool{false, true} {
				if abi <= launcher.KernelABI() {
					t.Run(fmt.Sprintf("%s/ABI %d/network %t", name, abi, network), func(t *testing.T) { checkClaims(t, way, abi, network) })
				}
			}
		}
	}
}

func checkClaims(t *testing.T, way isolation, abi int, network bool) {
	readable, writable, outside := t.TempDir(), t.TempDir(), t.TempDir()
	for _, folder := range []string{readable, outside} {
		must(0, os.WriteFile(filepath.Join(folder, "file"), []byte("text"), 0o600))
	}
	tcp := must(net.Listen("tcp", "127.0.0.1:0"))
	defer func() { _ = tcp.Close() }()
	udp := must(net.ListenPacket("udp", "127.0.0.1:0"))
	defer func() { _ = udp.Close() }()
	socketFolder := must(os.MkdirTemp("", "socket"))
	t.Cleanup(func() { _ = os.RemoveAll(socketFolder) })
	socket := must(net.Listen("unix", filepath.Join(socketFolder, "s")))
	defer func() { _ = socket.Close() }()

	self := must(os.Executable())
	box, err := start(puppetIn(t, writable),
		Policy{Read: []string{self, readable}, Write: []string{writable}, Network: network}, way, abi)
	switch {
	case errors.Is(err, errNoLauncher) && way == asAdministrator:
		t.Skipf("only an administrator gets namespaces this way: %v", err)
	case errors.Is(err, errNoLauncher) && way == asUser:
		need.Met(t, fmt.Errorf("no user namespace is permitted here: %w", err))
	case err != nil:
		t.Fatal(err)
	}
	child, confinement := box.Child, box.Confinement
	defer child.Stop(0)
	if box.Relay != nil {
		defer box.Relay.Close()
	}
	succeeds := func(order string) bool {
		_, ok := puppet.Ask(t, child.Stdin, child.Stdout, order)
		return ok
	}

	for _, order := range []string{"read " + readable + "/file", "write relative", "chmod relative", "write /dev/null", "read /proc/self/status"} {
		if !succeeds(order) {
			t.Errorf("%q failed, though it was granted", order)
		}
	}
	ourselves := "/proc/" + strconv.Itoa(os.Getpid())
	for _, attempt := range []struct{ order, claim string }{
		{"read " + outside + "/file", "reads only"},
		{"write " + outside + "/new", "writes only"},
		{"write " + readable + "/file", "writes only"},
		{"truncate " + readable + "/file", "cannot truncate"},
		{"chmod " + outside + "/file", "cannot change the modes"},
		{"tcp " + tcp.Addr().String(), "no network"},
		{"unix " + socket.Addr().String(), "cannot reach other programs"},
		{"read " + ourselves + "/environ", "cannot read other processes"},
		{"read " + ourselves + "/cmdline", "cannot list other processes"},
		{"signal " + strconv.Itoa(os.Getpid()), "cannot signal"},
	} {
		claimed := slices.ContainsFunc(confinement.Enforced, func(text string) bool { return strings.HasPrefix(text, attempt.claim) })
		if succeeded := succeeds(attempt.order); claimed && succeeded {
			t.Errorf("%q succeeded under %+v", attempt.order, confinement)
		}
	}
	if reached := succeeds("tcp " + tcp.Addr().String()); reached != network {
		t.Errorf("reached the listener: %t", reached)
	}
	// In a namespace a datagram leaves without an error, so only its arrival tells.
	succeeds("udp " + udp.LocalAddr().String())
	must(0, udp.SetReadDeadline(time.Now().Add(map[bool]time.Duration{true: time.Minute, false: 10 * time.Millisecond}[network])))
	if _, _, err := udp.ReadFrom(make([]byte, 8)); (err == nil) != network {
		t.Errorf("waiting for a datagram: %v", err)
	}
}

func TestAFailedExecIsAnError(t *testing.T) {
	need.Met(t, Available())
	_, err := Start(puppetIn(t, "/"), Policy{})
	if err == nil || !strings.Contains(err.Error(), "permission denied") {
		t.Errorf("starting a program that was not granted: %v", err)
	}
}

func TestLandlockAloneClaimsNoMoreThanItsABI(t *testing.T) {
	confinement := account(launcher.Outcome{ABI: launcher.ABITCP}, Policy{})
	for _, open := range []string{"no UDP", "no other network protocol", "cannot reach other programs' Unix sockets", "cannot signal other processes"} {
		if !slices.Contains(confinement.NotEnforced, open) {
			t.Errorf("%q is not admitted to be open in %+v", open, confinement)
		}
	}
}

func TestHostsHoldForAnOrdinaryUserUnderEachLandlock(t *testing.T) {
	need.Met(t, Available())
	granted, other := puppet.Greeter(t, nil), puppet.Greeter(t, nil)
	rules := egress.Rules{Hosts: []records.Host{must(records.ParseHost("localhost:" + granted))}}
	self := must(os.Executable())
	for _, abi := range []int{1, min(launcher.ABITCP, launcher.KernelABI()), launcher.KernelABI()} {
		box, err := start(puppetIn(t, "/"), Policy{Read: []string{self}, Egress: rules, Strict: true}, asUser, abi)
		if errors.Is(err, errNoLauncher) {
			need.Met(t, err)
		}
		must(0, err)
		for order, want := range map[string]bool{
			"ask localhost:" + granted: true, "ask localhost:" + other: false,
			"bind 127.0.0.1:80": false, "write /etc/hosts": false,
		} {
			if result, ok := puppet.Ask(t, box.Child.Stdin, box.Child.Stdout, order); ok != want {
				t.Errorf("ABI %d: %q gave %q", abi, order, result)
			}
		}
		if !strings.Contains(box.Confinement.Mechanism, "seccomp") {
			t.Errorf("ABI %d: %+v", abi, box.Confinement)
		}
		box.Child.Stop(0)
		box.Relay.Close()
	}
}
