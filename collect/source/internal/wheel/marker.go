package wheel

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"deps.dev/util/semver"
)

// Needs evaluates the marker that says where a package is installed. "" holds everywhere.
func (p Python) Needs(marker string) (bool, error) {
	if marker == "" {
		return true, nil
	}
	words := regexp.MustCompile(`'[^']*'|"[^"]*"|not\s+in\b|\w+|[<>=!~]+|\S`).FindAllString(marker, -1)
	e := evaluation{values: p.Markers, words: words}
	holds := e.either()
	if e.failed || len(e.words) > 0 {
		return false, fmt.Errorf("the marker %q is not understood", marker)
	}
	return holds, nil
}

type evaluation struct {
	values map[string]string
	words  []string
	failed bool
}

func (e *evaluation) take() string {
	if len(e.words) == 0 {
		e.failed = true
		return ""
	}
	word := e.words[0]
	e.words = e.words[1:]
	return word
}

func (e *evaluation) skip(word string) bool {
	return len(e.words) > 0 && e.words[0] == word && e.take() != ""
}

func (e *evaluation) either() bool {
	holds := e.both()
	for e.skip("or") {
		holds = e.both() || holds
	}
	return holds
}

func (e *evaluation) both() bool {
	holds := e.single()
	for e.skip("and") {
		holds = e.single() && holds
	}
	return holds
}

func (e *evaluation) single() bool {
	if e.skip("(") {
		holds := e.either()
		e.failed = !e.skip(")") || e.failed
		return holds
	}
	variable := e.take()
	operator := e.take()
	left, right := e.value(variable), e.value(e.take())
	if slices.Contains([]string{"python_version", "python_full_version", "implementation_version"}, variable) {
		if allowed, err := semver.PyPI.ParseConstraint(operator + right); err == nil {
			return allowed.Match(left)
		}
	}
	holds, known := map[string]bool{
		"==": left == right, "!=": left != right, "<": left < right, "<=": left <= right, ">": left > right,
		">=": left >= right, "in": strings.Contains(right, left), "not in": !strings.Contains(right, left),
	}[operator]
	e.failed = e.failed || !known
	return holds
}

func (e *evaluation) value(word string) string {
	if len(word) > 1 && (word[0] == '\'' || word[0] == '"') {
		return word[1 : len(word)-1]
	}
	value, known := e.values[word]
	e.failed = e.failed || !known
	return value
}
