package picture

import (
	"slices"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"batchscope/kafka/format/deadletter"
	"batchscope/kafka/text"
	"batchscope/kafka/traffic/graph"
	"batchscope/kafka/traffic/ledger"
	"batchscope/themes"
	"batchscope/views/kit/widget"
)

// painter draws the items of one frame. Each of its methods returns lines that fill the item's box.
type painter struct {
	*Picture
	lang  text.Language
	graph *graph.Graph
}

func (p painter) draw(it item, selected bool) []themes.Line {
	switch {
	case it.More:
		return p.more(it, selected)
	case it.listed:
		note := noteCells(it.role)
		bar := topicBar(it.name[0], it.box.Width-note-1, selected, true)
		return []themes.Line{append(bar, widget.Space(1), p.notes(it, note)[0])}
	case it.ID.Kind == graph.Topic:
		return p.topic(it, selected)
	default:
		return p.service(it, selected)
	}
}

func (p painter) more(it item, selected bool) []themes.Line {
	words := fitting(it.box.Width-2, p.lang.Tf("+%s more", p.lang.Count(int64(it.count))))
	line := themes.Muted.Line(" " + words + " ")
	if selected {
		line = widget.Select(line, widget.Width(line))
	}
	if it.Side == Upstream {
		return []themes.Line{widget.FitRight(line, it.box.Width)}
	}
	return []themes.Line{line}
}

// topic is a solid bar, with its figures and marks below it.
func (p painter) topic(it item, selected bool) (lines []themes.Line) {
	below := p.shape(p.graph, it).Below
	for row := range it.box.Height - below {
		name := ""
		if row < len(it.name) {
			name = it.name[row]
		}
		lines = append(lines, topicBar(name, it.box.Width, selected, row == 0))
	}
	for _, note := range p.notes(it, it.box.Width)[:below] {
		note.Text = centred(note.Text, it.box.Width)
		lines = append(lines, themes.Line{note})
	}
	return lines
}

// Label names a node in a line of text, in a way that tells a topic from a service.
func Label(id graph.ID) themes.Line {
	if id.Kind == graph.Topic {
		return themes.Line{themes.Topic.Of("▌"), themes.Topic.Of(id.Name)}
	}
	return themes.Strong.Line(id.Name)
}

func topicBar(name string, width int, selected, first bool) themes.Line {
	edge, fill := themes.Topic, themes.TopicFill
	if selected {
		edge, fill = themes.Accent, themes.Badge
	}
	line := themes.Line{edge.Of("▐"), fill.Of(centred(name, width-2)), edge.Of("▌")}
	if selected && first {
		line[0] = fill.Of("›")
	}
	return line
}

// notes returns the two lines that may stand under a topic.
func (p painter) notes(it item, width int) []themes.Span {
	lang, node := p.lang, &p.graph.Nodes[it.node]
	var unread string
	if node.Unread {
		unread = lang.T("no reader")
	}
	rate := total{sum: node.Rate.Value, known: node.Rate.Known}
	first := themes.Plain.Of(fitting(width, rateForms(lang, "", rate)...))
	second := themes.Warn.Of(fitting(width, unread))
	if rate.sum == 0 {
		// Nothing piles up in a topic that nobody writes to.
		first.Role, second.Role = themes.Muted, themes.Muted
	}
	switch it.role {
	case deadletter.DeadLetters:
		return p.deadLetterNotes(node, unread, width)
	case deadletter.Retries:
		word := lang.T("retry")
		first = themes.Warn.Of(fitting(width, append(rateForms(lang, word+" ", rate), word)...))
	default:
	}
	return []themes.Span{first, second}
}

func (p painter) deadLetterNotes(node *graph.Node, unread string, width int) []themes.Span {
	lang, role := p.lang, themes.Muted
	second := []string{unread}
	if held := node.Records; held.Known {
		records, short := lang.Plural(held.Value, "record"), brief(float64(held.Value))
		if node.Markers {
			records, short = "≤"+records, "≤"+short
		}
		second = []string{records, short}
		if node.Unread {
			second = []string{records + ", " + unread, lang.Tf("%s unread", short)}
		}
		if held.Value > 0 {
			role = themes.Bad
		}
	}
	return []themes.Span{role.Of(fitting(width, lang.T("dead letters"))), role.Of(fitting(width, second...))}
}

