package spawn

import (
	"errors"
	"path/filepath"
	"strings"
)

// isBatch reports whether Windows needs cmd.exe to run a program, as it does for npx.cmd.
func isBatch(path string) bool {
	extension := strings.ToLower(filepath.Ext(path))
	return extension == ".cmd" || extension == ".bat"
}

// batchCommandLine quotes arguments so that they survive cmd.exe, a shim's %* and the C runtime.
// The method is the one that Rust's standard library adopted against "BatBadBut" (CVE-2024-24576).
func batchCommandLine(script string, arguments []string) (string, error) {
	words := make([]string, 0, len(arguments)+1)
	for _, word := range append([]string{script}, arguments...) {
		if strings.ContainsAny(word, "\r\n\x00") {
			return "", errors.New("a .cmd file cannot take an argument with a line break")
		}
		words = append(words, quoteForBatch(word))
	}
	return `cmd.exe /e:ON /v:OFF /d /s /c "` + strings.Join(words, " ") + `"`, nil
}

func quoteForBatch(word string) string {
	const plain = `abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789#$*+-./:?@_`
	if word != "" && strings.Trim(word, plain) == "" {
		return word
	}
	var quoted strings.Builder
	quoted.WriteByte('"')
	backslashes := 0
	for _, char := range []byte(word) {
		switch char {
		case '"':
			quoted.WriteString(strings.Repeat(`\`, backslashes) + `"`)
		case '%':
			// An empty slice of %cd% stands between the two percent signs of any %NAME%.
			quoted.WriteString("%%cd:~,")
		}
		quoted.WriteByte(char)
		if backslashes++; char != '\\' {
			backslashes = 0
		}
	}
	return quoted.String() + strings.Repeat(`\`, backslashes) + `"`
}
