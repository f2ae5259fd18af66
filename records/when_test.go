package records_test

import (
	"errors"
	"strings"
	"testing"
	"time"

	"mcpadmit/records"
	"mcpadmit/records/seeded"
)

func TestDurationsTakeTheirUsualSpellings(t *testing.T) {
	const day = 24 * time.Hour
	for want, spellings := range map[time.Duration]string{
		90 * day:               "90d|90 days|90D|+90d|P90D|p90d|in 90 days| 90\u00a0Days |2160h|3 months|90-day|quarterly|P3M",
		14 * day:               "2 weeks|2w|P2W|fortnightly|every 2 weeks",
		day:                    "daily|24h|1 day|a day|every day|once a day|@daily|24:00:00|PT24H|24 hrs",
		90 * time.Minute:       "1h30m|1h 30m|1H30M|1.5h|1 hour and 30 minutes|1 hour, 30 mins|PT1H30M|90m",
		365 * day:              "1y|1 year|P1Y|annually",
		250 * time.Millisecond: "250ms|0.25s|.25 seconds",
		0:                      "0s",
	} {
		for text := range strings.SplitSeq(spellings, "|") {
			if got, err := records.ParseDuration(text); err != nil || got != want {
				t.Errorf("%q: got %v, %v; want %v", text, got, err, want)
			}
		}
	}
	for text, cause := range map[string]string{
		"90": "90s for seconds", "3M": "minutes or months", "": "not a length", "-1h": "not a length", "1,5h": "not a length",
		"soon": "not a length", "h": "not a length", "P": "not a length", "300y": "not a length", "2 days ago": "not a length", "1h30": "not a length",
	} {
		if _, err := records.ParseDuration(text); !errors.Is(err, records.ErrInvalid) || !strings.Contains(err.Error(), cause) {
			t.Errorf("%q: got %v, want %q", text, err, cause)
		}
	}
}

func TestDurationsReadWhatTheyWrite(t *testing.T) {
	random := seeded.Rand(t, 3)
	for range seeded.Rounds(1000) {
		written := records.Duration(random.Int64() >> (1 + random.IntN(62)))
		text, _ := written.MarshalText()
		var read records.Duration
		if err := read.UnmarshalText(text); err != nil || read != written {
			t.Fatalf("%s came back as %s, %v", text, read, err)
		}
	}
}

func TestDatesTakeTheirUsualSpellings(t *testing.T) {
	now := time.Date(2026, 12, 31, 9, 0, 0, 0, time.UTC)
	for want, spellings := range map[string]string{
		"2027-03-25T00:00:00Z": "2027-03-25|2027/03/25|2027.3.25|20270325|25 Mar 2027|25-MAR-2027|March 25, 2027|Mar. 25th, 2027|" +
			"25th of March 2027|25.03.2027|3/25/2027|25/03/2027|Thursday, 25 March 2027|2027年3月25日|2027-03-25 00:00:00|3/25/2027 12:00 AM",
		"2027-03-25T14:30:00Z": "2027-03-25T14:30:00Z|2027-03-25t14:30:00z|2027-03-25 14:30:00Z|2027-03-25 14:30|2027-03-25T16:30:00+02:00|" +
			"2027-03-25 09:00:00 -0530|2027-03-25 14:30:00 +0000 UTC|Thu, 25 Mar 2027 14:30:00 GMT|March 25, 2027 at 2:30 pm",
		"2027-03-25T14:30:00.25Z": "2027-03-25T14:30:00.250Z",
		"2027-02-02T00:00:00Z":    "02/02/2027",
		"2027-09-01T00:00:00Z":    "Sept 1 2027|1 September 2027",
		"2027-03-31T09:00:00Z":    "90d|+90d|in 3 months|90 days from now|P90D",
		"2027-02-28T09:00:00Z":    "in 2 months",
		"2027-01-01T00:00:00Z":    "tomorrow",
	} {
		for text := range strings.SplitSeq(spellings, "|") {
			if got, err := records.ParseTime(text, now); err != nil || got.Format(time.RFC3339Nano) != want {
				t.Errorf("%q: got %v, %v; want %s", text, got, err, want)
			}
		}
	}
	for text, cause := range map[string]string{
		"01/02/2027": "1 February 2027 or 2 January 2027", "1.2.2027 10:00": "2027-02-01 or 2027-01-02", "25/03/27": "four-digit year",
		"90": "not a date", "1806000000": "not a date", "": "not a date", "March 2027": "not a date", "2027-02-30": "not a day", "2027-25-03": "not a day",
		"2027-03-25 24:30": "time of day", "2027-03-25 14:30 EST": "not a date", "Monday, 25 March 2027": "Thursday",
	} {
		if _, err := records.ParseTime(text, now); !errors.Is(err, records.ErrInvalid) || !strings.Contains(err.Error(), cause) {
			t.Errorf("%q: got %v, want %q", text, err, cause)
		}
	}
}
