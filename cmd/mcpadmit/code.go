package main

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"mcpadmit/records"
	"mcpadmit/review"
	"mcpadmit/scoring/code"
)

func (a *app) codeCommand() *cobra.Command {
	var all bool
	command := &cobra.Command{
		Use:   "code NAME | PATH",
		Short: "List what a server's code reaches for",
		Long: "List the hosts, addresses, variables, powerful calls, install scripts and native files in a locked " +
			"server, or in a package's archive or folder, which needs no database. What is new since the approved " +
			"release comes first. None of the code is run.\n\n" +
			"Code can hide from this list. `mcpadmit diff --code` shows every changed line.",
		Example:           "  mcpadmit code mail\n  mcpadmit code mail-mcp-1.0.1.tgz\n  mcpadmit code . --all",
		ValidArgsFunction: a.serverNameOrFile,
		Args:              takes(1, 1),
		RunE: func(command *cobra.Command, args []string) error {
			inventory, err := a.inventory(command.Context(), args[0])
			if err != nil {
				return err
			}
			return result(a, inventory, func(p *printer) { printInventory(p, inventory, all) })
		},
	}
	command.Flags().BoolVar(&all, "all", false, "list every item of the dependencies too, as --json does")
	return command
}

// inventory reads the server if a word names both a server and a folder. ./NAME is always the folder.
func (a *app) inventory(ctx context.Context, nameOrPath string) (code.Inventory, error) {
	defer a.log.wait("Reading " + nameOrPath)()
	_, missing := os.Stat(nameOrPath)
	isWord := filepath.Base(nameOrPath) == nameOrPath
	if !isWord || !slices.Contains(a.knownNames(), nameOrPath) && (missing == nil || !review.Exists(a.db)) {
		return review.InspectPath(ctx, nameOrPath, a.log.step)
	}
	w, err := a.workbench()
	if err != nil {
		return code.Inventory{}, err
	}
	return w.Inventory(ctx, nameOrPath, a.log.step)
}

func printInventory(p *printer, inventory code.Inventory, all bool) {
	printPackageSummaries(p, inventory)
	var fresh, own, required, rest []code.Item
	for _, item := range inventory.Items {
		switch {
		case item.New:
			fresh = append(fresh, item)
		case item.Own:
			own = append(own, item)
		case item.Required() || item.Kind == code.KindUnreadable || all:
			required = append(required, item)
		default:
			rest = append(rest, item)
		}
	}
	printItems(p, "New since the approved release", toneWarn, fresh)
	printItems(p, "In its own code", tonePlain, own)
	printItems(p, "In its dependencies", tonePlain, required)
	if len(inventory.Items) == 0 {
		p.blank()
		p.text("No item was found.")
	}
	if len(rest) > 0 {
		p.blank()
		p.text("The dependencies have %s (%s); --all lists them.", records.Count(len(rest), "more item"),
			countKinds(rest))
	}
}

func printPackageSummaries(p *printer, inventory code.Inventory) {
	dependencies, uninspected := 0, 0
	for _, s := range inventory.Packages {
		switch {
		case s.Own:
			p.heading("%s: %s, %s of code", releaseName(s.Name, s.Version), records.Count(s.Files, "file"),
				records.Count(s.Lines, "line"))
			p.fields([]field{
				{label: "imports", text: strings.Join(s.Imports, ", ")},
				{label: "through", text: through(s, inventory)},
			})
		case !s.Inspected:
			uninspected++
		default:
			dependencies++
		}
	}
	if uninspected > 0 {
		p.text("Dependencies: %d inspected; %d for other platforms, locked and not inspected.", dependencies,
			uninspected)
	} else if dependencies > 0 {
		p.text("Dependencies: %d inspected.", dependencies)
	}
	if slices.ContainsFunc(inventory.Packages, func(s code.Summary) bool { return s.Lexical }) {
		p.text("The inventory of Python is lexical: it follows imports, but not scopes or values.")
	}
}

// through says what the packages that one imports can do, since it may do nothing but call them.
func through(importer code.Summary, inventory code.Inventory) string {
	var described []string
	for _, name := range importer.Imports {
		var kinds []string
		for _, kind := range []code.Kind{code.KindProcess, code.KindEval, code.KindNetwork, code.KindFiles} {
			isOfKind := func(i code.Item) bool { return !i.Own && i.Kind == kind && i.Package == name }
			if slices.ContainsFunc(inventory.Items, isOfKind) {
				kinds = append(kinds, string(kind))
			}
		}
		if len(kinds) > 0 {
			described = append(described, name+" ("+strings.Join(kinds, ", ")+")")
		}
	}
	return strings.Join(described, "; ")
}

func releaseName(name, version string) string { return strings.TrimSpace(name + " " + version) }

// printItems prints one row for each package, kind and value, at its first place.
func printItems(p *printer, title string, t tone, items []code.Item) {
	if len(items) == 0 {
		return
	}
	var distinct []code.Item
	indexes := map[code.Item]int{}
	for _, item := range items {
		key := code.Item{Package: item.Package, Version: item.Version, Kind: item.Kind, Value: item.Value}
		if i, seen := indexes[key]; seen {
			distinct[i].Count += item.Count
			continue
		}
		indexes[key], distinct = len(distinct), append(distinct, item)
	}
	rows := make([][]cell, len(distinct))
	for i, item := range distinct {
		rows[i] = []cell{{string(item.Kind), t}, {item.Value, tonePlain}, {itemPlace(item), toneFaint}}
	}
	p.section("%s", title)
	p.columns("  ", rows)
}

func itemPlace(item code.Item) string {
	place := filePlace(item.File, item.Line)
	switch {
	case item.Value == item.File:
		place = "in " + item.Package
	case !item.Own:
		place = item.Package + "/" + place
	}
	if item.Count > 1 {
		place += fmt.Sprintf(" and %d more", item.Count-1)
	}
	if item.Detail != "" {
		place += " (" + item.Detail + ")"
	}
	return place
}

func filePlace(file string, line int) string {
	if line == 0 {
		return file
	}
	return fmt.Sprintf("%s:%d", file, line)
}

func countKinds(items []code.Item) string {
	counts := map[code.Kind]int{}
	for _, item := range items {
		counts[item.Kind]++
	}
	var parts []string
	for _, kind := range code.Kinds {
		if counts[kind] > 0 {
			parts = append(parts, fmt.Sprintf("%s %d", kind, counts[kind]))
		}
	}
	return strings.Join(parts, ", ")
}
