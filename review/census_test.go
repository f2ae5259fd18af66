package review_test

import (
	"errors"
	"fmt"
	"io"
	"runtime"
	"strings"
	"sync/atomic"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"mcpadmit/records"
	"mcpadmit/review"
)

func TestACensusIsReportedInOrderInAnyEncoding(t *testing.T) {
	const servers = 300
	var census strings.Builder
	for i := range servers {
		// Slow lines among quick ones make the workers finish out of order.
		fmt.Fprintf(&census, `{"name": "%d", "tools": [{"name": "a", "description": "%s"}]}`+"\r\n", i, strings.Repeat("Search the wiki. ", i%7*40))
	}
	wide, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(census.String())
	if err != nil {
		t.Fatal(err)
	}
	for _, text := range []string{census.String(), "\ufeff" + census.String(), wide} {
		next := 0
		err := review.ScanLines(t.Context(), strings.NewReader(text), func(scanned review.Scanned) error {
			if next++; scanned.Name != fmt.Sprint(next-1) || scanned.Line != next || scanned.ToolCount != 1 {
				return fmt.Errorf("result %d is %+v", next, scanned)
			}
			return nil
		})
		if err != nil || next != servers {
			t.Errorf("%d results, and %v", next, err)
		}
	}
}

// endlessCensus gives one line for each read, and counts them.
type endlessCensus struct{ lines atomic.Int64 }

func (c *endlessCensus) Read(into []byte) (int, error) {
	c.lines.Add(1)
	return copy(into, `{"name": "docs", "tools": []}`+"\n"), nil
}

func TestACensusIsNotReadFarAheadOfItsResults(t *testing.T) {
	var census endlessCensus
	var reported int64
	err := review.ScanLines(t.Context(), &census, func(review.Scanned) error {
		if ahead := census.lines.Load() - reported; ahead > int64(200+50*runtime.GOMAXPROCS(0)) {
			return fmt.Errorf("%d lines are held", ahead)
		}
		if reported++; reported == 5000 {
			return io.ErrClosedPipe
		}
		return nil
	})
	if !errors.Is(err, io.ErrClosedPipe) {
		t.Error(err)
	}
}

type endlessLine struct{}

func (endlessLine) Read(into []byte) (int, error) { return len(into), nil }

func TestACensusLineWithoutEndIsRefused(t *testing.T) {
	err := review.ScanLines(t.Context(), endlessLine{}, func(review.Scanned) error { return nil })
	if !errors.Is(err, records.ErrInvalid) {
		t.Errorf("got %v", err)
	}
}
