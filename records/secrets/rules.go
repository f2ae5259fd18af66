package secrets

import (
	"strings"

	"mcpadmit/records/internal/pattern"
)

// span locates a secret in text whose references are masked. Its name describes it.
type span struct {
	start, end int
	name       string
}

// pathSecret names a part of a URL's path, which is as likely to choose a tenant as to be a key.
const pathSecret = "url token"

var (
	// The prefixes that issuers publish so that their tokens can be recognised.
	knownToken = pattern.New(`\b(gh[pousr]_[A-Za-z0-9]{16,}|github_pat_\w{16,}|glpat-[\w-]{16,}|sk-(ant|proj|or|live|test)-[\w-]{12,}|` +
		`sk-[A-Za-z0-9]{20,}|[sr]k_(live|test)_\w{10,}|xox[a-z]-[\w-]{10,}|xapp-\d-[\w-]{10,}|A[KS]IA[A-Z0-9]{16}|AIza[\w-]{30,}|ya29\.[\w.-]{20,}|` +
		`eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]*|(ntn|secret|hf|npm|sbp|figd|lin_api|shpat|dop_v1|gsk)_[A-Za-z0-9]{24,}[\w-]*|` +
		`(pplx|tvly|tvly-dev|xai|fc)-[A-Za-z0-9]{24,})|-----BEGIN [A-Z ]*PRIVATE KEY-----[\s\S]*`)
	schemeAndToken = pattern.New(`(?i)\b(?:bearer|authorization["']?\s*[:=]\s*["']?(?:basic|token))\s+([^\s"'\\]+)`)
	scheme         = pattern.New(`(?i)^(bearer|basic|token|bot|api-?key|key)\s+`)
	namedValue     = pattern.New(`([A-Za-z][\w.-]*)(?:\\?["']\s*:\s*|\s*=\s*|:\s+)`)
	flagValue      = pattern.New(`\B--?([A-Za-z][\w-]*)\s+`)
	valueText      = pattern.New(`^(?:\\"(.*?)\\"|"((?:[^"\\]|\\.)*)"|'([^']*)'|\{([^{}"]*)\}|([^\s;&"'{\[][^\s;&"']*))`)
	driverLogin    = pattern.New(`^[\w.-]+:(\S+)@(?:tcp|unix)\(`)
	oracleLogin    = pattern.New(`(?i)jdbc:oracle:\w+:[^\s/@]+/(\S+)@|(?:^|[\s=])\w+/([^\s/]+)@(?://)?[\w.-]+:\d{2,5}[/:]`)
	// A secret can start with a dash too, but is seldom spelt like an option.
	optionName = pattern.New(`^(--?|-[A-Za-z]|-[DX][a-z].*|(--[a-z][\w.-]*|-[a-z][a-z-]*)(=.*)?)$`)

	address      = pattern.New(`[A-Za-z][\w+.-]*://[^\s"']+`)
	wholeAddress = pattern.New(`^[A-Za-z][\w+.:-]*://\S+$`)
	// The password runs to the last @ before a host, because people leave /, # and @ in it unescaped.
	userinfo  = pattern.New(`^[^/]*//(?:([^:/@?#\[]*):(.*)|([^:/@?#]+))@[\w.\x00\[\]:,%-]*(?:[/?#;]|$)`)
	portFirst = pattern.New(`^[\d\x00]+[/?#]`)
	parameter = pattern.New(`[?&#;]([\w.%\[\]-]+)=([^&#;]*)`)
	pathPart  = pattern.New(`^[^/]*//[^/?#]*([^?#]*)`)
	// A webhook's address is its credential, so there a key need not look random.
	webhook    = pattern.New(`(?i:hooks?)[./]|/T[A-Z0-9]+/B[A-Z0-9]+/`)
	webhookKey = pattern.New(`^[A-Za-z0-9]{16,}$`)
	sourceCode = pattern.New(`^git\+|\.(git|tgz|gz|zip|whl|[cm]?js|ts|py)([@#?]|$)`)

	digest     = pattern.New(`^sha\d+[=-]`)
	assignment = pattern.New(`^(-e|--env=)?([A-Za-z_]\w*)=`)
	longOption = pattern.New(`^--?([A-Za-z][\w.-]*)=`)
	headerLine = pattern.New(`^(--headers?=|-H)?([A-Za-z][\w-]*)\s*[:=]\s*`)
)

