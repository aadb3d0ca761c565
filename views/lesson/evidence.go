package lesson

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"batchscope/demo/lessons"
	"batchscope/kafka/batch"
	"batchscope/kafka/reader"
	"batchscope/kafka/text"
	"batchscope/kafka/traffic/findings"
	"batchscope/themes"
	"batchscope/views/kit/cells"
	"batchscope/views/kit/widget"
	"batchscope/views/words/report"
)

// evidence shows what was read when the step ended, where the picture cannot.
func (p *panel) evidence(width int) (lines []themes.Line) {
	var figures []themes.Line
	for _, item := range p.step().Evidence {
		switch name, compares := strings.CutPrefix(item, lessons.Compare); {
		case compares:
			lines = append(lines, p.comparison(name, width))
		case item == lessons.LogRows:
			lines = append(lines, p.logRows(width)...)
		case item == lessons.LastRecord:
			lines = append(lines, p.lastRecord(width)...)
		case item == lessons.Order:
			lines = append(lines, p.order())
		case item == lessons.Standstills:
			lines = append(lines, p.standstills())
		case item == lessons.Findings:
			lines = append(lines, p.duplicatesFound(width)...)
		default:
			figure := themes.Accent.Line(p.controller.env.Language.T(p.status.Figure(item)))
			figures = append(figures, labelled(p.controller.words(lessons.Label(item))+":", figure))
		}
	}
	return append(lines, pack(figures, width)...)
}

func labelled(label string, value themes.Line) themes.Line {
	return append(themes.Muted.Line(label+" "), value...)
}

// pack sets pieces side by side, on as few lines as hold them.
func pack(pieces []themes.Line, width int) (lines []themes.Line) {
	for _, piece := range pieces {
		if last := len(lines) - 1; last >= 0 && widget.Width(lines[last])+3+widget.Width(piece) < width {
			lines[last] = slices.Concat(lines[last], themes.Muted.Line(" · "), piece)
		} else {
			lines = append(lines, widget.Indent(1, piece)...)
		}
	}
	return lines
}

// comparison draws a figure from before and from now to one scale.
func (p *panel) comparison(name string, width int) themes.Line {
	const labelCells, figureCells = 29, 6
	before, now := p.status.Before(name), p.status.Figure(name)
	was, _ := strconv.ParseFloat(before, 64)
	is, _ := strconv.ParseFloat(now, 64)
	barCells := max(3, min(24, (width-labelCells)/2-figureCells-8))
	side := func(word lessons.Text, figure string, share float64, role themes.Role) themes.Line {
		return slices.Concat(themes.Muted.Line(p.controller.words(word)), widget.FitRight(role.Line(figure), figureCells), themes.Line{widget.Space(1)}, widget.Bar(role, share, barCells))
	}
	most := max(was, is, 1)
	return slices.Concat(cells.Labelled(p.controller.words(lessons.Label(name)), labelCells), side(wordBefore, before, was/most, themes.Plain),
		themes.Line{widget.Space(2)}, side(wordNow, now, is/most, themes.Accent))
}

// bytes shows a key, a value or a header's value.
func (p *panel) bytes(data []byte) themes.Line {
	if data != nil && len(data) == 0 {
		return themes.Muted.Line(p.controller.env.Language.T(report.Empty))
	}
	return cells.Bytes(data, "")
}

func (p *panel) recordParts(key, value []byte, headers []batch.Header) []themes.Line {
	words := p.controller.words
	parts := []themes.Line{labelled(words(wordKey), p.bytes(key)), labelled(words(wordValue), p.bytes(value))}
	for _, header := range headers {
		pair := append(themes.Name.Line(header.Key+"="), p.bytes(header.Value)...)
		parts = append(parts, labelled(words(wordHeader), pair))
	}
	return parts
}

func (p *panel) lastRecord(width int) []themes.Line {
	lang := p.controller.env.Language
	log, words := p.status.Evidence.Log, p.controller.words
	if len(log) == 0 {
		return nil
	}
	row := slices.MaxFunc(log, func(a, b reader.Row) int { return int(a.Timestamp - b.Timestamp) })
	parts := append([]themes.Line{labelled(words(lessons.Label("topic")), themes.Plain.Line(row.Topic))}, p.recordParts(row.Key, row.Value, row.Headers)...)
	if len(row.Headers) == 0 {
		parts = append(parts, themes.Muted.Line(words(noHeaders)))
	}
	return pack(append(parts,
		labelled(words(lessons.Label("partition")), themes.Accent.Line(lang.Count(int64(row.Partition)))),
		labelled(words(wordTimestamp), themes.Accent.Line(text.Clock(time.UnixMilli(row.Timestamp)))),
		labelled(words(lessons.Label("offset")), themes.Accent.Line(lang.Count(row.Offset)))), width)
}

