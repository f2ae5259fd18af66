package process

import (
	"slices"
	"strings"
	"sync"

	"mcpadmit/collect/internal/redact"
)

const tailBytes = 4 << 10

// tail keeps the last bytes written to it.
type tail struct {
	mu   sync.Mutex
	kept []byte
	cut  bool
}

func (t *tail) Write(data []byte) (int, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.kept = append(t.kept, data...)
	if excess := len(t.kept) - tailBytes; excess > 0 {
		t.kept, t.cut = slices.Delete(t.kept, 0, excess), true
	}
	return len(data), nil
}

func (t *tail) text(secrets redact.Secrets) string {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.cut {
		return strings.TrimSpace("…" + secrets.HideInTail(string(t.kept)))
	}
	return strings.TrimSpace(secrets.Hide(string(t.kept)))
}

// Hide replaces each spelling of the secrets, which are the map's keys, by the text that it gives.
func Hide(text string, secrets map[string]string) string {
	hidden := redact.Secrets{}
	for secret, shown := range secrets {
		hidden.Add(secret, shown)
	}
	return hidden.Hide(text)
}
