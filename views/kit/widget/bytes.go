package widget

import (
	"bytes"
	"encoding/json"
	"fmt"
	"strings"

	"batchscope/themes"
)

// Hex lays bytes out with their positions and their ASCII.
func Hex(data []byte, width int) []themes.Line {
	const positionCells = 8
	perLine := max(8, min(32, (width-positionCells-1)/4/8*8))
	var lines []themes.Line
	for at := 0; at < len(data); at += perLine {
		row := data[at:min(at+perLine, len(data))]
		ascii := bytes.Clone(row)
		for i, b := range ascii {
			if b < ' ' || b > '~' {
				ascii[i] = '.'
			}
		}
		lines = append(lines, themes.Line{
			themes.Muted.Of(fmt.Sprintf("%06x  ", at)), themes.Plain.Of(fmt.Sprintf("%-*s ", perLine*3, fmt.Sprintf("% x", row))), themes.Text.Of(string(ascii)),
		})
	}
	return lines
}

// TextLines lays text out by its own lines.
func TextLines(data string, width int) []themes.Line {
	var lines []themes.Line
	for row := range strings.SplitSeq(data, "\n") {
		lines = append(lines, Fold(themes.Plain.Line(row), width)...)
	}
	return lines
}

// JSON indents and colours valid JSON. It never decodes it, so digits and key order stay as stored.
func JSON(data []byte, width int) []themes.Line {
	indented, err := IndentJSON(data)
	if err != nil {
		return Fold(ColourJSON(string(data)), width)
	}
	var lines []themes.Line
	for row := range strings.SplitSeq(string(indented), "\n") {
		lines = append(lines, Fold(ColourJSON(row), width)...)
	}
	return lines
}

// IndentJSON changes only the space between tokens.
func IndentJSON(data []byte) ([]byte, error) {
	// Indenting multiplies the size by the depth, which a hostile value can make thousands.
	const deepest = 64
	if nesting(data) > deepest {
		return nil, fmt.Errorf("it is nested more than %d deep", deepest)
	}
	var indented bytes.Buffer
	err := json.Indent(&indented, bytes.TrimSpace(data), "", "  ")
	return indented.Bytes(), err
}

func nesting(data []byte) (deepest int) {
	depth := 0
	for _, span := range ColourJSON(string(data)) {
		if span.Role == themes.Muted {
			for _, mark := range span.Text {
				switch mark {
				case '{', '[':
					depth++
					deepest = max(deepest, depth)
				case '}', ']':
					depth--
				}
			}
		}
	}
	return deepest
}

// ColourJSON colours a line of JSON, which may be cut short.
func ColourJSON(row string) themes.Line {
	const punctuation = "{}[],: \t\r\n"
	line := make(themes.Line, 0, 2*(strings.Count(row, ",")+strings.Count(row, ":"))+3)
	for row != "" {
		role, end := themes.Muted, len(row)-len(strings.TrimLeft(row, punctuation))
		switch {
		case end > 0:
		case row[0] == '"':
			role, end = themes.Text, stringEnd(row)
			if strings.HasPrefix(strings.TrimLeft(row[end:], " "), ":") {
				role = themes.Name
			}
		default:
			role, end = themes.Number, strings.IndexAny(row, punctuation+`"`)
			if end < 0 {
				end = len(row)
			}
		}
		line, row = append(line, role.Of(row[:end])), row[end:]
	}
	return line
}

func stringEnd(row string) int {
	for at := 1; at < len(row); at++ {
		switch row[at] {
		case '\\':
			at++
		case '"':
			return at + 1
		}
	}
	return len(row)
}
