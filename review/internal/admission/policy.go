package admission

import (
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
	case "max-expiry-days":
		days, notNumber := strconv.Atoi(value)
		if term, notTerm := records.ParseDuration(value); notNumber != nil && notTerm == nil {
			days = int(term / day)
		}
		policy.MaxExpiryDays = days
		if days < 1 || days > LongestTermDays {
			err = records.Invalidf("max-expiry-days cannot be %q; give a number from 1 to %d", value, LongestTermDays)
		}
	default:
		err = records.Invalidf("there is no policy %q; the policies are allow-same-signer, require-signatures and max-expiry-days", setting)
	}
	return policy, err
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
	return now.Truncate(day).AddDate(0, 0, min(proposedDays, policy.MaxExpiryDays))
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
