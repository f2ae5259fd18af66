package review

import (
	"context"
	"os"
	"path/filepath"
	"strings"

	"github.com/kballard/go-shellquote"

	"mcpadmit/collect/evidence"
	"mcpadmit/records"
	"mcpadmit/records/store"
	"mcpadmit/review/internal/ledger"
)

// Add registers a server. It starts nothing.
func (w *Workbench) Add(server records.Server) (added Registered, err error) {
	server.Launch = server.Launch.Unlocked()
	entry := w.ledger.LogEntry(server.Name, "add")
	err = w.ledger.Write(entry, func(tx *store.Tx) error {
		added, err = w.ledger.AddIn(tx, entry, server, nil)
		return err
	})
	return added, err
}

// Edit changes how a server is registered. Its name stays. Change is called again only if another
// process edits the server meanwhile.
func (w *Workbench) Edit(name string, change func(*records.Server) error) (edited Registered, err error) {
	var from records.Hash
	var changed records.Server
	edited.Case, err = w.ledger.Act(name, "edit", func(a *ledger.Action) error {
		edited.Secrets, err = a.Register(func(server *records.Server) (err error) {
			if stored := records.HashValue(*server); stored != from {
				err = change(server)
				from, changed = stored, *server
			}
			*server = changed
			return err
		})
		return err
	})
	return edited, err
}

// FromRegistry describes a server from its entry in the MCP Registry, NAME or NAME@VERSION.
// It stores nothing.
func (w *Workbench) FromRegistry(ctx context.Context, entry string) (records.Server, error) {
	config, err := w.services()
	if err != nil {
		return records.Server{}, err
	}
	return evidence.FromRegistry(ctx, config, entry)
}

// ParseLaunch reads a URL, or a command as a POSIX shell would split it.
func ParseLaunch(text string) (records.Launch, error) {
	text = strings.TrimSpace(text)
	if scheme, _, found := strings.Cut(text, "://"); found && !strings.ContainsAny(scheme, " \t") {
		return records.Launch{URL: text}, nil
	}
	if filepath.Separator == '\\' {
		text = strings.ReplaceAll(text, `\`, `\\`)
	}
	words, err := shellquote.Split(text)
	if err != nil {
		return records.Launch{}, records.Invalidf("cannot split the command: %w; close the quotation", err)
	}
	return CommandLaunch(words), nil
}

// CommandLaunch is a command as typed in the working folder. If it names a file by a relative
// path, the folder becomes part of the launch, so that it means the same from anywhere.
func CommandLaunch(command []string) records.Launch {
	launch := records.Launch{Command: command}
	for i, word := range command {
		if _, value, isFlag := strings.Cut(word, "="); isFlag {
			word = value
		}
		onPath := i == 0 && filepath.Base(word) == word
		if _, err := os.Stat(word); err == nil && !onPath && !filepath.IsAbs(word) {
			launch.Dir, _ = os.Getwd()
		}
	}
	return launch
}

// Relaunch points a launch at another command or URL, and keeps the settings that still apply.
func Relaunch(launch, target records.Launch) records.Launch {
	if launch.Local() != target.Local() {
		return target
	}
	launch.Command, launch.URL = target.Command, target.URL
	if target.Dir != "" {
		launch.Dir = target.Dir
	}
	return launch
}
