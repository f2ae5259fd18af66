package tui

import (
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	tea "github.com/charmbracelet/bubbletea"

	"mcpadmit/collect/sample"
	"mcpadmit/records"
	"mcpadmit/tui/internal/ui"
)

func TestTheQueueIsMostUrgentFirstAndCanBeSearched(t *testing.T) {
	o := newOffice(t)
	o.approved("a-settled", "gate", search)
	o.awaiting("b-waiting", "gate", search)
	o.draft("c-fresh", search)
	o.drifted("d-moved", []records.RawJSON{search}, []records.RawJSON{search, summary})
	d := o.open("").shows("1 exposed")
	for _, name := range []string{"d-moved", "c-fresh", "b-waiting", "a-settled", "a-settled"} {
		d.require(cursorOn(name).MatchString(d.text()), "the cursor is not on %s", name).press("j")
	}
	d.press("/ F R E S").shows("c-fresh").lacks("d-moved").press("x").shows("nothing matches")
	d.press("enter enter 3").isOn(ui.Queue)
	d.press("/ backspace enter enter").isOn(ui.Decide).shows("c-fresh")
	d.press("esc esc").shows("a-settled", "d-moved")

	o.drifted("a-moved", []records.RawJSON{search}, []records.RawJSON{summary})
	d.tick().shows("a-moved").require(cursorOn("c-fresh").MatchString(d.text()), "another process moved the cursor")
}

func TestTheQueueCountsOpenHitsAsTheFooterDoes(t *testing.T) {
	o := newOffice(t)
	o.draft("wiki", poisoned, records.RawJSON(`{"name":"run_shell","description":"Runs a shell command.",
		"inputSchema":{"type":"object","properties":{"command":{"type":"string"}}}}`))
	progress := o.stored("wiki").Progress()
	open := fmt.Sprintf(" %d open", progress.Open+progress.OpenChecks)
	o.open("").require(progress.OpenChecks > 0, "no check is open").shows(open + " hits").press("enter").shows(open)
}

func TestImportTakesOnlyTheServersThatAreTicked(t *testing.T) {
	o := newOffice(t)
	address := o.serve(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { t.Error("a server was contacted") }))
	config := o.write("mcp.json", fmt.Appendf(nil, `{"mcpServers": {"alpha": {"url": "%[1]s/a"}, "beta": {"url": "%[1]s/b"}, "gamma": {"url": "%[1]s/c"}}}`, address))
	d := o.open("").press("i").fill(config).moveTo("beta").press("space enter").isOn(ui.Queue).shows("gamma")
	d.require(slices.Equal(got(o.Names()), []string{"alpha", "gamma"}), "it imported %v", got(o.Names()))
	d.press("i").fill(config).shows("[x] beta").lacks("] alpha")
}

func TestASlowCaptureLeavesTheScreenAliveAndCanBeCancelled(t *testing.T) {
	o := newOffice(t)
	asked := make(chan struct{}, 16)
	got(o.Add(records.Server{Name: "slow", Launch: records.Launch{URL: o.serve(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		_, _ = io.Copy(io.Discard, r.Body)
		asked <- struct{}{}
		<-r.Context().Done()
	}))}}))
	d := o.open("").press("2")
	d.strike(keyOf("r"), time.Second)
	capture, ended := d.pending[0], make(chan tea.Msg)
	d.pending = nil
	go func() { ended <- capture() }()
	<-asked
	d.press("1 enter").isOn(ui.Decide).shows("still running")
	d.press("5").isOn(ui.Score).shows("capturing slow").press("esc")
	d.send(<-ended)
	d.settle().isOn(ui.Score).shows("cancelled").require(!o.stored("slow").Overview().Captured, "something was stored")
}

func TestAFormKeepsWhatWasTypedAfterAnError(t *testing.T) {
	o := newOffice(t)
	o.draft("wiki", search)
	address := o.serve(sample.New(sample.Spec{Tools: []records.RawJSON{summary}}))
	d := o.open("").press("a").fill("wiki", address, "", "Docs team").shows("already", address, "Docs team")
	d.press("tab tab tab tab").fill("2").isOn(ui.Decide).require(o.stored("wiki2").Server.Operator == "Docs team", "the operator was lost")
	d.press("6").choose("Expir").fill("whenever").shows("whenever").require(len(d.dialogs) == 1, "the form closed")
}

func TestAFailureInTheBackgroundWaitsForTheFormBeingTyped(t *testing.T) {
	o := newOffice(t)
	got(o.Add(records.Server{Name: "locked", Launch: records.Launch{URL: o.serve(sample.New(sample.Spec{RequireToken: true}))}}))
	d := o.open("").press("2")
	d.strike(keyOf("r"), time.Second)
	capture := d.pending
	d.pending = nil
	d.press("1 a m y")
	d.pending = capture
	d.settle().press("n a m e").shows("myname").lacks("authorization").press("esc").shows("authorization")
}

func TestAFailedCaptureSaysWhy(t *testing.T) {
	o := newOffice(t)
	o.open("").press("a").fill("locked", o.serve(sample.New(sample.Spec{RequireToken: true}))).shows("authorization").press("esc").isOn(ui.Queue).shows("locked")
}

func TestAnotherContextIsCapturedComparedAndLeftOut(t *testing.T) {
	o := newOffice(t)
	t.Setenv("ADMIN_TOKEN", "admin-token")
	o.draft("wiki", search).Replace(sample.Spec{
		Tools: []records.RawJSON{search}, ToolsByToken: map[string][]records.RawJSON{"admin-token": {search, tool("purge", "Empties the bin.")}},
	})
	d := o.open("wiki").press("4 2 C").fill("admin", "ADMIN_TOKEN").press("3").shows("purge").press("c").lacks("purge")
	d.press("4").shows("purge")
	d.press("2 l l").choose("Admit context admin")
	admin, _ := o.stored("wiki").Context("admin")
	d.require(admin.Snapshot != nil && !admin.Admitted, "the context is %+v", admin)
}

func TestHelpListsEveryBindingOfEachScreen(t *testing.T) {
	o := newOffice(t)
	o.draft("wiki", poisoned)
	d := o.open("wiki").resize(140, 90)
	for id := ui.Queue; id <= ui.Code; id++ {
		commands := slices.Concat(d.press(d.keys.Name(id.Action())).screen().Commands(), d.unshadowed())
		d.press("?")
		taken := map[string]ui.Action{}
		for _, command := range commands {
			d.shows(d.keys.Names(command.Action) + " " + command.Help)
			for _, key := range d.keys[command.Action].Keys() {
				d.require(taken[key] == "", "%s is both %s and %s", key, taken[key], command.Action)
				taken[key] = command.Action
			}
		}
		d.press("esc").isOn(id)
	}
}

func TestKeysCanBeRebound(t *testing.T) {
	o := newOffice(t)
	o.draft("wiki", search)
	t.Setenv("MCPADMIT_KEYS", "read-on=z f5, help=f1")
	d := o.open("wiki").press("3 space ?").isOn(ui.Read).shows("z read on").require(!o.wikiText("search_pages").Read, "space still marks")
	d.press("f5").require(o.wikiText("search_pages").Read, "f5 does not mark").press("f1").shows("z, f5")
	for _, wrong := range []string{"fly=z", "undo", "undo= ", "=z"} {
		t.Setenv("MCPADMIT_KEYS", wrong)
		if _, err := newWorkbench(t.Context(), o.Workbench, Options{}); err == nil || !strings.Contains(err.Error(), "MCPADMIT_KEYS") {
			t.Errorf("%q gives %v", wrong, err)
		}
	}
}
