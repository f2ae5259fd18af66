package admission

import (
	"cmp"
	"strconv"
	"strings"
	"time"

	"mcpadmit/records"
	"mcpadmit/review/internal/phrase"
)

const day = 24 * time.Hour

// WholeSeconds is the form in which times are stored.
func WholeSeconds(moment time.Time) time.Time { return moment.UTC().Truncate(time.Second) }

// LongestTermDays is the limit on an approval, which a policy can only lower.
const LongestTermDays = 365

// WithSetting changes one setting of a policy.
func WithSetting(policy records.Policy, setting, value string) (_ records.Policy, err error) {
	switch setting {
	case "allow-same-signer":
		policy.AllowSameSigner, err = parseSwitch(setting, value)
	case "require-signatures":
		policy.RequireSignatures, err = parseSwitch(setting, value)
	case "require-lock":
		policy.RequireLock, err = parseSwitch(setting, value)
	case "max-expiry-days":
		policy.MaxExpiryDays, err = parseDays(setting, value)
	case "default-term":
		policy.DefaultTermDays, err = parseDays(setting, value)
	case "default-point":
		if value == "none" {
			value = ""
		}
		policy.DefaultPoint, err = records.Point(value), oneOf("an enforcement point", value, pointChoices())
	case "default-monitor":
		err = policy.DefaultMonitor.UnmarshalText([]byte(value))
		if err == nil && policy.DefaultMonitor < fastestMonitor {
			err = records.Invalidf("default-monitor cannot be %q; give a second or more, such as 24h", value)
		}
	default:
		err = records.Invalidf("there is no policy %q; `mcpadmit policy` lists them", setting)
	}
	return policy, err
}

func parseDays(setting, value string) (int, error) {
	days, notNumber := strconv.Atoi(value)
	if term, notTerm := records.ParseDuration(value); notNumber != nil && notTerm == nil {
		days = int(term / day)
	}
	if days < 1 || days > LongestTermDays {
		return 0, records.Invalidf("%s cannot be %q; give a number from 1 to %d", setting, value, LongestTermDays)
	}
	return days, nil
}

func parseSwitch(setting, value string) (bool, error) {
	switch strings.ToLower(value) {
	case "true", "yes", "on", "1":
		return true, nil
	case "false", "no", "off", "0":
		return false, nil
	}
	return false, records.Invalidf("%s cannot be %q; give true or false", setting, value)
}

func proposedExpiry(policy records.Policy, now time.Time) time.Time {
	return now.Truncate(day).AddDate(0, 0, min(cmp.Or(policy.DefaultTermDays, proposedDays), policy.MaxExpiryDays))
}

// LatestExpiry is the end of the longest term that the policy allows.
func LatestExpiry(policy records.Policy, now time.Time) time.Time {
	return now.AddDate(0, 0, policy.MaxExpiryDays)
}

// ParseExpiry reads a date or a term. Blank text is no expiry.
func ParseExpiry(text string, now time.Time) (time.Time, error) {
	if phrase.Blank(text) {
		return time.Time{}, nil
	}
	expiresAt, err := records.ParseTime(text, now)
	return WholeSeconds(expiresAt), err
}

// expiryText is a date where that loses nothing.
func expiryText(expiresAt time.Time) string {
	switch {
	case expiresAt.IsZero():
		return ""
	case expiresAt.Equal(expiresAt.Truncate(day)):
		return phrase.Date(expiresAt)
	}
	return expiresAt.Format(time.RFC3339)
}
