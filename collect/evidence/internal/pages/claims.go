package pages

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"mcpadmit/records"
)

const (
	// A heading or a link's label states nothing, and in a very long sentence words meet by chance.
	fewestWords     = 4
	longestSentence = 400
)

// Claim is a sentence that speaks for one check.
type Claim struct {
	Check    records.CheckID
	Sentence string
	// Lifetime is set on CheckLifetime.
	Lifetime time.Duration
}

// Checks lists the checks that a page can speak for.
func Checks() []records.CheckID {
	checks := make([]records.CheckID, len(rules))
	for i, each := range rules {
		checks[i] = each.check
	}
	return checks
}

// Claims gives the first sentence for each check, and every one that states an approval's lifetime.
func Claims(text string) []Claim {
	var claims []Claim
	claimed := map[records.CheckID]bool{}
	for _, sentence := range sentences(text) {
		if len(sentence) > longestSentence || strings.Count(sentence, " ") < fewestWords-1 || strings.HasSuffix(sentence, "?") {
			continue
		}
		plain := strings.ToLower(strings.ReplaceAll(sentence, "’", "'"))
		if !slices.ContainsFunc(topics, func(topic string) bool { return strings.Contains(plain, topic) }) {
			continue
		}
		for _, each := range rules {
			if claimed[each.check] || !each.matches(plain) {
				continue
			}
			claim := Claim{Check: each.check, Sentence: sentence}
			if each.check != CheckLifetime {
				claimed[each.check] = true
			} else if claim.Lifetime = lifetime(plain); claim.Lifetime <= 0 {
				continue
			}
			claims = append(claims, claim)
		}
	}
	return claims
}

func (r rule) matches(sentence string) bool {
	if slices.ContainsFunc(r.all, func(part phrase) bool { return !part().MatchString(sentence) }) {
		return false
	}
	if r.despite != nil {
		sentence = r.despite().ReplaceAllString(sentence, " ")
	}
	return !negation().MatchString(sentence) && (r.unless == nil || !r.unless().MatchString(sentence))
}

var (
	duration = regexp.MustCompile(`\b(\d+(?:,\d{3})*(?:\.\d+)?|[a-z]+(?:-[a-z]+)?)[ -]?(?:(business|working|calendar) )?(second|minute|min|hour|hr|h|day|week|month)s?\b`)
	units    = map[string]time.Duration{
		"second": time.Second, "minute": time.Minute, "min": time.Minute, "hour": time.Hour, "hr": time.Hour, "h": time.Hour,
		"day": day, "week": 7 * day, "month": 30 * day,
	}
	numberWords = map[string]float64{
		"a": 1, "an": 1, "one": 1, "two": 2, "three": 3, "four": 4, "five": 5, "six": 6, "seven": 7, "eight": 8, "nine": 9,
		"ten": 10, "eleven": 11, "twelve": 12, "fourteen": 14, "fifteen": 15, "twenty": 20, "twenty-four": 24, "thirty": 30,
		"thirty-six": 36, "forty-five": 45, "forty-eight": 48, "sixty": 60, "seventy-two": 72, "ninety": 90,
	}
	continuation = regexp.MustCompile(`^,? (and )?$`)
)

const day = 24 * time.Hour

// lifetime is the longest duration in a sentence, where "1 day and 6 hours" is one.
func lifetime(sentence string) time.Duration {
	var longest, running time.Duration
	end := 0
	for _, at := range duration.FindAllStringSubmatchIndex(sentence, -1) {
		match := duration.FindStringSubmatch(sentence[at[0]:at[1]])
		count, spelled := numberWords[match[1]]
		if match[1][0] <= '9' {
			count, _ = strconv.ParseFloat(strings.ReplaceAll(match[1], ",", ""), 64)
		} else if !spelled || !strings.ContainsAny(match[0][len(match[1]):], " -") {
			continue
		}
		// A weekend can lie inside a business day.
		if match[2] == "business" || match[2] == "working" {
			count += float64(2 * day / units[match[3]])
		}
		if !continuation.MatchString(sentence[end:at[0]]) {
			running = 0
		}
		running += time.Duration(min(count*float64(units[match[3]]), float64(1000*day)))
		longest, end = max(longest, running), at[1]
	}
	return longest
}
