package code

import (
	"bytes"
	"cmp"
	"context"
	"slices"
	"sort"
	"strings"

	"mcpadmit/scoring/code/internal/align"
	"mcpadmit/scoring/code/internal/syntax"
)

const (
	// longestHunk keeps what must be read for one new item short, even in an added file.
	longestHunk  = 80
	contextLines = 3
)

// side is the old or the new file of a comparison. It is zero if there is no such file.
type side struct {
	file      File
	result    syntax.Result
	lines     []syntax.Line
	reprinted bool
}

func (in Inspector) side(ctx context.Context, file *File, atLeast syntax.Extent) (s side, err error) {
	if file == nil {
		return side{}, nil
	}
	s.file = *file
	s.result, err = in.read(ctx, *file, syntax.Options{Reprint: true, AtLeast: atLeast})
	if file.isBinary() || file.isSourceMap() {
		s.lines = []syntax.Line{{Text: file.summary()}}
	} else {
		s.lines, s.reprinted = shownLines(*file, s.result)
	}
	return s, err
}

// comparison is the comparison of two files.
type comparison struct {
	before, after side
	align.Alignment
	// spellings has the new name of each new variable.
	spellings map[int]string
}

func (in Inspector) compareFiles(ctx context.Context, pair filePair, known knownItems) ([]Hunk, error) {
	var c comparison
	var err error
	if c.before, err = in.side(ctx, pair.before, syntax.NoLines); err != nil {
		return nil, err
	}
	if c.after, err = in.side(ctx, pair.after, c.before.result.Extent); err != nil {
		return nil, err
	}
	if c.after.result.Extent > c.before.result.Extent {
		if c.before, err = in.side(ctx, pair.before, c.after.result.Extent); err != nil {
			return nil, err
		}
	}
	c.Alignment = align.Lines(c.before.lines, c.after.lines)
	hunks := c.hunks()
	if len(hunks) == 0 {
		hunks = []Hunk{c.hunk(align.Pair{}, align.Pair{})}
		if pair.before != nil && pair.after != nil && !bytes.Equal(pair.before.Data, pair.after.Data) {
			hunks[0].Notes = append(hunks[0].Notes, "bytes differ, normalised text equal")
		}
	}
	c.attachItems(hunks, known)
	c.locate(hunks, pair)
	return hunks, nil
}

func (c *comparison) hunks() (hunks []Hunk) {
	c.spellings = map[int]string{}
	for _, line := range c.after.lines {
		for _, name := range line.Names {
			c.spellings[name.Variable] = line.Text[name.Start:name.End]
		}
	}
	var from align.Pair
	unchangedFrom := 0
	for _, to := range append(c.Same, align.Pair{Old: len(c.before.lines), New: len(c.after.lines)}) {
		if from != to && len(hunks) > 0 {
			last := &hunks[len(hunks)-1]
			last.After = last.After[:min(len(last.After), from.New-unchangedFrom)]
		}
		for from != to {
			end := align.Pair{Old: min(to.Old, from.Old+longestHunk), New: min(to.New, from.New+longestHunk)}
			hunk := c.hunk(from, end)
			hunk.Before = shown(c.after.lines[max(from.New-contextLines, unchangedFrom):from.New])
			if end == to {
				hunk.After = shown(c.after.lines[to.New:min(to.New+contextLines, len(c.after.lines))])
			}
			hunks, from, unchangedFrom = append(hunks, hunk), end, end.New
		}
		from = align.Pair{Old: to.Old + 1, New: to.New + 1}
	}
	return hunks
}

func shown(lines []syntax.Line) []string {
	texts := make([]string, len(lines))
	for i, line := range lines {
		texts[i] = indented(line.Indent, line.Text)
	}
	return texts
}

func (c *comparison) hunk(from, to align.Pair) Hunk {
	removed, added := c.before.lines[from.Old:to.Old], c.after.lines[from.New:to.New]
	hunk := Hunk{
		Removed: c.respelled(removed), Added: shown(added), OldStart: from.Old + 1, NewStart: from.New + 1,
		Reprinted: c.before.reprinted || c.after.reprinted,
		Before:    []string{}, After: []string{}, Notes: []string{}, Items: []HunkItem{},
	}
	if slices.Equal(hunk.Removed, hunk.Added) {
		hunk.Notes = append(hunk.Notes, c.redirected(removed, added)...)
	}
	return hunk
}

