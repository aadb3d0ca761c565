package flow

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"batchscope/kafka"
	"batchscope/kafka/batch"
	"batchscope/kafka/groups"
	"batchscope/kafka/produce"
	"batchscope/themes"
	"batchscope/ui/parts"
	"batchscope/ui/text"
	"batchscope/ui/widget"
)

// An answer comes within a frame or two, so it is shown for a while after.
const afterglow = 400 * time.Millisecond

func (v *view) reorder(snapshot produce.Snapshot) {
	const holdStill = 5 * time.Second
	if len(v.survey.Value.Topics) == 0 {
		return
	}
	topic := v.survey.Value.Topics[0]
	if len(v.order) == len(topic.Partitions) && time.Since(v.orderedAt) < holdStill {
		return
	}
	busy := make([]float64, len(topic.Partitions))
	v.order, v.orderedAt = nil, time.Now()
	for i, p := range topic.Partitions {
		lane := snapshot.Lanes[topic.At(p.ID)]
		busy[i] = float64(lane.Waiting + lane.Flying + lane.Retrying)
		// The whole history changes less from one look to the next than the present rate does.
		for _, rate := range v.env.Session.Rates.Partition(topic.At(p.ID)).History {
			busy[i] += rate
		}
		v.order = append(v.order, int32(i))
	}
	slices.SortStableFunc(v.order, func(a, b int32) int { return cmp.Compare(busy[b], busy[a]) })
}

func (v *view) lanes(f frame, width, height int) []themes.Line {
	topic := f.survey.Topics[0]
	shown := topic.Partitions
	var foot []themes.Line
	if len(shown) >= height {
		shown = nil
		for _, index := range v.order {
			if int(index) < len(topic.Partitions) && len(shown) < height-2 {
				shown = append(shown, topic.Partitions[index])
			}
		}
		foot = []themes.Line{themes.Muted.Line(fmt.Sprintf(" the %d lately busiest of %s", len(shown), text.Plural(topic.Count(), "partition")))}
	}
	barCells, wireCells := max(6, min(30, width/10)), max(13, min(31, width/6))
	columns := []widget.Column{{}, {Title: "accumulator"}, {Title: "in flight"}, {Title: "leader"}, {Title: "log end", Right: true}, {Title: "rate/s", Right: true, Spare: 2}}
	const groupCells, laneCells = 18, 42
	readers := f.groups[:min(len(f.groups), max(1, (width-laneCells-barCells-wireCells)/groupCells))]
	lagCells := make([]int, len(readers))
	for i, g := range readers {
		columns = append(columns, widget.Column{Title: g.Name, Least: 12})
		for _, p := range shown {
			place, _ := g.In(topic.At(p.ID))
			lagCells[i] = max(lagCells[i], len("lag 999"), widget.Width(lag(place)))
		}
	}
	if more := len(f.groups) - len(readers); more > 0 {
		columns = append(columns, widget.Column{Title: "+" + text.Count(more)})
	} else if len(f.groups) == 0 && !v.groups.At.IsZero() {
		columns = append(columns, widget.Column{Title: "no group reads it", Spare: 1})
	}
	return append(widget.Table{Columns: columns, Count: len(shown), Row: func(index int) widget.Row {
		p := shown[index]
		tp := topic.At(p.ID)
		lane, end, rate := f.producer.Lanes[tp], parts.Missing, parts.Rate(v.env.Session.Rates.Partition(tp))
		if bounds := f.survey.Bounds[tp]; bounds.Err == nil {
			end = parts.Count(f.logEnd(tp))
		}
		if v.paused {
			rate = parts.Missing
		}
		row := widget.Row{{parts.Partition(p.ID)}, accumulator(f.producer, lane, p.ID, barCells), inFlight(f.producer.At, lane, p.ID, wireCells), parts.Broker(p.Leader), end, rate}
		for i, g := range readers {
			place, _ := g.In(tp)
			row = append(row, reader(place, lagCells[i], width < 96 || len(readers) > 1))
		}
		return row
	}}.All(width), foot...)
}

// logEnd is the furthest that any source has seen. They are read at different moments, and one would trail another.
func (f frame) logEnd(tp kafka.TopicPartition) int64 {
	end := f.survey.Bounds[tp].End
	for _, g := range f.groups {
		place, _ := g.In(tp)
		end = max(end, place.End)
	}
	if last := f.producer.Lanes[tp].Last; last != nil && last.Outcome == produce.Stored && f.producer.At.Sub(last.Attempts[0].Sent) < time.Second {
		end = max(end, last.Offset+int64(last.Records))
	}
	return end
}

// accumulator draws how much of batch.size the waiting records fill.
func accumulator(s produce.Snapshot, lane produce.Lane, partition int32, barCells int) themes.Line {
	const labelCells = 15
	share, label := 0.0, ""
	if lane.Waiting > 0 {
		share = float64(batch.HeaderSize+lane.WaitingBytes) / float64(max(1, s.Config.BatchSize))
		label = fmt.Sprintf(" %s rec %.1f s", text.Count(lane.Waiting), s.At.Sub(lane.Since).Seconds())
	}
	return append(widget.Bar(themes.Partition(partition), share, barCells), widget.Fit(themes.Plain.Line(label), labelCells)...)
}

func inFlight(now time.Time, lane produce.Lane, partition int32, cells int) themes.Line {
	arrow := func(role themes.Role, tail, label, head string) themes.Line {
		room := max(0, cells-widget.Width(themes.Plain.Line(tail+label+head)))
		return role.Line(tail + strings.Repeat("─", room/2) + label + strings.Repeat("─", room-room/2) + head)
	}
	switch last := lane.Last; {
	case lane.Requests > 1:
		return arrow(themes.Partition(partition), "", fmt.Sprintf("[%d in %d]", lane.Flying, lane.Requests), "▶")
	case lane.Requests == 1:
		return arrow(themes.Partition(partition), "", fmt.Sprintf("[ %d ]", lane.Flying), "▶")
	case lane.Retrying > 0:
		return arrow(themes.Warn, "", fmt.Sprintf(" retry %d ", lane.Retrying), "✗")
	case last == nil || now.Sub(last.Attempts[len(last.Attempts)-1].Ended) > afterglow:
		return themes.Faint.Line(strings.Repeat("·", cells))
	case last.Err != nil:
		return arrow(themes.Bad, "", " "+last.Outcome.String()+" ", "✗")
	case last.Acks == "0":
		return arrow(themes.Muted, "", " no ack ", "▶")
	default:
		return arrow(themes.Good, "◀", " ack ", "")
	}
}

func lag(place groups.Lag) themes.Line {
	switch {
	case place.Known():
		return themes.Plain.Line("lag " + text.Count(place.Lag()))
	case place.Err != nil:
		return parts.Missing
	}
	return themes.Muted.Line("no commit")
}

// reader is a group's lag and the member that has the partition. Where it is cramped, the name gives way to the figure.
func reader(place groups.Lag, lagCells int, cramped bool) themes.Line {
	const crampedCells, leastKept = 16, 2
	kept := crampedCells - lagCells - widget.Width(themes.Plain.Line(" …"))
	if place.Member == nil || cramped && kept < leastKept {
		return lag(place)
	}
	// The names of a group's members mostly differ at the end.
	member := place.Member.ClientID
	if letters := []rune(member); cramped && len(letters) > kept+1 {
		member = "…" + string(letters[len(letters)-kept:])
	}
	return append(widget.Fit(lag(place), lagCells), themes.Muted.Of(" "+member))
}
