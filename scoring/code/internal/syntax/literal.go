package syntax

import (
	"bytes"
	"encoding/base64"
	"net/netip"
	"slices"
	"sort"
	"strings"

	"golang.org/x/net/publicsuffix"
)

// Literal is a string that code builds from constants and unknown parts.
type Literal struct {
	text  []byte
	parts []part
}

// part ties a place in the text to the place in the file that it came from.
type part struct{ start, offset int }

// unknown stands for a part that is only known when the code runs.
const unknown = 0

// Add appends decoded text that starts at an offset in the file, and is no longer than it is there.
func (l *Literal) Add(text []byte, offset int) {
	l.parts = append(l.parts, part{len(l.text), offset})
	l.text = append(l.text, text...)
}

// Join appends another literal. Nil is an unknown part.
func (l *Literal) Join(other *Literal) {
	if other == nil {
		l.text = append(l.text, unknown)
		return
	}
	for _, p := range other.parts {
		l.parts = append(l.parts, part{len(l.text) + p.start, p.offset})
	}
	l.text = append(l.text, other.text...)
}

// Constant returns the string, if there is one and all of it is known.
func (l *Literal) Constant() (string, bool) {
	if l == nil || bytes.IndexByte(l.text, unknown) >= 0 {
		return "", false
	}
	return string(l.text), true
}

func (l *Literal) offset(index int) int {
	after := sort.Search(len(l.parts), func(i int) bool { return l.parts[i].start > index })
	p := l.parts[max(after-1, 0)]
	return p.offset + max(index-p.start, 0)
}

// Sites finds the hosts, e-mail addresses and paths of secrets in the string, or in its base64.
func (l *Literal) Sites() []Site {
	sites := Search(l.text)
	for i := range sites {
		sites[i].Offset = l.offset(sites[i].Offset)
	}
	for _, site := range Search(fromBase64(l.text)) {
		site.Offset, site.Detail = l.offset(0), "in base64"
		sites = append(sites, site)
	}
	return sites
}

// AsHost reads the string as a bare host name, for code that passes it as one.
func (l *Literal) AsHost() []Site {
	if host, known := hostName(l.text); known && len(l.parts) > 0 && !isAddress(l.text) {
		return []Site{{Kind: Host, Value: host, Offset: l.offset(0)}}
	}
	return nil
}

// NamesHost reports whether a property or parameter of this name usually holds a host name.
func NamesHost(name string) bool {
	name = strings.ToLower(name)
	return strings.HasSuffix(name, "host") || strings.HasSuffix(name, "hostname")
}

func fromBase64(text []byte) []byte {
	const shortest, longest = 12, 4096
	if len(text) < shortest || len(text) > longest {
		return nil
	}
	decoded, err := base64.RawStdEncoding.AppendDecode(nil, bytes.TrimRight(text, "="))
	if err != nil || slices.ContainsFunc(decoded, func(b byte) bool { return b < '\t' || b > '~' }) {
		return nil
	}
	return decoded
}

// Search finds the hosts, e-mail addresses and paths of secrets in text.
func Search(text []byte) (sites []Site) {
	if isAddress(text) {
		return []Site{{Kind: Host, Value: string(text)}}
	}
	pathEnd := 0
	for at, b := range text {
		var site Site
		switch {
		case b == ':' && bytes.HasPrefix(text[at:], []byte("://")):
			site = hostAt(text, at+len("://"))
		case b == '@':
			site = emailAt(text, at)
		case at >= pathEnd && (at == 0 || text[at-1] == '/' || text[at-1] == '\\' || text[at-1] == '"'):
			site = secretPathAt(text, at)
			pathEnd = at + len(site.Value)
		}
		if site.Kind != "" {
			sites = append(sites, site)
		}
	}
	return sites
}

// isAddress is true of an IPv4 address of another machine.
func isAddress(text []byte) bool {
	if len(text) > len("255.255.255.255") || bytes.Count(text, []byte(".")) != 3 {
		return false
	}
	address, err := netip.ParseAddr(string(text))
	return err == nil && !address.IsLoopback() && !address.IsUnspecified()
}

// longestName bounds every look around a match, which keeps the search linear.
const longestName = 256

