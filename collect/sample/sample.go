// Package sample runs small MCP servers that are built from raw JSON, for the demo and for tests.
// A Server speaks every protocol revision over stdio and over both HTTP transports.
package sample

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"sync"
	"sync/atomic"
	"time"

	"mcpadmit/records"
)

// Spec describes a server. Its JSON form is the file that Load reads.
type Spec struct {
	// ServerInfo defaults to the name "sample".
	ServerInfo   records.RawJSON   `json:"serverInfo,omitzero"`
	Instructions string            `json:"instructions,omitzero"`
	Tools        []records.RawJSON `json:"tools,omitempty"`
	Prompts      []records.RawJSON `json:"prompts,omitempty"`
	Resources    []records.RawJSON `json:"resources,omitempty"`
	Templates    []records.RawJSON `json:"resourceTemplates,omitempty"`
	// ToolsByToken takes the place of Tools for the holder of a bearer token.
	ToolsByToken map[string][]records.RawJSON `json:"toolsByToken,omitempty"`
	// RequireToken answers HTTP 401 unless the bearer token is in ToolsByToken.
	RequireToken bool `json:"requireToken,omitzero"`
	// CacheScope defaults to private.
	CacheScope records.CacheScope `json:"cacheScope,omitzero"`
	// PageSize is the most items on a page. With 0 there is one page.
	PageSize int `json:"pageSize,omitzero"`
	// Revisions are the protocol revisions that it speaks, newest first. The default is all.
	Revisions []string `json:"revisions,omitempty"`
	// SSE serves the old HTTP+SSE transport in place of Streamable HTTP.
	SSE bool `json:"sse,omitzero"`
}

// Server is a running sample. A tool call is answered with the tool's name and arguments as text.
type Server struct {
	path  string
	calls atomic.Int64
	// streams holds a chan rpc.Message for each session of the old HTTP+SSE transport.
	streams sync.Map

	mu   sync.Mutex
	spec Spec
	file []byte
	// replaced is closed, and made anew, when the spec changes.
	replaced chan struct{}
}

// New makes a server.
func New(spec Spec) *Server { return &Server{spec: spec, replaced: make(chan struct{})} }

// Load makes a server that follows a JSON file. While the file is unreadable, as it is halfway
// through a write, the last good spec stands.
func Load(path string) (*Server, error) {
	server := New(Spec{})
	server.path = path
	if err := server.reread(); err != nil {
		return nil, fmt.Errorf("cannot load the sample server: %w", err)
	}
	return server, nil
}

// Replace changes the spec and tells every listener that the lists changed.
func (s *Server) Replace(spec Spec) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.replace(spec)
}

// Calls counts the tool calls received, including those to tools that it does not have.
func (s *Server) Calls() int { return int(s.calls.Load()) }

func (s *Server) replace(spec Spec) {
	close(s.replaced)
	s.spec, s.replaced = spec, make(chan struct{})
}

func (s *Server) reread() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	file, err := os.ReadFile(s.path)
	if err != nil || s.file != nil && bytes.Equal(file, s.file) {
		return err
	}
	var spec Spec
	if err := records.Decode(file, &spec); err != nil {
		return err
	}
	s.file = file
	s.replace(spec)
	return nil
}

func (s *Server) current() (spec Spec, replaced <-chan struct{}) {
	if s.path != "" {
		_ = s.reread()
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.spec, s.replaced
}

// watch calls changed after each change that follows the spec which replaced belongs to.
func (s *Server) watch(ctx context.Context, replaced <-chan struct{}, changed func()) {
	var poll <-chan time.Time
	if s.path != "" {
		poll = time.Tick(50 * time.Millisecond)
	}
	for {
		select {
		case <-ctx.Done():
			return
		case <-poll:
			_ = s.reread()
		case <-replaced:
			_, replaced = s.current()
			changed()
		}
	}
}
