package signature

import (
	"bytes"
	"crypto/ed25519"
	"crypto/sha256"
	"encoding/base64"
	"encoding/pem"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"time"

	"github.com/hiddeco/sshsig"
	"golang.org/x/crypto/ssh"
	"golang.org/x/crypto/ssh/agent"

	"mcpadmit/collect/file"
	"mcpadmit/records"
)

// Key is an SSH key that can sign.
type Key struct {
	path   string
	public ssh.PublicKey
	// private is nil when ssh-agent holds it.
	private ssh.Signer
}

// LoadKey opens a private key file. For a public key, an encrypted key or a hardware key it uses
// the running ssh-agent. It never prompts.
func LoadKey(path string) (Key, error) {
	data, err := file.Read(path, file.Settings)
	if err != nil {
		return Key{}, records.Invalidf("cannot read the key: %w. To make one, run ssh-keygen -t ed25519", err)
	}
	private, err := ssh.ParsePrivateKey(data)
	if err == nil {
		return Key{path, private.PublicKey(), private}, nil
	}
	key := Key{path: path}
	if locked, ok := errors.AsType[*ssh.PassphraseMissingError](err); ok && locked.PublicKey != nil {
		key.public = locked.PublicKey
	} else if key.public = publicHalf(path, data); key.public == nil {
		return Key{}, records.Invalidf("%s is not an SSH key that can be read without a prompt; load it with ssh-add and give its .pub file", path)
	}
	// As with ssh-keygen, naming the public half is enough.
	if beside, err := file.Read(strings.TrimSuffix(path, ".pub"), file.Settings); err == nil {
		if private, err := ssh.ParsePrivateKey(beside); err == nil && keyText(private.PublicKey()) == key.PublicKey() {
			key.private = private
		}
	}
	return key, key.withSigner(func(ssh.Signer) error { return nil })
}

func publicHalf(path string, data []byte) ssh.PublicKey {
	if bytes.Contains(data, []byte("PRIVATE KEY")) {
		data, _ = file.Read(path+".pub", file.Settings)
	}
	public, _, _, _, _ := ssh.ParseAuthorizedKey(data)
	return public
}

// EnsureKey loads the key at path. If there is none, it makes an Ed25519 key there that only the
// user can read, with its public half beside it.
func EnsureKey(path string) (key Key, created bool, err error) {
	if _, err := os.Lstat(path); errors.Is(err, fs.ErrNotExist) {
		if err := createKey(path); err != nil {
			return Key{}, false, fmt.Errorf("cannot make a key (%w); choose a folder that you can write to", err)
		}
		created = true
	}
	key, err = LoadKey(path)
	return key, created, err
}

func createKey(path string) error {
	public, private, err := ed25519.GenerateKey(nil)
	if err != nil {
		return err
	}
	block, err := ssh.MarshalPrivateKey(private, Namespace)
	if err != nil {
		return err
	}
	sshPublic, err := ssh.NewPublicKey(public)
	if err != nil {
		return err
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	if err := errors.Join(pem.Encode(file, block), file.Close()); err != nil {
		return errors.Join(err, os.Remove(path))
	}
	return os.WriteFile(path+".pub", ssh.MarshalAuthorizedKey(sshPublic), 0o644)
}

// PublicKey is the key in the form of records.Signer.
func (k Key) PublicKey() string { return keyText(k.public) }

// Fingerprint is what ssh-keygen -l prints for the key.
func (k Key) Fingerprint() string { return ssh.FingerprintSHA256(k.public) }

// Sign sets the sign-off's signature. First it cuts At to a whole second in UTC and sets Date,
// so that no way of storing the time can break the signature.
func (k Key) Sign(signOff *records.SignOff) error {
	signOff.At = signOff.At.UTC().Truncate(time.Second)
	signOff.Date = signOff.At.Format(time.DateOnly)
	if reason := malformed(*signOff); reason != "" {
		return records.Invalidf("the sign-off %s; correct it and sign again", reason)
	}
	return k.withSigner(func(signer ssh.Signer) error {
		signature, err := sshsig.Sign(bytes.NewReader(Message(*signOff)), signer, sshsig.HashSHA512, Namespace)
		if err != nil {
			return fmt.Errorf("cannot sign with %s (%w); check the key, and confirm its use if the agent asks", k.path, err)
		}
		signOff.Signature = string(sshsig.Armor(signature))
		return nil
	})
}

func (k Key) withSigner(use func(ssh.Signer) error) error {
	if k.private != nil {
		return use(k.private)
	}
	load := "ssh-add " + strings.TrimSuffix(k.path, ".pub")
	connection, err := dialAgent()
	if err != nil {
		return records.Invalidf("%s is a public or protected key and no ssh-agent answers; start one and run %s", k.path, load)
	}
	defer connection.Close()
	signers, err := agent.NewClient(connection).Signers()
	if err != nil {
		return fmt.Errorf("ssh-agent did not list its keys (%w); check it with ssh-add -l", err)
	}
	for _, signer := range signers {
		if keyText(signer.PublicKey()) == k.PublicKey() {
			return use(signer)
		}
	}
	return records.Invalidf("ssh-agent does not hold the key %s; run %s", k.Fingerprint(), load)
}

// agentTimeout leaves a person time to confirm, or to touch a hardware key.
const agentTimeout = time.Minute

func dialAgent() (io.ReadWriteCloser, error) {
	socket := os.Getenv("SSH_AUTH_SOCK")
	if runtime.GOOS == "windows" && socket == "" {
		socket = `\\.\pipe\openssh-ssh-agent`
	}
	if strings.HasPrefix(socket, `\\.\pipe\`) {
		return os.OpenFile(socket, os.O_RDWR, 0)
	}
	connection, err := net.DialTimeout("unix", socket, agentTimeout)
	if err != nil {
		return nil, err
	}
	return connection, connection.SetDeadline(time.Now().Add(agentTimeout))
}

func keyText(key ssh.PublicKey) string {
	return strings.TrimSpace(string(ssh.MarshalAuthorizedKey(key)))
}

// ParsePublicKey brings the text of a .pub file into the form of records.Signer.
func ParsePublicKey(text string) (string, error) {
	key, err := parsePublicKey(text)
	if err != nil {
		return "", err
	}
	return keyText(key), nil
}

// Fingerprint is what ssh-keygen -l prints for a public key.
func Fingerprint(publicKey string) (string, error) {
	if IsFingerprint(publicKey) {
		return publicKey, nil
	}
	key, err := parsePublicKey(publicKey)
	if err != nil {
		return "", err
	}
	return ssh.FingerprintSHA256(key), nil
}

func parsePublicKey(text string) (ssh.PublicKey, error) {
	key, _, _, _, err := ssh.ParseAuthorizedKey([]byte(text))
	if err != nil {
		// The text is not repeated: it may be a private key given by mistake.
		return nil, records.Invalidf("that is not an SSH public key; give the line in the key's .pub file")
	}
	return key, nil
}

// IsFingerprint reports whether the text is a key's fingerprint, which can stand for the key of a signer.
func IsFingerprint(text string) bool {
	encoded, prefixed := strings.CutPrefix(text, "SHA256:")
	sum, err := base64.RawStdEncoding.Strict().DecodeString(encoded)
	return prefixed && err == nil && len(sum) == sha256.Size
}
