package inspect

import (
	"context"
	"errors"
	"slices"
	"strings"
	"testing"
	"time"

	"mcpadmit/scoring/code"
)

func treeOf(files ...code.File) code.Tree {
	return code.Tree{{Name: "a", Own: true, Load: func() ([]code.File, error) { return files, nil }}}
}

func TestAFilePastALimitIsUnreadableAndTheRestIsRead(t *testing.T) {
	generous := limits{Stack: 256 << 20, Memory: 1 << 30, Time: time.Hour}
	for reason, c := range map[string]struct {
		limits limits
		source string
	}{
		"too many nested":    {generous, strings.Repeat("[", 3<<20)},
		"crashed the parser": {limits{Stack: 64 << 10, Memory: 1 << 30, Time: time.Hour}, strings.Repeat("[", 900)},
		"too much memory":    {limits{Stack: 256 << 20, Memory: 64 << 20, Time: time.Hour}, strings.Repeat("{a}", 2<<20)},
	} {
		t.Run(reason, func(t *testing.T) {
			children := &pool{limits: c.limits}
			defer children.close()
			hostile := code.File{Path: "a.js", Data: []byte(c.source + "\n// https://hidden.example\n")}
			tree := treeOf(hostile, code.File{Path: "b.js", Data: []byte("process.env.TOKEN")})
			inventory, err := code.Inspector{Parser: children}.Inventory(t.Context(), nil, tree)
			if err != nil {
				t.Fatal(err)
			}
			var got []string
			for _, item := range inventory.Items {
				got = append(got, string(item.Kind)+" "+item.Value)
			}
			if !slices.Equal(got, []string{"host hidden.example", "unreadable a.js", "env TOKEN"}) {
				t.Fatalf("items are %q", got)
			}
			if detail := inventory.Items[1].Detail; !strings.Contains(detail, reason) {
				t.Errorf("the reason is %q", detail)
			}
		})
	}
}

func TestAFileThatTakesTooLongIsUnreadable(t *testing.T) {
	children := &pool{limits: limits{Stack: 256 << 20, Memory: 1 << 30, Time: time.Nanosecond}}
	defer children.close()
	parsed, err := children.Parse(t.Context(), code.Request{File: code.File{Path: "a.js", Data: []byte(strings.Repeat("a;", 400_000))}})
	if sites := parsed.Result.Sites; err != nil || len(sites) != 1 || sites[0].Detail != "parsing it took too long" {
		t.Errorf("got %v, %v", sites, err)
	}
}

func TestCancellingIsNotBlamedOnAFile(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	inspector, end := Open(func(int, int, string) { cancel() })
	defer end()
	_, err := inspector.Inventory(ctx, nil, treeOf(code.File{Path: "a.js", Data: []byte("a()")}))
	if !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}
