package signature

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"golang.org/x/crypto/ssh"

	"mcpadmit/records"
)

const compactTime = "20060102150405"

// ParseAllowedSigners reads OpenSSH's allowed_signers format. A key may sign in both roles,
// unless its trailing comment has the word roles=security or roles=domain-owner. Skipped explains
// each line that is valid but vouches for no single person's sign-offs.
func ParseAllowedSigners(data []byte) (signers []records.Signer, skipped []string, err error) {
	if data, err = records.DecodeText(data); err != nil {
		return nil, nil, err
	}
	for i, line := range strings.Split(string(data), "\n") {
		if line = strings.TrimSpace(line); line == "" || line[0] == '#' {
			continue
		}
		entry, err := parseLine(line)
		if err != nil {
			return nil, nil, records.Invalidf("line %d of the signers file %v; write it as ADDRESS [OPTIONS] KEYTYPE KEY [roles=ROLE]", i+1, err)
		}
		if entry.unusable != "" {
			skipped = append(skipped, fmt.Sprintf("line %d is skipped: %s", i+1, entry.unusable))
			continue
		}
		for _, principal := range entry.principals {
			if strings.ContainsAny(principal, "*?!") {
				skipped = append(skipped, fmt.Sprintf("line %d: %s is skipped, as a pattern names no one person", i+1, principal))
			} else if principal != "" && matches(principal, entry.principals) {
				entry.signer.Identity = principal
				signers = append(signers, entry.signer)
			}
		}
	}
	return signers, skipped, nil
}

type signersLine struct {
	principals []string
	signer     records.Signer
	// unusable says why the line gives no trust in sign-offs.
	unusable string
}

var principalsField = regexp.MustCompile(`^(?:"([^"]*)"|(\S+))\s+(.*)$`)

func parseLine(line string) (signersLine, error) {
	fields := principalsField.FindStringSubmatch(line)
	if fields == nil {
		return signersLine{}, errors.New("has no key")
	}
	key, comment, options, _, err := ssh.ParseAuthorizedKey([]byte(fields[3]))
	if err != nil {
		return signersLine{}, errors.New("has no address followed by a public key")
	}
	entry := signersLine{principals: strings.Split(fields[1]+fields[2], ","), signer: records.Signer{PublicKey: keyText(key)}}
	for _, option := range options {
		name, value, _ := strings.Cut(option, "=")
		value = strings.Trim(value, `"`)
		switch strings.ToLower(name) {
		case "cert-authority":
			entry.unusable = "certificate authorities are not supported"
		case "namespaces":
			if !matches(Namespace, strings.Split(value, ",")) {
				entry.unusable = "its namespaces do not include " + Namespace
			}
		case "valid-after":
			entry.signer.ValidAfter, err = parseValidity(value)
		case "valid-before":
			entry.signer.ValidBefore, err = parseValidity(value)
		default:
			err = fmt.Errorf("has the unknown option %q", name)
		}
		if err != nil {
			return signersLine{}, err
		}
	}
	entry.signer.Roles, err = parseRoles(comment)
	return entry, err
}

// matches applies one of OpenSSH's pattern lists, in which a negated match overrules the others.
func matches(text string, patterns []string) (matched bool) {
	wildcards := strings.NewReplacer(`\*`, ".*", `\?`, ".")
	for _, pattern := range patterns {
		pattern, negated := strings.CutPrefix(pattern, "!")
		if hit, _ := regexp.MatchString("^"+wildcards.Replace(regexp.QuoteMeta(pattern))+"$", text); hit {
			if negated {
				return false
			}
			matched = true
		}
	}
	return matched
}

// parseValidity reads YYYYMMDD[HHMM[SS]][Z], which is local time without the Z.
func parseValidity(text string) (time.Time, error) {
	zone := time.Local
	digits, utc := strings.CutSuffix(strings.ToUpper(text), "Z")
	if utc {
		zone = time.UTC
	}
	if slices.Contains([]int{8, 12, 14}, len(digits)) {
		if parsed, err := time.ParseInLocation(compactTime[:len(digits)], digits, zone); err == nil {
			return parsed.UTC(), nil
		}
	}
	return time.Time{}, fmt.Errorf("has the time %q, which is not YYYYMMDD[HHMM[SS]][Z]", text)
}

func roleWord(role records.Role) string { return strings.ReplaceAll(string(role), " ", "-") }

func parseRoles(comment string) ([]records.Role, error) {
	var named []string
	for word := range strings.FieldsSeq(strings.ToLower(comment)) {
		if name, list, found := strings.Cut(word, "="); found && (name == "roles" || name == "role") {
			named = append(named, strings.Split(strings.Trim(list, `"`), ",")...)
		}
	}
	for _, word := range named {
		if !slices.ContainsFunc(bothRoles(), func(role records.Role) bool { return roleWord(role) == word }) {
			return nil, fmt.Errorf("has the role %q, which is neither security nor domain-owner", word)
		}
	}
	return slices.DeleteFunc(bothRoles(), func(role records.Role) bool {
		return named != nil && !slices.Contains(named, roleWord(role))
	}), nil
}

// FormatAllowedSigners writes a file that both ParseAllowedSigners and ssh-keygen read.
func FormatAllowedSigners(signers []records.Signer) ([]byte, error) {
	var file []byte
	for _, signer := range signers {
		principal := signer.Identity
		if principal == "" || strings.ContainsAny(principal, "*?!,\"\r\n") {
			return nil, records.Invalidf("an allowed_signers file cannot name %q; register the key under a plain address", principal)
		}
		if strings.ContainsAny(principal, " \t#") {
			principal = `"` + principal + `"`
		}
		if IsFingerprint(signer.PublicKey) {
			file = fmt.Appendf(file, "# %s: the key %s has signed nothing here yet\n", principal, signer.PublicKey)
			continue
		}
		key, err := ParsePublicKey(signer.PublicKey)
		if err != nil {
			return nil, err
		}
		file = fmt.Appendf(file, "%s namespaces=%q", principal, Namespace)
		if !signer.ValidAfter.IsZero() {
			file = fmt.Appendf(file, `,valid-after="%sZ"`, signer.ValidAfter.UTC().Format(compactTime))
		}
		if !signer.ValidBefore.IsZero() {
			file = fmt.Appendf(file, `,valid-before="%sZ"`, signer.ValidBefore.UTC().Format(compactTime))
		}
		file = append(append(file, ' '), key...)
		separator := " roles="
		for _, role := range signer.Roles {
			file, separator = append(file, separator+roleWord(role)...), ","
		}
		file = append(file, '\n')
	}
	return file, nil
}
