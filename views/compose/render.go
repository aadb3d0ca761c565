package compose

import (
	"bytes"
	"slices"

	"batchscope/keymap"
	"batchscope/themes"
	"batchscope/views/kit/widget"
)

// Render draws the form beside the other panes, with the recent sends or the details below them.
func (v *view) Render(width, height int) []themes.Line {
	v.catchUp()
	if generation := v.env.Schemas.Generation(); generation != v.schemas {
		v.schemas = generation
		v.trials.Signal()
	}
	below := v.renderBelow(width, height)
	rows := max(widget.BoxRows+1, height-len(below))
	const leastForThreePanes = 140
	formCells := width * 21 / 40
	var others []themes.Line
	switch {
	case v.schemaShown() == nil:
		others = v.renderOutcome(width-formCells, rows)
	case width >= leastForThreePanes:
		formCells = width * 3 / 8
		schemaCells := (width - formCells) / 2
		outcome := v.renderOutcome(width-formCells-schemaCells, rows)
		others = widget.Beside(v.renderSchema(schemaCells, rows), schemaCells, outcome)
	default:
		others = v.renderStacked(width-formCells, rows)
	}
	return append(widget.Beside(v.renderForm(formCells, rows), formCells, others), below...)
}

func (v *view) renderBelow(width, height int) []themes.Line {
	const leastForRecent = 13
	switch {
	case v.showDetails:
		return v.renderDetails(width, height-widget.BoxRows-min(3, height/5))
	case height >= leastForRecent || v.at == recentRow:
		return v.renderRecent(width, max(2, height/5))
	}
	return nil
}

// renderStacked puts the schema above the outcome. Where only one fits, it is the one that the user needs now.
func (v *view) renderStacked(width, height int) []themes.Line {
	const leastSchemaRows = 6
	cells := width - widget.BoxCells
	_, steps := v.outcomeSteps(cells, false)
	outcomeRows := max(height/3, min(len(drawSteps(steps, major, false, cells))+widget.BoxRows, height/2))
	outcomeFirst := v.at != exampleRow && (v.shown() != nil || !v.at.inForm())
	if outcomeFirst {
		outcomeRows = len(drawSteps(steps, minor, false, cells)) + len(v.outcomeButtons()) + widget.BoxRows
	}
	outcomeRows = max(outcomeRows, widget.BoxRows+1)
	switch {
	case height-outcomeRows >= leastSchemaRows:
		schemaRows := max(leastSchemaRows, v.schemaHeight(width, height-outcomeRows))
		return slices.Concat(v.renderSchema(width, schemaRows), v.renderOutcome(width, height-schemaRows))
	case outcomeFirst || v.at != exampleRow && v.trial.err != nil:
		return v.renderOutcome(width, height)
	}
	return v.renderSchema(width, height)
}

// button draws a row that does something when enter is pressed on it, or when it is clicked.
func (v *view) button(r row, words string, action keymap.Action, width int) themes.Line {
	line := themes.Line{widget.Space(1), themes.Accent.Of(" ▸ "), themes.Plain.Of(words)}
	if key := themes.Muted.Line(v.env.Key(action)); widget.Width(line)+widget.Width(key)+2 <= width {
		line = widget.Spread(line, key, width)
	}
	if v.at == r {
		line = widget.Select(line, width)
	}
	return widget.Clickable(line, action, 1)
}

// oneLine puts a space in the place of each run of white space.
func oneLine(data []byte) string { return string(bytes.Join(bytes.Fields(data), []byte(" "))) }