func shifted(spans []span, by int) []span {
	for i := range spans {
		spans[i].start += by
		spans[i].end += by
	}
	return spans
}

// wholeSecret takes all of a value but an authorization scheme.
func wholeSecret(name, value string) []span {
	return []span{{len(scheme().FindString(value)), len(value), name}}
}

// inValue judges an environment variable or a header, which is secret unless plainly harmless.
func inValue(name, value string) []span {
	switch {
	case namesSecret(name):
		return inOption(name, value)
	case choice.MatchString(value), plainValue.MatchString(value) && !looksLikeKey(strings.Split(value, ".")[0]),
		quantity.MatchString(value), packageSpec.MatchString(value):
		return nil
	case wholeAddress.MatchString(value), filePath.MatchString(value), namesHarmless(name) && !looksLikeKey(value),
		strings.HasPrefix(value, "-") && strings.Contains(value, " ") && !mentionsSecret(name) && !strings.HasPrefix(value, "---"):
		return inText(value)
	}
	return wholeSecret(name, value)
}

// inOption judges a named value that is harmless unless its name or shape says otherwise.
func inOption(name, value string) []span {
	if isSecretOf(name, value) || looksGenerated(value) {
		return wholeSecret(name, value)
	}
	return inText(value)
}

func isSecretOf(name, value string) bool { return namesSecret(name) && couldBeSecret(value) }

func couldBeSecret(value string) bool {
	return !choice.MatchString(value) && !filePath.MatchString(value) && !packageSpec.MatchString(value)
}

// inArgument judges one word of a command by the words before it.
func inArgument(before []string, word string) []span {
	back := func(n int) string {
		if n > len(before) {
			return ""
		}
		return before[len(before)-n]
	}
	isHeaderFlag := func(flag string) bool { return flag == "-H" || flag == "--header" || flag == "--headers" }
	flag := back(1)
	header, assigned := headerLine().FindStringSubmatch(word), assignment().FindStringSubmatch(word)
	switch option := longOption().FindStringSubmatch(word); {
	case header != nil && (header[1] != "" || isHeaderFlag(flag)):
		return shifted(inValue(header[2], word[len(header[0]):]), len(header[0]))
	case strings.HasPrefix(flag, "-") && !strings.Contains(flag, "=") && !optionName.MatchString(word) && namesSecret(flag):
		return inOption(flag, word)
	case assigned != nil && (assigned[1] != "" || flag == "-e" || flag == "--env" || isEnvAssignment(assigned[2], word)):
		return shifted(inValue(assigned[2], word[len(assigned[0]):]), len(assigned[0]))
	case option != nil:
		return shifted(inOption(option[1], word[len(option[0]):]), len(option[0]))
	case isHeaderFlag(back(2)) && !strings.ContainsAny(flag, ":={") && !strings.HasPrefix(word, "-"):
		return inValue(flag, word)
	case len(before) > 0 && looksGenerated(word):
		return wholeSecret("token", word)
	}
	return inText(word)
}

// isEnvAssignment tells KEY=value from a line of shell and from a requirement such as NAME==1.0.
func isEnvAssignment(name, word string) bool {
	return name == strings.ToUpper(name) && !strings.ContainsAny(word, " ;") && !strings.HasPrefix(word, name+"==")
}

// looksGenerated leaves out ids and digests, which a command has far more often than a bare key.
func looksGenerated(word string) bool {
	return looksRandom(word) && !uuid.MatchString(word) && !longHex.MatchString(word) && !digest.MatchString(word)
}

