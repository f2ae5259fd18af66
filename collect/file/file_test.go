package file_test

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"mcpadmit/collect/file"
	"mcpadmit/records"
)

func TestOnlyWhatIsOverTheLimitIsRefused(t *testing.T) {
	const limit = 1 << 20
	for size, refused := range map[int]bool{limit: false, limit + 1: true} {
		text, path := strings.Repeat("x", size), filepath.Join(t.TempDir(), "file")
		if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
		fromFile, fileErr := file.Read(path, limit)
		fromPipe, pipeErr := file.ReadFrom("stdin", strings.NewReader(text), limit)
		for _, err := range []error{fileErr, pipeErr} {
			if refused != (errors.Is(err, records.ErrInvalid) && strings.Contains(err.Error(), "limit of 1 MiB")) {
				t.Errorf("%d bytes give %v", size, err)
			}
		}
		if !refused && (string(fromFile) != text || string(fromPipe) != text) {
			t.Errorf("%d bytes were not read whole", size)
		}
	}
}
