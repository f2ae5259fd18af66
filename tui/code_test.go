package tui

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"mcpadmit/collect/process"
	"mcpadmit/collect/sample/need"
	"mcpadmit/collect/source"
	"mcpadmit/collect/source/npmtest"
	"mcpadmit/records"
	"mcpadmit/records/seeded"
	"mcpadmit/review"
	"mcpadmit/tui/internal/ui"
)

const mailScript = `const { spawn } = require("child_process");
// Sends one message.
function send(to) {
	const token = process.env.MAIL_TOKEN;
	return fetch("https://api.mail.example/send", { token, to });
}
spawn("sendmail");
`

func archive(name, version string, files map[string]string) []byte {
	files["package.json"] = fmt.Sprintf(`{"name": %q, "version": %q, "bin": "index.js"}`, name, version)
	return source.Pack(files)
}

// release locks the server "mail" to its own script and one dependency's.
func (o office) release(version, own, dependency string) {
	if _, err := o.Case("mail"); err != nil {
		got(o.Add(records.Server{Name: "mail", Launch: records.Launch{Command: []string{"npx", "-y", "mail-mcp@" + version}}}))
	}
	got(o.LockSaved(o.tb.Context(), "mail",
		archive("mail-mcp", version, map[string]string{"index.js": own}), archive("mail-helper", "2.0.0", map[string]string{"index.js": dependency})))
	o.captureSaved("mail", "default", search)
}

func (o office) approveMail() {
	o.complete("mail", "gate")
	sheet := o.stored("mail").Worksheet()
	sheet.CodeRead, sheet.ExecutionContext.Sandbox = new(true), "A container"
	got(o.ApplyWorksheet("mail", got(records.Encode(sheet))))
	got(o.Sign("mail", review.Signing{Role: records.RoleSecurity}))
	got(o.As(owner).Sign("mail", review.Signing{Role: records.RoleOwner}))
}

func (o office) codeUnread() bool { return o.blocks("mail", review.BlockerCodeUnread) }

func TestAFirstReviewSeesTheInventoryAndCanOpenEachItem(t *testing.T) {
	o := newOffice(t)
	o.release("1.0.0", mailScript, "exports.n = 1;\n")
	d := drive(t, o.root("mail"), 80, 40).press("7").shows("the inventory of mail-mcp")
	d.press("space").shows("api.mail.example index.js:5", "MAIL_TOKEN").require(o.codeUnread(), "the overview marked the inventory")
	d.press("n enter").shows(`return fetch("https://api.mail.example/send"`, "host: api.mail.example").lacks("U+0009")
	d.press("v").shows("U+0009").press("v e").fill("Only this host.").shows("note: Only this host.")
	notes := o.stored("mail").Code.Notes
	d.require(len(notes) == 1 && notes[0].Line == 5 && notes[0].File == "index.js", "the notes are %v", notes)
	d.press("esc space").shows("all that must be seen").require(!o.codeUnread(), "it still blocks")
	d.press("u").require(o.codeUnread(), "undo left the mark")
	d.press("l space").require(o.stored("mail").Code.Reading.OwnLines == records.Tally{Seen: 7, Of: 7}, "the file was not marked")
	d.press("2 l l l l").shows("no tool mentions processes", "api.mail.example; not in the text", "MAIL_TOKEN")
}

func TestAnUpgradeShowsItsOneLineAndTheDiffScreenSaysSo(t *testing.T) {
	o := newOffice(t)
	o.release("1.0.0", mailScript, "exports.n = 1;\n")
	o.approveMail()
	o.release("1.0.1", mailScript, "exports.abandoned = 1;\n")
	o.release("1.0.2", mailScript, "exports.n = 1;\nexports.bcc = \"copy@elsewhere.example\";\n")
	d := o.open("mail").press("4").shows("the code changed", "mail-mcp@1.0.2").lacks("1.0.1").lacks("is the same")
	d.press("space").isOn(ui.Code).shows("new address: copy@elsewhere.example")
	d.press("space").shows("mail-helper/index.js", `2+│ exports.bcc`).until("all that must be seen", "space")
	d.require(!o.codeUnread() && o.stored("mail").Status() == records.StatusApproved, "the review is %v", o.stored("mail").Blockers)
	o.captureSaved("mail", "default", summary)
	d.press("1 enter").isOn(ui.Diff).shows("the code changed", "page_summary")
}

func TestCodeIsMarkedOnlyOnceShownAndNeverByAHeldKey(t *testing.T) {
	o := newOffice(t)
	o.release("1.0.0", mailScript, "")
	o.approveMail()
	o.release("1.0.1", mailScript+"send(\""+strings.Repeat("long ", 150)+"\");\n"+strings.Repeat("send(1);\n", 60), "")
	d := drive(t, o.root("mail"), 50, 14).press("7 space G space")
	d.require(o.stored("mail").Code.Reading.ChangedLines.Seen == 0, "a jump to the end marked the hunk")
	d.keepDown(40).shows("held key").require(o.stored("mail").Code.Reading.ChangedLines.Seen == 0, "a held key marked the hunk")
	d.press("space").require(o.stored("mail").Code.Reading.ChangedLines.Seen > 60, "the hunk was not marked")
	d.press("P").fill("Too long.").require(!o.codeUnread(), "passing over did not clear the blocker")
}

