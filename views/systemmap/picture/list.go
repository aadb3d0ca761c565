package picture

import (
	"slices"

	"github.com/charmbracelet/x/ansi"

	"batchscope/kafka/text"
	"batchscope/kafka/traffic/graph"
	"batchscope/themes"
	"batchscope/views/systemmap/layout"
)

// arrangeList puts the topics without arrows below the rest, in a grid with one line for each topic.
func (p *Picture) arrangeList(e *excerpt, width int) {
	const edges, apart = 2, 2
	if len(e.listed) == 0 {
		return
	}
	var list []item
	cells := moreWidth(e.unlisted)
	for _, node := range e.listed {
		it := p.nodeItem(e.graph, node)
		it.name, it.listed = []string{shortened(it.ID.Name, widestLine)}, true
		it.box.Width = ansi.StringWidth(it.name[0]) + edges + 1 + noteCells(it.role)
		cells = max(cells, it.box.Width)
		list = append(list, it)
	}
	if e.unlisted > 0 {
		list = append(list, item{Item: Item{More: true}, count: e.unlisted, box: layout.Box{Width: moreWidth(e.unlisted)}})
	}
	if p.height > 0 {
		p.listTop = p.height + 1
	}
	// No other part has this number.
	part := len(p.items)
	columns := max(1, (width+apart)/(cells+apart))
	for i, it := range list {
		it.box.X, it.box.Y = i%columns*(cells+apart), p.listTop+1+i/columns
		it.box.Height, it.box.Part = 1, part
		p.items = append(p.items, it)
		p.width, p.height = max(p.width, it.box.Right()), it.box.Bottom()
	}
}

// listHeading is nil if there is no list.
func (p *Picture) listHeading(lang text.Language, g *graph.Graph) themes.Line {
	switch {
	case !slices.ContainsFunc(p.items, func(it item) bool { return it.listed }):
		return nil
	case slices.ContainsFunc(p.items, func(it item) bool { return it.listed && !g.Nodes[it.node].Unread }):
		return themes.Muted.Line(lang.T("Topics without arrows"))
	default:
		return themes.Muted.Line(lang.T("Topics with no reader"))
	}
}