// logRows marks the newest record, which is the student's.
func (p *panel) logRows(width int) []themes.Line {
	lang := p.controller.env.Language
	const most = 3
	log, words := slices.Clone(p.status.Evidence.Log), p.controller.words
	slices.SortStableFunc(log, func(a, b reader.Row) int { return int(a.Timestamp - b.Timestamp) })
	log = log[max(0, len(log)-most):]
	return widget.Table{
		Columns: []widget.Column{
			{}, {Title: words(lessons.Label("partition"))}, {Title: words(lessons.Label("offset")), Right: true}, {Title: words(wordKey), Least: 6},
			{Title: words(wordBytes), Right: true}, {Title: words(wordValue), Least: 12},
		},
		Count: len(log),
		Row: func(index int) widget.Row {
			row, mark, size := log[index], themes.Line(nil), cells.Missing
			if index == len(log)-1 {
				mark = themes.Accent.Line("★")
			}
			if row.Value != nil {
				size = themes.Plain.Line(lang.Count(int64(len(row.Value))))
			}
			offset := themes.Plain.Line(lang.Count(row.Offset))
			return widget.Row{mark, {cells.Partition(row.Partition)}, offset, p.bytes(row.Key), size, p.bytes(row.Value)}
		},
	}.All(width)
}

// order shows the log's numbered values around the first that does not follow its neighbour.
func (p *panel) order() themes.Line {
	const before, after = 3, 7
	var numbers []int
	for _, row := range p.status.Evidence.Log {
		if n, err := strconv.Atoi(string(row.Value)); err == nil {
			numbers = append(numbers, n)
		}
	}
	words := p.controller.words
	line := themes.Muted.Line(" " + words(logReads) + " ")
	broken := 1
	for broken < len(numbers) && numbers[broken] == numbers[broken-1]+1 {
		broken++
	}
	if broken >= len(numbers) {
		shown := strings.Trim(fmt.Sprint(numbers), "[]")
		if len(numbers) > before+after {
			shown = strings.Trim(fmt.Sprint(numbers[:after]), "[]") + " … " + strings.Trim(fmt.Sprint(numbers[len(numbers)-before:]), "[]")
		}
		return append(line, themes.Plain.Of(shown), themes.Good.Of("  ✓ "+words(allInOrder)))
	}
	late := slices.Index(numbers, numbers[broken-1]+1)
	if broken > before {
		line = append(line, themes.Muted.Of("… "))
	}
	for at := max(0, broken-before); at < min(len(numbers), max(broken+before, late+2)); at++ {
		switch {
		case at == broken && late < 0:
			gap := p.controller.env.Language.Offsets(int64(numbers[at-1]+1), int64(numbers[at]-1))
			line = append(line, themes.Bad.Of(fmt.Sprintf("[%s: %s] ", words(missing), gap)))
		case at == late:
			line = append(line, themes.Bad.Of(fmt.Sprintf("[%d ◀ %s] ", numbers[at], words(cameLate))))
			continue
		case late > broken+after && at == broken+before:
			line, at = append(line, themes.Muted.Of("… ")), late-2
			continue
		}
		line = append(line, themes.Plain.Of(fmt.Sprint(numbers[at], " ")))
	}
	return append(line, themes.Muted.Of("…"))
}

func (p *panel) standstills() themes.Line {
	line := themes.Muted.Line(" " + p.controller.words(stoodStill))
	for partition, still := range p.status.Evidence.Standstills {
		time := themes.Warn.Of(p.controller.env.Language.Duration(still))
		if still == 0 {
			time = themes.Good.Of(p.controller.words(keptRunning))
		}
		line = append(line, widget.Space(2), cells.Partition(int32(partition)), widget.Space(1), time)
	}
	return line
}

// duplicatesFound is the proxy's finding as Apps words it.
func (p *panel) duplicatesFound(width int) []themes.Line {
	snapshot := p.controller.env.Source.Snapshot()
	for _, f := range findings.Of(p.controller.env.Language, snapshot, snapshot.Client(p.status.App)) {
		if f.ID == findings.Duplicates {
			evidence := widget.Paragraph(themes.Bad, f.Sign()+" "+string(f.ID)+": "+f.Evidence, width)
			return append(evidence, widget.Paragraph(themes.Good, "→ "+f.Advice, width)...)
		}
	}
	return nil
}
