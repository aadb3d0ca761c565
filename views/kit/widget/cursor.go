package widget

import (
	"batchscope/kafka/text"
	"batchscope/keymap"
	"batchscope/themes"
)

// Cursor is the selected row of a list, and the part of the list that is on screen.
type Cursor struct {
	Index int
	top   int
	// rows is how many were last shown, which is what a page is.
	rows    int
	landing bool
}

// Distance is how far a movement goes in a list of count rows.
func (c *Cursor) Distance(action keymap.Action, count int) int {
	page := max(1, c.rows-1)
	return map[keymap.Action]int{
		keymap.Up: -1, keymap.Down: 1, keymap.PageUp: -page, keymap.PageDown: page, keymap.Top: -count, keymap.Bottom: count,
	}[action]
}

// Move applies a movement.
func (c *Cursor) Move(action keymap.Action, count int) {
	c.Set(c.Index+c.Distance(action, count), count)
}

// Set selects a row, or the nearest that exists.
func (c *Cursor) Set(index, count int) { c.Index = max(0, min(index, count-1)) }

// Keep selects a row that was found again in a changed list. For -1 the selection stays where it was.
func (c *Cursor) Keep(found, count int) {
	if found < 0 {
		found = c.Index
	}
	c.Set(found, count)
}

// Land selects a row that was jumped to, and shows it with a few before it.
func (c *Cursor) Land(index int) { c.Index, c.landing = index, true }

// Shift keeps the same rows selected and in view when rows have been added before them, or removed.
func (c *Cursor) Shift(rows int) { c.Index, c.top = c.Index+rows, c.top+rows }

// Show scrolls as little as keeps the selection among so many rows, and returns their range.
func (c *Cursor) Show(count, rows int) (from, to int) {
	c.rows = max(rows, 0)
	c.Set(c.Index, count)
	if c.landing {
		c.top, c.landing = c.Index-c.rows/3, false
	}
	c.top = max(0, min(max(c.top, c.Index-c.rows+1), c.Index, count-c.rows))
	return c.top, min(count, c.top+c.rows)
}

// Scroller shows a long text a screenful at a time.
type Scroller struct {
	cursor Cursor
	count  int
}

// Move applies a movement.
func (s *Scroller) Move(action keymap.Action) {
	s.cursor.top += s.cursor.Distance(action, s.count)
}

// Render returns the lines in view. If there are more, its last line says where in them these are.
func (s *Scroller) Render(lang text.Language, lines []themes.Line, width, height int) []themes.Line {
	s.count = len(lines)
	if len(lines) <= height || height < 2 {
		s.cursor.top = 0
		return lines
	}
	c := &s.cursor
	c.rows = height - 1
	c.top = max(0, min(c.top, len(lines)-c.rows))
	place := lang.Tf("lines %s of %s", lang.Offsets(int64(c.top+1), int64(c.top+c.rows)), lang.Count(int64(len(lines))))
	shown := Pad(lines[c.top:c.top+c.rows], height)
	shown[c.rows] = Rule(themes.Muted.Line(place), width)
	return shown
}
