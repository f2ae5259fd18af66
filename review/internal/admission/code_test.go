package admission_test

import (
	"strings"
	"testing"

	"mcpadmit/records"
	"mcpadmit/review/internal/admission"
)

func TestAnotherRequirementOrIndexIsOtherCode(t *testing.T) {
	launch := func(command string) records.Launch { return records.Launch{Command: strings.Fields(command)} }
	for command, same := range map[string]bool{
		"uvx --with a==1 mail==1.0 --quiet":                       true,
		"uvx --with a==2 mail==1.0":                               false,
		"uvx mail==1.0":                                           false,
		"uvx --index-url https://i.example --with a==1 mail==1.0": false,
	} {
		if admission.SameCode(launch("uvx --with a==1 mail==1.0"), launch(command)) != same {
			t.Errorf("%s: the same code is not %t", command, same)
		}
	}
}
