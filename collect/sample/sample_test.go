package sample_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"mcpadmit/collect/sample"
)

func TestAServerFollowsItsFile(t *testing.T) {
	path := filepath.Join(t.TempDir(), "spec.json")
	write := func(spec string) {
		if err := os.WriteFile(path, []byte(spec), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	write(`{"tols":[]}`)
	if _, err := sample.Load(path); err == nil {
		t.Fatal("a misspelt field was accepted")
	}
	write(`{}`)
	server, err := sample.Load(path)
	if err != nil {
		t.Fatal(err)
	}
	for _, step := range [][2]string{{`{"tools":[{"name":"a"}]}`, "a"}, {`{"tools":[{"na`, "a"}, {`{"tools":[{"name":"b"}]}`, "b"}} {
		write(step[0])
		var out strings.Builder
		err := server.ServeStdio(strings.NewReader(`{"jsonrpc":"2.0","id":1,"method":"tools/list"}`), &out, "")
		if err != nil || !strings.Contains(out.String(), `[{"name":"`+step[1]+`"}]`) {
			t.Errorf("after %s: got %s, %v", step[0], out.String(), err)
		}
	}
}
