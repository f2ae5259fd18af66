package puppet

import (
	"context"
	"crypto/tls"
	"fmt"
	"io"
	"net"
	"net/netip"
	"strconv"
	"testing"

	"mcpadmit/collect/process/internal/egress"
)

// Greeting is what a Greeter says first.
const Greeting = "hello "

// Serve handles each connection to a loopback port until the test ends, and returns the port.
func Serve(t testing.TB, handle func(net.Conn)) string {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = listener.Close() })
	go func() {
		for connection, err := listener.Accept(); err == nil; connection, err = listener.Accept() {
			go func() {
				handle(connection)
				_ = connection.Close()
			}()
		}
	}()
	return strconv.Itoa(listener.Addr().(*net.TCPAddr).Port)
}

// Greeter speaks first, and once the other end has finished, repeats what that said. With a config it uses TLS.
func Greeter(t testing.TB, config *tls.Config) (port string) {
	return Serve(t, func(connection net.Conn) {
		if config != nil {
			connection = tls.Server(connection, config)
		}
		fmt.Fprint(connection, Greeting)
		heard, _ := io.ReadAll(connection)
		_, _ = connection.Write(heard)
		_ = connection.Close()
	})
}

// ask talks to a Greeter, and returns all that it said.
func ask(address string, config *tls.Config) (string, error) {
	connection, err := net.Dial("tcp", address)
	if err != nil {
		return "", err
	}
	if config != nil {
		connection = tls.Client(connection, config)
	}
	defer connection.Close() //nolint:errcheck // All was read.
	greeting := make([]byte, len(Greeting))
	if _, err := io.ReadFull(connection, greeting); err != nil {
		return "", err
	}
	fmt.Fprint(connection, "there")
	if err := connection.(interface{ CloseWrite() error }).CloseWrite(); err != nil {
		return "", err
	}
	rest, err := io.ReadAll(connection)
	return string(greeting) + string(rest), err
}

// download reads a connection to its end, and returns the number of bytes.
func download(address string, secure bool) (string, error) {
	connection, err := net.Dial("tcp", address)
	if err != nil {
		return "", err
	}
	if secure {
		connection = tls.Client(connection, &tls.Config{InsecureSkipVerify: true})
	}
	defer connection.Close() //nolint:errcheck // It was only read.
	size, err := io.CopyBuffer(struct{ io.Writer }{io.Discard}, struct{ io.Reader }{connection}, make([]byte, 64<<10))
	return strconv.FormatInt(size, 10), err
}

// ResolveAllToLoopback replaces this process's resolver until the test ends, and tells asked of each lookup.
func ResolveAllToLoopback(t testing.TB, asked func(name string)) {
	socket, err := net.ListenPacket("udp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	go egress.AnswerLookups(socket, func(name string) (netip.Addr, bool) {
		asked(name)
		return netip.AddrFrom4([4]byte{127, 0, 0, 1}), true
	})
	system := net.DefaultResolver
	net.DefaultResolver = &net.Resolver{PreferGo: true, Dial: func(context.Context, string, string) (net.Conn, error) {
		return net.Dial("udp", socket.LocalAddr().String())
	}}
	t.Cleanup(func() {
		net.DefaultResolver = system
		_ = socket.Close()
	})
}
