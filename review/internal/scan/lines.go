package scan

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"runtime"

	"golang.org/x/sync/semaphore"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"mcpadmit/collect/file"
	"mcpadmit/collect/saved"
	"mcpadmit/records"
	"mcpadmit/scoring/detect"
)

// censusLine is one server on its way through the workers.
type censusLine struct {
	number int
	text   []byte
	result chan Result
}

// The lines that are read and not yet reported are held to this number for each worker, and to
// censusWindowBytes in all. The number lets the workers pass one large server.
const (
	censusWindow      = 32
	censusWindowBytes = 16 << 20
)

// Lines scans a census, which has one server on each line, on every core. It gives each
// result to report in the order of the lines, and its memory does not grow with their number.
// A bad line is a result with an Error, and a blank one is passed over. It needs no database.
func Lines(ctx context.Context, census io.Reader, report func(Result) error) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	workers := runtime.GOMAXPROCS(0)
	work, inOrder := make(chan censusLine, censusWindow*workers), make(chan censusLine, censusWindow*workers)
	room := semaphore.NewWeighted(censusWindowBytes)
	weight := func(line censusLine) int64 { return min(int64(len(line.text)), censusWindowBytes) }
	for range workers {
		go func() {
			for line := range work {
				line.result <- scanLine(line)
			}
		}()
	}
	var readErr error
	go func() {
		defer close(inOrder)
		defer close(work)
		readErr = eachLine(census, func(line censusLine) error {
			if err := room.Acquire(ctx, weight(line)); err != nil {
				return err
			}
			work <- line
			select {
			case inOrder <- line:
				return nil
			case <-ctx.Done():
				return ctx.Err()
			}
		})
	}()
	for line := range inOrder {
		if err := report(<-line.result); err != nil {
			return err
		}
		room.Release(weight(line))
	}
	return readErr
}

// eachLine keeps no more of a line than shows that it is over the limit, and gives up on one that does not end.
func eachLine(census io.Reader, each func(censusLine) error) error {
	reader := bufio.NewReaderSize(transform.NewReader(census, unicode.BOMOverride(transform.Nop)), 64<<10)
	for number := 1; ; number++ {
		var text, part []byte
		err := bufio.ErrBufferFull
		for length := 0; errors.Is(err, bufio.ErrBufferFull); length += len(part) {
			if length > int(file.Records) {
				return records.Invalidf("line %d has no end within the limit of %d MiB; check that it is the right file",
					number, file.Records>>20)
			}
			if part, err = reader.ReadSlice('\n'); len(text) <= records.MaxListingBytes {
				text = append(text, part...)
			}
		}
		ended := errors.Is(err, io.EOF)
		if err != nil && !ended {
			return fmt.Errorf("cannot read line %d: %w", number, err)
		}
		if len(bytes.TrimSpace(text)) > 0 {
			if err := each(censusLine{number, text, make(chan Result, 1)}); err != nil {
				return err
			}
		}
		if ended {
			return nil
		}
	}
}

func scanLine(line censusLine) (scanned Result) {
	name, snapshot, err := saved.Line(line.text)
	if err == nil {
		scanned, err = scanAlone(name, snapshot)
	}
	if err != nil {
		scanned = Result{Name: name, Error: err.Error(), RulesVersion: detect.RulesVersion}
	}
	scanned.Line = line.number
	return scanned
}
