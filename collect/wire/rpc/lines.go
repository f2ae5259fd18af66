package rpc

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"

	"mcpadmit/records"
)

// MaxMessageBytes leaves room for the envelope around the largest listing.
const MaxMessageBytes = records.MaxListingBytes + 1<<20

// ErrTooLarge is the refusal of a message or a listing for its size.
var ErrTooLarge = fmt.Errorf("the data is past the limit of %d MiB; ask the operator to send less at once",
	records.MaxListingBytes>>20)

// ReadLine reads a line of at most MaxMessageBytes into new memory, without the blanks around it.
func ReadLine(reader *bufio.Reader) ([]byte, error) {
	// Joining chunks once takes less memory than growing one slice.
	var chunks [][]byte
	for size := 0; ; {
		chunk, err := reader.ReadSlice('\n')
		if size += len(chunk); size > MaxMessageBytes {
			return nil, ErrTooLarge
		}
		if errors.Is(err, bufio.ErrBufferFull) {
			chunks = append(chunks, bytes.Clone(chunk))
			continue
		}
		if err != nil && (!errors.Is(err, io.EOF) || size == 0) {
			return nil, err
		}
		line := bytes.Join(append(chunks, chunk), nil)
		return bytes.TrimSpace(bytes.TrimPrefix(line, []byte("\xef\xbb\xbf"))), nil
	}
}

// Unbatch splits a batch, which revision 2025-03-26 allows. Any other document stands for itself.
func Unbatch(document []byte) [][]byte {
	if bytes.HasPrefix(document, []byte("[")) {
		if batch := Elements(document); len(batch) > 0 && batch[0][0] == '{' {
			return batch
		}
	}
	return [][]byte{document}
}
