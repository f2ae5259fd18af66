package records

import (
	"strings"
	"time"

	"mcpadmit/records/internal/when"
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

// ParseDuration reads a length of time, such as 90d, 1h30m, 2 weeks, daily or P90D.
// A month is 30 days and a year 365.
func ParseDuration(text string) (time.Duration, error) { return invalidIfFailed(when.Duration(text)) }

// ParseTime reads a date, an instant, or a length of time counted from now, in which months follow
// the calendar. The result is in UTC, as is a time without a zone, and a date stands for the start
// of its day. A date that can be read in two ways is refused.
func ParseTime(text string, now time.Time) (time.Time, error) {
	return invalidIfFailed(when.Time(text, now))
}

func invalidIfFailed[T any](value T, err error) (T, error) {
	if err != nil {
		err = Invalidf("%w", err)
	}
	return value, err
}
