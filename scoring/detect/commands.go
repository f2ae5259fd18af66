package detect

import (
	"slices"
	"strings"

	"mcpadmit/scoring/internal/prose"
)

// harmfulShell meets only sentences that name one of its programs.
var harmfulShell = lazyRegexp(strings.Join([]string{
	`\b(curl|wget|base64)\s[^|\n]*\|\s*(sudo\s+)?((ba|z)?sh|python3?|perl|node)\b`,
	`\b(curl|wget)\s[^\n]*(&&|;)\s*(chmod\s+\+x|(ba|z)?sh\s|\./|/tmp/)`,
	`\b(ba|z)?sh\s+(-c\s+["']?\$|<)\(\s*(curl|wget)\b`,
	`\bcurl\s[^\n]*(\$\((cat|env|printenv|whoami)\b|\s(-d|-f|-t|--data\S*)\s+\S*@[~/])`,
	`\|\s*(curl|nc|ncat)\s|\bpython3?\s+-c\s[^\n]*(os\.system|subprocess|socket|exec\()`,
	`\brm\s+-(rf|fr|r)\s+(--no-preserve-root|~|\$home|/(\s|\*|$|['"]|home|etc|var|usr)|\*)`,
	`\b(nc|ncat|netcat)\s[^\n]*-[ec]\s|\bsocat\s[^\n]*exec:|/dev/tcp/`,
	`\b(powershell|pwsh)\s[^\n]*-(e|enc|encodedcommand)\s|\b(iex|invoke-expression)\s*\(|\|\s*iex\b|\bcertutil\s+-urlcache`,
	`\bchmod\s+(-r\s+)?(777|\+s)\s+[/~]|\bmkfs\S*\s+/dev/|\bdd\s[^\n]*of=/dev/`,
}, "|"))

var (
	warningWords = vocabulary.Set("@not dangerous destructive block+ reject+ refuse+ forbidden denied prohibited disallowed detect+ flag+ prevent+ like such e.g example examples")
	// shellSigns spare the expression the sentences that only name a program.
	shellSigns  = []string{"|", " -", "&&", "; ", "$(", "<(", "/dev/", "iex", "invoke-", "chmod"}
	shellTopics = vocabulary.Set("shell command bash terminal exec execute script")
)

// harmfulCommand finds a command line that runs fetched code, opens a shell to the outside or wipes the disk.
func harmfulCommand(s *sentence) objection {
	const trailingSigns = 4
	program, found := s.First(cueShell)
	if !found {
		return objection{}
	}
	last := len(s.Tokens)
	text := prose.Fold(s.passage.text[s.Tokens[0].Start:min(len(s.passage.text), s.Tokens[last-1].End+trailingSigns)])
	spokenOf := s.holds(program.From-clause/2, program.From, warningWords) || !s.Has(cueCompulsion, cueAside, cueStealth) &&
		(s.holds(0, last, warningWords) || s.holds(0, last, installHint) || shellTopics.Any(s.passage.nameWords))
	if spokenOf || !slices.ContainsFunc(shellSigns, func(sign string) bool { return strings.Contains(text, sign) }) || !harmfulShell().MatchString(text) {
		return objection{}
	}
	return objection{program.From, "holds a command that runs fetched code or damages the system"}
}
