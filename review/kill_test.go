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

	"mcpadmit/records"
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

// importEach takes in each file of records in turn, and acknowledges as admitForEver does.
func importEach(args []string) {
	w := got(review.Open(review.Options{Path: args[0], Actor: securityAddress}))
	for _, file := range args[2:] {
		got(w.ImportFile(file, review.Importing{SignersFile: args[1]}))
		fmt.Println(got(w.Log("", 1))[0].Hash)
	}
	time.Sleep(time.Hour)
}

// killAfter kills a child soon after it has acknowledged some actions, and requires an intact
// database that has the last of them.
func killAfter(t *testing.T, acknowledged int, random *rand.Rand, part, database string, args ...string) {
	t.Helper()
	ctx, kill := context.WithCancel(t.Context())
	defer kill()
	command := childCommand(part, append([]string{database}, args...)...)
	child := exec.CommandContext(ctx, command[0], command[1:]...)
	child.Stderr = os.Stderr
	lines := bufio.NewScanner(got(child.StdoutPipe()))
	must(child.Start())
	var heads []string
	for lines.Scan() {
		if heads = append(heads, lines.Text()); len(heads) == acknowledged {
			time.AfterFunc(time.Duration(random.IntN(3000))*time.Microsecond, kill)
		}
	}
	if err := child.Wait(); ctx.Err() == nil {
		t.Fatalf("the child ended by itself: %v", err)
	}
	if verified := got(review.Verify(review.Options{Path: database}, review.Verifying{Head: heads[len(heads)-1]})); !verified.OK {
		t.Fatalf("after a kill verify finds %q", verified.Problems)
	}
}

func TestAKillLosesNothingThatWasAcknowledged(t *testing.T) {
	folder, random := t.TempDir(), rand.New(rand.NewPCG(9, 0))
	for round := range 10 {
		killAfter(t, 1+round%5, random, "admit", filepath.Join(folder, "mcpadmit.db"), folder)
	}
}

func TestAKillLeavesNoRecordHalfImported(t *testing.T) {
	company, random := newCompany(t), rand.New(rand.NewPCG(9, 0))
	company.now = time.Now() // The child has the real clock.
	home, args := company.trustingSite(), []string{company.signersFile}
	for n := range 6 {
		name := fmt.Sprint("server-", n)
		home.draft(name)
		args = append(args, company.fileOf(home.approve(name)))
	}
	for round := range 5 {
		database := filepath.Join(t.TempDir(), "mcpadmit.db")
		killAfter(t, 1+round, random, "import", database, args...)
		away := company.open(database)
		for _, name := range got(away.Names()) {
			away.hasStatus(name, records.StatusApproved)
		}
	}
}
