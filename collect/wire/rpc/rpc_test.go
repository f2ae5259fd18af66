package rpc_test

import (
	"bytes"
	"errors"
	"testing"

	"mcpadmit/collect/wire/rpc"
)

func TestParseTellsNoiseFromFaults(t *testing.T) {
	for _, noise := range []string{``, `Server v1`, `{"level":"info"}`, `{"jsonrpc":"2.0","id":null}`, `[1]`} {
		if _, err := rpc.Parse([]byte(noise)); !errors.Is(err, rpc.ErrNotMessage) {
			t.Errorf("%s: got %v", noise, err)
		}
	}
	for _, faulty := range []string{
		`{"jsonrpc":"2.0","id":1,"result":{},"Result":{}}`, `{"jsonrpc":"2.0","id":1,"result":{},"error":{}}`,
		`{"jsonrpc":"2.0","id":{},"method":"m"}`, `{"jsonrpc":"2.0","id":1}`, `{"result":NaN,"jsonrpc":"2.0","id":1}`,
		`{"jsonrpc":"2.0","id":1,"result":{}} {}`,
	} {
		if _, err := rpc.Parse([]byte(faulty)); err == nil || errors.Is(err, rpc.ErrNotMessage) {
			t.Errorf("%s: got %v", faulty, err)
		}
	}
}

func FuzzLineKeepsTheBytes(f *testing.F) {
	f.Add(`{"jsonrpc":"2.0","id":9007199254740993,"result":{"a":1E400,"a":"\ud800"},"error":null}`)
	f.Add("{\"method\":\"m\",\"params\":{\r\n},\"jsonrpc\":\"2.0\"}")
	f.Add(`{"jsonrpc":"2.0","id":null,"error":{"code":-1}}`)
	f.Fuzz(func(t *testing.T, document string) {
		message, err := rpc.Parse([]byte(document))
		if err != nil {
			return
		}
		line := message.Line()
		again, err := rpc.Parse(line)
		same := func(before, after []byte) bool {
			return bytes.Equal(bytes.ReplaceAll(bytes.ReplaceAll(before, []byte("\n"), []byte(" ")), []byte("\r"), []byte(" ")), after)
		}
		if err != nil || bytes.Count(line, []byte("\n")) != 1 || again.Method != message.Method || !same(message.ID, again.ID) ||
			!same(message.Result, again.Result) || !same(message.Error, again.Error) || message.Method != "" && !same(message.Params, again.Params) {
			t.Errorf("%q became %q, %v", document, line, err)
		}
	})
}
