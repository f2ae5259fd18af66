package tui

import (
	"fmt"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/charmbracelet/x/exp/golden"

	"mcpadmit/records"
	"mcpadmit/review"
	"mcpadmit/tui/internal/ui"
)

// goldenOffice holds nothing of this machine or this moment: its clock stands still, and its
// servers come from saved replies.
func goldenOffice(t *testing.T) office {
	o := office{tb: t, dir: t.TempDir(), now: func() time.Time { return time.Date(2026, 10, 12, 9, 14, 0, 0, time.UTC) }}
	o.Workbench = o.connect()
	for _, name := range []string{"wiki", "billing", "calendar"} {
		launch := records.Launch{URL: "https://" + name + ".example.com/mcp"}
		got(o.Add(records.Server{Name: name, Operator: "Platform team", Launch: launch}))
		o.captureSaved(name, "default", search, summary)
	}
	for _, name := range []string{"wiki", "billing"} {
		o.complete(name, "gate")
		got(o.Sign(name, review.Signing{Role: records.RoleSecurity}))
		got(o.As(owner).Sign(name, review.Signing{Role: records.RoleOwner}))
	}
	o.release("1.0.0", mailScript, "")
	o.approveMail()
	o.release("1.0.1", strings.Replace(mailScript, "token, to }", `token, to, bcc: "copy@elsewhere.example" }`, 1), "")
	o.captureSaved("wiki", "default", tool("search_pages", "Searches the whole\u200b wiki. "+poison), summary)
	return o
}

// To accept a change: go test ./tui -run TestGoldenScreens -update
func TestGoldenScreens(t *testing.T) {
	o := goldenOffice(t)
	for _, size := range []ui.Size{{Width: 80, Height: 24}, {Width: 140, Height: 40}} {
		for id := ui.Queue; id <= ui.Code; id++ {
			t.Run(fmt.Sprintf("%s-%dx%d", id.Action(), size.Width, size.Height), func(t *testing.T) {
				server, keys := "wiki", strconv.Itoa(int(id)+1)
				if id == ui.Code {
					server, keys = "mail", "7 l l"
				}
				d := drive(t, o.root(server), size.Width, size.Height).press(keys).isOn(id)
				golden.RequireEqual(t, []byte(d.text()+"\n"))
			})
		}
	}
}
