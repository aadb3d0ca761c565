package partitions

import (
	"context"
	"fmt"
	"slices"

	"batchscope/kafka"
	"batchscope/kafka/admin/topics"
	"batchscope/kafka/text"
	"batchscope/themes"
	"batchscope/views/kit/cells"
	"batchscope/views/kit/widget"
	"batchscope/views/words/report"
)

// storage is what changes slowly. Each part takes a right of its own, and so can fail alone.
type storage struct {
	sizes             map[int32]int64
	minInSync         int
	sizesErr, syncErr error
}

func (v *view) readStorage(ctx context.Context) (s storage, err error) {
	topic, err := v.env.Cluster.Topic(ctx, v.name)
	if err == nil {
		s.minInSync, s.syncErr = topics.MinInSync(ctx, v.env.Cluster, v.name)
		s.sizes, s.sizesErr = v.env.Cluster.Sizes(ctx, topic)
	}
	return s, err
}

func (s storage) words() (least, size string) {
	if s.minInSync > 0 {
		least = fmt.Sprint("min.insync.replicas ", s.minInSync)
	}
	var total int64
	for _, bytes := range s.sizes {
		total += bytes
	}
	if s.sizesErr != nil {
		size = "sizes are missing: " + kafka.Brief(s.sizesErr)
	} else if s.sizes != nil {
		size = text.Size(total) + " on the leaders"
	}
	if s.syncErr != nil {
		size = text.Dots(size, "min.insync.replicas is not known: "+kafka.Brief(s.syncErr))
	}
	return least, size
}

// detail is what is asked only of the selected partition.
type detail struct {
	partition    int32
	ends         map[int32]kafka.Found
	producers    []kafka.ActiveProducer
	producersErr error
}

func (v *view) readDetail(ctx context.Context) (d detail, err error) {
	d.partition = v.selected.Load()
	topic, err := v.env.Cluster.Topic(ctx, v.name)
	if err == nil {
		err = topic.CheckPartition(d.partition)
	}
	if err != nil {
		return d, err
	}
	d.ends = v.env.Cluster.ReplicaEnds(ctx, topic.At(d.partition), topic.Partitions[d.partition].Replicas)
	d.producers, d.producersErr = v.env.Cluster.ActiveProducers(ctx, topic.At(d.partition))
	return d, nil
}

// renderDetail always has the same height, so that the table above holds still.
func (v *view) renderDetail(p kafka.Partition, width int) []themes.Line {
	const label = 12
	offsets := cells.Missing[0]
	if b, known := v.bounds(v.shape.Value.At(p.ID)); known {
		offsets = themes.Plain.Of(fmt.Sprintf("start %s · last stable %s · high watermark %s", text.Count(b.Start), text.Count(b.Stable), text.Count(b.End)))
	}
	ends, producers := cells.Missing, cells.Missing
	if d := v.detail.Value; d.partition == p.ID && d.ends != nil && v.detail.Err == nil {
		ends, producers = d.logEnds(p), d.activeProducers(width-label)
	}
	facts := text.Dots("", "leader "+cells.Broker(p.Leader)[0].Text, "epoch "+text.Count(p.Epoch), "replicas "+text.IDs("b", p.Replicas))
	if p.Reassigning() {
		facts = text.Dots("leader "+cells.Broker(p.Leader)[0].Text, report.Reassignment(p))
	}
	return []themes.Line{
		widget.Rule(themes.Line{cells.Partition(p.ID), themes.Muted.Of(" · " + facts)}, width),
		cells.Labelled("offsets", label, offsets), cells.Labelled("log ends", label, ends...), cells.Labelled("producers", label, producers...),
	}
}

func (d detail) logEnds(p kafka.Partition) (line themes.Line) {
	for _, id := range p.Replicas {
		end := themes.Muted.Of("not told")
		if found, asked := d.ends[id]; asked && found.Err == nil {
			end = themes.Plain.Of(text.Count(found.Offset))
		}
		line = append(line, themes.Muted.Of(fmt.Sprintf("b%d ", id)), end)
		switch {
		case slices.Contains(p.OutOfSync(), id):
			line = append(line, themes.Warn.Of(" (out of sync)"))
		case slices.Contains(p.Adding, id):
			line = append(line, themes.Accent.Of(" (adding)"))
		case slices.Contains(p.Removing, id):
			line = append(line, themes.Accent.Of(" (removing)"))
		}
		line = append(line, widget.Space(3))
	}
	return line
}

func (d detail) activeProducers(width int) themes.Line {
	switch {
	case d.producersErr != nil:
		return themes.Warn.Line(kafka.Brief(d.producersErr))
	case len(d.producers) == 0:
		return themes.Muted.Line("the leader lists none")
	}
	line := themes.Plain.Line(text.Count(len(d.producers)) + " active:")
	for i, p := range d.producers {
		words := fmt.Sprintf(" %s seq %s", cells.ShortProducer(p.ID, fmt.Sprintf("%d/%d", p.ID, p.Epoch)), text.Count(p.Sequence))
		if p.TransactionFrom >= 0 {
			words += " in a transaction from " + text.Count(p.TransactionFrom)
		}
		if more := " and " + text.Count(len(d.producers)-i) + " more"; i > 0 && widget.Width(line)+widget.Width(themes.Plain.Line(words+more)) >= width {
			return append(line, themes.Muted.Of(more))
		} else if i > 0 {
			words = "," + words
		}
		line = append(line, themes.Plain.Of(words))
	}
	return line
}