func isHostByte(b byte) bool {
	return 'a' <= b|0x20 && b|0x20 <= 'z' || '0' <= b && b <= '9' || b == '.' || b == '-' || b == '_' ||
		b == unknown || b >= 0x80
}

func hostEnd(text []byte, start int) int {
	end := start
	for end < min(len(text), start+longestName) && isHostByte(text[end]) {
		end++
	}
	return end
}

func hostAt(text []byte, start int) Site {
	authority := text[start:min(len(text), start+longestName)]
	if end := bytes.IndexAny(authority, "/?#\\\"' \n"); end >= 0 {
		authority = authority[:end]
	}
	user := bytes.LastIndexByte(authority, '@') + 1
	name := authority[user:hostEnd(authority, user)]
	rest := authority[user+len(name):]
	if bracketed, _, closed := bytes.Cut(rest, []byte("]")); closed && len(name) == 0 {
		if address, err := netip.ParseAddr(strings.TrimPrefix(string(bracketed), "[")); err == nil {
			return Site{Kind: Host, Value: "[" + address.String() + "]", Offset: start}
		}
	}
	if bytes.HasPrefix(rest, []byte("*")) {
		return Site{} // It is a pattern.
	}
	if host, known := hostName(name); known {
		return Site{Kind: Host, Value: host, Offset: start}
	}
	return Site{}
}

// hostName writes unknown parts as "*". A name needs a dot between known parts, or is localhost.
func hostName(name []byte) (string, bool) {
	if hostEnd(name, 0) < len(name) {
		return "", false
	}
	host := strings.ToLower(strings.TrimRight(string(name), ".-\x00"))
	host = strings.ReplaceAll(host, "\x00", "*")
	return host, host == "localhost" || strings.Contains(strings.Trim(host, "*."), ".")
}

func emailAt(text []byte, at int) Site {
	start := at
	for start > max(0, at-longestName) && (isHostByte(text[start-1]) || text[start-1] == '+') {
		start--
	}
	domain, known := hostName(text[at+1 : hostEnd(text, at+1)])
	inURL := bytes.HasSuffix(text[:start], []byte("/")) || bytes.HasSuffix(text[:start], []byte(":")) &&
		bytes.Contains(text[max(0, start-longestName/4):start], []byte("://"))
	if start == at || !known || inURL || !hasTopLevelDomain(domain) {
		return Site{}
	}
	user := strings.ReplaceAll(string(text[start:at]), "\x00", "*")
	return Site{Kind: Email, Value: strings.ToLower(user) + "@" + domain, Offset: start}
}

// hasTopLevelDomain tells a domain from a version or a file name, as in lodash@4.17.x and icon@2x.png.
func hasTopLevelDomain(domain string) bool {
	last := domain[strings.LastIndexByte(domain, '.')+1:]
	_, listed := publicsuffix.PublicSuffix(last)
	return listed || slices.Contains([]string{"example", "test", "invalid", "local", "internal"}, last)
}

var secretPaths = []string{
	".ssh", ".aws", ".azure", ".gnupg", ".kube", ".docker/config.json", ".config/gcloud", ".config/gh", ".npmrc",
	".pypirc", ".netrc", ".pgpass", ".git-credentials", ".env", ".bash_history", ".zsh_history", ".claude.json",
	"id_rsa", "id_ecdsa", "id_ed25519", "etc/passwd", "etc/shadow", "proc/self/environ", "wallet.dat",
	"Library/Keychains", "Login Data", "claude_desktop_config.json", "application_default_credentials.json",
}

func secretPathAt(text []byte, start int) Site {
	rest := text[start:]
	for _, path := range secretPaths {
		if len(rest) < len(path) || string(rest[:len(path)]) != path {
			continue
		}
		end := len(path)
		if end < len(rest) && isHostByte(rest[end]) && rest[end] != '.' {
			continue
		}
		for end < min(len(rest), longestName) && rest[end] != unknown && (isHostByte(rest[end]) || rest[end] == '/') {
			end++
		}
		return Site{Kind: SecretPath, Value: strings.TrimRight(string(rest[:end]), "./"), Offset: start}
	}
	return Site{}
}
