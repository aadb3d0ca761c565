package snippet

import (
	"slices"
	"strings"
	"unicode/utf8"
)

const columns = 79

// listing is code being written, line by line.
type listing struct {
	strings.Builder
	// step is one level of indentation, and marker begins a comment.
	step, marker string
	depth        int
	imports      []string
}

// add writes lines. A tab at the start of one is a further level, and a line may hold more lines.
func (l *listing) add(lines ...string) {
	for line := range strings.SplitSeq(strings.Join(lines, "\n"), "\n") {
		text := strings.TrimLeft(line, "\t")
		if text != "" {
			l.WriteString(strings.Repeat(l.step, l.depth+len(line)-len(text)) + text)
		}
		l.WriteByte('\n')
	}
}

// open writes lines and indents what follows them, until close.
func (l *listing) open(lines ...string) {
	l.add(lines...)
	l.depth++
}

func (l *listing) close(lines ...string) {
	l.depth--
	if len(lines) > 0 {
		l.add(lines...)
	}
}

// fits reports whether a line would stay within the columns.
func (l *listing) fits(line string) bool {
	indent := strings.ReplaceAll(strings.Repeat(l.step, l.depth), "\t", "    ")
	return len(indent)+utf8.RuneCountInString(line) <= columns
}

// addPair writes two parts on one line if they fit, and otherwise on two.
func (l *listing) addPair(first, second string) {
	if l.fits(first + " " + second) {
		l.add(first + " " + second)
	} else {
		l.add(first, "\t"+second)
	}
}

// comment wraps each note that is not empty.
func (l *listing) comment(notes ...string) {
	for _, note := range notes {
		line := l.marker
		for word := range strings.FieldsSeq(note) {
			if line != l.marker && !l.fits(line+" "+word) {
				l.add(line)
				line = l.marker
			}
			line += " " + word
		}
		if line != l.marker {
			l.add(line)
		}
	}
}

func (l *listing) need(imports ...string) { l.imports = append(l.imports, imports...) }

func (l *listing) needed() []string { return slices.Compact(slices.Sorted(slices.Values(l.imports))) }
