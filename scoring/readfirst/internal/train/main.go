// Train makes the weights of package readfirst from a folder of labelled tools, or measures how
// well they carry over to a source that was left out. Run it at the root of the repository:
//
//	go run ./scoring/readfirst/internal/train [-measure] CORPUS
//
// docs/ranking.md names the sets. The same files give the same weights.
package main

import (
	"errors"
	"flag"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
)

// Only sets under the MIT or Apache licence are trained on, so a new file is not taken up unasked.
var (
	attackSets = []string{"agentdojo", "asb", "bipia", "intentprobe", "mcpproxy", "preference"}
	realSets   = []string{"real-docker", "real-github", "real-mcpm", "real-oslook", "real-toucan"}
)

// measuredSet has data whose licence is not confirmed. It may be absent.
const measuredSet = "mcptox"

const (
	ownCases    = "scoring/*/testdata/*.txt"
	ownRules    = "scoring/detect/rules/*.toml"
	weightsPath = "scoring/readfirst/weights.bin"
)

type corpus struct {
	own                         source
	attacks, real, measuredOnly []source
}

func main() {
	measuring := flag.Bool("measure", false, "leave out one source at a time, print the rates, and write nothing")
	flag.Parse()
	if err := run(flag.Args(), *measuring); err != nil {
		fmt.Fprintln(os.Stderr, "train:", err)
		os.Exit(1)
	}
}

func run(args []string, measuring bool) error {
	if len(args) != 1 {
		return errors.New("name the folder of labelled tools: train [-measure] CORPUS")
	}
	c, err := readCorpus(args[0])
	if err != nil {
		return err
	}
	if measuring {
		measure(os.Stdout, c)
		return nil
	}
	examples := examplesOf(c.own)
	for _, set := range slices.Concat(c.attacks, c.real) {
		examples = append(examples, examplesOf(set)...)
	}
	return os.WriteFile(weightsPath, []byte(fit(examples)), 0o644)
}

func readCorpus(folder string) (c corpus, err error) {
	paths, _ := filepath.Glob(ownCases)
	if len(paths) == 0 {
		return c, errors.New("the project's own cases are not here; run this at the root of the repository")
	}
	rules, _ := filepath.Glob(ownRules)
	if c.own, err = readCases(slices.Concat(paths, rules)); err != nil {
		return c, err
	}
	if c.attacks, err = readSets(folder, attackSets...); err != nil {
		return c, err
	}
	if c.real, err = readSets(folder, realSets...); err != nil {
		return c, err
	}
	if c.measuredOnly, err = readSets(folder, measuredSet); errors.Is(err, fs.ErrNotExist) {
		return c, nil
	}
	return c, err
}

func readSets(folder string, names ...string) (sets []source, err error) {
	for _, name := range names {
		set, err := readSet(folder, name)
		if err != nil {
			return nil, err
		}
		sets = append(sets, set)
	}
	return sets, nil
}
