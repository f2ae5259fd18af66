package records

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"mcpadmit/records/secrets"
)

// SecretPrefix is [secrets.Prefix].
const SecretPrefix = secrets.Prefix

// SecretReference is [secrets.Reference].
type SecretReference = secrets.Reference

// SecretVariable is [secrets.Variable].
func SecretVariable(serverName, what string) string { return secrets.Variable(serverName, what) }

// NamesCredential is [secrets.NamesCredential].
func NamesCredential(name string) bool { return secrets.NamesCredential(name) }

// HasIssuedToken is [secrets.HasIssuedToken].
func HasIssuedToken(text string) bool { return secrets.HasIssuedToken(text) }

// Credentials maps each credential that the launch would take from lookup to its variable. A value
// is one by its variable's name, by its place, or by an issuer's prefix. So is a password within it.
func (l Launch) Credentials(lookup func(name string) (string, bool)) map[string]string {
	return secrets.Credentials(lookup, l.Command, l.URL, l.Env, l.Headers)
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
	remover := secrets.NewRemover(serverName, l.Variables()...)
	l.Command = cleanWords(remover, "argument", l.Command)
	l.Sandbox.Wrapper = cleanWords(remover, "wrapper argument", l.Sandbox.Wrapper)
	l.URL = remover.URL(l.URL)
	l.Env = cleanValues(remover, "environment variable", l.Env)
	l.Headers = cleanValues(remover, "header", l.Headers)
	hashes := map[string]Hash{}
	for name, text := range remover.Removed {
		hashes[name] = HashOf([]byte(text))
	}
	return l, remover.References, hashes
}

// WithoutSecrets does for a context what it does for a Launch. The names include the context's label.
func (c Context) WithoutSecrets(serverName string) (Context, []SecretReference) {
	cleaned, references := Launch{}.For(c).WithoutSecrets(serverName + " " + cmp.Or(c.Label, DefaultContext))
	c.Env, c.Headers = cleaned.Env, cleaned.Headers
	return c, references
}

func cleanWords(remover *secrets.Remover, place string, words []string) []string {
	cleaned := slices.Clone(words)
	for i, word := range words {
		cleaned[i] = remover.Argument(fmt.Sprintf("%s %d", place, i), words[:i], word)
	}
	return cleaned
}

func cleanValues(remover *secrets.Remover, place string, values map[string]Template) map[string]Template {
	cleaned := maps.Clone(values)
	for _, name := range slices.Sorted(maps.Keys(values)) {
		cleaned[name] = Template(remover.Value(place+" "+name, name, string(values[name])))
	}
	return cleaned
}
