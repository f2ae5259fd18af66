package sample

import (
	"bufio"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"
	"sync"

	"mcpadmit/collect/wire/rpc"
)

// ServeStdio serves one client until in ends. The token selects from Spec.ToolsByToken.
func (s *Server) ServeStdio(in io.Reader, out io.Writer, token string) error {
	var announcers sync.WaitGroup
	defer announcers.Wait()
	ctx, stop := context.WithCancel(context.Background())
	defer stop()
	var writing sync.Mutex
	send := func(message rpc.Message) {
		writing.Lock()
		defer writing.Unlock()
		_, _ = out.Write(message.Line())
	}
	for reader := bufio.NewReader(in); ; {
		line, err := rpc.ReadLine(reader)
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		spec, replaced := s.current()
		switch message, err := rpc.Parse(line); {
		case err != nil:
			send(message.Fail(rpc.CodeInvalidRequest, err.Error()))
		case message.Method == rpc.MethodInitialized:
			announcers.Go(func() { s.announce(ctx, replaced, rpc.Message{}, send) })
		case message.Method == rpc.MethodListen && spec.speaks(rpc.Modern):
			announcers.Go(func() { s.announce(ctx, replaced, message, send) })
		case message.Method != "" && message.ID != nil:
			send(s.answer(spec, token, message))
		}
	}
}

// ServeHTTP serves MCP at any path.
func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	spec, replaced := s.current()
	token := strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer ")
	_, known := spec.ToolsByToken[token]
	stream, _ := s.streams.Load(r.URL.Query().Get("session"))
	replies, inSession := stream.(chan rpc.Message)
	switch {
	case spec.RequireToken && !known:
		w.Header().Set("WWW-Authenticate", "Bearer")
		http.Error(w, "a bearer token is required", http.StatusUnauthorized)
	case r.Method == http.MethodGet && spec.SSE:
		s.serveOldStream(w, r, replaced)
	case r.Method == http.MethodGet && strings.Contains(r.Header.Get("Accept"), eventStream):
		s.announce(r.Context(), replaced, rpc.Message{}, openStream(w, ": listening\n\n"))
	case r.Method != http.MethodPost || spec.SSE && !inSession:
		http.Error(w, "method not allowed", http.StatusMethodNotAllowed)
	default:
		body, _ := io.ReadAll(http.MaxBytesReader(w, r.Body, rpc.MaxMessageBytes))
		switch message, err := rpc.Parse(body); {
		case err != nil:
			writeJSON(w, message.Fail(rpc.CodeInvalidRequest, err.Error()))
		case message.Method == "" || message.ID == nil:
			w.WriteHeader(http.StatusAccepted)
		case inSession:
			select {
			case replies <- s.answer(spec, token, message):
			case <-r.Context().Done():
			}
			w.WriteHeader(http.StatusAccepted)
		case message.Method == rpc.MethodListen && spec.speaks(rpc.Modern):
			s.announce(r.Context(), replaced, message, openStream(w, ""))
		default:
			writeJSON(w, s.answer(spec, token, message))
		}
	}
}

const eventStream = "text/event-stream"

func writeJSON(w http.ResponseWriter, reply rpc.Message) {
	w.Header().Set("Content-Type", "application/json")
	if code := reply.Code(); code == rpc.CodeUnsupportedVersion || code == rpc.CodeInvalidRequest {
		w.WriteHeader(http.StatusBadRequest)
	}
	_, _ = w.Write(reply.Line())
}

func openStream(w http.ResponseWriter, opening string) (send func(rpc.Message)) {
	w.Header().Set("Content-Type", eventStream)
	fmt.Fprint(w, opening)
	_ = http.NewResponseController(w).Flush()
	return func(message rpc.Message) {
		fmt.Fprintf(w, "event: message\ndata: %s\n", message.Line())
		_ = http.NewResponseController(w).Flush()
	}
}

func (s *Server) serveOldStream(w http.ResponseWriter, r *http.Request, replaced <-chan struct{}) {
	session, outgoing := rand.Text(), make(chan rpc.Message)
	s.streams.Store(session, outgoing)
	defer s.streams.Delete(session)
	send := openStream(w, "event: endpoint\ndata: ?session="+session+"\n\n")
	go s.announce(r.Context(), replaced, rpc.Message{}, func(notice rpc.Message) {
		select {
		case outgoing <- notice:
		case <-r.Context().Done():
		}
	})
	for {
		select {
		case message := <-outgoing:
			send(message)
		case <-r.Context().Done():
			return
		}
	}
}
