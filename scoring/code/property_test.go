package code_test

import (
	"context"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"mcpadmit/scoring/code"
)

var background = context.Background()

// statement is a format whose verbs take its variables, and in which # stands for its literal.
type statement struct {
	format    string
	variables []int
	literal   int
	changed   bool
}

// function has variables 0 to locals-1. Higher numbers are the program's functions.
type function []statement

const locals = 4

// Few formats and few literals make many lines alike, which is what misleads an alignment.
var formats = []string{
	"send(%s, %s, #);", "%s = %s + #;", "if (%s > #) return %s;", "%s.push({ key: %s, size: # });",
	"for (const item of %s) log(item, %s, '#');", "%s = [#].map((item) => item - %s);", "log(`#${%s}`, /[;{]/.test(%s));",
	"try { %s(#); } catch { %s(); }",
}

type generator struct {
	*rand.Rand
	functions int
}

func (g generator) statement() statement {
	variables := g.Perm(locals + g.functions)[:2]
	if g.IntN(3) > 0 {
		variables = g.Perm(locals)[:2]
	}
	return statement{format: formats[g.IntN(len(formats))], variables: variables, literal: g.IntN(3)}
}

func (g generator) program() []function {
	program := make([]function, g.functions)
	for i := range program {
		for range 1 + g.IntN(8) {
			program[i] = append(program[i], g.statement())
		}
	}
	return program
}

// mutate changes one statement in each of some functions.
func (g generator) mutate(program []function) []function {
	program = slices.Clone(program)
	for _, i := range g.Perm(len(program))[:1+g.IntN(3)] {
		f := slices.Clone(program[i])
		at := g.IntN(len(f))
		switch g.IntN(4) {
		case 0:
			f = slices.Insert(f, at, g.statement())
		case 1:
			f[at].literal++
		case 2:
			f[at].variables = []int{f[at].variables[1], f[at].variables[0]}
		case 3:
			f[at].variables = []int{f[at].variables[0], (f[at].variables[1] + 1) % (locals + g.functions)}
		}
		f[at].changed = true
		program[i] = f
	}
	return program
}

// write returns the source, and the changed statements without spaces. A minified program gets new
// names each time, which its functions share, and line breaks at other places.
func (g generator) write(program []function, minified bool) (source string, changed []string) {
	name := func(n int) string { return fmt.Sprint("name", n) }
	order := g.Perm(g.functions)
	var out strings.Builder
	for i, f := range program {
		if local := g.Perm(locals); minified {
			name = func(n int) string {
				if n < locals {
					return "etrn"[local[n]:][:1]
				}
				return fmt.Sprint("A", order[n-locals])
			}
		}
		fmt.Fprintf(&out, "function %s(%s, %s) {\nlet %s = 1, %s = 2;\n", name(locals+i), name(0), name(1), name(2), name(3))
		for _, s := range f {
			text := strings.ReplaceAll(fmt.Sprintf(s.format, name(s.variables[0]), name(s.variables[1])), "#", fmt.Sprint(s.literal))
			if s.changed {
				changed = append(changed, unspaced(text))
			}
			out.WriteString(text + "\n")
		}
		out.WriteString("}\n")
	}
	if !minified {
		return out.String(), changed
	}
	source = strings.NewReplacer("function ", "function ", "let ", "let ", "return ", "return ", "const item of ", "const item of ",
		" ", "", "\n", "").Replace(out.String())
	return strings.Replace(source, ");", ");\n", g.IntN(3)), changed
}

func unspaced(text string) string { return strings.Join(strings.Fields(text), "") }

func TestNoChangedStatementIsMissing(t *testing.T) {
	for seed := range uint64(600) {
		g := generator{Rand: rand.New(rand.NewPCG(seed, 0))}
		g.functions = 4 + g.IntN(12)
		minified, program := seed%3 > 0, g.program()
		before, _ := g.write(program, minified)
		same, _ := g.write(program, minified)
		if diff := compare(t, own(texts{"a.js": before}), own(texts{"a.js": same})); diff.ChangedLines > 0 {
			t.Fatalf("seed %d: other names are shown as a change: %+v", seed, diff.Hunks)
		}
		after, changed := g.write(g.mutate(program), minified)
		diff := compare(t, own(texts{"a.js": before}), own(texts{"a.js": after}))
		var added string
		slices.SortFunc(diff.Hunks, func(a, b code.Hunk) int { return a.NewStart - b.NewStart })
		for _, hunk := range diff.Hunks {
			added += unspaced(strings.Join(hunk.Added, ""))
		}
		for _, text := range changed {
			if !strings.Contains(added, text) {
				t.Errorf("seed %d: %s is not among the added lines %s\nold: %s\nnew: %s", seed, text, added, before, after)
			}
		}
		if !minified && applied(before, diff.Hunks) != after {
			t.Fatalf("seed %d: the hunks do not turn the old file into the new one", seed)
		}
	}
}

func applied(text string, hunks []code.Hunk) string {
	lines := strings.Split(text, "\n")
	for _, hunk := range slices.Backward(hunks) {
		lines = slices.Replace(lines, hunk.OldStart-1, hunk.OldStart-1+len(hunk.Removed), hunk.Added...)
	}
	return strings.Join(lines, "\n")
}
