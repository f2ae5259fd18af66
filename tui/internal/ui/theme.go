package ui

import (
	"io"
	"os"
	"strconv"
	"strings"
	"sync"

	"github.com/charmbracelet/lipgloss"
	"github.com/muesli/termenv"

	"mcpadmit/records"
)

// Role is what a piece of text is for. The theme decides how that looks.
type Role uint8

// The roles.
const (
	Plain Role = iota
	Faint
	Strong
	Accent
	Heading
	Good
	Warn
	Bad
	Literal
	Keyword
	Comment
	// Selected is the cursor's row in the pane that has the focus, and Banner an alarm across a row.
	Selected
	Banner
	// Token stands for a hidden character, and markedToken for one in the selected hit or a change.
	Token
	markedToken
	// The roles of a hit in the text: the selected one, an open or confirmed one, a lesser one, a dismissed one.
	HitSelected
	HitGrave
	HitMild
	HitSettled
	// ReadFirst is a sentence that the ranker puts before the rest.
	ReadFirst
	Match
	Added
	Removed
	Caret
	roleCount
)

// Theme draws lines.
type Theme struct {
	// Colourless is set when every state must also show in characters.
	Colourless bool
	open       [roleCount]string
}

// NewTheme makes the theme "light", "dark" or "auto". The terminal is never asked for its
// colours, because some never answer: auto reads $COLORFGBG, and otherwise uses palette colours
// that read on either background. NO_COLOR leaves only bold, faint, reverse and underline.
func NewTheme(name string) (Theme, error) {
	if name == "" {
		name = os.Getenv("MCPADMIT_THEME")
	}
	if name == "" || name == "auto" {
		name = backgroundFromEnvironment()
	}
	accent, warn, literal := "12", "3", "6"
	switch name {
	case "auto":
	case "dark":
		accent, warn, literal = "14", "11", "12"
	case "light":
		accent, warn, literal = "4", "130", "6"
	default:
		return Theme{}, records.Invalidf("%q is not a theme; use auto, light or dark", name)
	}
	theme := Theme{Colourless: os.Getenv("NO_COLOR") != ""}
	renderer := lipgloss.NewRenderer(io.Discard)
	if renderer.SetColorProfile(termenv.ANSI256); os.Getenv("TERM") == "linux" {
		renderer.SetColorProfile(termenv.ANSI)
	}
	plain := renderer.NewStyle()
	bold := plain.Bold(true)
	ink := func(style lipgloss.Style, colour string) lipgloss.Style {
		if theme.Colourless {
			return style
		}
		return style.Foreground(lipgloss.Color(colour))
	}
	// A badge fixes both of its colours, because no palette promises contrast between two of its own.
	badge := func(text, background string, without lipgloss.Style) lipgloss.Style {
		if theme.Colourless {
			return without
		}
		return ink(bold, text).Background(lipgloss.Color(background))
	}
	reversed := bold.Reverse(true)
	for role, style := range map[Role]lipgloss.Style{
		Faint: plain.Faint(true), Strong: bold, Accent: ink(plain, accent), Heading: ink(bold, accent),
		Good: ink(plain, "2"), Warn: ink(plain, warn), Bad: ink(bold, "9"), Literal: ink(plain, literal),
		Keyword: ink(plain, "5"), Comment: ink(plain, "244"),
		Selected: badge("231", "25", reversed), Banner: badge("231", "124", reversed), Caret: reversed,
		Token: badge("231", "91", reversed), markedToken: badge("231", "163", reversed), Match: badge("16", "116", reversed),
		HitSelected: badge("16", "220", reversed), HitGrave: badge("231", "124", bold),
		HitMild: ink(plain.Underline(true), warn), HitSettled: plain.Underline(true),
		ReadFirst: ink(plain.Underline(true), accent),
		Added:     badge("231", "28", bold), Removed: badge("231", "95", bold),
	} {
		// Styling each span anew would cost more than all the rest of a redraw.
		theme.open[role], _, _ = strings.Cut(style.Render("x"), "x")
	}
	return theme, nil
}

// AutoTheme is the theme "auto".
var AutoTheme = sync.OnceValue(func() Theme {
	theme, _ := NewTheme("auto") // Only an unknown name fails.
	return theme
})

// Parameters is a role's style as SGR parameters.
func (t Theme) Parameters(role Role) string { return strings.Trim(t.open[role], "\x1b[m") }

func backgroundFromEnvironment() string {
	colours := os.Getenv("COLORFGBG")
	switch background, err := strconv.Atoi(colours[strings.LastIndexByte(colours, ';')+1:]); {
	case err != nil:
		return "auto"
	case background == 7 || background > 8:
		return "light"
	}
	return "dark"
}

// Render turns rows into terminal output.
func (t Theme) Render(rows []Line) string {
	var out strings.Builder
	for i, row := range rows {
		if i > 0 {
			out.WriteByte('\n')
		}
		for _, s := range row {
			if s.hidden && s.role != Token {
				s.role = markedToken
			}
			out.WriteString(t.open[s.role])
			out.WriteString(s.text)
			if t.open[s.role] != "" {
				out.WriteString(ansiReset)
			}
		}
	}
	return out.String()
}

const ansiReset = "\x1b[0m"
