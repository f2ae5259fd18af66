package ui

import (
	"io"
	"os"
	"strconv"
	"strings"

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
	// Selected is the cursor's row in the pane that has the focus, and Banner an alarm across a row.
	Selected
	Banner
	// Token stands for a hidden character.
	Token
	// The roles of a hit in the text: the selected one, an open or confirmed one, a lesser one, a dismissed one.
	HitSelected
	HitGrave
	HitMild
	HitSettled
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
	renderer.SetColorProfile(termenv.ANSI256)
	plain := renderer.NewStyle()
	bold := plain.Bold(true)
	ink := func(style lipgloss.Style, colour string) lipgloss.Style {
		if theme.Colourless {
			return style
		}
		return style.Foreground(lipgloss.Color(colour))
	}
	badge := func(text, background string, without lipgloss.Style) lipgloss.Style {
		if theme.Colourless {
			return without
		}
		return ink(plain, text).Background(lipgloss.Color(background))
	}
	for role, style := range map[Role]lipgloss.Style{
		Faint: plain.Faint(true), Strong: bold, Accent: ink(plain, accent), Heading: ink(bold, accent),
		Good: ink(plain, "2"), Warn: ink(plain, warn), Bad: ink(bold, "9"), Literal: ink(plain, literal),
		Selected: badge("15", "4", plain.Reverse(true)).Bold(true), Banner: badge("15", "1", plain.Reverse(true)).Bold(true),
		Token:       badge("15", "5", plain.Reverse(true)).Bold(true),
		HitSelected: badge("0", "11", plain.Reverse(true)).Bold(true), HitGrave: badge("15", "1", bold),
		HitMild: ink(plain.Underline(true), warn), HitSettled: plain.Underline(true), Match: badge("0", "14", plain.Reverse(true)),
		Added: badge("0", "10", bold), Removed: badge("0", "9", bold), Caret: plain.Reverse(true),
	} {
		// Styling each span anew would cost more than all the rest of a redraw.
		theme.open[role], _, _ = strings.Cut(style.Render("x"), "x")
	}
	return theme, nil
}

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
