package spawn

import (
	"strings"
	"testing"

	"pgregory.net/rapid"

	"mcpadmit/records/seeded"
)

func TestBatchCommandLine(t *testing.T) {
	got, err := batchCommandLine(`C:\Program Files\nodejs\npx.cmd`, []string{"-y", "@a/b@1.0.0", "", `a&b`, `say "hi"`, `C:\dir\`, "%PATH%"})
	want := `cmd.exe /e:ON /v:OFF /d /s /c ""C:\Program Files\nodejs\npx.cmd" -y @a/b@1.0.0 "" "a&b" "say ""hi""" "C:\dir\\" "%%cd:~,%PATH%%cd:~,%""`
	if err != nil || got != want {
		t.Errorf("got  %s (%v)\nwant %s", got, err, want)
	}
	if _, err := batchCommandLine("npx.cmd", []string{"a\nb"}); err == nil {
		t.Error("a line break, which would end the command, was accepted")
	}
	if !isBatch(`C:\x\NPX.CMD`) || isBatch(`C:\x\node.exe`) {
		t.Error("isBatch is wrong")
	}
}

func TestQuotedWordsSurviveCmdAndTheCRuntime(t *testing.T) {
	seeded.Check(t, func(t *rapid.T) {
		word := rapid.StringOf(rapid.RuneFrom([]rune(`ab \"&|<>^%!()é`))).Draw(t, "word")
		line := strings.ReplaceAll(quoteForBatch(word), "%cd:~,%", "")
		inQuotes := false
		for _, char := range line {
			if inQuotes = inQuotes != (char == '"'); !inQuotes && strings.ContainsRune(" &|<>^()", char) {
				t.Fatalf("cmd.exe would act on %q in %s", char, line)
			}
		}
		if got := readAsCRuntime(line); got != word {
			t.Fatalf("%s is read as %q", line, got)
		}
	})
}

// readAsCRuntime follows Microsoft's rules for one command-line argument.
func readAsCRuntime(line string) string {
	var word strings.Builder
	for inQuotes := false; line != ""; {
		rest := strings.TrimLeft(line, `\`)
		backslashes := len(line) - len(rest)
		switch {
		case !strings.HasPrefix(rest, `"`):
			word.WriteString(line[:max(backslashes, 1)])
			line = line[max(backslashes, 1):]
			continue
		case backslashes%2 == 1:
			word.WriteString(line[:backslashes/2] + `"`)
		case inQuotes && strings.HasPrefix(rest, `""`):
			word.WriteString(line[:backslashes/2] + `"`)
			rest = rest[1:]
		default:
			word.WriteString(line[:backslashes/2])
			inQuotes = !inQuotes
		}
		line = rest[1:]
	}
	return word.String()
}
