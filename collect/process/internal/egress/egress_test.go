package egress

import (
	"fmt"
	"net/netip"
	"testing"
	"time"

	"mcpadmit/records"
)

func TestAPrivateAddressMustBeGrantedItself(t *testing.T) {
	for _, c := range []struct {
		granted, address string
		want             bool
	}{
		{"api.example.com", "93.184.216.34", true},
		{"api.example.com", "10.0.0.5", false},
		{"api.example.com", "127.0.0.1", false},
		{"api.example.com", "169.254.169.254", false},
		{"api.example.com", "fd00::1", false},
		{"10.0.0.5", "10.0.0.5", true},
		{"10.0.0.5", "10.0.0.6", false},
		{"localhost", "::1", true},
		{"localhost", "10.0.0.5", false},
	} {
		r := Relay{rules: Rules{Hosts: []records.Host{{Name: c.granted, Port: 443}}}}
		if got := r.mayReach(netip.MustParseAddr(c.address)); got != c.want {
			t.Errorf("with %s granted, may reach %s: %t", c.granted, c.address, got)
		}
	}
}

func TestAServerCannotFloodTheRefusals(t *testing.T) {
	told := 0
	r := Relay{
		rules:    Rules{Refused: func(records.RefusedHost) { told++ }},
		lastTold: map[records.RefusedHost]time.Time{},
	}
	for i := range 2 * maxRefusals {
		r.refuse(fmt.Sprintf("host%d.example", i), "")
	}
	if told != maxRefusals || len(r.Refusals()) != maxRefusals {
		t.Errorf("told of %d, and kept %d", told, len(r.Refusals()))
	}
}
