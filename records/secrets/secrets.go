// Package secrets finds literal secrets in commands, URLs and values, and puts variables in their place.
package secrets

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"mcpadmit/records/internal/pattern"
)

// Prefix starts the name of every variable that stands for a removed secret. A name of our
// own keeps a credential that happens to be exported, such as GITHUB_TOKEN, from being sent unasked.
const Prefix = "MCPADMIT_"

// Reference says where a literal secret stood, and never what it was.
type Reference struct {
	// Variable must be exported with the text that was removed.
	Variable string `json:"variable"`
	// Place is such as "header Authorization" or "argument 3".
	Place string `json:"place"`
}

// Variable names the variable for a server's secret, from words that describe it.
func Variable(serverName, what string) string {
	owner, subject := nameWords(serverName), nameWords(what)
	if len(subject) > len(owner) && slices.Equal(subject[:len(owner)], owner) {
		owner = nil
	}
	return Prefix + strings.ToUpper(strings.Join(append(owner, subject...), "_"))
}

// Remove takes out of a text what gives itself away as a secret. Owner names the variables.
func Remove(owner, text string) string {
	return NewRemover(owner, pattern.Variables(text)...).Argument("", nil, text)
}

// InArgument reports whether a word has a secret, judged as an argument of a command.
func InArgument(word string) bool {
	return NewRemover("").Argument("", []string{"program"}, word) != word
}

// Remover replaces secrets by variables, each with a name of its own. A place describes where a text stands.
type Remover struct {
	References []Reference
	// Removed has the text that each variable replaced.
	Removed map[string]string
	owner   string
	// taken counts how often each variable's name has been wanted.
	taken map[string]int
}

// NewRemover names variables after the owner, and avoids those in use.
func NewRemover(owner string, inUse ...string) *Remover {
	remover := Remover{owner: owner, taken: map[string]int{}, Removed: map[string]string{}}
	for _, name := range inUse {
		remover.taken[name] = 1
	}
	return &remover
}

// Argument cleans one word of a command, which is judged by the words before it.
func (r *Remover) Argument(place string, before []string, word string) string {
	return r.text(place, word, func(text string) []span { return inArgument(before, text) })
}

// URL cleans an address.
func (r *Remover) URL(url string) string { return r.text("URL", url, inAddress) }

// Value cleans an environment variable or a header, which counts as secret unless it is plainly harmless.
func (r *Remover) Value(place, name, value string) string {
	return r.text(place, value, func(text string) []span { return inValue(name, text) })
}

// text repeats until nothing is found, because a removal can change how its neighbours read.
func (r *Remover) text(place, text string, find func(string) []span) string {
	for {
		cleaned := r.replace(place, r.dropDefaults(place, text, find), find)
		if cleaned == text {
			return text
		}
		text = cleaned
	}
}

func (r *Remover) replace(place, text string, find func(string) []span) string {
	masked := maskReferences(text)
	spans := find(masked)
	slices.SortStableFunc(spans, func(a, b span) int { return cmp.Or(a.start-b.start, b.end-a.end) })
	var cleaned strings.Builder
	copied := 0
	for _, s := range spans {
		if s.start < copied || !holdsLiteral(masked[s.start:s.end]) {
			continue
		}
		cleaned.WriteString(text[copied:s.start])
		name := r.newVariable(place, s.name)
		r.Removed[name] = text[s.start:s.end]
		cleaned.WriteString("${" + name + "}")
		copied = s.end
	}
	return cleaned.String() + text[copied:]
}

func (r *Remover) newVariable(place, what string) string {
	base := Variable(r.owner, what)
	name := base
	for r.taken[name] > 0 {
		r.taken[base]++
		name = fmt.Sprintf("%s_%d", base, r.taken[base])
	}
	r.taken[name] = 1
	r.References = append(r.References, Reference{name, place})
	return name
}

// dropDefaults judges each default as if it stood in its reference's place, and by the variable's name.
func (r *Remover) dropDefaults(place, text string, find func(string) []span) string {
	masked := maskReferences(text)
	var cleaned strings.Builder
	copied := 0
	for _, at := range pattern.Variable().FindAllStringSubmatchIndex(text, -1) {
		if at[4] < 0 {
			continue
		}
		name, fallback := text[at[2]:at[3]], text[at[4]+len(":-"):at[5]]
		overlaps := func(s span) bool { return s.start < at[0]+len(fallback) && s.end > at[0] }
		secret := slices.ContainsFunc(find(masked[:at[0]]+fallback+masked[at[1]:]), overlaps) ||
			len(inOption(name, fallback)) > 0
		if secret && holdsLiteral(fallback) {
			cleaned.WriteString(text[copied:at[4]])
			copied = at[5]
			r.Removed[name] = fallback
			r.References = append(r.References, Reference{name, place})
		}
	}
	return cleaned.String() + text[copied:]
}

// referenceMask hides references from the rules while every offset stays true.
const referenceMask = "\x00"

func maskReferences(text string) string {
	return pattern.Variable().ReplaceAllStringFunc(text, func(reference string) string {
		return strings.Repeat(referenceMask, len(reference))
	})
}

// holdsLiteral is false for references with only separators between them, and for a shell's own.
func holdsLiteral(masked string) bool {
	return strings.Trim(masked, referenceMask+" :;,=/") != "" && !shellReference.MatchString(masked)
}
