package flow

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/url"
	"path"
	"strings"

	"mcpadmit/records"
	"mcpadmit/review"
	"mcpadmit/tui/internal/dialog"
	"mcpadmit/tui/internal/ui"
)

const variableHint = "Names of environment variables, never values. "

// Add asks for a new server, registers it, and captures it.
func Add(host ui.Host) {
	host.Open(&dialog.Form{
		Host: host, Title: "Add a server", Verb: "add and capture",
		Fields: []dialog.Field{
			{Label: "Name", Hint: "What your organisation calls it, such as docs. Left empty, it is named after its package or host"},
			{Label: "Launch", Required: true, Hint: "A URL, a whole command with an exact version, or registry:NAME for an entry of the MCP Registry. A command starts only after you agree"},
			{Label: "Credential", Hint: variableHint + "For a URL, the one with the bearer token; for a command, all that it needs"},
			{Label: "Operator", Hint: "Who runs or publishes it"},
			{Label: "Saved replies", Complete: dialog.Paths, Hint: "A file or folder to read in place of the server. Leave it empty to list the server live"},
			{Label: "Domain owner", Complete: people(host), Hint: "The address of who will sign for the team that needs it"},
			{Label: "Reviewer", Complete: people(host), Hint: "The address of who is to review it"},
		},
		Submit: func(values []string, retry func(error)) {
			var added review.Registered
			host.Start(ui.Job{
				Title: "Adding " + cmp.Or(values[0], "the server"), Failed: retry,
				Run: func(ctx context.Context, w *review.Workbench, _ func(string)) error {
					server, err := describe(ctx, w, values[1])
					if err != nil {
						return err
					}
					server.Name, server.Operator = cmp.Or(values[0], nameOf(server.Launch)), cmp.Or(values[3], server.Operator)
					server.Team = records.Team{Owner: values[5], Reviewer: values[6]}
					if values[2] != "" {
						review.SetContext(&server, credential(server.Launch, records.DefaultContext, values[2]))
					}
					added, err = w.Add(server)
					return err
				},
				Then: func() {
					if host.Go(ui.Target{Screen: ui.Queue, Item: added.Server.Name}); len(added.Secrets) > 0 {
						showSecrets(host, added.Secrets)
						return
					}
					if values[4] == "" && added.Lockable() {
						Open(host, added.Server.Name, func() { captureLocked(host, "") })
						return
					}
					Capture(host, added.Server.Name, review.Capture{Files: paths(values[4])})
				},
			})
		},
	})
}

func describe(ctx context.Context, w *review.Workbench, launchText string) (records.Server, error) {
	if entry, listed := strings.CutPrefix(launchText, "registry:"); listed {
		return w.FromRegistry(ctx, strings.TrimSpace(entry))
	}
	launch, err := review.ParseLaunch(launchText)
	return records.Server{Launch: launch}, err
}

func nameOf(launch records.Launch) string {
	if pack, packaged := launch.Package(); packaged {
		return path.Base(pack.Name)
	}
	if address, err := url.Parse(launch.URL); err == nil && !launch.Local() {
		return address.Hostname()
	}
	return ""
}

// credential reads variable names as a command's environment, or as a URL's bearer token.
func credential(launch records.Launch, label, names string) records.Context {
	context := records.Context{Label: label}
	if !launch.Local() {
		context.BearerEnv = strings.TrimPrefix(names, "$")
		return context
	}
	for _, word := range words(names) {
		if context.Env == nil {
			context.Env = map[string]records.Template{}
		}
		if name, value, assigned := strings.Cut(word, "="); assigned {
			context.Env[name] = records.Template(value)
		} else {
			context.Env[name] = records.Variable(name)
		}
	}
	return context
}

func words(text string) []string { return strings.Fields(strings.ReplaceAll(text, ",", " ")) }

