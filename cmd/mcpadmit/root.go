package main

import (
	"github.com/spf13/cobra"
)

// group is one section of the help.
type group struct {
	title    string
	commands []*cobra.Command
}

// groups lists every command, in the order of the help.
func (a *app) groups() []group {
	return []group{
		{"Review", []*cobra.Command{
			a.listCommand(),
		}},
		{"Register and capture", []*cobra.Command{
			// commands
			a.importCommand(),
		}},
		{"Decide", []*cobra.Command{
			// commands
		}},
		{"Enforce and monitor", []*cobra.Command{
			// commands
			a.gateCommand(),
		}},
		{"Evidence and scores", []*cobra.Command{
			// commands
		}},
		{"Work on files, without a database", []*cobra.Command{
			// commands
		}},
		{"Administer", []*cobra.Command{
			// commands
			a.signersCommand(), a.verifyCommand(),
		}},
	}
}

func (a *app) rootCommand() *cobra.Command {
	cobra.EnableCommandSorting = false
	root := &cobra.Command{
		Use:           "mcpadmit",
		Short:         "A workbench for admitting MCP servers",
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	flags := root.PersistentFlags()
	flags.StringVar(&a.db, "db", "", "the database at `PATH` (else $MCPADMIT_DB, else one in your data directory)")
	flags.StringVar(&a.as, "as", "", "act as `EMAIL` (else $MCPADMIT_AS, else git's user.email)")
	flags.BoolVar(&a.json, "json", false, "print the result as JSON")
	for _, group := range a.groups() {
		root.AddGroup(&cobra.Group{ID: group.title, Title: group.title + ":"})
		for _, command := range group.commands {
			command.GroupID = group.title
			root.AddCommand(command)
		}
	}
	a.markStart(root)
	return root
}

// markStart lets run tell cobra's refusals, which are all wrong usage, from a command's own errors.
func (a *app) markStart(command *cobra.Command) {
	if run := command.RunE; run != nil {
		command.RunE = func(command *cobra.Command, args []string) error {
			a.started = true
			return run(command, args)
		}
	}
	for _, child := range command.Commands() {
		a.markStart(child)
	}
}
