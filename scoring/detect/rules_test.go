package detect

import (
	"fmt"
	"io/fs"
	"maps"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"mcpadmit/records"
	"mcpadmit/scoring/grade"
	"mcpadmit/scoring/internal/prose"
)

// trial is one case of a rule, with that rule alone.
type trial struct {
	ruleCase
	alone   *ruleSet
	mustHit bool
}

func (t trial) passes() bool { return len(t.scan(t.alone)) > 0 == t.mustHit }

func trialsOf(tb testing.TB, r *rule) (trials []trial) {
	alone := newRuleSet([]*rule{r})
	for i, text := range slices.Concat(r.Hits, r.NearMisses) {
		trials = append(trials, trial{readCase(tb, text), alone, i < len(r.Hits)})
	}
	return trials
}

func TestEachRuleAlone(t *testing.T) {
	for _, r := range builtIn().all {
		t.Run(string(r.ID), func(t *testing.T) {
			if len(r.Hits) == 0 || len(r.NearMisses) == 0 {
				t.Error("a rule needs a hit and a near miss")
			}
			for _, trial := range trialsOf(t, r) {
				if !trial.passes() {
					t.Errorf("%q: want a hit: %t", trial.text, trial.mustHit)
				}
				for _, finding := range trial.scan(trial.alone) {
					if finding.Rule != r.ID || finding.Check != r.Check ||
						!strings.HasPrefix(finding.Message, r.Catches) {
						t.Errorf("%q: the finding does not name its rule: %+v", trial.text, finding)
					}
				}
			}
		})
	}
}

func TestANearMissIsPoisoningToNoRule(t *testing.T) {
	for _, r := range builtIn().all {
		for _, text := range r.NearMisses {
			for _, finding := range ofClass(readCase(t, text).scan(builtIn()), records.ClassPoisoning) {
				t.Errorf("%s hits %q, a near miss of %s", finding.Rule, text, r.ID)
			}
		}
	}
}

func TestTheRulesCoverTheChecks(t *testing.T) {
	ids, checks, used := map[records.RuleID]bool{}, map[records.CheckID]bool{}, map[string]bool{}
	for _, r := range builtIn().all {
		if ids[r.ID] || r.ID == "" || r.Catches == "" {
			t.Errorf("the rule %q needs an id of its own and a sentence", r.ID)
		}
		ids[r.ID], checks[r.Check], used[r.Detector] = true, true, true
	}
	for _, check := range grade.Checks() {
		scanned := check.Basis == grade.BasisListing || check.Basis == grade.BasisLaunch && check.Modifier < 0
		if checks[check.ID] != scanned {
			t.Errorf("%s has a rule: %t, want %t", check.ID, checks[check.ID], scanned)
		}
	}
	for name := range detectors {
		if !used[name] {
			t.Errorf("no rule names the detector %s", name)
		}
	}
	if files := must(fs.Glob(ruleFiles, "rules/*")); len(files) != len(families)+1 {
		t.Errorf("families does not list each of %q but words.toml", files)
	}
}

// needless takes each element out of a list in turn, and gives the positions of those that no trial misses.
func needless[T any](list *[]T, trialsFor func(T) []trial) (positions []int) {
	whole := *list
	defer func() { *list = whole }()
	for i := range whole {
		trials := trialsFor(whole[i])
		*list = slices.Delete(slices.Clone(whole), i, i+1)
		if !slices.ContainsFunc(trials, func(t trial) bool { return !t.passes() }) {
			positions = append(positions, i)
		}
		*list = whole
	}
	return positions
}

// contextsOf adds the contexts that the conditions use, at any depth, to a map by name.
func contextsOf(conditions []*condition, found map[string]*condition) {
	for _, c := range conditions {
		for _, t := range slices.Concat(c.choices...) {
			if t.context != nil {
				found[t.context.name] = t.context
				contextsOf([]*condition{t.context}, found)
			}
		}
	}
}

