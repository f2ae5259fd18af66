package review_test

import (
	"bufio"
	"context"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"

	"mcpadmit/review"
)

// admitForEver captures, signs and imports until it is killed. After each action it prints the
// head of the log, which is its acknowledgement.
func admitForEver(args []string) {
	database, folder := args[0], args[1]
	s := site{Workbench: got(review.Open(review.Options{Path: database, Actor: securityAddress}))}
	for n := 0; ; n++ {
		name := fmt.Sprintf("server-%d-%d", os.Getpid(), n)
		config := filepath.Join(folder, name+".json")
		must(os.WriteFile(config, fmt.Appendf(nil, `{"mcpServers":{%q:{"url":"https://%[1]s.example.com/mcp"}}}`, name), 0o600))
		for _, action := range []func(){
			func() { got(s.ImportConfigured(got(s.FindConfigured([]string{config})).Servers)) },
			func() { s.captureTools(name, "", tool("search", "Searches "+name+"."), poisoned) },
			func() {
				got(s.apply(name, func(sheet *review.Worksheet) { complete(sheet); sheet.Operator = "Docs team" }))
			},
			func() { got(s.Sign(name, asSecurity)) },
			func() { got(s.As(ownerAddress).Sign(name, asOwner)) },
		} {
			action()
			fmt.Println(got(s.Log("", 1))[0].Hash)
		}
	}
}

func TestAKillLosesNothingThatWasAcknowledged(t *testing.T) {
	folder, random := t.TempDir(), rand.New(rand.NewPCG(9, 0))
	database := filepath.Join(folder, "mcpadmit.db")
	for round := range 10 {
		ctx, kill := context.WithCancel(t.Context())
		command := childCommand("admit", database, folder)
		child := exec.CommandContext(ctx, command[0], command[1:]...)
		child.Stderr = os.Stderr
		lines := bufio.NewScanner(got(child.StdoutPipe()))
		must(child.Start())
		var heads []string
		for lines.Scan() {
			if heads = append(heads, lines.Text()); len(heads) == 1+round%5 {
				time.AfterFunc(time.Duration(random.IntN(3000))*time.Microsecond, kill)
			}
		}
		if err := child.Wait(); ctx.Err() == nil {
			t.Fatalf("the child ended by itself: %v", err)
		}
		kill()
		if verified := got(review.Verify(review.Options{Path: database}, review.Verifying{Head: heads[len(heads)-1]})); !verified.OK {
			t.Fatalf("after kill %d verify finds %q", round, verified.Problems)
		}
	}
}
