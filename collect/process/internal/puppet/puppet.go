// Package puppet is a child process for tests. It tries what it is told to and says how that went.
package puppet

import (
	"bufio"
	"crypto/tls"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"
)

// Argument makes a test binary a puppet when it comes first.
const Argument = "be-a-puppet"

// Main is a TestMain that lets the test binary serve as the puppet.
func Main(m *testing.M) {
	if len(os.Args) < 2 || os.Args[1] != Argument {
		os.Exit(m.Run())
	}
	for orders := bufio.NewScanner(os.Stdin); orders.Scan(); {
		verb, object, _ := strings.Cut(orders.Text(), " ")
		result, err := perform(verb, object)
		if err != nil {
			result = err.Error()
		}
		fmt.Printf("%t %q\n", err == nil, result)
	}
	fmt.Fprint(os.Stderr, "input ended")
	os.Exit(0)
}

// Ask gives a puppet one order, and returns the result and whether it succeeded.
func Ask(t testing.TB, stdin io.Writer, stdout io.Reader, order string) (result string, ok bool) {
	t.Helper()
	fmt.Fprintln(stdin, order)
	if _, err := fmt.Fscanf(bufio.NewReader(stdout), "%t %q\n", &ok, &result); err != nil {
		t.Fatalf("no answer to %q: %v", order, err)
	}
	return result, ok
}

func perform(verb, object string) (string, error) {
	number, _ := strconv.Atoi(object)
	switch verb {
	case "read":
		text, err := os.ReadFile(object)
		return string(text), err
	case "write":
		return "", os.WriteFile(object, []byte("written"), 0o600)
	case "chmod":
		return "", os.Chmod(object, 0o400)
	case "truncate":
		return "", os.Truncate(object, 0)
	case "tcp", "udp", "unix":
		connection, err := net.Dial(verb, object)
		if err == nil {
			_, err = connection.Write([]byte("hello"))
		}
		return "", err
	case "ask":
		return ask(object, nil)
	case "tls":
		address, name, _ := strings.Cut(object, " ")
		return ask(address, &tls.Config{ServerName: name, InsecureSkipVerify: true})
	case "bind":
		listener, err := net.Listen("tcp", object)
		if err == nil {
			err = listener.Close()
		}
		return "", err
	case "download":
		kind, address, _ := strings.Cut(object, " ")
		return download(address, kind == "tls")
	case "signal":
		other, err := os.FindProcess(number)
		if err == nil {
			err = other.Signal(syscall.Signal(0))
		}
		return "", err
	case "getenv":
		return os.Getenv(object), nil
	case "cwd":
		return os.Getwd()
	case "stderr":
		_, err := fmt.Fprint(os.Stderr, object)
		return "", err
	case "flood":
		_, err := os.Stderr.Write(make([]byte, number))
		return "", err
	case "spawn":
		return "", spawn()
	case "linger":
		time.Sleep(time.Minute)
	case "exit":
		os.Exit(number)
	}
	return "", fmt.Errorf("unknown order %q", verb)
}

// spawn leaves a grandchild that holds stdout open for as long as it lives.
func spawn() error {
	orders, writer, err := os.Pipe()
	if err != nil {
		return err
	}
	fmt.Fprintln(writer, "linger")
	grandchild := exec.Command(os.Args[0], Argument)
	grandchild.Stdin, grandchild.Stdout, grandchild.Stderr = orders, os.Stdout, os.Stderr
	if err := grandchild.Start(); err != nil {
		return err
	}
	return writer.Close()
}
