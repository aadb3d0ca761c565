package themes

import (
	"io"
	"strings"

	"github.com/charmbracelet/lipgloss"
	"github.com/muesli/termenv"
)

// Bubble Tea's init asks the terminal for its background and waits five seconds on a silent
// one, unless this is set first. Packages start in order of import path, and ours sorts first.
func init() { lipgloss.SetHasDarkBackground(true) }

// The themes, by the names that users give them.
const (
	Auto         = "auto"
	Dark         = "dark"
	Light        = "light"
	HighContrast = "high-contrast"
)

type palette struct {
	background, selection string
	text, muted, faint    string
	accent, good          string
	warn, bad             string
	name, quoted, number  string
	cluster               string
	partitions            [partitionColours]string
}

var palettes = map[string]palette{
	Dark: {
		background: "#16181d", selection: "#2f3646", text: "#dcdfe4", muted: "#99a1b1", faint: "#4b5263",
		accent: "#61afef", good: "#8fce7a", warn: "#e9c46a", bad: "#f47c7c", name: "#7fb8f0", quoted: "#a6d189", number: "#e5a76b",
		partitions: [...]string{"#5fd0d8", "#d79bf0", "#f2a65e", "#8aa9ff", "#f590bd", "#b9d46a"},
	},
	Light: {
		background: "#ffffff", selection: "#dce6f7", text: "#1f2328", muted: "#59636e", faint: "#afb8c1",
		accent: "#0550ae", good: "#116329", warn: "#845400", bad: "#b3121f", name: "#0550ae", quoted: "#116329", number: "#953800",
		partitions: [...]string{"#00696f", "#7a31b8", "#a34a00", "#2d4fd1", "#ad1f6b", "#556b00"},
	},
	HighContrast: {
		background: "#000000", selection: "#00308f", text: "#ffffff", muted: "#dadada", faint: "#8a8a8a",
		accent: "#5fffff", good: "#5fff5f", warn: "#ffff00", bad: "#ff9d9d", name: "#5fffff", quoted: "#afffaf", number: "#ffd75f",
		partitions: [...]string{"#5fffff", "#ffafff", "#ffd75f", "#afd7ff", "#ffc0cb", "#d7ff5f"},
	},
}

// Terminal is what is known of the terminal.
type Terminal struct {
	// Profile is Ascii under NO_COLOR, which leaves only bold and reverse video.
	Profile termenv.Profile
	Light   bool
}

// Theme holds each role's escape codes, prepared, since styling text anew for each frame is slow.
type Theme struct {
	// Opaque means that it paints the background, so lines must be padded to the edge.
	Opaque bool
	// reverses means that a selected row is in reverse video, since sixteen colours hold no shade for it.
	reverses bool
	codes    [roleCount][2]struct{ open, close string }
}

// New prepares a theme. Auto suits the terminal's own background; the others paint theirs.
// cluster is the colour of the Cluster role, or "".
func (s Set) New(name string, terminal Terminal, cluster string) *Theme {
	colourless := terminal.Profile == termenv.Ascii
	theme := &Theme{Opaque: name != Auto && !colourless, reverses: terminal.Profile >= termenv.ANSI}
	colours, named := s.palette(name)
	if !named {
		colours = palettes[Dark]
		if terminal.Light {
			colours = palettes[Light]
		}
	}
	colours.cluster = cluster
	renderer := lipgloss.NewRenderer(io.Discard)
	// Under Ascii Lip Gloss drops bold and reverse too.
	renderer.SetColorProfile(min(terminal.Profile, termenv.ANSI))
	for role := range roleCount {
		for selected := range 2 {
			style := renderer.NewStyle().Bold(role == Strong || role == Badge || role == Cluster || colourless && (role == Bad || role == Accent))
			reversed := selected == 1 && theme.reverses
			if !colourless {
				style = colours.paint(style, role, theme.Opaque, selected == 1 && !reversed)
			}
			filled := role == Caret || role == Badge || role == TopicFill || role == Cluster && cluster != ""
			style = style.Reverse(reversed != filled)
			codes := &theme.codes[role][selected]
			codes.open, codes.close, _ = strings.Cut(style.Render("x"), "x")
		}
	}
	return theme
}

func (p palette) paint(style lipgloss.Style, role Role, opaque, shaded bool) lipgloss.Style {
	colour := map[Role]string{
		Muted: p.muted, Faint: p.faint, Accent: p.accent, Badge: p.accent, Good: p.good, Warn: p.warn, Bad: p.bad,
		Name: p.name, Text: p.quoted, Number: p.number, Cluster: p.cluster,
		Topic: p.partitions[1], TopicFill: p.partitions[1],
	}[role]
	switch {
	case role >= firstPartition:
		colour = p.partitions[role-firstPartition]
	case colour == "" && (opaque || shaded):
		colour = p.text
	}
	if colour != "" {
		style = style.Foreground(lipgloss.Color(colour))
	}
	if shaded {
		return style.Background(lipgloss.Color(p.selection))
	}
	if opaque {
		return style.Background(lipgloss.Color(p.background))
	}
	return style
}

// Write writes a span whose text is already safe.
func (t *Theme) Write(out *strings.Builder, span Span) {
	codes := t.codes[span.Role][0]
	// In reverse video a full bar would look empty, and a rising trend falling.
	if span.Selected && (!t.reverses || !span.Chart) {
		codes = t.codes[span.Role][1]
	}
	out.WriteString(codes.open)
	out.WriteString(span.Text)
	out.WriteString(codes.close)
}
