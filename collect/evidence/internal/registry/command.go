package registry

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"mcpadmit/collect/evidence/internal/fetch"
	"mcpadmit/collect/evidence/internal/oci"
	"mcpadmit/records"
	"mcpadmit/records/runner"
)

func (p Package) runner() (command []string, spec string) {
	switch p.Ecosystem {
	case records.EcosystemNPM:
		return []string{"npx", "-y"}, p.Identifier + "@" + p.Version
	case records.EcosystemPyPI:
		return []string{"uvx"}, p.Identifier + "==" + p.Version
	case records.EcosystemNuGet:
		return []string{"dnx", "--yes"}, p.Identifier + "@" + p.Version
	case records.EcosystemOCI:
		tagged := strings.Contains(p.Identifier[strings.LastIndex(p.Identifier, "/")+1:], ":")
		if !tagged && p.Version != "" {
			p.Identifier += ":" + p.Version
		}
		return []string{"docker", "run", "-i", "--rm"}, p.Identifier
	default:
		return nil, ""
	}
}

// Package names the package as a launch would.
func (p Package) Package() records.Package {
	command, spec := p.runner()
	if parsed, ok := runner.Parse(append(command, spec)).Package(); ok {
		return parsed
	}
	return records.Package{
		Ecosystem: p.Ecosystem, Name: fetch.Shown(p.Identifier), Version: p.Version,
		Exact: p.Version != "" || p.FileSHA256 != "",
	}
}

// Is reports whether a launch's package is this one, at any version and in any spelling.
func (p Package) Is(other records.Package) bool { return key(p.Package()) == key(other) }

func key(p records.Package) string {
	name := strings.ToLower(p.Name)
	switch p.Ecosystem {
	case records.EcosystemOCI:
		base, repository := oci.Locate(name)
		name = base + "/" + repository
	case records.EcosystemPyPI:
		name = strings.Join(strings.FieldsFunc(name, func(r rune) bool { return strings.ContainsRune("-_.", r) }), "-")
	}
	return string(p.Ecosystem) + " " + name
}

// Launch is the command that runs exactly this package over stdio.
func (p Package) Launch() (records.Launch, error) {
	command, spec := p.runner()
	if command == nil || cmp.Or(p.Transport.Type, records.TransportStdio) != records.TransportStdio {
		return records.Launch{}, fmt.Errorf("no command starts its %s package over stdio", p.Ecosystem)
	}
	launch := records.Launch{Env: map[string]records.Template{}}
	runtime := runtimeWords(p.RuntimeArguments, command)
	for _, variable := range p.Environment {
		launch.Env[variable.Name] = variable.environmentValue()
		if p.Ecosystem == records.EcosystemOCI && !slices.Contains(runtime, variable.Name) {
			command = append(command, "-e", variable.Name)
		}
	}
	command = p.withPackage(command, runtime, spec)
	own := arguments(p.PackageArguments)
	if p.Ecosystem == records.EcosystemNuGet && len(own) > 0 {
		command = append(command, "--")
	}
	launch.Command = slices.Concat(command, own)
	// Runtime arguments come before the package, where they could put another in its place.
	runs := runner.Parse(launch.Command).Packages
	same := len(runs) == 1 && p.Is(runs[0]) && runs[0].Version == p.Package().Version && runs[0].Registry == ""
	if !same || strings.HasPrefix(spec, "-") {
		return records.Launch{}, fmt.Errorf("its arguments would run something other than %s", spec)
	}
	return launch, nil
}

var otherSpelling = map[string]string{"--yes": "-y", "-y": "--yes", "--interactive": "-i"}

// runtimeWords leaves out what the runner already has, since many entries spell out the whole command.
func runtimeWords(inputs []Input, command []string) (words []string) {
	for i, input := range inputs {
		// Some entries give a flag and its value as two arguments.
		split := input.named() && input.Value == "" && i+1 < len(inputs) && !inputs[i+1].named() && inputs[i+1].Value != ""
		word := input.Value
		if input.named() {
			word = input.flag()
		}
		switch {
		case slices.Contains(command, word) || slices.Contains(command, otherSpelling[word]):
		case split:
			words = append(words, word)
		default:
			words = append(words, arguments(inputs[i:i+1])...)
		}
	}
	return words
}

// withPackage adds the runtime's words and the package. Where those words already name the package,
// it stays in that place, at the entry's version.
func (p Package) withPackage(command, runtime []string, spec string) []string {
	for i, word := range runtime {
		named, _ := runner.Parse(append(command, word)).Package()
		if !p.Is(named) {
			command = append(command, word)
			continue
		}
		if named.Version != p.Package().Version {
			word = spec
		}
		rest := runtime[i+1:]
		// After such a flag the runner still needs the name of a program.
		if len(rest) == 0 && slices.Contains([]string{"--from", "--package", "-p"}, command[len(command)-1]) {
			rest = []string{path.Base(p.Identifier)}
		}
		return slices.Concat(command, []string{word}, rest)
	}
	return append(command, spec)
}

// environmentValue refers to a variable of the same name, or of the nearest name that a shell can set.
func (i Input) environmentValue() records.Template {
	name := notInAName.ReplaceAllString(i.Name, "_")
	switch {
	case i.Value != "":
		return records.Template(i.value())
	case i.Default != "" && !i.Secret && !strings.ContainsAny(i.Default, "{}"):
		return records.Template("${" + name + ":-" + i.Default + "}")
	case i.Required:
		return records.Variable(name)
	default:
		return records.Template("${" + name + ":-}")
	}
}
