package lists

import (
	"slices"
	"testing"
)

func TestResultsAndArguments(t *testing.T) {
	given := []string{"b", "a", "b"}
	if got := Union(given, []string{"c", "a"}); !slices.Equal(got, []string{"a", "b", "c"}) {
		t.Errorf("Union gave %q", got)
	}
	if got := Where(given, func(item string) bool { return item != "a" }); !slices.Equal(got, []string{"b", "b"}) {
		t.Errorf("Where gave %q", got)
	}
	if got := Map(given, func(item string) byte { return item[0] }); string(got) != "bab" {
		t.Errorf("Map gave %q", got)
	}
	if !slices.Equal(given, []string{"b", "a", "b"}) {
		t.Errorf("the argument became %q", given)
	}
}

// A field that is tagged omitzero is written if it is empty and not nil, which would change a digest.
func TestAnEmptyResultIsNil(t *testing.T) {
	none := []string{}
	for i, got := range [][]string{Union(none), Strings(none), Where([]string{"a"}, func(string) bool { return false })} {
		if got != nil {
			t.Errorf("result %d is %#v", i, got)
		}
	}
}
