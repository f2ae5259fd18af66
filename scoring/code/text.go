package code

import (
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"sort"
	"strings"

	"mcpadmit/scoring/code/internal/syntax"
)

// Text is a file as it is shown. It is outside text, and not yet safe for a terminal.
type Text struct {
	Lines []Line
	// Reprinted is set if the lines are not those of the file.
	Reprinted bool
	// Binary is set if one line, with the size and digest, stands for the file.
	Binary bool
}

// Line is a line as it is shown, and where it starts in the file. Column counts bytes, from 1.
type Line struct {
	Text        string
	Raw, Column int
}

// Find returns the index of the line that shows a place in the file.
func (t Text) Find(rawLine, column int) int {
	after := sort.Search(len(t.Lines), func(i int) bool {
		return cmp.Or(t.Lines[i].Raw-rawLine, t.Lines[i].Column-max(column, 1)) > 0
	})
	return max(after-1, 0)
}

// RawText shows a file by its own lines.
func RawText(file File) Text {
	if file.isBinary() {
		return Text{Lines: []Line{{file.summary(), 1, 1}}, Binary: true}
	}
	lines, _ := rawLines(file.Data, len(file.Data))
	return newText(file, lines, false)
}

// Show shows a file as Compare does: re-printed if it is minified.
func (in Inspector) Show(ctx context.Context, file File) (Text, error) {
	if file.isBinary() {
		return RawText(file), nil
	}
	result, err := in.read(ctx, file, syntax.Options{Reprint: true})
	lines, reprinted := shownLines(file, result)
	return newText(file, lines, reprinted), err
}

func newText(file File, lines []syntax.Line, reprinted bool) Text {
	text := Text{Lines: make([]Line, len(lines)), Reprinted: reprinted}
	starts := lineStartsOf(file)
	for i, line := range lines {
		raw, column := starts.place(line.Offset)
		text.Lines[i] = Line{indented(line.Indent, line.Text), raw, column}
	}
	return text
}

// deepestIndent keeps nesting from making the text grow faster than the file.
const deepestIndent = 20

func indented(depth int, text string) string {
	return strings.Repeat("  ", min(max(depth, 0), deepestIndent)) + text
}

func (f File) summary() string {
	return fmt.Sprintf("(%d bytes, sha256 %x)", len(f.Data), sha256.Sum256(f.Data))
}

const (
	// A line of text above longestLine bytes is cut into pieces of at least shortestPiece.
	longestLine   = 2000
	shortestPiece = 60
)

func shownLines(file File, result syntax.Result) (lines []syntax.Line, reprinted bool) {
	if result.Extent > syntax.NoLines {
		return result.Lines, true
	}
	return rawLines(file.Data, longestLine)
}

// rawLines splits text into lines, and cuts those above a length after punctuation.
func rawLines(data []byte, longest int) (lines []syntax.Line, cut bool) {
	offset := 0
	for whole := range strings.Lines(string(data)) {
		line := syntax.Line{Text: whole, Offset: offset}
		if text, ended := strings.CutSuffix(whole, "\n"); ended {
			line.Text = strings.TrimSuffix(text, "\r")
		}
		for isLong := len(line.Text) > longest; isLong && len(line.Text) > shortestPiece; cut = true {
			end := shortestPiece + strings.IndexAny(line.Text[shortestPiece:], ",;}>") + 1
			if end == shortestPiece || end == len(line.Text) {
				break
			}
			rest := syntax.Line{Text: line.Text[end:], Offset: line.Offset + end, Continued: true}
			line.Text = line.Text[:end]
			lines, line = append(lines, line), rest
		}
		lines, offset = append(lines, line), offset+len(whole)
	}
	return lines, cut
}

// lineStarts holds the offset of each line of a file.
type lineStarts []int

func lineStartsOf(file File) lineStarts {
	if file.isBinary() {
		return lineStarts{0}
	}
	starts, offset := lineStarts{}, 0
	for line := range bytes.Lines(file.Data) {
		starts, offset = append(starts, offset), offset+len(line)
	}
	return starts
}

// place returns the line and column of an offset, or zeros for syntax.WholeFile.
func (s lineStarts) place(offset int) (line, column int) {
	line = sort.SearchInts(s, offset+1)
	if line == 0 {
		return 0, 0
	}
	return line, offset - s[line-1] + 1
}
