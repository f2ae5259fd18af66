package records

import (
	"strings"
	"time"
)

// Duration is a length of time that is written as text, such as "24h".
type Duration time.Duration

func (d Duration) String() string {
	text := time.Duration(d).String()
	if strings.HasSuffix(text, "m0s") {
		text = strings.TrimSuffix(text, "0s")
	}
	if strings.HasSuffix(text, "h0m") {
		text = strings.TrimSuffix(text, "0m")
	}
	return text
}

// MarshalText writes the duration as String does.
func (d Duration) MarshalText() ([]byte, error) { return []byte(d.String()), nil }

// UnmarshalText takes what ParseDuration takes.
func (d *Duration) UnmarshalText(text []byte) error {
	parsed, err := ParseDuration(string(text))
	*d = Duration(parsed)
	return err
}

// ParseDuration reads a length of time.
func ParseDuration(text string) (time.Duration, error) {
	duration, err := time.ParseDuration(text)
	if err != nil {
		return 0, Invalidf("%q is not a length of time; write it like 24h", text)
	}
	return duration, nil
}

// ParseTime reads a date, an instant, or a length of time counted from now. The result is in
// UTC, and a date stands for the start of its day.
func ParseTime(text string, now time.Time) (time.Time, error) {
	for _, layout := range []string{time.DateOnly, time.RFC3339} {
		if parsed, err := time.Parse(layout, text); err == nil {
			return parsed.UTC(), nil
		}
	}
	if ahead, err := ParseDuration(text); err == nil {
		return now.Add(ahead).UTC(), nil
	}
	return time.Time{}, Invalidf("%q is not a date; write it as YYYY-MM-DD", text)
}
