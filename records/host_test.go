package records_test

import (
	"errors"
	"slices"
	"strings"
	"testing"

	"mcpadmit/records"
)

func TestHostsAreStoredInOneForm(t *testing.T) {
	got, err := records.GrantableHosts([]string{
		"API.Example.com.", " api.example.com:443", "*.example.co.uk:8443", "localhost:5432",
		"::1", "[::ffff:10.0.0.5]:80",
	})
	want := []string{"api.example.com", "*.example.co.uk:8443", "localhost:5432", "::1", "10.0.0.5:80"}
	if err != nil || !slices.Equal(got, want) {
		t.Errorf("got %q, %v", got, err)
	}
}

func TestABadHostNamesTheCause(t *testing.T) {
	for cause, texts := range map[string][]string{
		"not a host": {"", "*", "a.*.com", "*example.com", "a b", "a..com", "0x7f.1", "0.0.0.0",
			"bücher.de", "a\x00.com"},
		"not a URL":     {"https://me:secret@example.com/", "10.0.0.0/8"},
		"port":          {"example.com:0", "example.com:65536", "example.com:http", "example.com:"},
		"public suffix": {"*.com", "*.co.uk", "*.github.io", "*.compute.amazonaws.com", "*.internal"},
	} {
		for _, text := range texts {
			_, err := records.GrantableHosts([]string{text})
			if !errors.Is(err, records.ErrInvalid) || !strings.Contains(err.Error(), cause) ||
				strings.Contains(err.Error(), "secret") {
				t.Errorf("%q: %v, want %q", text, err, cause)
			}
		}
	}
}

func TestAWildcardCoversOnlyNamesBelowItsDomain(t *testing.T) {
	for name, want := range map[string]bool{
		"api.example.com": true, "a.b.example.com": true, "example.com": false, "badexample.com": false,
		"example.com.evil.test": false, "evil.test\x00.example.com": false, "*.example.com": false,
		".example.com": false,
	} {
		if got := (records.Host{Name: "*.example.com"}).Covers(name); got != want {
			t.Errorf("covers %q: %t", name, got)
		}
	}
}
