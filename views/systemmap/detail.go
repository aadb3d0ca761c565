package systemmap

import (
	"slices"
	"strings"

	"batchscope/kafka/text"
	"batchscope/kafka/traffic/graph"
	"batchscope/keymap"
	"batchscope/themes"
	"batchscope/views/kit/cells"
	"batchscope/views/kit/widget"
	"batchscope/views/systemmap/picture"
	"batchscope/views/words/maptext"
)

// heading names the selected thing, with the facts that are its own.
func (v *view) heading() themes.Line {
	lang, node := v.env.Language, v.node(v.selected.ID)
	if v.selected.More {
		return cells.Heading(lang.Tf("%s not shown", lang.Count(int64(v.picture.Count(v.selected)))))
	}
	if node.Kind == graph.Topic {
		facts := append([]string{lang.T("topic")}, maptext.Marks(lang, node)...)
		if node.Partitions > 0 {
			facts = append(facts, lang.Plural(int64(node.Partitions), "partition"))
		}
		if node.Records.Known {
			facts = append(facts, lang.Plural(node.Records.Value, "offset"))
		}
		return cells.Heading(node.Name, facts...)
	}
	facts := append([]string{lang.T("service")}, maptext.Marks(lang, node)...)
	if node.Instances > 0 {
		facts = append(facts, lang.Plural(int64(node.Instances), "instance"))
	}
	switch {
	case len(node.Groups) > 1:
		facts = append(facts, lang.Plural(int64(len(node.Groups)), "group"))
	case len(node.Groups) == 1 && node.Groups[0] != node.Name:
		facts = append(facts, lang.Tf("group %s", node.Groups[0]))
	}
	return cells.Heading(node.Name, facts...)
}

// detail lists the selected thing's arrows in words: one on each line, or else those of one kind together.
func (v *view) detail(width, rows int) []themes.Line {
	lang := v.env.Language
	at, found := v.index.Find(v.selected.ID)
	switch {
	case !found:
		return paragraph(themes.Muted, lang.Tf("Press %s to find a topic by its name.", v.env.Key(keymap.Open)), width, rows)
	case v.selected.More:
		prose := lang.Tf("Press %s to list all the arrows of %s.", v.env.Key(keymap.Open), v.selected.ID.Name)
		return paragraph(themes.Muted, prose, width, rows)
	}
	arrows := v.index.Arrows(at)
	if len(arrows) == 0 {
		return paragraph(themes.Muted, lang.T("No arrow to it or from it is known."), width, rows)
	}
	if len(arrows) <= rows {
		return v.eachArrow(arrows, width, rows)
	}
	lines := aligned(v.arrowsByKind(arrows), width)
	if len(lines) > rows && rows > 0 {
		more := lang.Tf("Press %s to list all its arrows.", v.env.Key(keymap.Next))
		return append(lines[:rows-1], themes.Muted.Line(" … "+more))
	}
	return lines[:min(len(lines), rows)]
}

// eachArrow says how each arrow is known as fully as there is room for: beside its figures, below them, or in a word.
func (v *view) eachArrow(arrows []int, width, rows int) []themes.Line {
	lang := v.env.Language
	var list []widget.Row
	for _, index := range arrows {
		list = append(list, v.arrowInWords(&v.graph.Arrows[index]))
	}
	var beside, below, brief []themes.Line
	fits := true
	for i, line := range aligned(list, width-wayCells) {
		arrow := v.graph.Arrows[arrows[i]]
		source := maptext.HowKnown(lang, arrow)
		beside = append(beside, slices.Concat(line, themes.Muted.Line("  "+source)))
		below = append(below, line)
		below = append(below, widget.Indent(2, widget.Paragraph(themes.Muted, source, width-2)...)...)
		brief = append(brief, slices.Concat(line, themes.Muted.Line("  "+picture.Way(lang, arrow.KnownBy))))
		fits = fits && widget.Width(beside[i]) < width
	}
	switch {
	case fits:
		return beside
	case len(below) <= rows:
		return below
	default:
		return brief
	}
}

const wayCells = len("  inferred")

// aligned sets rows in columns: a verb, names, a rate, and a lag or a way.
func aligned(list []widget.Row, width int) []themes.Line {
	return widget.Table{
		Columns: []widget.Column{{}, {Least: 10}, {Right: true, Spare: 2}, {Spare: 1}},
		Count:   len(list),
		Row:     func(index int) widget.Row { return list[index] },
	}.All(width)[1:]
}

// relation gives an arrow's other end, and what the selected node has to do with it.
func (v *view) relation(arrow *graph.Arrow) (verb string, other graph.ID) {
	lang, leaves := v.env.Language, arrow.From == v.selected.ID
	switch between := arrow.From.Kind == arrow.To.Kind; {
	case between && leaves:
		return lang.T("feeds"), arrow.To
	case between:
		return lang.T("is fed by"), arrow.From
	case leaves && arrow.From.Kind == graph.Service:
		return lang.T("writes to"), arrow.To
	case leaves:
		return lang.T("is read by"), arrow.To
	case arrow.From.Kind == graph.Service:
		return lang.T("is written by"), arrow.From
	default:
		return lang.T("reads"), arrow.From
	}
}

func (v *view) arrowInWords(arrow *graph.Arrow) widget.Row {
	lang := v.env.Language
	verb, other := v.relation(arrow)
	rate := themes.Plain.Line(maptext.Rate(lang, arrow.Rate, arrow.InOffsets))
	var lag themes.Line
	if arrow.Lag.Known {
		lag = themes.Plain.Line(lang.T("lag") + " " + lang.Count(arrow.Lag.Value))
		if arrow.Verdict.Status != "" {
			lag = slices.Concat(lag, themes.Plain.Line(", "), verdict(lang, arrow))
		}
	}
	return widget.Row{themes.Muted.Line(verb), themes.Strong.Line(other.Name), rate, lag}
}

// arrowsByKind has a row for the arrows that go the same way and are known in the same way.
func (v *view) arrowsByKind(arrows []int) (list []widget.Row) {
	type kind struct {
		verb    string
		knownBy graph.KnownBy
	}
	lang := v.env.Language
	var kinds []kind
	names := map[kind][]string{}
	for _, index := range arrows {
		verb, other := v.relation(&v.graph.Arrows[index])
		k := kind{verb, v.graph.Arrows[index].KnownBy}
		if names[k] == nil {
			kinds = append(kinds, k)
		}
		names[k] = append(names[k], other.Name)
	}
	for _, k := range kinds {
		way := themes.Muted.Line(picture.Way(lang, k.knownBy))
		list = append(list, widget.Row{themes.Muted.Line(k.verb), themes.Strong.Line(some(lang, names[k])), nil, way})
	}
	return list
}

// some names the first few, and counts the rest.
func some(lang text.Language, names []string) string {
	const named = 3
	if len(names) <= named {
		return strings.Join(names, ", ")
	}
	return lang.Tf("%s and %s more", strings.Join(names[:named-1], ", "), lang.Count(int64(len(names)-named+1)))
}
