package main

import (
	"context"
	"io"
	"strings"
)

// input is stdin with reads that can be abandoned. What an abandoned read brings in later goes to
// the next one. It is for one reader at a time.
type input struct {
	ctx     context.Context
	from    io.Reader
	buffer  []byte
	unread  []byte
	err     error
	pending chan chunk
}

type chunk struct {
	size int
	err  error
}

func newInput(ctx context.Context, from io.Reader) *input { return &input{ctx: ctx, from: from} }

func (in *input) Read(into []byte) (int, error) { return in.read(in.ctx, into) }

func (in *input) read(ctx context.Context, into []byte) (int, error) {
	for len(in.unread) == 0 && in.err == nil {
		if in.buffer == nil {
			in.buffer = make([]byte, 256<<10)
		}
		if in.pending == nil {
			pending := make(chan chunk, 1)
			in.pending = pending
			go func() {
				size, err := in.from.Read(in.buffer)
				pending <- chunk{size, err}
			}()
		}
		select {
		case <-ctx.Done():
			return 0, ctx.Err()
		case got := <-in.pending:
			in.unread, in.err, in.pending = in.buffer[:got.size], got.err, nil
		}
	}
	if len(in.unread) == 0 {
		return 0, in.err
	}
	size := copy(into, in.unread)
	in.unread = in.unread[size:]
	return size, nil
}

// readLine reads one answer, without the blanks around it.
func (in *input) readLine(ctx context.Context) (string, error) {
	var line []byte
	for next := make([]byte, 1); ; line = append(line, next[0]) {
		if _, err := in.read(ctx, next); err != nil {
			return "", err
		}
		if next[0] == '\n' {
			return strings.TrimSpace(string(line)), nil
		}
	}
}