// redirected explains changed lines that look the same.
func (c *comparison) redirected(removed, added []syntax.Line) []string {
	for i, line := range added {
		for j, name := range line.Names[:min(len(line.Names), len(removed[i].Names))] {
			if c.Counterparts[removed[i].Names[j].Variable] != name.Variable {
				return []string{line.Text[name.Start:name.End] + " is now another variable"}
			}
		}
	}
	return nil
}

// respelled shows old lines with the new names of their variables, so that only real changes differ.
func (c *comparison) respelled(removed []syntax.Line) []string {
	texts := make([]string, len(removed))
	for i, line := range removed {
		taken := map[string]bool{}
		for _, name := range line.Names {
			taken[c.spellings[c.Counterparts[name.Variable]]] = true
		}
		var text strings.Builder
		from := 0
		for _, name := range line.Names {
			if name.Fixed {
				continue
			}
			spelling := line.Text[name.Start:name.End]
			// A variable that is gone must not look like one that took its name.
			if taken[spelling] {
				spelling += "_old"
			}
			text.WriteString(line.Text[from:name.Start] + cmp.Or(c.spellings[c.Counterparts[name.Variable]], spelling))
			from = name.End
		}
		texts[i] = indented(line.Indent, text.String()+line.Text[from:])
	}
	return texts
}

// attachItems gives each hunk the items on its added lines, and notes on them.
func (c *comparison) attachItems(hunks []Hunk, known knownItems) {
	// A new item can lie on an unchanged line, as when only an import changed.
	var elsewhere []HunkItem
	placed := map[HunkItem]bool{}
	for _, site := range c.after.result.Sites {
		item := HunkItem{Kind: site.Kind, Value: site.Value, New: known.lacks(c.after.file, site)}
		line := sort.Search(len(c.after.lines), func(i int) bool { return c.after.lines[i].Offset > site.Offset })
		i := sort.Search(len(hunks), func(i int) bool { return hunks[i].NewStart+len(hunks[i].Added) > line })
		if site.Offset == syntax.WholeFile || i == len(hunks) || hunks[i].NewStart > line {
			elsewhere = append(elsewhere, item)
			continue
		}
		placed[item] = true
		hunks[i].note(item)
		item.At = line - hunks[i].NewStart
		if items := hunks[i].Items; len(items) == 0 || items[len(items)-1] != item {
			hunks[i].Items = append(hunks[i].Items, item)
		}
	}
	noted := map[Kind]bool{}
	for _, item := range elsewhere {
		if !item.New || placed[item] || noted[item.Kind] {
			continue
		}
		noted[item.Kind] = true
		for i := range hunks {
			hunks[i].note(item)
			if len(hunks[i].Added) > 0 && item.Value == c.after.file.Path {
				hunks[i].Items = append(hunks[i].Items, item)
			}
		}
	}
}

// newNotes names a new item of each kind that is no call.
var newNotes = map[Kind]string{
	KindEmail: "new address", KindHost: "new host", KindEnv: "new variable", KindSecretPath: "new secret path",
	KindInstallScript: "new install script", KindNative: "new native file", KindUnreadable: "unreadable",
}

// mostNotes keeps a line with thousands of calls from burying its code. Half are kept for new ones.
const mostNotes = 12

func (h *Hunk) note(item HunkItem) {
	h.New = h.New || item.New
	note, isNamed := newNotes[item.Kind]
	switch {
	case !item.New && (isNamed || len(h.Notes) >= mostNotes/2), !isNamed && len(h.Notes) >= mostNotes:
		return
	case !isNamed && item.New:
		note = "new call of " + item.Value
	case !isNamed:
		note = "calls " + item.Value
	}
	if !slices.Contains(h.Notes, note) {
		h.Notes = append(h.Notes, note)
	}
}

// locate says which file and line each hunk is in.
func (c *comparison) locate(hunks []Hunk, pair filePair) {
	located := c.after
	if pair.after == nil {
		located = c.before
	}
	starts := lineStartsOf(located.file)
	for i := range hunks {
		h := &hunks[i]
		h.File, h.isProse = located.file.Path, located.file.isProse()
		start := h.NewStart
		switch {
		case pair.after == nil:
			start, h.Notes = h.OldStart, append(h.Notes, "file removed")
		case pair.before == nil:
			h.Notes = append(h.Notes, "file added")
		case pair.before.Path != h.File:
			h.OldFile, h.Notes = pair.before.Path, append(h.Notes, "renamed")
		}
		if len(located.lines) > 0 {
			h.Line, _ = starts.place(located.lines[min(start, len(located.lines))-1].Offset)
		}
	}
}
