package main

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"mcpadmit/review"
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
			a.demoCommand(),
			a.reviewCommand(),
			a.listCommand(),
			a.showCommand(),
		}},
		{"Register and capture", []*cobra.Command{
			a.addCommand(),
			a.editCommand(),
			a.importCommand(),
			a.lockCommand(),
			a.upgradeCommand(),
			a.captureCommand(),
			a.codeCommand(),
		}},
		{"Decide", []*cobra.Command{
			a.worksheetCommand(),
			a.signCommand(),
			a.rejectCommand(),
			a.revokeCommand(),
			a.archiveCommand(),
		}},
		{"Enforce and monitor", []*cobra.Command{
			a.exportCommand(),
			a.gateCommand(),
			a.checkCommand(),
			a.watchCommand(),
			a.diffCommand(),
			a.rolloutCommand(),
			a.freezeCommand(),
		}},
		{"Evidence and scores", []*cobra.Command{
			a.collectCommand(),
			a.evidenceCommand(),
			a.scoreCommand(),
			a.rankCommand(),
		}},
		{"Work on files, without a database", []*cobra.Command{
			a.hashCommand(),
			a.scanCommand(),
		}},
		{"Administer", []*cobra.Command{
			a.policyCommand(),
			a.signersCommand(),
			a.reportCommand(),
			a.logCommand(),
			a.verifyCommand(),
			a.backupCommand(),
			a.completionCommand(),
			a.versionCommand(),
		}},
	}
}

func (a *app) rootCommand() *cobra.Command {
	cobra.EnableCommandSorting = false
	var theme string
	root := &cobra.Command{
		Use:   "mcpadmit [COMMAND]",
		Short: "A workbench for admitting MCP servers",
		Long: "A workbench for admitting MCP servers: capture what a server shows, read it, sign it off, enforce the approval and notice when it changes. " +
			"With no command it opens the queue.",
		Example: "  mcpadmit demo\n  mcpadmit add docs --url https://docs.example.com/mcp\n  mcpadmit capture docs\n  mcpadmit review docs",
		Version: programVersion(),
		RunE: a.withWorkbench(func(ctx context.Context, w *review.Workbench, _ []string) error {
			return a.review(ctx, w, "", reviewFlags{theme: theme})
		}),
		CompletionOptions: cobra.CompletionOptions{DisableDefaultCmd: true},
		SilenceErrors:     true,
		SilenceUsage:      true,
	}
	themeFlag(root, &theme)
	flags := root.PersistentFlags()
	flags.StringVar(&a.db, "db", "", "the database at `PATH` (else $MCPADMIT_DB, else one in your data directory)")
	flags.StringVar(&a.as, "as", "", "act as `EMAIL` (else $MCPADMIT_AS, else git's user.email)")
	flags.BoolVar(&a.json, "json", false, "print the result as JSON")
	flags.BoolP("help", "h", false, "explain the command")
	for _, group := range a.groups() {
		root.AddGroup(&cobra.Group{ID: group.title, Title: group.title + ":"})
		for _, command := range group.commands {
			command.GroupID = group.title
			root.AddCommand(command)
		}
	}
	root.AddCommand(a.demoServerCommand())
	root.SetOut(a.out)
	root.SetHelpFunc(a.printHelp)
	root.SetHelpCommand(a.helpCommand())
	root.InitDefaultHelpCmd()
	root.InitDefaultVersionFlag()
	root.Flags().Lookup("version").Usage = "print the version"
	a.prepare(root)
	return root
}

// prepare keeps flags in the order of their declaration, and lets run tell cobra's refusals,
// which are all wrong usage, from a command's own errors.
func (a *app) prepare(command *cobra.Command) {
	command.Flags().SortFlags, command.DisableFlagsInUseLine = false, true
	if run := command.RunE; run != nil {
		command.RunE = func(command *cobra.Command, args []string) error {
			if err := refuseEmptyTrust(command); err != nil {
				return err
			}
			a.started = true
			return run(command, args)
		}
	}
	for _, child := range command.Commands() {
		a.prepare(child)
	}
}

// refuseEmptyTrust keeps a script's unset variable from quietly turning a demand off.
func refuseEmptyTrust(command *cobra.Command) error {
	for _, name := range []string{"signers", "digest", "head", "key", "record", "db"} {
		if flag := command.Flags().Lookup(name); flag != nil && flag.Changed && flag.Value.String() == "" {
			return fmt.Errorf("--%s is empty", name)
		}
	}
	return nil
}