func showSecrets(host ui.Host, secrets []records.SecretReference) {
	text := "No secret is stored. Export these variables, start mcpadmit again, and then capture:\n"
	for _, secret := range secrets {
		text += fmt.Sprintf("\n  %s  for the %s", secret.Variable, secret.Place)
	}
	host.Open(&dialog.Notice{Host: host, Title: "Secrets became references", Body: dialog.Prose(text)})
}

// CaptureContext asks for an authorization context of the open server, and captures it.
func CaptureContext(host ui.Host) {
	server := host.State().Review.Server
	fields := []dialog.Field{
		{Label: "Context", Value: records.DefaultContext, Proposed: true, Hint: "A label for the role or scopes, such as admin. One that exists keeps its credential unless you give another"},
		{Label: "Credential", Hint: variableHint + "For a URL, the one with the bearer token; for a command, NAME or NAME=${OTHER}"},
		{Label: "Saved replies", Complete: dialog.Paths, Hint: "A file or folder to read in place of the server"},
	}
	if !server.Launch.Local() {
		fields = append(fields,
			dialog.Field{Label: "OAuth", Value: "no", Choices: []string{"no", "sign in", "sign in, registering a client"}},
			dialog.Field{Label: "Scopes", Hint: "Exactly the OAuth scopes to ask for"},
			dialog.Field{Label: "Client ID", Hint: "A pre-registered OAuth client"})
	}
	host.Open(&dialog.Form{
		Host: host, Title: "Capture a context of " + server.Name, Verb: "capture", Fields: fields,
		Submit: func(values []string, retry func(error)) {
			as := credential(server.Launch, values[0], values[1])
			if len(values) > 3 && values[3] != "no" {
				as.OAuth = &records.OAuth{
					Grant: records.GrantAuthorizationCode, Register: values[3] != "sign in", Scopes: words(values[4]), ClientID: values[5],
				}
			}
			capture(host, server.Name, review.Capture{Context: as, Files: paths(values[2])}, retry)
		},
	})
}

// Capture takes a snapshot in the background, asking for consent first where that is needed.
func Capture(host ui.Host, name string, request review.Capture) {
	capture(host, name, request, host.Fail)
}

func capture(host ui.Host, name string, request review.Capture, failed func(error)) {
	var captured review.Registered
	from := host.State().Review
	host.Start(ui.Job{
		Title: "Capturing " + name,
		Run: func(ctx context.Context, w *review.Workbench, progress func(string)) (err error) {
			request.Dialing, request.Settle = dialing(host, progress), records.DefaultSettle
			captured, err = w.Capture(ctx, name, request)
			return err
		},
		Failed: func(err error) {
			if !askConsent(host, err, func() { capture(host, name, request, failed) }) {
				failed(err)
			}
		},
		Then: func() {
			row, progress := captured.Overview().Row, captured.Progress()
			announce := func() {
				host.Say(ui.Good, "Captured %s: %s, %s. %s leads on.", name, records.Count(row.ToolCount, "tool"),
					records.Count(progress.Open+progress.OpenChecks, "open hit"), host.Keys().Name(ui.NextStep))
			}
			// A reviewer who has gone on to another server is not pulled away from it.
			if now := host.State().Review; now != nil && now.Server.Name != name && (from == nil || from.Server.Name != now.Server.Name) {
				announce()
				return
			}
			Open(host, name, func() {
				if host.Go(ui.Target{Screen: ui.Decide, Context: request.Context.Label}); len(captured.Overview().Triggers) > 0 || captured.Upgrading() {
					host.Go(ui.Target{Screen: ui.Diff})
				}
				announce()
			})
		},
	})
}

// askToCheck asks about the first command that a check could not start. Once it is agreed to, all
// that waited for consent are checked again, which asks about the next.
func askToCheck(host ui.Host, results []review.Checked) bool {
	var first error
	var waiting []string
	for _, result := range results {
		if _, needed := errors.AsType[*review.ConsentError](result.Err); needed {
			first = cmp.Or(first, result.Err)
			waiting = append(waiting, result.Name)
		}
	}
	return askConsent(host, first, func() { Check(host, waiting...) })
}

