package main

import (
	"cmp"
	"fmt"
	"runtime/debug"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"mcpadmit/scoring/detect"
	"mcpadmit/tui/textlayout"
)

// version is set by the linker in a release.
var version string

func programVersion() string {
	if info, found := debug.ReadBuildInfo(); version == "" && found && info.Main.Version != "(devel)" {
		return cmp.Or(info.Main.Version, "devel")
	}
	return cmp.Or(version, "devel")
}

func (a *app) versionCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "version",
		Short:   "Print the version",
		Example: "  mcpadmit version --json",
		Args:    takes(0, 0),
		RunE: func(*cobra.Command, []string) error {
			return result(a, struct {
				Version      string `json:"version"`
				RulesVersion string `json:"rulesVersion"`
			}{programVersion(), detect.RulesVersion}, func(p *printer) { p.line("mcpadmit version %s", programVersion()) })
		},
	}
}

const helpWidth = 80

// help is a command's own help, without the global flags.
func help(command *cobra.Command) string {
	var out strings.Builder
	section := func(title, body string) {
		if body = strings.TrimRight(body, " \n"); body != "" {
			fmt.Fprintf(&out, "\n%s\n%s\n", title, body)
		}
	}
	for line := range strings.SplitSeq(strings.TrimSpace(cmp.Or(command.Long, command.Short+".")), "\n") {
		out.WriteString(strings.Join(textlayout.Wrap(line, helpWidth), "\n") + "\n")
	}
	section("Usage:", "  "+command.UseLine())
	section("Examples:", command.Example)
	for _, group := range append(command.Groups(), &cobra.Group{Title: "Commands:"}) {
		var list strings.Builder
		for _, child := range command.Commands() {
			if child.GroupID == group.ID && child.IsAvailableCommand() {
				fmt.Fprintf(&list, "  %-11s %s\n", child.Name(), child.Short)
			}
		}
		section(group.Title, list.String())
	}
	own := pflag.NewFlagSet("", pflag.ContinueOnError)
	own.SortFlags = false
	command.Flags().VisitAll(func(flag *pflag.Flag) {
		if command.Root().PersistentFlags().Lookup(flag.Name) != flag {
			own.AddFlag(flag)
		}
	})
	section("Flags:", own.FlagUsagesWrapped(helpWidth))
	return out.String()
}

func (a *app) printHelp(command *cobra.Command, _ []string) {
	a.out.put(help(command) + "\nGlobal flags:\n" + command.Root().PersistentFlags().FlagUsagesWrapped(helpWidth))
	if !command.HasParent() {
		a.out.put("\nExit codes: 0 fine, 1 a person must look, 2 bad input, 3 could not finish.\n`mcpadmit COMMAND --help` says more.\n")
	}
}

// helpCommand refuses an unknown topic, for which cobra's own exits with 0.
func (a *app) helpCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "help [COMMAND]",
		Short:   "Explain a command",
		Example: "  mcpadmit help capture",
		RunE: func(command *cobra.Command, args []string) error {
			topic, _, err := command.Root().Find(args)
			if err != nil {
				return usageError(command.Root(), err)
			}
			return topic.Help()
		},
	}
}

func (a *app) completionCommand() *cobra.Command {
	return &cobra.Command{
		Use:       "completion bash|zsh|fish|powershell",
		Short:     "Print a shell's completion script",
		Long:      "Print a script that completes commands, flags and the names of your servers.",
		Example:   "  source <(mcpadmit completion bash)\n  mcpadmit completion fish > ~/.config/fish/completions/mcpadmit.fish",
		ValidArgs: []string{"bash", "zsh", "fish", "powershell"},
		Args:      cobra.MatchAll(takes(1, 1), cobra.OnlyValidArgs),
		RunE: func(command *cobra.Command, args []string) error {
			switch root := command.Root(); args[0] {
			case "bash":
				return root.GenBashCompletionV2(a.out, true)
			case "zsh":
				return root.GenZshCompletion(a.out)
			case "fish":
				return root.GenFishCompletion(a.out, true)
			default:
				return root.GenPowerShellCompletionWithDesc(a.out)
			}
		},
	}
}
