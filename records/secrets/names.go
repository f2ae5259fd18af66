package secrets

import (
	"slices"
	"strings"

	"mcpadmit/records/internal/pattern"
)

var (
	nameWord = pattern.New(`[A-Z]?[a-z]+[0-9]*|[A-Z]+[0-9]*|[0-9]+`)

	secretWord = pattern.New(`(token|secret|password|passwd|passphrase|apikey|accesskey|privatekey|credential)\d*$|` +
		`^(keys?|pwd|pw|pass|pin|secrets|credentials|creds|auth|authorization|authentication|cookies?|pat|bearer|jwt|sig|signature)\d*$`)
	// A flag that starts like this is a switch, and what follows it is not its value.
	switchWord = pattern.New(`^(no|use|with|without|skip|disable|enable|allow|require|ignore|show|ask|prompt)$`)
	// The last word of a setting that chooses, names or locates something.
	harmlessWord = pattern.New(`^(level|env|environment|mode|region|zone|hosts?|hostname|domains?|origins?|port|pg(host|database|user|sslmode)|name|user|username|email|` +
		`format|type|method|provider|lang|language|locale|all|tz|timezone|encoding|toolsets?|tools|features|scopes?|model|` +
		`transport|profile|version|options|opts|args|flags|debug|timeout|limit|size|accept|agent|browser|term|shell|` +
		`project|org|organization|owner|repo|branch|team|workspace|namespace|database|db|schema|bucket|` +
		`use|enabled|disabled|style|theme|engine|backend|driver|runtime|device|channel|stage|country|currency|units?|voice|` +
		`count|retries|ttl|interval|prefix|title|label|index|collection|table|cluster|context|server|address|` +
		`dirs?|directory|directories|folder|root|home|file|\w*paths?|pythonioencoding)$`)

	// These are no secret under any name.
	choice     = pattern.New(`(?i)^(0|1|true|false|yes|no|on|off|none|null|auto|oauth2?|basic|bearer)$`)
	plainValue = pattern.New(`(?i)^(all|debug|info|warn|warning|error|trace|verbose|production|development|staging|test|local|` +
		`localhost|default|stdio|http|sse|json|text|utf-?8|readonly|read-only|enabled?|disabled?|prod|dev|sandbox|` +
		`stable|latest|strict|silent|quiet|yaml|markdown|[a-z]{2,3}|[a-z]{2}[_-][a-z]{2}(\.utf-?8)?|` +
		`(africa|america|asia|australia|europe|pacific)/[a-z_]+|[a-z]{2}-[a-z]+-\d|localhost:\d+|` +
		`[a-z0-9.-]+\.(com|org|net|io|dev|internal|local)(:\d+)?)$`)
	quantity = pattern.New(`^(-?\d{1,6}(ms|[smhdkKMG]B?)?|v?\d{1,4}(\.\d{1,4}){1,3}(:\d{1,5})?|\d{4}-\d\d-\d\d)$`)
	// A base64 secret can start with a slash, so a bare one proves nothing.
	filePath = pattern.New(`^(\.{1,2}([/\\]|$)|~[/\\]|\x00+[/\\]|[A-Za-z]:[/\\]|\\\\\w|/[a-z]+(/|$)|/(Users|Library|Applications|Volumes)/)|` +
		`^[\w./\\-]+\.(json|pem|key|crt|p12|txt|ya?ml|toml|env|[cm]?js|ts|py|db)$`)
	packageSpec    = pattern.New(`^(@[a-z0-9][\w.-]*/[a-z0-9][\w.-]*(@\S+)?|[a-z][a-z0-9._/-]*(@|==)(latest|[~^v]?\d+\.\d+\S*|sha256:[0-9a-f]+))$`)
	shellReference = pattern.New(`^(\$[A-Z_][A-Z0-9_]*|%[A-Za-z_]\w*%|\$\(.*)$`)

	uuid      = pattern.New(`(?i)^[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$`)
	longHex   = pattern.New(`^([0-9a-f]{24,}|[0-9A-F]{24,})$`)
	tokenText = pattern.New(`^[\w+=~%-]{20,}$`)
	camelWord = pattern.New(`[A-Z][a-z]{2,}|^[a-z]{3,}`)
	wordRun   = pattern.New(`[a-z]+|[A-Z][a-z]{2,}|[A-Z]+|[0-9]+`)
)

// nameWords splits apiKey, API_KEY and --api-key alike.
func nameWords(name string) []string {
	words := nameWord().FindAllString(name, -1)
	for i, word := range words {
		words[i] = strings.ToLower(word)
	}
	return words
}

// namesSecret reports whether the name is that of a secret itself, and not of its file or its kind.
func namesSecret(name string) bool {
	words := nameWords(name)
	if len(words) == 0 || switchWord.MatchString(words[0]) {
		return false
	}
	return secretWord.MatchString(words[len(words)-1]) || secretWord.MatchString(strings.Join(words, ""))
}

func mentionsSecret(name string) bool {
	return slices.ContainsFunc(nameWords(name), secretWord.MatchString)
}

func namesHarmless(name string) bool {
	words := nameWords(name)
	// An id is as harmless as what it names: a project's is, and a session's is not.
	if last := len(words) - 1; last > 0 && (words[last] == "id" || words[last] == "ids") && !mentionsSecret(name) {
		words = words[:last]
	}
	return len(words) > 0 && harmlessWord.MatchString(words[len(words)-1])
}

// looksRandom tells generated text from names: it keeps switching between letters, capitals and digits.
func looksRandom(text string) bool {
	if !tokenText.MatchString(text) {
		return false
	}
	switches, inWords := 0, 0
	for part := range strings.FieldsFuncSeq(text, func(r rune) bool { return r == '-' || r == '_' }) {
		// Short parts such as k8s and a2a are words too.
		if len(part) < 8 {
			continue
		}
		switches += len(wordRun().FindAllString(part, -1)) - 1
		inWords += len(strings.Join(camelWord().FindAllString(part, -1), ""))
	}
	return switches >= 4 && switches*6 >= len(text) && inWords*10 < len(text)*7
}

// looksLikeKey also takes the shapes that keys share with ids and digests.
func looksLikeKey(text string) bool {
	return looksRandom(text) || uuid.MatchString(text) || longHex.MatchString(text)
}
