package parts

import (
	"fmt"

	"batchscope/kafka/batch"
	"batchscope/kafka/consume"
	"batchscope/keymap"
	"batchscope/themes"
	"batchscope/ui/report"
	"batchscope/ui/text"
	"batchscope/ui/widget"
	"batchscope/views"
)

// BatchBindings offers to open the batch that is selected in a BatchTable.
func BatchBindings(b *consume.Batch, selected bool) []views.Binding {
	open := func() views.Effect { return views.Open{View: views.Batch, At: &b.TopicPartition, Batch: b} }
	return []views.Binding{
		views.Bind(keymap.Open, open).Unless(!selected, "no batch is selected"),
		views.Bind(keymap.StoredBatch, open).Unless(!selected, "no batch is selected").Quietly(),
	}
}

// BatchTable lists stored batches.
func BatchTable(batches []*consume.Batch) widget.Table {
	return widget.Table{
		Columns: []widget.Column{
			TimeColumn("stamped", 2), {Title: "part"}, {Title: "offsets", Right: true}, {Title: "recs", Right: true}, {Title: "stored", Right: true},
			{Title: "ratio", Right: true, Spare: 4}, {Title: "codec"}, {Title: "producer", Right: true, Spare: 1},
			{Title: "seq", Right: true, Spare: 3}, {Least: 13},
		},
		Count: len(batches),
		Row:   func(index int) widget.Row { return batchRow(batches[index]) },
	}
}

func batchRow(b *consume.Batch) widget.Row {
	var ratio, sequence themes.Line
	codec, note := themes.Muted.Line("none"), Transaction(b)
	if b.Codec() != batch.None {
		codec, ratio = themes.Plain.Line(b.Codec().String()), themes.Plain.Line(fmt.Sprintf("%.1f×", float64(b.RawSize)/float64(len(b.Bytes))))
	}
	if b.BaseSequence >= 0 {
		sequence = Count(b.BaseSequence)
	}
	if gone := b.LastOffsetDelta + 1 - b.Count; b.Damage != nil {
		ratio, note = nil, themes.Bad.Line("unreadable")
	} else if gone > 0 {
		note = outcomeRole(b).Line(text.Dots(report.Transaction(b), text.Count(gone)+" compacted"))
	}
	return widget.Row{
		Clock(b.MaxTimestamp), {Partition(b.Partition)}, themes.Plain.Line(text.Offsets(b.BaseOffset, b.LastOffset())), Count(b.Count),
		themes.Plain.Line(text.Size(len(b.Bytes))), ratio, codec, themes.Muted.Line(ShortProducer(b.ProducerID, report.Producer(b))), sequence, note,
	}
}

// ShortProducer keeps the end of a producer id too long for a list: the embedded cluster draws ids of 19 digits.
func ShortProducer(id int64, whole string) string {
	const longest, kept = 999_999_999, 5
	if id <= longest {
		return whole
	}
	return "…" + whole[len(fmt.Sprint(id))-kept:]
}
