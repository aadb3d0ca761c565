package topics

import (
	"batchscope/kafka"
	"batchscope/kafka/text"
	"batchscope/kafka/traffic/ledger"
	"batchscope/themes"
	"batchscope/views/kit/cells"
	"batchscope/views/kit/widget"
)

// row is a topic with its partitions summed up.
type row struct {
	kafka.Topic
	offsets int64
	// measured is set once a leader has given offsets.
	measured bool
	rate     ledger.Rate
	// held counts the partitions in which a transaction has been open from one poll to the next.
	held int
}

func (r *row) measure(topic kafka.Topic, all, earlier map[kafka.TopicPartition]kafka.Bounds, rate ledger.Rate) {
	r.Topic = topic
	r.rate = rate
	for _, p := range topic.Partitions {
		if bounds, ok := all[topic.At(p.ID)]; ok && bounds.Err == nil {
			r.offsets, r.measured = r.offsets+bounds.End-bounds.Start, true
			if before := earlier[topic.At(p.ID)]; before.Stable < before.End && before.Stable == bounds.Stable {
				r.held++
			}
		}
	}
}

func table(rows []*row, width int) widget.Table {
	return widget.Table{
		Columns: []widget.Column{
			{Title: "topic", Least: 24}, {Title: "partitions", Right: true}, {Title: "replicas", Right: true, Spare: 1},
			{Title: "offsets", Right: true}, {Title: "offsets/s", Right: true}, {Title: "trend", Spare: 2}, {Least: 22},
		},
		Count: len(rows),
		Row: func(index int) widget.Row {
			r := rows[index]
			offsets := cells.Missing
			if r.measured {
				offsets = cells.Count(r.offsets)
			}
			return widget.Row{
				themes.Plain.Line(r.Name), cells.Count(r.Count()), cells.Count(r.Replicas()), offsets, cells.Rate(r.rate),
				widget.Sparkline(themes.Accent, r.rate.History, min(30, width/6)), r.note(),
			}
		},
	}
}

func (r *row) note() themes.Line {
	var leaderless, lax, moving int
	for _, p := range r.Partitions {
		if p.Leader < 0 {
			leaderless++
		} else if len(p.OutOfSync()) > 0 {
			lax++
		} else if p.Reassigning() {
			moving++
		}
	}
	switch {
	case r.Err != nil:
		return themes.Bad.Line(kafka.Brief(r.Err))
	case leaderless > 0:
		return themes.Bad.Line(text.Count(leaderless) + " without leader")
	case lax > 0:
		return themes.Warn.Line(text.Count(lax) + " under-replicated")
	case r.held > 0:
		return themes.Warn.Line("held by a transaction")
	case moving > 0:
		return themes.Accent.Line(text.Count(moving) + " reassigning")
	case r.Internal:
		return themes.Muted.Line("internal")
	}
	return nil
}
