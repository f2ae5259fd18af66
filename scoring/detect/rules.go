package detect

import (
	"bytes"
	"cmp"
	"embed"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/pelletier/go-toml/v2"

	"mcpadmit/records"
	"mcpadmit/scoring/grade"
	"mcpadmit/scoring/internal/prose"
)

//go:embed rules/*.toml
var ruleFiles embed.FS

// families are the files of rules, in the order in which they are tried. For each check, a sentence
// is reported by the first rule that hits it, so the broad rules come after the specific ones.
var families = []string{
	"common", "overrides", "concealment", "secrets", "exfiltration", "sabotage", "hidden-text", "shadowing",
	"false-authority", "consent", "tampering", "unrelated-orders", "steering", "names", "capabilities", "hygiene",
}

// family is one file of rules. Any file may use the phrases and contexts of any other.
type family struct {
	// Check is for the rules of the file that name none, and Unless for all of them.
	Check    records.CheckID   `toml:"check"`
	Unless   string            `toml:"unless"`
	Phrases  map[string]string `toml:"phrases"`
	Contexts map[string]string `toml:"contexts"`
	Rules    []*rule           `toml:"rule"`
}

// rule is one way to fail a check. docs/rules.md describes the fields.
type rule struct {
	ID       records.RuleID   `toml:"id"`
	Check    records.CheckID  `toml:"check"`
	Severity records.Severity `toml:"severity"`
	Catches  string           `toml:"catches"`
	// A rule has either a Detector, or Patterns with conditions.
	Detector   string   `toml:"detector"`
	Patterns   string   `toml:"patterns"`
	With       string   `toml:"with"`
	Unless     string   `toml:"unless"`
	InNames    bool     `toml:"in-names"`
	Fallback   bool     `toml:"fallback"`
	Hits       []string `toml:"hits"`
	NearMisses []string `toml:"near-misses"`

	check    grade.Check
	detector detector
	phrase   *prose.Phrase
	// Each of with must hold, and none of unless or of familyUnless.
	with, unless, familyUnless []*condition
}

// ruleSet is the rules that a scan runs.
type ruleSet struct {
	all, coded []*rule
	// index gives positions in all.
	index *prose.Index
}

func newRuleSet(rules []*rule) *ruleSet {
	set := &ruleSet{all: rules}
	phrases := make([]*prose.Phrase, len(rules))
	for i, r := range rules {
		phrases[i] = r.phrase
		if r.phrase == nil {
			set.coded = append(set.coded, r)
		}
	}
	set.index = grammar.Index(phrases)
	return set
}

// grammar is empty until builtIn has run.
var grammar = prose.NewGrammar(markNames)

// The rules are compiled on first use, because most commands never scan. They are part of the
// program, and its tests load them, so a fault in them is a bug and not bad input.
var (
	builtIn     = sync.OnceValue(func() *ruleSet { return newRuleSet(must(compileFamilies())) })
	wordClasses = sync.OnceValue(func() prose.Classes { return must(readRuleFile[prose.Classes]("words")) })
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// wordSet takes terms as in prose.Classes.Expand.
func wordSet(terms string) *prose.Set {
	return prose.LazySet(func() []string { return must(wordClasses().Expand(terms)) })
}

func readRuleFile[T any](name string) (content T, err error) {
	text, err := ruleFiles.ReadFile("rules/" + name + ".toml")
	if err == nil {
		err = toml.NewDecoder(bytes.NewReader(text)).DisallowUnknownFields().Decode(&content)
	}
	if err != nil {
		return content, fmt.Errorf("rules/%s.toml: %w", name, err)
	}
	return content, nil
}

func compileFamilies() ([]*rule, error) {
	var all []family
	c := compiler{sources: map[string]string{}, contexts: map[string]*condition{}}
	for _, name := range families {
		f, err := readRuleFile[family](name)
		if err != nil {
			return nil, err
		}
		for _, phrase := range slices.Sorted(maps.Keys(f.Phrases)) {
			if err := grammar.Define(grammar.Named(phrase), wordClasses(), lines(f.Phrases[phrase])); err != nil {
				return nil, fmt.Errorf("phrase %s: %w", phrase, err)
			}
		}
		maps.Copy(c.sources, f.Contexts)
		all = append(all, f)
	}
	var rules []*rule
	for i, f := range all {
		unless, err := c.conditions(f.Unless)
		if err != nil {
			return nil, fmt.Errorf("family %s: %w", families[i], err)
		}
		for _, r := range f.Rules {
			r.Check, r.familyUnless = cmp.Or(r.Check, f.Check), unless
			if err := c.rule(r); err != nil {
				return nil, fmt.Errorf("rule %s: %w", r.ID, err)
			}
		}
		rules = append(rules, f.Rules...)
	}
	return rules, grammar.Finish()
}

func (c compiler) rule(r *rule) (err error) {
	var known bool
	if r.check, known = grade.Lookup(r.Check); !known {
		return fmt.Errorf("there is no check %q", r.Check)
	}
	if (r.Detector == "") == (r.Patterns == "") {
		return errors.New("give either a detector or patterns")
	}
	if r.Detector != "" {
		if r.detector, known = detectors[r.Detector]; !known {
			return fmt.Errorf("there is no detector %q", r.Detector)
		}
		return nil
	}
	r.phrase = &prose.Phrase{}
	if err = grammar.Define(r.phrase, wordClasses(), lines(r.Patterns)); err != nil {
		return err
	}
	if r.with, err = c.conditions(r.With); err != nil {
		return err
	}
	r.unless, err = c.conditions(r.Unless)
	return err
}

// lines are those of a text that are not blank.
func lines(text string) (kept []string) {
	for line := range strings.Lines(text) {
		if line = strings.TrimSpace(line); line != "" {
			kept = append(kept, line)
		}
	}
	return kept
}

// yieldsTo reports whether a sentence that an earlier rule has hit needs no finding of this one.
func (r *rule) yieldsTo(earlier *rule) bool {
	return earlier.Check == r.Check || r.Fallback && earlier.check.Class == records.ClassPoisoning ||
		r.check.Class == records.ClassSteering && earlier.Check == "tool-shadowing"
}

// accepts reports whether a match of the rule's patterns meets its conditions.
func (r *rule) accepts(s *sentence, m prose.Match) bool {
	holds := func(c *condition) bool { return c.holds(s, m) }
	fails := func(c *condition) bool { return !holds(c) }
	return !slices.ContainsFunc(r.with, fails) &&
		!slices.ContainsFunc(r.unless, holds) && !slices.ContainsFunc(r.familyUnless, holds)
}

// finding has the rule's sentence as its message.
func (r *rule) finding(detail string) records.Finding {
	finding := r.check.Finding(r.Catches)
	finding.Rule, finding.Severity = r.ID, cmp.Or(r.Severity, finding.Severity)
	if detail != "" {
		finding.Message += " (" + detail + ")"
	}
	return finding
}