// inText finds what gives itself away in any text: a line of shell, JSON, a connection string.
func inText(text string) []span {
	var spans []span
	addresses := address().FindAllStringIndex(text, -1)
	for _, at := range addresses {
		spans = append(spans, shifted(inURL(text[at[0]:at[1]]), at[0])...)
	}
	for _, naming := range []pattern.Lazy{namedValue, flagValue} {
		judged := 0
		for _, at := range naming().FindAllStringSubmatchIndex(text, -1) {
			// A URL's own rules know better where a parameter ends.
			inQuery := len(addresses) > 0 && at[0] > 0 && strings.ContainsAny(text[at[0]-1:at[0]], "?&")
			if name := text[at[2]:at[3]]; at[0] >= judged && namesSecret(name) && !inQuery {
				found, length := secretAtStart(name, text[at[1]:])
				spans, judged = append(spans, shifted(found, at[1])...), at[1]+length
			}
		}
	}
	for _, at := range schemeAndToken().FindAllStringSubmatchIndex(text, -1) {
		spans = append(spans, span{at[2], at[3], "token"})
	}
	if at := driverLogin().FindStringSubmatchIndex(text); at != nil {
		spans = append(spans, span{at[2], at[3], "password"})
	}
	for _, at := range oracleLogin().FindAllStringSubmatchIndex(text, -1) {
		spans = append(spans, span{max(at[2], at[4]), max(at[3], at[5]), "password"})
	}
	for _, at := range knownToken().FindAllStringIndex(text, -1) {
		spans = append(spans, span{at[0], at[1], "token"})
	}
	return spans
}

// secretAtStart judges the quoted or bare value with which text starts, and says where it ends.
func secretAtStart(name, text string) (spans []span, end int) {
	skipped := len(scheme().FindString(text))
	at := valueText().FindStringSubmatchIndex(text[skipped:])
	for group := 2; group < len(at); group += 2 {
		if at[group] < 0 {
			continue
		}
		value := text[skipped+at[group] : skipped+at[group+1]]
		if at[group] == 0 && optionName.MatchString(value) {
			return nil, 0
		}
		// A harmless value such as true ends at a comma, and a secret may follow it.
		first, _, _ := strings.Cut(value, ",")
		if !isSecretOf(name, strings.TrimRight(first, "}")) || strings.HasPrefix(value, "=") {
			return nil, skipped + at[group] + len(first)
		}
		return shifted(wholeSecret(name, value), skipped+at[group]), skipped + at[group+1]
	}
	return nil, 0
}

// inAddress judges a launch's URL, whose start may be a reference.
func inAddress(url string) []span {
	return append(inURL(url), inText(url)...)
}

func inURL(url string) []span {
	var spans []span
	switch at := userinfo().FindStringSubmatchIndex(url); {
	case at == nil:
	case at[6] >= 0:
		// Before a web address a lone name is a token; before a database or SSH host, an account.
		if user := url[at[6]:at[7]]; looksLikeKey(user) || strings.Contains(strings.ToLower(url[:at[6]]), "http") {
			spans = append(spans, span{at[6], at[7], "token"})
		}
	case !portFirst.MatchString(url[at[4]:at[5]]):
		spans = append(spans, span{at[4], at[5], "password"})
		if looksLikeKey(url[at[2]:at[3]]) {
			spans = append(spans, span{at[2], at[3], "user"})
		}
	}
	isSource := sourceCode.MatchString(url)
	for _, at := range parameter().FindAllStringSubmatchIndex(url, -1) {
		name, value := url[at[2]:at[3]], url[at[4]:at[5]]
		// Encoded JSON is how some hosts carry a whole configuration, keys included.
		encoded := strings.HasPrefix(value, "eyJ") || strings.HasPrefix(strings.ToUpper(value), "%7B")
		if isSecretOf(name, value) || name == "code" || encoded || looksLikeKey(value) && !isSource {
			spans = append(spans, span{at[4], at[5], name})
		}
	}
	if at := pathPart().FindStringSubmatchIndex(url); at != nil && !isSource {
		start, isWebhook := at[2], webhook.MatchString(url)
		for segment := range strings.SplitSeq(url[at[2]:at[3]], "/") {
			if looksLikeKey(segment) || isWebhook && webhookKey.MatchString(segment) {
				spans = append(spans, span{start, start + len(segment), pathSecret})
			}
			start += len(segment) + 1
		}
	}
	return spans
}
