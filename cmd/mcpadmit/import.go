package main

import (
	"errors"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"mcpadmit/records"
	"mcpadmit/review"
)

// imported is what an import did.
type imported struct {
	// Added names the servers that client configurations gave.
	Added             []string `json:"added"`
	review.Configured `json:",inline"`
	// Notes say what was done with records and replies.
	Notes []string `json:"notes"`
}

func (a *app) importCommand() *cobra.Command {
	var audit bool
	var program string
	var options review.Importing
	command := &cobra.Command{
		Use:   "import [FILE...]",
		Short: "Take in client configurations, records or sign-off replies",
		Long: "Take in servers from client configurations, approved records, or a domain owner's reply. The content " +
			"tells which a file is. With no FILE, the configurations of this user and project are found. " +
			"Nothing is started. A record that no trusted keys signed becomes a draft.",
		Example: "  mcpadmit import\n  mcpadmit import --audit\n  mcpadmit import docs.reply.json\n  mcpadmit import records/*.json --signers allowed_signers",
		RunE: func(_ *cobra.Command, paths []string) error {
			if audit {
				return a.audit(paths, review.AuditOptions{SignersFile: options.SignersFile, Program: program})
			}
			return a.importFiles(paths, options)
		},
	}
	command.Flags().BoolVar(&audit, "audit", false, "change nothing; list the configured servers that are not known to be approved as configured, and exit 1 if there are any")
	command.Flags().StringVar(&program, "program", "", "in an audit, take the program at this `PATH` for the gate, though it is not this very mcpadmit")
	command.Flags().StringVar(&options.SignersFile, "signers", "", "also trust the keys in this allowed_signers `FILE`, for this import")
	return command
}

func (a *app) importFiles(paths []string, options review.Importing) error {
	w, err := a.workbench()
	if err != nil {
		return err
	}
	var done imported
	configs := slices.DeleteFunc(slices.Clone(paths), func(path string) bool { return !review.IsConfig(path) })
	if len(configs) > 0 || len(paths) == 0 {
		if done.Configured, err = w.FindConfigured(configs); err == nil {
			done.Added, err = w.ImportConfigured(done.Servers)
		}
		if err == nil && len(done.Files) < len(configs) {
			err = records.Invalidf("%s could not be read, and the rest was imported; see the warnings", records.Count(len(configs)-len(done.Files), "file"))
		}
	}
	var failure error
	if others := slices.DeleteFunc(slices.Clone(paths), func(path string) bool { return slices.Contains(configs, path) }); len(others) > 0 {
		done.Notes, failure = w.ImportFiles(others, options)
	}
	a.log.warnAll(done.Problems)
	return errors.Join(err, failure, result(a, done, func(p *printer) {
		if len(done.Files) > 0 {
			done.printServers(p)
		} else if len(paths) == 0 {
			p.text("No client configuration with MCP servers was found; name one: mcpadmit import FILE")
		}
		for _, note := range done.Notes {
			p.line("%s", note)
		}
	}))
}

func (done imported) printServers(p *printer) {
	var rows [][]cell
	var secrets []field
	for _, server := range done.Servers {
		state := cell{"known", toneFaint}
		switch {
		case slices.Contains(done.Added, server.Name) && !server.Gated:
			state = cell{"added", toneGood}
			for _, secret := range server.Secrets {
				secrets = append(secrets, field{label: server.Name, text: secret.Variable})
			}
		case server.Gated:
			state.text = "gate entry"
		}
		rows = append(rows, []cell{{server.Name, toneStrong}, state, {text: launchOf(server)}})
	}
	if len(rows) > 0 {
		p.table([]string{"SERVER", "RESULT", "LAUNCH"}, rows)
		p.blank()
	}
	if len(secrets) > 0 {
		p.text("No secret was stored. Export these variables before a capture:")
		p.fields(secrets)
		p.blank()
	}
	printUncompared(p, "Taken for servers that are known, though this could not be confirmed:", done.Servers)
	p.text("Added %s from %s. Nothing was started.", records.Count(len(done.Added), "server"), records.Count(len(done.Files), "file"))
}

func printUncompared(p *printer, heading string, servers []review.ConfiguredServer) {
	var values []field
	for _, server := range servers {
		if len(server.Uncompared) > 0 {
			values = append(values, field{label: server.Name, text: strings.Join(server.Uncompared, "\n")})
		}
	}
	if len(values) > 0 {
		p.text("%s", heading)
		p.fields(values)
		p.blank()
	}
}

func launchOf(server review.ConfiguredServer) string {
	if server.Disabled {
		return server.Launch + " (switched off)"
	}
	return server.Launch
}

// audited is what an audit found. Its Servers are those that are not approved.
type audited struct {
	review.Configured `json:",inline"`
	// Uncompared are approved in all that could be compared, which is no pass.
	Uncompared []review.ConfiguredServer `json:"uncompared"`
}

func (a *app) audit(paths []string, trusted review.AuditOptions) error {
	found, err := review.Audit(a.options(), paths, trusted)
	if err != nil {
		return err
	}
	total, needsPerson := len(found.Servers), found.NeedsPerson()
	uncompared := slices.DeleteFunc(slices.Clone(found.Servers), func(server review.ConfiguredServer) bool {
		return !server.Approved || len(server.Uncompared) == 0
	})
	found.Servers = slices.DeleteFunc(found.Servers, func(server review.ConfiguredServer) bool { return server.Approved })
	err = result(a, audited{found, uncompared}, func(p *printer) {
		for _, server := range found.Servers {
			p.hanging(toneBad, server.Name+": ", "  ", server.Reason)
			p.fields([]field{{label: "launch", text: launchOf(server)}, {label: "found in", text: strings.Join(server.Sources, "\n")}})
		}
		for _, problem := range found.Problems {
			p.hanging(toneBad, "unreadable: ", "  ", problem)
		}
		printUncompared(p, "Not passed, as this could not be compared:", uncompared)
		p.text("Approved as configured: %d of %s, in %s.", total-len(found.Servers)-len(uncompared), records.Count(total, "server"), records.Count(len(found.Files), "file"))
		if len(uncompared) > 0 {
			p.text("Could not be compared in full: %d.", len(uncompared))
		}
	})
	if err == nil && needsPerson {
		return errLook
	}
	return err
}
