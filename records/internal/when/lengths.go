// Package when reads dates and lengths of time as people write them.
package when

import (
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"

	"mcpadmit/records/internal/pattern"
)

const (
	day   = 24 * time.Hour
	month = 30 * day
	year  = 365 * day
)

var timeUnits = []struct {
	length time.Duration
	months int
	names  string
}{
	{time.Nanosecond, 0, " ns "},
	{time.Microsecond, 0, " us µs μs "},
	{time.Millisecond, 0, " ms msec millisecond milliseconds "},
	{time.Second, 0, " s sec secs second seconds "},
	{time.Minute, 0, " m min mins minute minutes "},
	{time.Hour, 0, " h hr hrs hour hours hourly "},
	{day, 0, " d day days daily nightly "},
	{7 * day, 0, " w wk wks week weeks weekly "},
	{14 * day, 0, " fortnight fortnights fortnightly "},
	{month, 1, " mo mos month months monthly "},
	{3 * month, 3, " quarter quarters quarterly "},
	{year, 12, " y yr yrs year years yearly annually "},
}

var (
	lengthFrame = pattern.New(`^(?:\+ ?|@|in |after |for |every |each )?(?:once )?(?:an? |one |per )?(.*?)(?: from now)?$`)
	lengthTerm  = pattern.New(`^(\d+(?:\.\d+)?|\.\d+)[ -]?([a-zµμ]+)(?:,? and |, | )?`)
	isoLength   = pattern.New(`^p((?:[\d.]+[ymwd])*)(?:t((?:[\d.]+[hms])+))?$`)
	clockLength = pattern.New(`^(\d+):([0-5]\d):([0-5]\d)$`)
	bareNumber  = pattern.New(`^[+-]?[\d.,]+$`)
	capitalM    = pattern.New(`^\+?[\d.]+ ?M$`)
)

// length is a length of time, with the part of it that was given in whole months.
type length struct {
	total, inMonths time.Duration
	months          int
}

// Duration reads a length of time.
func Duration(text string) (time.Duration, error) {
	// Every stored duration has this form, and the queue reads one for each server.
	if plain, err := time.ParseDuration(text); err == nil && plain > 0 {
		return plain, nil
	}
	parsed, err := parseLength(text)
	return parsed.total, err
}

// plainWords is text in lower case with single spaces.
func plainWords(text string) string {
	return strings.ToLower(strings.Join(strings.Fields(text), " "))
}

func parseLength(text string) (length, error) {
	rest := lengthFrame().FindStringSubmatch(plainWords(text))[1]
	switch iso := isoLength().FindStringSubmatch(rest); {
	case bareNumber.MatchString(rest):
		return length{}, fmt.Errorf("%q has no unit; write it like %[2]ss for seconds, %[2]sh for hours or %[2]sd for days", text, rest)
	case capitalM.MatchString(strings.TrimSpace(text)):
		return length{}, fmt.Errorf("%q could be minutes or months; write the unit out", text)
	case iso != nil:
		rest = strings.ReplaceAll(iso[1], "m", "mo") + iso[2]
	case clockLength.MatchString(rest):
		rest = clockLength().ReplaceAllString(rest, "${1}h${2}m${3}s")
	case len(rest) >= len("day") && rest[0] > '9':
		rest = "1" + rest
	}
	var sum length
	for {
		term := lengthTerm().FindStringSubmatch(rest)
		if term == nil || !sum.add(term[1], term[2]) {
			return length{}, fmt.Errorf("%q is not a length of time that can be used; write it like 24h, 90d or 2 weeks", text)
		}
		if rest = rest[len(term[0]):]; rest == "" {
			return sum, nil
		}
	}
}

// add fails on an unknown unit, and past the longest time.Duration.
func (l *length) add(number, unitName string) bool {
	for _, unit := range timeUnits {
		if !strings.Contains(unit.names, " "+unitName+" ") {
			continue
		}
		count, err := strconv.ParseFloat(number, 64)
		if err != nil || float64(l.total)+count*float64(unit.length) >= math.MaxInt64-float64(time.Second) {
			return false
		}
		whole, fraction := math.Modf(count)
		l.total += time.Duration(whole)*unit.length + time.Duration(math.Round(fraction*float64(unit.length)))
		if unit.months > 0 {
			l.months += int(whole) * unit.months
			l.inMonths += time.Duration(whole) * unit.length
		}
		return true
	}
	return false
}

// after counts months on the calendar. A day that the last month lacks becomes its last.
func (l length) after(start time.Time) time.Time {
	moved := start.AddDate(0, l.months, 0)
	if moved.Day() != start.Day() {
		moved = moved.AddDate(0, 0, -moved.Day())
	}
	return moved.Add(l.total - l.inMonths)
}