// service is a box. Its top has its state and its instances, and its foot its lag, or else the rate at which it writes.
func (p painter) service(it item, selected bool) []themes.Line {
	node, inside := &p.graph.Nodes[it.node], it.box.Width-2
	reads := p.index.arrows[it.node][Upstream]
	l := loadOf(p.graph, reads)
	body := make([]themes.Span, it.box.Height-2)
	for row, name := range it.name {
		body[row] = themes.Strong.Of(name)
	}
	foot := lagForms(p.lang, l)
	switch {
	case len(reads) == 0:
		foot = rateForms(p.lang, "", loadOf(p.graph, p.index.arrows[it.node][Downstream]).rate)
	case len(body) > len(it.name):
		rates := slices.Concat(rateForms(p.lang, p.lang.T("reads")+" ", l.rate), rateForms(p.lang, "", l.rate))
		body[len(it.name)] = themes.Plain.Of(fitting(inside-2*p.form.padding, rates...))
	case foot == nil:
		foot = rateForms(p.lang, "", l.rate)
	}

	isBottleneck := p.graph.Bottleneck != nil && p.graph.Bottleneck.Arrow.To == it.ID
	b := borderOf(node, l.status, isBottleneck, selected)
	lines := []themes.Line{b.edge(0, p.state(node, l.status, isBottleneck), inside, 0)}
	for row, span := range body {
		span.Text, span.Selected = centred(span.Text, inside), selected
		line := themes.Line{b.role.Of(b.upDown), span, b.role.Of(b.upDown)}
		if selected && row == 0 {
			line[0] = themes.Badge.Of("›")
		}
		lines = append(lines, line)
	}
	return append(lines, b.edge(1, foot, inside, p.form.padding))
}

// state words the top of a service's box, ever more briefly.
func (p painter) state(node *graph.Node, status ledger.LagStatus, isBottleneck bool) []string {
	if node.Stopped {
		return []string{p.lang.T("stopped")}
	}
	var instances string
	if node.Instances > 0 {
		instances = "×" + brief(float64(node.Instances))
	}
	with := func(word string) string { return strings.TrimSpace(instances + " " + word) }
	switch role := statusRole(status); {
	case role == themes.Bad, role == themes.Warn && status != ledger.LagFallingBehind:
		word := p.lang.T(string(status))
		return []string{with(word), word}
	case isBottleneck:
		return []string{with(p.lang.T("bottleneck")), with("!")}
	default:
		return []string{instances}
	}
}

// border is that of a service's box. corners has those of the top, and then those of the foot.
type border struct {
	corners        [2][2]string
	across, upDown string
	// role is that of the lines, and words that of the text in them.
	role, words themes.Role
}

func borderOf(node *graph.Node, status ledger.LagStatus, isBottleneck, selected bool) border {
	b := border{corners: [2][2]string{{"╭", "╮"}, {"╰", "╯"}}, across: "─", upDown: "│"}
	b.role, b.words = statusRole(status), statusRole(status)
	switch {
	case isBottleneck:
		return border{[2][2]string{{"┏", "┓"}, {"┗", "┛"}}, "━", "┃", themes.Bad, themes.Bad}
	case node.Stopped:
		b.role, b.words = themes.Faint, themes.Warn
	case b.role == themes.Plain:
		b.role = themes.Muted
	}
	if selected {
		b.role = themes.Accent
	}
	return b
}

// edge draws the top or the foot, with the first of the texts that fits.
func (b border) edge(which int, texts []string, inside, padding int) themes.Line {
	words := fitting(inside-2*padding, texts...)
	if words != "" && ansi.StringWidth(words) <= inside-2 {
		words = " " + words + " "
	}
	spare := inside - ansi.StringWidth(words)
	return themes.Line{
		b.role.Of(b.corners[which][0] + strings.Repeat(b.across, spare/2)),
		b.words.Of(words),
		b.role.Of(strings.Repeat(b.across, spare-spare/2) + b.corners[which][1]),
	}
}

func centred(words string, width int) string {
	spare := max(0, width-ansi.StringWidth(words))
	return strings.Repeat(" ", spare/2) + words + strings.Repeat(" ", spare-spare/2)
}
