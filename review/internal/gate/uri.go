package gate

import (
	"net/url"
	"path"
	"regexp"
	"slices"
	"strings"

	"mcpadmit/records"
)

var (
	templateExpression = regexp.MustCompile(`\{[^}]*\}`)
	percentEscape      = regexp.MustCompile(`%[0-9A-Fa-f]{2}`)
	// URL parsers drop these characters, and take a backslash for a slash.
	urlCleaner = strings.NewReplacer("\t", "", "\n", "", "\r", "", `\`, "/")
)

// uriPatterns match the URIs that left-out resources and templates stand for. They are wider than
// RFC 6570, because the server's own matching decides what is read: an expression takes any text.
type uriPatterns []*regexp.Regexp

func leftOutURIs(excluded []records.Ref) (patterns uriPatterns, err error) {
	for _, ref := range excluded {
		if ref.Kind != records.KindResource && ref.Kind != records.KindTemplate {
			continue
		}
		for _, spelling := range spellings(ref.Name) {
			literals := templateExpression.Split(spelling, -1)
			for i := range literals {
				literals[i] = regexp.QuoteMeta(literals[i])
			}
			pattern, err := regexp.Compile(`(?is)^` + strings.Join(literals, ".*") + `/?([?#].*)?$`)
			if err != nil {
				return nil, records.Refusedf("a left-out URI is too long to match; " +
					"ask its reviewer to refuse resources")
			}
			patterns = append(patterns, pattern)
		}
	}
	return patterns, nil
}

func (p uriPatterns) match(uri string) bool {
	if len(p) == 0 {
		return false
	}
	spelt := spellings(uri)
	return slices.ContainsFunc(p,
		func(pattern *regexp.Regexp) bool { return slices.ContainsFunc(spelt, pattern.MatchString) })
}

// spellings gives a URI as it is, and as a server may read it: decoded, and without dot segments.
func spellings(uri string) []string {
	decoded := urlCleaner.Replace(strings.TrimSpace(uri))
	decoded = percentEscape.ReplaceAllStringFunc(decoded, func(escape string) string {
		text, _ := url.PathUnescape(escape)
		return text
	})
	decoded = strings.ToValidUTF8(decoded, "\uFFFD")
	scheme, rest, _ := strings.Cut(decoded, ":")
	host, below, _ := strings.Cut(strings.TrimPrefix(rest, "//"), "/")
	// Dot segments stop at the host for a URL parser, and pass it for a server that joins paths.
	return slices.Compact([]string{
		uri, decoded, scheme + "://" + host + path.Clean("/"+below), scheme + ":/" + path.Clean("/"+rest),
	})
}
