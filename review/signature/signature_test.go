package signature_test

import (
	"bytes"
	"crypto/ed25519"
	"encoding/pem"
	"errors"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/crypto/ssh"
	"golang.org/x/crypto/ssh/agent"

	"mcpadmit/collect/sample/need"
	"mcpadmit/records"
	"mcpadmit/review/internal/recordtest"
	"mcpadmit/review/signature"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func newKey(t *testing.T) signature.Key {
	t.Helper()
	key, _, err := signature.EnsureKey(filepath.Join(t.TempDir(), "key"))
	must(t, err)
	return key
}

func signed(t *testing.T, key signature.Key) records.SignOff {
	t.Helper()
	signOff := recordtest.Approved(t, "docs").Approvals[1]
	signOff.Note = "two\nlines"
	must(t, key.Sign(&signOff))
	return signOff
}

func TestTrustNeedsTheKeyPersonRoleAndTime(t *testing.T) {
	key, at := newKey(t), recordtest.SignedAt()
	signOff := signed(t, key)
	for _, test := range []struct {
		signer records.Signer
		reason string
	}{
		{records.Signer{Identity: "Owner@Example.com", PublicKey: key.PublicKey() + " laptop", ValidAfter: at, ValidBefore: at}, ""},
		{records.Signer{Identity: recordtest.Owner, PublicKey: newKey(t).PublicKey()}, "not among the signers"},
		{records.Signer{Identity: recordtest.Security, PublicKey: key.PublicKey()}, "the key of " + recordtest.Security},
		{records.Signer{Identity: recordtest.Owner, PublicKey: key.PublicKey(), Roles: []records.Role{records.RoleSecurity}}, "may not sign as"},
		{records.Signer{Identity: recordtest.Owner, PublicKey: key.PublicKey(), ValidAfter: at.Add(time.Second)}, "outside the time"},
		{records.Signer{Identity: recordtest.Owner, PublicKey: key.PublicKey(), ValidBefore: at.Add(-time.Second)}, "outside the time"},
	} {
		outcome, err := signature.Check(signOff, []records.Signer{test.signer})
		if err != nil || (outcome.State == signature.Trusted) != (test.reason == "") || !strings.Contains(outcome.Reason, test.reason) || outcome.Fingerprint != key.Fingerprint() {
			t.Errorf("%+v: got %+v, %v; want %q", test.signer, outcome, err, test.reason)
		}
	}
}

func TestEverySignedFieldIsCovered(t *testing.T) {
	key := newKey(t)
	for name, alter := range map[string]func(*records.SignOff){
		"digest":    func(s *records.SignOff) { s.Digest = records.HashOf(nil) },
		"role":      func(s *records.SignOff) { s.Role = records.RoleSecurity },
		"decision":  func(s *records.SignOff) { s.Decision = records.DecisionDecline },
		"signer":    func(s *records.SignOff) { s.By = recordtest.Security },
		"time":      func(s *records.SignOff) { s.At = s.At.Add(time.Nanosecond) },
		"date":      func(s *records.SignOff) { s.Date = "2026-10-13" },
		"note":      func(s *records.SignOff) { s.Note = "" },
		"signature": func(s *records.SignOff) { s.Signature = "junk" },
	} {
		signOff := signed(t, key)
		alter(&signOff)
		if outcome, err := signature.Check(signOff, nil); outcome.State != signature.Bad || !errors.Is(err, records.ErrRefused) {
			t.Errorf("altered %s: got %+v, %v", name, outcome, err)
		}
	}
}

func TestSSHKeygenAgreesBothWays(t *testing.T) {
	need.Program(t, "ssh-keygen")
	dir := t.TempDir()
	keygen := func(input []byte, args ...string) ([]byte, error) {
		command := exec.CommandContext(t.Context(), "ssh-keygen", args...)
		command.Dir, command.Stdin, command.Env = dir, bytes.NewReader(input), append(os.Environ(), "SSH_AUTH_SOCK=")
		return command.Output()
	}
	for _, kind := range []string{"ours", "ecdsa", "rsa"} {
		if kind != "ours" {
			_, err := keygen(nil, "-q", "-t", kind, "-N", "", "-f", kind)
			must(t, err)
		}
		key, _, err := signature.EnsureKey(filepath.Join(dir, kind))
		must(t, err)
		signOff := signed(t, key)
		signers := []records.Signer{{Identity: signOff.By, PublicKey: key.PublicKey(), Roles: []records.Role{signOff.Role}, ValidAfter: time.Unix(1e9, 0)}}
		allowed, err := signature.FormatAllowedSigners(signers)
		must(t, errors.Join(err, os.WriteFile(filepath.Join(dir, "allowed"), allowed, 0o600), os.WriteFile(filepath.Join(dir, "sig"), []byte(signOff.Signature), 0o600)))
		if _, err := keygen(signature.Message(signOff), "-Y", "verify", "-f", "allowed", "-I", signOff.By, "-n", signature.Namespace, "-s", "sig"); err != nil {
			t.Errorf("ssh-keygen refuses the signature by the %s key: %v", kind, err)
		}
		for namespace, want := range map[string]signature.State{signature.Namespace: signature.Trusted, "git": signature.Bad} {
			theirs, err := keygen(signature.Message(signOff), "-Y", "sign", "-f", kind, "-n", namespace)
			must(t, err)
			signOff.Signature = string(theirs)
			if outcome, _ := signature.Check(signOff, signers); outcome.State != want {
				t.Errorf("%s key, namespace %s: got %+v, want %s", kind, namespace, outcome, want)
			}
		}
	}
}

func TestEnsureKeyMakesOnePrivateKey(t *testing.T) {
	path := filepath.Join(t.TempDir(), "new", "key")
	first, made, errFirst := signature.EnsureKey(path)
	second, madeAgain, errSecond := signature.EnsureKey(path)
	byPublic, errPublic := signature.LoadKey(path + ".pub")
	info, err := os.Stat(path)
	must(t, errors.Join(errFirst, errSecond, errPublic, err))
	if !made || madeAgain || first.PublicKey() != second.PublicKey() || !signature.SameKey(signed(t, first), signed(t, byPublic)) {
		t.Error("the key was not made exactly once")
	}
	if runtime.GOOS != "windows" && info.Mode().Perm() != 0o600 {
		t.Errorf("the key has the mode %v", info.Mode())
	}
}

func TestEncryptedKeySignsThroughTheAgent(t *testing.T) {
	dir := t.TempDir()
	path, socket := filepath.Join(dir, "key"), filepath.Join(dir, "s")
	_, private, _ := ed25519.GenerateKey(nil)
	block, err := ssh.MarshalPrivateKeyWithPassphrase(private, "", []byte("passphrase"))
	must(t, err)
	must(t, os.WriteFile(path, pem.EncodeToMemory(block), 0o600))
	t.Setenv("SSH_AUTH_SOCK", socket)
	refused := func(want string) {
		if _, err := signature.LoadKey(path); !errors.Is(err, records.ErrInvalid) || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
	refused("no ssh-agent answers")

	listener, err := net.Listen("unix", socket)
	if err != nil {
		t.Skipf("no Unix socket: %v", err)
	}
	t.Cleanup(func() { must(t, listener.Close()) })
	keyring := agent.NewKeyring()
	go func() {
		for connection, err := listener.Accept(); err == nil; connection, err = listener.Accept() {
			_ = agent.ServeAgent(keyring, connection)
			_ = connection.Close()
		}
	}()
	refused("does not hold the key")

	must(t, keyring.Add(agent.AddedKey{PrivateKey: private}))
	key, err := signature.LoadKey(path)
	must(t, err)
	if outcome, _ := signature.Check(signed(t, key), nil); outcome.State != signature.UnknownKey || outcome.PublicKey != key.PublicKey() {
		t.Errorf("got %+v", outcome)
	}
}

func TestAllowedSigners(t *testing.T) {
	key := newKey(t).PublicKey()
	signers, skipped, err := signature.ParseAllowedSigners([]byte(strings.ReplaceAll(`# keys
a@example.com,b@example.com,c@example.com,!c@* KEY laptop
"Docs team" namespaces="git,mcpadmit-*",valid-after="20260101Z",valid-before="202701020304Z" KEY roles=domain-owner
d@example.com namespaces="git" KEY
*@example.com KEY
e@example.com cert-authority KEY
`, "KEY", key)))
	must(t, err)
	both := []records.Role{records.RoleSecurity, records.RoleOwner}
	want := []records.Signer{
		{Identity: "a@example.com", Roles: both, PublicKey: key},
		{Identity: "b@example.com", Roles: both, PublicKey: key},
		{Identity: "Docs team", Roles: both[1:], PublicKey: key, ValidAfter: time.Date(2026, 1, 1, 0, 0, 0, 0, time.UTC), ValidBefore: time.Date(2027, 1, 2, 3, 4, 0, 0, time.UTC)},
	}
	if diff := cmp.Diff(want, signers); diff != "" || len(skipped) != 4 {
		t.Errorf("%s skipped: %q", diff, skipped)
	}
	file, err := signature.FormatAllowedSigners(want)
	must(t, err)
	if again, _, err := signature.ParseAllowedSigners(file); err != nil || !cmp.Equal(want, again) {
		t.Errorf("%s does not read back: %v", file, err)
	}
	for _, line := range []string{key, "a " + key + " roles=admin", `a valid-after="soon" ` + key, "a no-touch " + key} {
		if _, _, err := signature.ParseAllowedSigners([]byte(line)); !errors.Is(err, records.ErrInvalid) {
			t.Errorf("%q: got %v, want bad input", line, err)
		}
	}
}
