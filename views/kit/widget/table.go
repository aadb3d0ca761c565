package widget

import (
	"slices"

	"batchscope/themes"
)

// Column is one column of a table.
type Column struct {
	Title string
	Right bool
	// Least makes the column elastic: it is cut, down to this width, before any other is dropped.
	Least int
	// Spare columns are shown only while there is room, the lowest number first.
	Spare int
}

// Row is one cell for each column.
type Row []themes.Line

// Table lays out rows that are asked for only when they are on screen.
type Table struct {
	Columns []Column
	Count   int
	Row     func(index int) Row
	// Passive tables show no selection.
	Passive bool
}

const columnGap = 2

// Render draws the heading and as many rows as fit.
func (t Table) Render(cursor *Cursor, width, height int) []themes.Line {
	if height < 1 {
		return nil
	}
	from, to := cursor.Show(t.Count, height-1)
	rows := []Row{make(Row, len(t.Columns))}
	for i, column := range t.Columns {
		rows[0][i] = themes.Muted.Line(column.Title)
	}
	for index := from; index < to; index++ {
		rows = append(rows, t.Row(index))
	}
	widths := t.widths(rows, width-2)
	lines := make([]themes.Line, len(rows))
	for i, row := range rows {
		lines[i] = t.line(row, widths)
		if i > 0 && !t.Passive {
			lines[i] = cursor.Row(from+i-1, lines[i], width)
		}
	}
	return lines
}

// All draws the heading and every row, with no selection.
func (t Table) All(width int) []themes.Line {
	t.Passive = true
	return t.Render(&Cursor{}, width, t.Count+1)
}

func (t Table) line(row Row, widths []int) themes.Line {
	spans := 0
	for _, cell := range row {
		spans += len(cell) + 2
	}
	line := append(make(themes.Line, 0, spans), Space(1))
	for i, cell := range row {
		if widths[i] == 0 {
			continue
		}
		if len(line) > 1 {
			line = append(line, Space(columnGap))
		}
		// Each cell is cut straight into its place.
		cut, cells := cutInto(line[len(line):], cell, widths[i])
		padAt := len(line) + len(cut)
		if t.Columns[i].Right {
			padAt = len(line)
		}
		line = slices.Insert(append(line, cut...), padAt, Space(widths[i]-cells))
	}
	return line
}

// widths gives each column what it needs, or 0 if it is dropped.
func (t Table) widths(rows []Row, room int) []int {
	needs := make([]int, len(t.Columns))
	for _, row := range rows {
		for i, cell := range row {
			needs[i] = max(needs[i], Width(cell))
		}
	}
	order := make([]int, len(needs))
	for i := range order {
		order[i] = i
	}
	slices.SortStableFunc(order, func(a, b int) int { return t.Columns[a].Spare - t.Columns[b].Spare })
	widths := make([]int, len(needs))
	room += columnGap
	for _, i := range order {
		least := needs[i]
		if column := t.Columns[i]; column.Least > 0 {
			least = min(least, column.Least)
		}
		if least > 0 && (t.Columns[i].Spare == 0 || least+columnGap <= room) {
			widths[i], room = least, room-least-columnGap
		}
	}
	for grew := true; grew; {
		grew = false
		for i := range widths {
			if room > 0 && widths[i] > 0 && widths[i] < needs[i] {
				widths[i], room, grew = widths[i]+1, room-1, true
			}
		}
	}
	return widths
}
