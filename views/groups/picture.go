package groups

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"batchscope/kafka"
	"batchscope/kafka/admin/groups"
	"batchscope/kafka/text"
	"batchscope/kafka/traffic/ledger"
	"batchscope/themes"
	"batchscope/views"
	"batchscope/views/kit/cells"
	"batchscope/views/kit/widget"
	"batchscope/views/words/report"
)

// picture draws who reads what, with a chart of the lag beside it or below it. It takes all of height if there is room for the chart.
func picture(env *views.Env, g groups.Group, width, height int) []themes.Line {
	const besideFrom, readersCells = 150, 96
	history := env.History().Group(g.Name)
	title := "lag"
	if !g.Complete() {
		title = "lag where it is known"
	}
	chart := func(width, height int) []themes.Line {
		return cells.Chart(title, history.LagSeries(), width, height)
	}
	var moves []ledger.Handover
	if rebalances := history.Rebalances; len(rebalances) > 0 {
		moves = rebalances[len(rebalances)-1].Moves
	}
	if width >= besideFrom && height >= cells.LeastChartRows {
		return widget.Beside(readers(g, moves, readersCells, height), readersCells, chart(width-readersCells, height))
	}
	lines := readers(g, moves, width, height)
	if room := height - len(lines); room > cells.LeastChartRows {
		return slices.Concat(lines, []themes.Line{nil}, chart(width, room-1))
	} else if room == cells.LeastChartRows {
		return append(lines, chart(width, room)...)
	}
	return lines
}

func memberOf(l groups.Lag) groups.Member { return *cmp.Or(l.Member, &groups.Member{}) }

func alone(l groups.Lag, member groups.Member) bool {
	return memberOf(l).ID == member.ID && len(l.Others) == 0
}

func sharers(l groups.Lag) string {
	names := l.Member.ClientID
	for _, other := range l.Others {
		names += ", " + other.ClientID
	}
	return names
}

// readers has a row for each partition, gathered by member, and one for each member that has none.
func readers(g groups.Group, moves []ledger.Handover, width, height int) []themes.Line {
	lags := slices.Clone(g.Partitions)
	idle := slices.DeleteFunc(slices.Clone(g.Members), func(m groups.Member) bool { return len(m.Assigned)+len(m.Tasks) > 0 })
	var left []string
	if len(lags)+len(idle) >= height {
		if len(idle) > 0 {
			left, idle = append(left, text.Plural(len(idle), "idle member")), nil
		}
		if room := max(1, height-2); len(lags) > room {
			slices.SortStableFunc(lags, func(a, b groups.Lag) int { return cmp.Compare(b.Unread(), a.Unread()) })
			left, lags = append(left, text.Plural(len(lags)-room, "partition")+" with no more lag than these"), lags[:room]
		}
	}
	slices.SortFunc(lags, func(a, b groups.Lag) int {
		return cmp.Or(cmp.Compare(memberOf(a).ClientID, memberOf(b).ClientID), cmp.Compare(memberOf(a).ID, memberOf(b).ID), a.Compare(b.TopicPartition))
	})
	placeCells, lagCells, span := 0, len("no commit"), int64(20)
	for _, l := range lags {
		placeCells = min(width/5, max(placeCells, widget.Width(themes.Plain.Line(g.Place(l)))))
		lagCells = max(lagCells, len(lagWords(l)))
		// The scale is the same for all, and changes seldom.
		for l.Known() && span < l.Lag() && span < 1<<60 {
			span *= 10
		}
	}
	barCells := max(8, width*3/10)
	var lines []themes.Line
	for i, l := range lags {
		member := memberOf(l)
		above, below := i > 0 && alone(lags[i-1], member), i+1 < len(lags) && alone(lags[i+1], member)
		line := slices.Concat(widget.Fit(themes.Partition(l.Partition).Line(" "+g.Place(l)), placeCells+2), position(l, span, barCells), widget.FitRight(themes.Plain.Line(lagWords(l)), lagCells+1))
		switch {
		case l.Member == nil:
			line = append(line, themes.Warn.Of("      no member"))
		case len(l.Others) > 0:
			line = append(line, themes.Faint.Of(" ───▶ "), themes.Strong.Of(sharers(l)))
		case above:
			line = append(line, themes.Faint.Of(" ─"+widget.Join(true, below, true, false)), widget.Space(3))
		default:
			line = append(line, themes.Faint.Of(" ─"+widget.Join(false, below, true, true)+"─▶ "), themes.Strong.Of(member.ClientID))
		}
		lines = append(lines, append(line, themes.Warn.Of(handover(moves, l.TopicPartition, above))))
	}
	for _, m := range idle {
		lines = append(lines, themes.Line{widget.Space(placeCells + barCells + lagCells + 9), themes.Strong.Of(m.ClientID), themes.Muted.Of("  idle: no partition")})
	}
	if len(left) > 0 {
		lines = append(lines, themes.Muted.Line(" not drawn: "+strings.Join(left, ", and ")))
	}
	passed := "committed"
	if g.Protocol == groups.Share {
		passed = "before the start offset"
	}
	return append(lines, themes.Muted.Line(" each bar is a log's last "+text.Count(span)+" offsets: ▇ "+passed+" ░ not yet"))
}

func lagWords(l groups.Lag) string {
	switch {
	case !l.UnreadKnown():
		return report.NotKnown
	case l.Committed < 0:
		return "no commit"
	}
	return "lag " + text.Count(l.Lag())
}

// position is a commit against the end of the log. Any lag shows.
func position(l groups.Lag, span int64, width int) themes.Line {
	cellsFor := func(offsets int64) int {
		return min(width, int(math.Ceil(float64(max(0, offsets))/float64(span)*float64(width))))
	}
	if !l.UnreadKnown() {
		return themes.Line{widget.Space(width)}
	}
	log := cellsFor(l.End - l.Start)
	unread := min(log, cellsFor(l.End-max(l.Start, l.Committed)))
	return themes.Line{themes.Faint.Of(strings.Repeat("·", width-log)), themes.Partition(l.Partition).Of(strings.Repeat("▇", log-unread)), themes.Warn.Of(strings.Repeat("░", unread))}
}

// handover says where the last rebalance took a partition from, or is "".
func handover(moves []ledger.Handover, tp kafka.TopicPartition, nameless bool) string {
	at, found := slices.BinarySearchFunc(moves, tp, func(h ledger.Handover, tp kafka.TopicPartition) int { return h.Compare(tp) })
	if !found || moves[at].From == "" {
		return ""
	}
	words := fmt.Sprintf("p%d moved from %s", tp.Partition, moves[at].From)
	if nameless {
		return words
	}
	return "  " + words
}
