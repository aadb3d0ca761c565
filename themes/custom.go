package themes

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
)

// Set is the themes that can be chosen. The zero Set has the built-in ones.
type Set struct {
	own map[string]palette
}

// Names lists the themes.
func (s Set) Names() []string {
	return append([]string{Auto, Dark, Light, HighContrast}, slices.Sorted(maps.Keys(s.own))...)
}

func (s Set) palette(name string) (palette, bool) {
	if colours, own := s.own[name]; own {
		return colours, true
	}
	colours, builtIn := palettes[name]
	return colours, builtIn
}

// Define sets one colour of the user's own theme. The role base copies a built-in theme, and so must come first.
func (s *Set) Define(theme, role string, values []string) (err error) {
	if slices.Contains(Set{}.Names(), theme) {
		return fmt.Errorf("%s is a built-in theme: choose another name, and give it base = %q", theme, theme)
	}
	p, begun := s.own[theme]
	if !begun {
		p = palettes[Dark]
	}
	value := strings.Join(values, ",")
	roles := map[string]*string{
		"background": &p.background, "selection": &p.selection, "text": &p.text, "muted": &p.muted, "faint": &p.faint, "accent": &p.accent,
		"good": &p.good, "warn": &p.warn, "bad": &p.bad, "name": &p.name, "string": &p.quoted, "number": &p.number,
	}
	switch {
	case role == "base":
		p, begun = palettes[value]
		if !begun {
			err = fmt.Errorf("base is %s, %s or %s", Dark, Light, HighContrast)
		}
	case role == "partitions" && len(values) > 0 && len(values) <= partitionColours:
		for i := 0; i < partitionColours && err == nil; i++ {
			p.partitions[i], err = Colour(values[i%len(values)])
		}
	case role == "partitions":
		err = fmt.Errorf("partitions is a list of 1 to %d colours", partitionColours)
	case roles[role] == nil:
		err = fmt.Errorf("a theme has no %q: it takes base, partitions, %s", role, strings.Join(slices.Sorted(maps.Keys(roles)), ", "))
	default:
		*roles[role], err = Colour(value)
	}
	if s.own == nil {
		s.own = map[string]palette{}
	}
	s.own[theme] = p
	return err
}

var hexColour = regexp.MustCompile(`^#([[:xdigit:]]{3}){1,2}$`)

var namedColours = map[string]string{
	"red": "#e5484d", "orange": "#f76b15", "yellow": "#d6a100", "green": "#30a46c", "cyan": "#05a2c2", "blue": "#3e83f8", "magenta": "#d6409f",
	"black": "#000000", "grey": "#8b8d98", "white": "#ffffff",
}

// Colour reads a colour's name, or #rrggbb.
func Colour(value string) (string, error) {
	if colour := cmp.Or(namedColours[strings.ToLower(value)], hexColour.FindString(value)); colour != "" {
		return colour, nil
	}
	return "", fmt.Errorf("%q is not a colour: write #rrggbb, or one of %s", value, strings.Join(slices.Sorted(maps.Keys(namedColours)), ", "))
}
