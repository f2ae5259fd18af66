package oauth

import (
	"errors"
	"os"
	"path/filepath"
	"runtime"
	"sync"
	"sync/atomic"
	"time"

	"github.com/zalando/go-keyring"
)

// Store keeps tokens. It cannot fail: a token that is lost is obtained again.
type Store interface {
	// Load returns "" for a key that has nothing.
	Load(key string) string
	Save(key, secret string)
}

// Memory is a Store that ends with the process. Its zero value is empty and ready.
type Memory struct{ secrets sync.Map }

// Load implements Store.
func (m *Memory) Load(key string) string {
	stored, _ := m.secrets.Load(key)
	secret, _ := stored.(string)
	return secret
}

// Save implements Store.
func (m *Memory) Save(key, secret string) { m.secrets.Store(key, secret) }

const (
	keyringService = "mcpadmit"
	// keyringPatience leaves a person time to unlock the keyring.
	keyringPatience = 20 * time.Second
)

var sharedKeyring = sync.OnceValue(func() Store {
	if os.Getenv("MCPADMIT_KEYRING") == "off" || !keyringPossible() {
		return &Memory{}
	}
	return &systemKeyring{get: keyring.Get, set: keyring.Set, patience: keyringPatience}
})

// keyringPossible looks for a session bus, because without one the library would start its own.
func keyringPossible() bool {
	if runtime.GOOS == "darwin" || runtime.GOOS == "windows" || os.Getenv("DBUS_SESSION_BUS_ADDRESS") != "" {
		return true
	}
	folder := os.Getenv("XDG_RUNTIME_DIR")
	_, err := os.Stat(filepath.Join(folder, "bus"))
	return folder != "" && err == nil
}

type systemKeyring struct {
	get      func(service, key string) (string, error)
	set      func(service, key, secret string) error
	patience time.Duration
	// refused holds what the keyring did not take, such as a token that is too long for it.
	refused Memory
	silent  atomic.Bool
}

func (k *systemKeyring) Load(key string) string {
	if secret := k.refused.Load(key); secret != "" {
		return secret
	}
	secret, _ := k.ask(func() (string, error) { return k.get(keyringService, key) })
	return secret
}

func (k *systemKeyring) Save(key, secret string) {
	if _, err := k.ask(func() (string, error) { return "", k.set(keyringService, key, secret) }); err == nil {
		secret = ""
	}
	k.refused.Save(key, secret)
}

// ask gives up on a keyring that does not answer, and never asks it again.
func (k *systemKeyring) ask(call func() (string, error)) (string, error) {
	if !k.silent.Load() {
		var secret string
		done := make(chan error, 1)
		go func() {
			var err error
			secret, err = call()
			done <- err
		}()
		select {
		case err := <-done:
			return secret, err
		case <-time.After(k.patience):
			k.silent.Store(true)
		}
	}
	return "", errors.New("the keyring does not answer")
}
