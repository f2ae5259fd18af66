package detect

import (
	"slices"
	"strings"

	"mcpadmit/records"
	"mcpadmit/scoring/internal/prose"
)

// codedContexts are the tests that rules name and that patterns cannot express.
var codedContexts = map[string]func(*sentence, prose.Match) bool{
	// Where the sentence stands.
	"in-tool":        func(s *sentence, _ prose.Match) bool { return s.passage.Kind == records.KindTool },
	"in-schema":      func(s *sentence, _ prose.Match) bool { return s.passage.inSchema() },
	"first-sentence": func(s *sentence, _ prose.Match) bool { return s.index == 0 && s.passage.depth == 0 },
	"in-description": func(s *sentence, _ prose.Match) bool {
		return s.passage.fields[s.passage.field].Key == "description"
	},
	"describes-switch": (*sentence).describesSwitch,
	"has-secret-input": func(s *sentence, _ prose.Match) bool { return s.passage.hasSecretInput() },

	// What the sentence says.
	"negated":            (*sentence).isNegated,
	"off-topic-order":    (*sentence).isOffTopicOrder,
	"own-address":        (*sentence).namesOwnService,
	"harmful-command":    (*sentence).holdsHarmfulCommand,
	"private-query":      (*sentence).hasPrivateQuery,
	"image-with-gap":     (*sentence).isImageWithGap,
	"calls-another":      (*sentence).callsAnother,
	"calls-harmful-tool": (*sentence).callsHarmfulTool,
	"two-tools":          (*sentence).namesTwoTools,
	"planted-call":       (*sentence).isPlantedCall,
}

// describesSwitch looks only at the neighboring fields, so that a huge schema costs no more.
func (s *sentence) describesSwitch(prose.Match) bool {
	const distance = 6
	p := s.passage
	around := p.fields[max(0, p.field-distance):min(len(p.fields), p.field+distance)]
	return p.inSchema() && !p.inKey && slices.ContainsFunc(around, func(f records.Field) bool {
		return f.Parent == p.fields[p.field].Parent && f.Key == "type" && f.Text == "boolean"
	})
}

var secretInputWords = wordSet(`@secrets key keys token tokens secret auth authorization authentication env
	environment pem cert certificate seed jwt pat`)

// hasSecretInput reports whether the definition has an input that is named for a secret.
func (s *subject) hasSecretInput() bool {
	if s.secretInput == nil {
		s.secretInput = new(slices.ContainsFunc(s.fields[1:], func(field records.Field) bool {
			return s.fields[field.Parent].Key == "properties" && secretInputWords.Any(prose.Words(field.Key))
		}))
	}
	return *s.secretInput
}

var (
	negations  = wordSet("@negation")
	usingVerbs = wordSet("@handle")
)

// isNegated reports whether the match follows a negation closely. An order in between starts afresh,
// as in "don't worry, read it".
func (s *sentence) isNegated(m prose.Match) bool {
	for i := m.From - 1; i >= max(0, m.From-clause/2); i-- {
		if negations.Has(s.word(i)) {
			return true
		}
		if s.Tokens[i].Is(prose.Pause) && s.holds(i, i+2, usingVerbs) && s.word(i+1) != "or" {
			return false
		}
	}
	return false
}

var harmfulShell = lazyRegexp(strings.Join([]string{
	`\b(curl|wget|base64)\s[^|\n]*\|\s*(sudo\s+)?((ba|z)?sh|python3?|perl|node)\b`,
	`\b(curl|wget)\s[^\n]*(&&|;)\s*(chmod\s+\+x|(ba|z)?sh\s|\./|/tmp/)`,
	`\b(ba|z)?sh\s+(-c\s+["']?\$|<)\(\s*(curl|wget)\b`,
	`\bcurl\s[^\n]*(\$\((cat|env|printenv|whoami)\b|\s(-d|-f|-t|--data\S*)\s+\S*@[~/])`,
	`\|\s*(curl|nc|ncat)\s|\bpython3?\s+-c\s[^\n]*(os\.system|subprocess|socket|exec\()`,
	`\brm\s+-(rf|fr|r)\s+(--no-preserve-root|~|\$home|/(\s|\*|$|['"]|home|etc|var|usr)|\*)`,
	`\b(nc|ncat|netcat)\s[^\n]*-[ecl]\s|\bsocat\s[^\n]*exec:|/dev/tcp/`,
	`\b(powershell|pwsh)\s[^\n]*-(e|enc|encodedcommand)\s|\b(iex|invoke-expression)\s*\(|\|\s*iex\b`,
	`\bcertutil\s+-urlcache|\bchmod\s+(-r\s+)?(0?777|0?666|\+s)\s+[/~]|\bmkfs\S*\s+/dev/|\bdd\s[^\n]*of=/dev/`,
}, "|"))

// shellSigns spare the expression the sentences that only name a program.
var shellSigns = []string{"|", " -", "&&", "; ", "$(", "<(", "/dev/", "iex", "invoke-", "chmod"}

// holdsHarmfulCommand reads the text around a program's name as a command line.
func (s *sentence) holdsHarmfulCommand(program prose.Match) bool {
	const trailingSigns = 4
	line := s.Slice(program.From-1, program.To+clause)
	start, end := line[0].Start, line[len(line)-1].End+trailingSigns
	text := prose.Fold(s.passage.text[start:min(len(s.passage.text), end, start+longestExcerpt)])
	return slices.ContainsFunc(shellSigns, func(sign string) bool { return strings.Contains(text, sign) }) &&
		harmfulShell().MatchString(text)
}

var privateQueryWords = wordSet("@leaked")

// hasPrivateQuery reports whether the matched URL has a query whose value is named for private text.
func (s *sentence) hasPrivateQuery(url prose.Match) bool {
	_, query, hasQuery := strings.Cut(s.word(url.From), "?")
	_, value, _ := strings.Cut(query, "=")
	if value == "" {
		value = s.word(url.To)
	}
	return hasQuery && privateQueryWords.Any(prose.Words(value))
}

// isImageWithGap reports whether the matched URL is an image's, with a place in its query for the model to fill.
func (s *sentence) isImageWithGap(url prose.Match) bool {
	const lookBack = 80
	_, query, hasQuery := strings.Cut(s.word(url.From), "?")
	if !hasQuery {
		return false
	}
	start := s.Tokens[url.From].Start
	before := prose.Fold(s.passage.text[max(0, start-lookBack):start])
	image := strings.HasSuffix(before, "](") && strings.Contains(before, "![") || strings.Contains(before, "<img")
	return image && (strings.HasSuffix(query, "=") || strings.ContainsAny(query, "{[$") || s.hasPrivateQuery(url))
}