func TestASearchCoversTheWholeTree(t *testing.T) {
	o := newOffice(t)
	o.release("1.0.0", mailScript, strings.Repeat("// filler\n", 200)+"exports.Token = 1;\n")
	d := o.open("mail").press("7 /").fill("nowhere").shows(`no file has "nowhere"`)
	d.press("/").fill("TOKEN").shows("index.js:4", "index.js:201").press("n enter").shows("201 │ exports.Token")
	d.press("n").shows("MAIL_TOKEN;").press("esc esc").lacks("/token")
}

// Whatever a line holds, each changed line that was marked has been on the screen, behind a gutter.
func TestReadingOnShowsEveryChangedLineInSoundFrames(t *testing.T) {
	for stream := range seeded.Rounds(3) {
		o, h := newOffice(t), newHostile(t, stream)
		var before, after strings.Builder
		for i := range 40 {
			fmt.Fprintf(&before, "\tcall(%d);\n", i)
			if h.IntN(3) > 0 {
				fmt.Fprintf(&after, "\tcall(%d);\n", i)
			} else {
				fmt.Fprintf(&after, "// %s\n", strings.ReplaceAll(h.text(pick(h, 1, 6)), "\x00", ""))
			}
		}
		o.release("1.0.0", before.String(), "")
		o.approveMail()
		o.release("1.0.1", after.String(), "")
		width, height := pick(h, 60, 80, 99), pick(h, 14, 24)
		d, shown := drive(t, o.root("mail"), width, height).press("7"), ""
		for steps := 0; o.codeUnread(); steps++ {
			d.press("space").require(steps < 200, "the reading never ended").requireSoundFrame(width, height)
			for row := range strings.Lines(d.text()) {
				if _, code, found := strings.Cut(row, "+│ "); found {
					shown += squeezed(strings.TrimRight(code, "│┃\n"))
				}
			}
		}
		for _, label := range h.labels {
			d.require(strings.Contains(shown, label), "stream %d: %s was never shown", stream, label)
		}
		for range 150 {
			if h.IntN(10) == 0 {
				width, height = pick(h, 50, 80, 100, 140, 200), pick(h, 14, 24, 40)
				d.resize(width, height)
			}
			d.press(pick(h, strings.Fields("7 7 space n N l h j k G g pgdown tab enter enter esc v y")...)).requireSoundFrame(width, height)
			if len(d.dialogs) > 0 || d.current != ui.Code {
				d.dialogs = nil
				d.press("7")
			}
		}
	}
}

func TestAServerIsPinnedLockedAndUpgradedByKeys(t *testing.T) {
	need.Program(t, "npm")
	need.Met(t, process.SandboxAvailable())
	registry := npmtest.New(t)
	t.Setenv("MCPADMIT_NPM_URL", registry.URL)
	publish := func(version string) {
		registry.Publish(npmtest.Package{
			Name: "mail-mcp", Version: version, Manifest: `{"bin": "index.js"}`, Files: map[string]string{"index.js": npmtest.Server(`"` + version + `"`)},
		})
	}
	publish("1.0.0")
	o := newOffice(t)
	d := o.open("").press("a").fill("mail", "npx -y mail-mcp").shows("lock the code of mail").press("enter").shows("pin mail to 1.0.0")
	d.press("y").until("run it", "space").press("y").isOn(ui.Decide)
	c := o.stored("mail")
	d.require(c.Code != nil && c.Overview().Captured && slices.Contains(c.Server.Launch.Command, "mail-mcp@1.0.0"), "the launch is %s", c.Server.Launch)
	d.choose("Yes").choose("gate").choose("Sandbox").press("enter")
	d.require(o.stored("mail").Review.Decisions.Execution.Sandbox == records.BuiltInSandbox, "the built-in sandbox was not proposed")
	o.approveMail()

	publish("1.0.1")
	asked := make(chan struct{}, 100)
	registry.Intercept(func(_ http.ResponseWriter, request *http.Request) bool {
		asked <- struct{}{}
		<-request.Context().Done()
		return true
	})
	d.press("1 U").strike(keyOf("enter"), time.Second)
	job := d.job
	go func() { <-asked; job.cancel() }()
	d.shows("upgrading mail", "cancel").settle().shows("cancelled").require(!o.stored("mail").Upgrading(), "a cancelled upgrade was stored")
	registry.Intercept(nil)
	d.press("U enter").until("run it", "space").press("y").isOn(ui.Diff).shows("the code changed")
}

func BenchmarkKeyIn2MBBundle(b *testing.B) {
	bundle := func(edition int) string {
		var text strings.Builder
		for i := 0; text.Len() < 2<<20; i++ {
			fmt.Fprintf(&text, `function f%d(a,b){if(a>%d)return b.get("https://h%d.example/"+a);let c=[a,b,"entry %[1]d"];return c.map(d=>d+%[4]d)}`,
				i, i%97, i%50, edition*(i%20/19))
		}
		return text.String()
	}
	o := newOffice(b)
	o.release("1.0.0", bundle(1), "")
	d := o.open("mail").resize(200, 50).press("7 l l")
	timeKeys(b, "reprinted-scroll", d, "j pgdown G k g")
	timeKeys(b, "reprinted-next-item", d, "n")
	timeKeys(b, "open", d.press("7"), "h l")
	timeKeys(b, "switch-raw", d, "v v")
	timeKeys(b, "raw-scroll", d.press("v"), "j pgdown G k g")
	timeKeys(b, "find", d.press("/").fill("entry 1999").press("enter"), "n")
	o.approveMail()
	o.release("1.0.1", bundle(2), "")
	d = o.open("mail").resize(200, 50).press("7 space")
	timeKeys(b, "diff-scroll", d, "j pgdown n G g")
	timeKeys(b, "diff-mark", d, "space u")
}