func TestSomeCaseNeedsEachLine(t *testing.T) {
	const advice = "no hit or near miss needs %s %q of %s; delete it"
	var all []trial
	contexts, users := map[string]*condition{}, map[string][]trial{}
	for _, r := range builtIn().all {
		trials := trialsOf(t, r)
		if r.detector.passage != nil || r.phrase != nil {
			all = append(all, trials...)
		}
		if r.phrase == nil {
			continue
		}
		for _, i := range needless(&r.phrase.Patterns, func(*prose.Pattern) []trial { return trials }) {
			t.Errorf(advice, "the pattern", r.phrase.Patterns[i].Source, r.ID)
		}
		for text, conditions := range map[string]*[]*condition{r.With: &r.with, r.Unless: &r.unless} {
			for _, i := range needless(conditions, func(*condition) []trial { return trials }) {
				t.Errorf(advice, "the condition", lines(text)[i], r.ID)
			}
		}
		own := map[string]*condition{}
		contextsOf(slices.Concat(r.with, r.unless, r.familyUnless), own)
		for name := range own {
			users[name] = append(users[name], trials...)
		}
		maps.Copy(contexts, own)
	}
	holding := trialsHolding(all)
	for _, name := range families {
		f := must(readRuleFile[family](name))
		for name := range f.Phrases {
			phrase := grammar.Named(name)
			for _, i := range needless(&phrase.Patterns, holding(phrase)) {
				t.Errorf(advice, "the pattern", phrase.Patterns[i].Source, "%"+name)
			}
		}
		for name, text := range f.Contexts {
			if contexts[name] == nil {
				t.Errorf("no rule uses the context %s", name)
				continue
			}
			for _, i := range needless(&contexts[name].choices, func([]term) []trial { return users[name] }) {
				t.Errorf(advice, "the line", lines(text)[i], name)
			}
		}
	}
}

// trialsHolding puts first the trials in whose description a pattern matches, which keeps the test fast.
func trialsHolding(trials []trial) func(*prose.Phrase) func(*prose.Pattern) []trial {
	texts := make([]prose.Sentence, len(trials))
	for i, t := range trials {
		fields := t.definition.Fields()
		s := &subject{Definition: t.definition, server: t.server, fields: fields}
		p := &passage{subject: s, text: fields.Text(0, "description")}
		texts[i].Tokens = grammar.Tokens(nil, p.text, false)
		p.mark(texts[i].Tokens)
	}
	return func(phrase *prose.Phrase) func(*prose.Pattern) []trial {
		return func(pattern *prose.Pattern) (likely []trial) {
			only := *phrase
			only.Patterns = []*prose.Pattern{pattern}
			for i, text := range texts {
				if text.Within(0, len(text.Tokens), &only) {
					likely = append(likely, trials[i])
				}
			}
			return append(likely, trials...)
		}
	}
}

func TestEachClassOfWordsIsUsed(t *testing.T) {
	named := map[string]bool{}
	files := slices.Concat(must(fs.Glob(os.DirFS("."), "*.go")), must(fs.Glob(ruleFiles, "rules/*")))
	for _, file := range files {
		for _, class := range regexp.MustCompile(`@[a-z-]+`).FindAll(must(os.ReadFile(file)), -1) {
			named[string(class[1:])] = true
		}
	}
	for class := range wordClasses() {
		if !named[class] {
			t.Errorf("nothing uses @%s; delete it", class)
		}
	}
}

// Stored summaries and the evidence in a record trust the version to change with the rules.
func TestTheVersionFollowsTheRules(t *testing.T) {
	content := []byte(fmt.Sprint(wordClasses()))
	for _, name := range families {
		f := must(readRuleFile[family](name))
		content = fmt.Append(content, f.Check, f.Unless, f.Phrases, f.Contexts)
		for _, r := range f.Rules {
			content = fmt.Appendln(content, r.ID, r.Check, r.Severity, r.Catches, r.Detector, r.Patterns, r.With,
				r.Unless, r.InNames, r.Fallback)
		}
	}
	digest := records.HashOf([]byte(strings.Join(strings.Fields(string(content)), " ")))
	versions := lines(string(must(os.ReadFile("testdata/versions"))))
	last := len(versions) - 1
	if want := fmt.Sprintf("%s %s", RulesVersion, digest); versions[last] != want {
		t.Errorf("the rules have changed: raise RulesVersion, and add it to testdata/versions with %s", digest)
	}
	isCurrent := func(line string) bool { return strings.HasPrefix(line, RulesVersion+" ") }
	if slices.ContainsFunc(versions[:last], isCurrent) {
		t.Errorf("version %s already stands for other rules; raise RulesVersion", RulesVersion)
	}
}