// askConsent reports whether the error asked for consent. If it is given, again is called.
func askConsent(host ui.Host, err error, again func()) bool {
	asked, needed := errors.AsType[*review.ConsentError](err)
	if needed {
		host.Open(consentNotice(host, asked, again))
	}
	return needed
}

func consentNotice(host ui.Host, asked *review.ConsentError, again func()) *dialog.Notice {
	return &dialog.Notice{
		Host: host, Title: "Run this command to list " + asked.Server + "?", Alarm: true, Agree: "run it",
		Body: func(width int) []ui.Line {
			rows := ui.Hanging(ui.Text(ui.Faint, "$ "), ui.Text(ui.Strong, asked.Command), width)
			rows = append(append(rows, nil), dialog.FactRows(asked.Facts, width)...)
			return append(append(rows, nil), ui.Paragraphs(ui.Faint, "Its code runs on this machine. No tool is called. Your answer holds for exactly this command.", width)...)
		},
		Agreed: func() {
			host.Do(ui.Task{Run: func(w *review.Workbench) (*review.Case, error) { return nil, w.Agree(asked) }, Then: again})
		},
	}
}

// dialing lets a job ask the person to sign in.
func dialing(host ui.Host, progress func(string)) review.Dialing {
	return review.Dialing{Progress: progress, Login: func(ctx context.Context, address string) (string, error) {
		pasted := make(chan string, 1)
		form := &dialog.Form{
			Host: host, Title: "Sign in", Verb: "go on",
			Intro:     dialog.Prose("Sign in at this address, which is also on your clipboard. This closes by itself when the browser comes back.\n\n" + address),
			Fields:    []dialog.Field{{Label: "Address", Hint: "If the browser is on another machine, paste the address that it ends on"}},
			Submit:    func(values []string, _ func(error)) { pasted <- values[0] },
			Cancelled: func() { close(pasted) },
		}
		host.Post(func() {
			host.Open(form)
			host.Copy(address)
		})
		defer host.Post(func() { host.Close(form) })
		_ = review.OpenBrowser(address) // Without a browser the address on the screen serves.
		select {
		case <-ctx.Done():
			return "", ctx.Err()
		case redirect, answered := <-pasted:
			if !answered {
				return "", context.Canceled
			}
			return redirect, nil
		}
	}}
}

// Relist checks an approved server for drift, and otherwise captures the context again.
func Relist(host ui.Host) {
	state := host.State()
	row := state.Review.Row
	if record := state.Review.Record; record != nil && record.Launch.ID() == state.Review.Server.Launch.ID() &&
		!row.ExpiresSoon && (row.Status == records.StatusApproved || row.Status == records.StatusNeedsReReview) {
		Check(host, row.Name)
		return
	}
	Capture(host, row.Name, review.Capture{Context: records.Context{Label: state.Context}})
}

// Check looks for drift in the named servers, or else in all that are monitored.
func Check(host ui.Host, names ...string) {
	var results []review.Checked
	host.Start(ui.Job{
		Title: "Checking",
		Run: func(ctx context.Context, w *review.Workbench, progress func(string)) (err error) {
			checked := names
			if len(checked) == 0 {
				if checked, err = w.Monitored(); err != nil {
					return err
				}
			}
			results, err = w.CheckAll(ctx, checked, review.Checking{Dialing: dialing(host, progress)},
				func(result review.Checked) { progress(result.Name + " " + string(result.Result)) })
			return err
		},
		Then: func() {
			tally, role := map[records.CheckResult]int{}, ui.Good
			for _, result := range results {
				if tally[result.Result]++; result.Result != records.CheckUnchanged {
					role = ui.Warn
				}
			}
			if !askToCheck(host, results) && len(results) == 1 && results[0].Err != nil {
				host.Fail(results[0].Err)
			}
			host.Say(role, "Checked: %d unchanged, %d changed, %d failed.", tally[records.CheckUnchanged], tally[records.CheckChanged], tally[records.CheckFailed])
		},
	})
}
