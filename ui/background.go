package ui

import (
	"strings"

	tea "github.com/charmbracelet/bubbletea"
	"github.com/charmbracelet/x/ansi"
	"github.com/lucasb-eyer/go-colorful"
)

// backgroundProbe reads the terminal's answer about its background colour. Nothing waits for it, so a
// silent terminal costs no time. Bubble Tea hands the answer over as keys: alt+], its text, then BEL or alt+\.
type backgroundProbe struct {
	reading bool
	answer  string
}

// readBackground reports whether the key was part of the answer.
func (m *model) readBackground(key tea.KeyMsg) bool {
	const opening = "11;rgb"
	probe := &m.probe
	switch name := key.String(); {
	case name == "alt+]":
		*probe = backgroundProbe{reading: true}
	case !probe.reading:
		return false
	case name == "ctrl+g" || name == `alt+\`:
		probe.reading = false
		if colour := ansi.XParseColor(strings.TrimPrefix(probe.answer, "11;")); colour != nil {
			shade, _ := colorful.MakeColor(colour)
			lightness, _, _ := shade.Lab()
			m.options.Terminal.Light = lightness > 0.5
			m.restyle()
		}
	default:
		probe.answer += name
		probe.reading = key.Type == tea.KeyRunes && (strings.HasPrefix(opening, probe.answer) || strings.HasPrefix(probe.answer, opening))
		return probe.reading
	}
	return true
}
