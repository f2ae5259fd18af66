package when

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"
	"time"

	"mcpadmit/records/internal/pattern"
)

var (
	clockSuffix = pattern.New(`(?:t|,? at |,? |_)(\d{1,2}):(\d\d)(?::(\d\d)(?:[.,](\d{1,9})\d*)?)? ?([ap]m)? ?` +
		`(?:z|utc|gmt)?(?:([+-])(\d\d):?(\d\d)?(?: utc)?)?$`)
	weekdayPrefix = pattern.New(`^(mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,? `)
	ordinal       = pattern.New(`(\d)(?:st|nd|rd|th)\b(?: of)?`)
	packedDate    = pattern.New(`^((?:19|20)\d\d)([01]\d)([0-3]\d)$`)
	threeParts    = pattern.New(`^(\d{1,4}|[a-z]{3,})[ ,./年-]+(\d{1,2}|[a-z]{3,})[ ,./月-]+(\d{1,4})[.日]?$`)
)

// Time reads a date, an instant, or a length of time counted from now.
func Time(text string, now time.Time) (time.Time, error) {
	now = now.UTC()
	words := plainWords(text)
	switch words {
	case "now":
		return now, nil
	case "today":
		return now.Truncate(day), nil
	case "tomorrow":
		return now.Truncate(day).Add(day), nil
	}
	if ahead, err := parseLength(text); err == nil {
		return ahead.after(now), nil
	}
	clock := clockSuffix().FindStringSubmatch(words)
	if clock == nil {
		return parseDate(text, words)
	}
	date, err := parseDate(text, strings.TrimSuffix(words, clock[0]))
	if err != nil {
		return time.Time{}, err
	}
	sinceMidnight, valid := parseClock(clock[1:])
	if !valid {
		return time.Time{}, fmt.Errorf("%q has a time of day that does not exist; write it like 2027-03-25T14:30:00Z", text)
	}
	return date.Add(sinceMidnight), nil
}

// parseClock takes the groups of clockSuffix, and gives the time since midnight in UTC.
func parseClock(groups []string) (time.Duration, bool) {
	number := func(digits string) int {
		value, _ := strconv.Atoi(digits)
		return value
	}
	hour, minute, second := number(groups[0]), number(groups[1]), number(groups[2])
	valid := hour < 24 && minute < 60 && second < 60 && number(groups[6]) < 24 && number(groups[7]) < 60
	if half := groups[4]; half != "" {
		valid = valid && hour >= 1 && hour <= 12
		if hour %= 12; half == "pm" {
			hour += 12
		}
	}
	offset := number(groups[6])*60 + number(groups[7])
	if groups[5] == "-" {
		offset = -offset
	}
	nanoseconds := number((groups[3] + "000000000")[:9])
	return time.Duration((hour*60+minute-offset)*60+second)*time.Second + time.Duration(nanoseconds), valid
}

func parseDate(text, words string) (time.Time, error) {
	weekday := weekdayPrefix().FindStringSubmatch(words)
	words = ordinal().ReplaceAllString(weekdayPrefix().ReplaceAllString(words, ""), "$1")
	parts := threeParts().FindStringSubmatch(packedDate().ReplaceAllString(words, "$1-$2-$3"))
	var first, second time.Time
	switch {
	case parts == nil:
		return first, fmt.Errorf("%q is not a date; write it as YYYY-MM-DD, or as a length of time such as 90d", text)
	case len(parts[1]) == 4 && parts[1][0] <= '9':
		first = calendarDate(parts[1], parts[2], parts[3])
	case len(parts[3]) == 4:
		first, second = calendarDate(parts[3], parts[2], parts[1]), calendarDate(parts[3], parts[1], parts[2])
	default:
		return first, fmt.Errorf("%q has no four-digit year, so it is ambiguous; write it as YYYY-MM-DD", text)
	}
	const spelledOut = "2 January 2006"
	switch date := cmp.Or(first, second); {
	case date.IsZero():
		return date, fmt.Errorf("%q is not a day of the calendar; write it as YYYY-MM-DD", text)
	case !second.IsZero() && !second.Equal(date):
		return time.Time{}, fmt.Errorf("%q is ambiguous: it could be %s or %s; write %s or %s", text,
			first.Format(spelledOut), second.Format(spelledOut), first.Format(time.DateOnly), second.Format(time.DateOnly))
	case weekday != nil && weekday[1] != strings.ToLower(date.Format("Mon")):
		return time.Time{}, fmt.Errorf("%q names the wrong weekday: %s is a %s; correct one of them", text, date.Format(spelledOut), date.Weekday())
	default:
		return date, nil
	}
}

// calendarDate is zero for a day that does not exist. The month is a number or an English name.
func calendarDate(yearDigits, monthText, dayDigits string) time.Time {
	for m := time.January; m <= time.December; m++ {
		if strings.HasPrefix(strings.ToLower(m.String()), monthText) {
			monthText = strconv.Itoa(int(m))
		}
	}
	date, _ := time.Parse("2006 1 2", yearDigits+" "+monthText+" "+dayDigits)
	return date
}
