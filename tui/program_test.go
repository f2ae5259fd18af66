package tui

import (
	"bytes"
	"testing"
	"time"

	tea "github.com/charmbracelet/bubbletea"
	"github.com/charmbracelet/x/exp/teatest"
	"github.com/kballard/go-shellquote"

	"mcpadmit/records"
)

// program is the workbench in a real tea.Program, with its timers running.
type program struct {
	*teatest.TestModel
	t *testing.T
}

func (p program) await(words string) program {
	p.t.Helper()
	teatest.WaitFor(p.t, p.Output(), func(output []byte) bool { return bytes.Contains(output, []byte(words)) },
		teatest.WithDuration(time.Minute), teatest.WithCheckInterval(5*time.Millisecond))
	return p
}

func (p program) press(names ...string) program {
	for _, name := range names {
		p.Send(keyOf(name))
	}
	return p
}

func TestARealProgramSeesOtherWritersAndRunsTheEditor(t *testing.T) {
	o := newOffice(t)
	o.draft("wiki", search)
	r := o.root("")
	t.Cleanup(r.stop)
	p := program{teatest.NewTestModel(t, r, teatest.WithInitialTermSize(120, 30)), t}.await("wiki")
	o.draft("newcomer", summary)
	p.await("newcomer").press("/", "wiki", "enter", "3").await("Searches the wiki.")

	t.Setenv("EDITOR", shellquote.Join(childCommand("fail")...))
	p.press("E", "Typed.", "ctrl+o").await("editor failed")
	t.Setenv("VISUAL", shellquote.Join(childCommand("append", "Edited elsewhere.")...))
	p.press("ctrl+o").await("elsewhere").press("enter")
	p.Send(tea.KeyMsg{Type: tea.KeyCtrlC})
	p.WaitFinished(t, teatest.WithFinalTimeout(time.Minute))
	must(r.finish())
	if rewrite := o.wikiText("search_pages").Rewrite; rewrite == nil || *rewrite != "Searches the wiki.Typed. Edited elsewhere." {
		t.Errorf("the rewrite is %s", got(records.Encode(rewrite)))
	}
}
