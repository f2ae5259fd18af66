package clientconfig

import (
	"cmp"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"

	"mcpadmit/records"
)

// blank is a place where a launch has a variable. Launches that are the Same have the same places.
type blank struct{ place, variable string }

const bearerPlace = "the bearer token"

func (b blank) isCredential() bool {
	return b.place == bearerPlace || records.NamesCredential(b.variable)
}

// blanksOf ends with the bearer token, whose variable is "" if there is none.
func blanksOf(launch records.Launch, bearerEnv string) (blanks []blank) {
	launch, inHeader := plain(launch)
	add := func(place string, texts ...string) {
		for _, text := range texts {
			for _, match := range reference.FindAllStringSubmatch(text, -1) {
				blanks = append(blanks, blank{place, match[1]})
			}
		}
	}
	add("a part of the URL", launch.URL)
	add("the folder", launch.Dir)
	add("an argument", launch.Command...)
	for _, name := range sortedKeys(launch.Env) {
		add("the variable "+name, string(launch.Env[name]))
	}
	for _, name := range sortedKeys(launch.Headers) {
		add("the header "+name, string(launch.Headers[name]))
	}
	return append(blanks, blank{bearerPlace, cmp.Or(bearerEnv, inHeader)})
}

func (e Entry) blanks() []blank { return blanksOf(e.Server.Launch, e.Server.Contexts[0].BearerEnv) }

// filling is what the file had in a blank, unless that was a variable.
type filling struct {
	// literal is a hash, which must stay in memory: a weak password could be guessed from it.
	literal records.Hash
	// prompt is the value that the client would ask for.
	prompt string
}

func (f filling) contradicts(other filling) bool {
	return f.literal != "" && other.literal != "" && f.literal != other.literal || f.prompt != "" && other.prompt != "" && f.prompt != other.prompt
}

func fillingsOf(blanks []blank, literals map[string]records.Hash, asked []records.SecretReference) []filling {
	fillings := make([]filling, len(blanks))
	for i, blank := range blanks {
		fillings[i].literal = literals[blank.variable]
		if at := slices.IndexFunc(asked, func(secret records.SecretReference) bool { return secret.Variable == blank.variable }); at >= 0 {
			fillings[i].prompt = asked[at].Place
		}
	}
	return fillings
}

// SameAs reports whether two entries have the Same launch, and no removed value that differs. Under
// one name the credentials may differ, as each client is often given a key of its own.
func (e Entry) SameAs(other Entry) bool {
	if len(e.fillings) != len(other.fillings) || !Same(e.Server.Launch, other.Server.Launch) {
		return false
	}
	for i, blank := range e.blanks() {
		if e.fillings[i].contradicts(other.fillings[i]) && (e.Server.Name != other.Server.Name || !blank.isCredential()) {
			return false
		}
	}
	return true
}

// Doubt is a value of an entry that is not known to be the one of a stored launch.
type Doubt struct {
	// Credential is set if the value says who connects, and not to what.
	Credential bool
	// Differs is set if it is known to be another. Otherwise it could not be compared.
	Differs bool
	// Text names the value's place, and never the value.
	Text string
}

// Doubts compares an entry with the Same launch in a context. A stored launch has only variables
// for its secrets, so a literal is compared with the variable, if that is exported.
func (e Entry) Doubts(launch records.Launch, as records.Context) (doubts []Doubt) {
	stored := blanksOf(launch.For(as), as.BearerEnv)
	for i, given := range e.blanks() {
		literal, variable := e.fillings[i].literal, stored[i].variable
		exported := os.Getenv(variable)
		doubt := Doubt{Credential: given.isCredential()}
		switch {
		case literal == "" && given.variable == variable, literal == records.HashOf([]byte(exported)):
			continue
		case variable == "":
			doubt.Text = given.place + ", which the context " + as.Label + " does not have"
		case literal == "":
			doubt.Text = fmt.Sprintf("%s, which is not taken from %s", given.place, variable)
		case exported == "":
			doubt.Text = fmt.Sprintf("%s (export %s to compare it)", given.place, variable)
		default:
			doubt.Differs, doubt.Text = true, fmt.Sprintf("%s, which differs from %s as exported", given.place, variable)
		}
		doubts = append(doubts, doubt)
	}
	if e.unplaced {
		doubts = append(doubts, Doubt{Text: "a relative path, which means another file in each project; make it absolute"})
	}
	return doubts
}

// ValuesKey is equal for the Same launch and context where Doubts has none about a value.
func ValuesKey(launch records.Launch, as records.Context) records.Hash {
	blanks := blanksOf(launch.For(as), as.BearerEnv)
	return valuesKey(blanks, make([]filling, len(blanks)))
}

// ValuesKey is that of the entry's launch, with the values that were taken out of it.
// It must stay in memory: a weak password could be guessed from it.
func (e Entry) ValuesKey() records.Hash { return valuesKey(e.blanks(), e.fillings) }

func valuesKey(blanks []blank, fillings []filling) records.Hash {
	values := make([]records.Hash, len(blanks))
	for i, blank := range blanks {
		values[i] = cmp.Or(fillings[i].literal, records.HashOf([]byte(cmp.Or(os.Getenv(blank.variable), blank.variable))))
	}
	return records.HashValue(values)
}

// Like takes out the values that were taken out of a stored launch. An earlier release may have taken a
// harmless one for a secret, and the entry must still be found to be that server.
func (e Entry) Like(stored records.Launch) Entry {
	launch, literals := rewritten(e.Server.Launch, strings.Clone), maps.Clone(e.literals)
	mask := func(text, other string) string {
		prefix, name, generated := strings.Cut(strings.TrimSuffix(other, "}"), "${"+records.SecretPrefix)
		value, fits := strings.CutPrefix(text, prefix)
		if !generated || !fits || strings.Contains(text, "${") || !variableName.MatchString(records.SecretPrefix+name) {
			return text
		}
		literals[records.SecretPrefix+name] = records.HashOf([]byte(value))
		return other
	}
	for i := range min(len(launch.Command), len(stored.Command)) {
		if strings.ContainsAny(stored.Command[i], "=:") {
			launch.Command[i] = mask(launch.Command[i], stored.Command[i])
		}
	}
	for _, pair := range [][2]map[string]records.Template{{launch.Env, stored.Env}, {launch.Headers, stored.Headers}} {
		for name, value := range pair[0] {
			pair[0][name] = records.Template(mask(string(value), string(pair[1][name])))
		}
	}
	if len(literals) > len(e.literals) && Same(launch, stored) {
		e.Server.Launch, e.literals = launch, literals
		e.fillings = fillingsOf(e.blanks(), literals, nil)
	}
	return e
}
