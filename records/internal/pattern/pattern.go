// Package pattern has regular expressions that compile on first use, so that commands start faster.
package pattern

import (
	"regexp"
	"sync"
)

// Lazy gives its compiled expression.
type Lazy func() *regexp.Regexp

// New compiles nothing yet.
func New(expression string) Lazy {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(expression) })
}

// MatchString reports whether the text has a match.
func (p Lazy) MatchString(text string) bool { return p().MatchString(text) }

// Variable matches a template's ${NAME} or ${NAME:-default}. Its groups are NAME and ":-default".
var Variable = New(`\$\{([A-Za-z_]\w*)(:-[^}]*)?\}`)

// Variables lists the names that a template refers to.
func Variables(template string) (names []string) {
	for _, match := range Variable().FindAllStringSubmatch(template, -1) {
		names = append(names, match[1])
	}
	return names
}
