package records

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
)

// SecretPrefix starts the name of every variable that stands for a removed secret. A name of our
// own keeps a credential that happens to be exported, such as GITHUB_TOKEN, from being sent unasked.
const SecretPrefix = "MCPADMIT_"

// SecretReference says where a literal secret stood, and never what it was.
type SecretReference struct {
	// Variable must be exported with the text that was removed.
	Variable string `json:"variable"`
	// Place is such as "header Authorization" or "argument 3".
	Place string `json:"place"`
}

// SecretVariable names the variable for a server's secret, from words that describe it.
func SecretVariable(serverName, what string) string {
	owner, subject := nameWords(serverName), nameWords(what)
	if len(subject) > len(owner) && slices.Equal(subject[:len(owner)], owner) {
		owner = nil
	}
	return SecretPrefix + strings.ToUpper(strings.Join(append(owner, subject...), "_"))
}

// WithoutSecrets replaces each literal secret in the launch by a reference to a variable, and drops
// a variable's default that is one. A value in the environment or a header counts as secret unless
// it is plainly harmless. The same launch gives the same names, and a second pass changes nothing.
func (l Launch) WithoutSecrets(serverName string) (Launch, []SecretReference) {
	cleaned, references, _ := l.SplitSecrets(serverName)
	return cleaned, references
}

// SplitSecrets is WithoutSecrets, and also gives the hash of the text that each variable replaced.
// The hashes are for comparing in memory. A weak password could be guessed from one that is stored.
func (l Launch) SplitSecrets(serverName string) (Launch, []SecretReference, map[string]Hash) {
	remover := newSecretRemover(serverName, l)
	l.Command = remover.command("argument", l.Command)
	l.Sandbox.Wrapper = remover.command("wrapper argument", l.Sandbox.Wrapper)
	l.URL = remover.text("URL", l.URL, secretsInAddress)
	l.Env = remover.values("environment variable", l.Env)
	l.Headers = remover.values("header", l.Headers)
	return l, remover.references, remover.removed
}

// WithoutSecrets does for a context what it does for a Launch. The names include the context's label.
func (c Context) WithoutSecrets(serverName string) (Context, []SecretReference) {
	remover := newSecretRemover(serverName+" "+cmp.Or(c.Label, DefaultContext), Launch{}.For(c))
	c.Env = remover.values("environment variable", c.Env)
	c.Headers = remover.values("header", c.Headers)
	return c, remover.references
}

type secretRemover struct {
	owner string
	// taken counts how often each variable's name has been wanted.
	taken      map[string]int
	references []SecretReference
	removed    map[string]Hash
}

func newSecretRemover(owner string, launch Launch) *secretRemover {
	remover := secretRemover{owner: owner, taken: map[string]int{}, removed: map[string]Hash{}}
	for _, name := range launch.Variables() {
		remover.taken[name] = 1
	}
	return &remover
}

func (r *secretRemover) command(place string, words []string) []string {
	cleaned := slices.Clone(words)
	for i, word := range words {
		cleaned[i] = r.text(fmt.Sprintf("%s %d", place, i), word, func(text string) []secretSpan {
			return secretsInArgument(words[:i], text)
		})
	}
	return cleaned
}

func (r *secretRemover) values(place string, values map[string]Template) map[string]Template {
	cleaned := maps.Clone(values)
	for _, name := range slices.Sorted(maps.Keys(values)) {
		cleaned[name] = Template(r.text(place+" "+name, string(values[name]), func(text string) []secretSpan {
			return secretsInValue(name, text)
		}))
	}
	return cleaned
}

// text repeats until nothing is found, because a removal can change how its neighbours read.
func (r *secretRemover) text(place, text string, find func(string) []secretSpan) string {
	for {
		cleaned := r.replace(place, r.dropDefaults(place, text, find), find)
		if cleaned == text {
			return text
		}
		text = cleaned
	}
}

func (r *secretRemover) replace(place, text string, find func(string) []secretSpan) string {
	masked := maskReferences(text)
	spans := find(masked)
	slices.SortStableFunc(spans, func(a, b secretSpan) int { return cmp.Or(a.start-b.start, b.end-a.end) })
	var cleaned strings.Builder
	copied := 0
	for _, span := range spans {
		if span.start < copied || !holdsLiteral(masked[span.start:span.end]) {
			continue
		}
		cleaned.WriteString(text[copied:span.start])
		name := r.newVariable(place, span.name)
		r.removed[name] = HashOf([]byte(text[span.start:span.end]))
		cleaned.WriteString(string(Variable(name)))
		copied = span.end
	}
	return cleaned.String() + text[copied:]
}

func (r *secretRemover) newVariable(place, what string) string {
	base := SecretVariable(r.owner, what)
	name := base
	for r.taken[name] > 0 {
		r.taken[base]++
		name = fmt.Sprintf("%s_%d", base, r.taken[base])
	}
	r.taken[name] = 1
	r.references = append(r.references, SecretReference{name, place})
	return name
}

// dropDefaults judges each default as if it stood in its reference's place, and by the variable's name.
func (r *secretRemover) dropDefaults(place, text string, find func(string) []secretSpan) string {
	masked := maskReferences(text)
	var cleaned strings.Builder
	copied := 0
	for _, at := range variable.FindAllStringSubmatchIndex(text, -1) {
		if at[4] < 0 {
			continue
		}
		name, fallback := text[at[2]:at[3]], text[at[4]+len(":-"):at[5]]
		overlaps := func(span secretSpan) bool { return span.start < at[0]+len(fallback) && span.end > at[0] }
		secret := slices.ContainsFunc(find(masked[:at[0]]+fallback+masked[at[1]:]), overlaps) ||
			len(secretsInOption(name, fallback)) > 0
		if secret && holdsLiteral(fallback) {
			cleaned.WriteString(text[copied:at[4]])
			copied = at[5]
			r.removed[name] = HashOf([]byte(fallback))
			r.references = append(r.references, SecretReference{name, place})
		}
	}
	return cleaned.String() + text[copied:]
}

// referenceMask hides references from the rules while every offset stays true.
const referenceMask = "\x00"

func maskReferences(text string) string {
	return variable.ReplaceAllStringFunc(text, func(reference string) string {
		return strings.Repeat(referenceMask, len(reference))
	})
}

// holdsLiteral is false for references with only separators between them, and for a shell's own.
func holdsLiteral(masked string) bool {
	return strings.Trim(masked, referenceMask+" :;,=/") != "" && !shellReference.MatchString(masked)
}
