package reports

import (
	"strings"
	"testing"
)

func TestAReportOfTooManyElementsIsRefused(t *testing.T) {
	_, err := Parse([]byte(`{"runs":[`+strings.Repeat("{},", 1_000_000)+`{}]}`), Options{})
	if err == nil || !strings.Contains(err.Error(), "limit of 1,000,000 elements") {
		t.Errorf("got %v", err)
	}
}
