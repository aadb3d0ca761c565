package wire

import (
	"iter"
	"slices"

	"github.com/twmb/franz-go/pkg/kmsg"

	"batchscope/kafka/batch"
	"batchscope/kafka/traffic/event"
)

func (d *Decoder) readFetched(into *event.Reply, reply *kmsg.FetchResponse) {
	for tp, p := range d.fetchedPartitions(reply) {
		fetched := event.PartitionReply{TopicPartition: tp, Offset: -1, HighWatermark: p.HighWatermark}
		into.Undecoded = !readBatches(&fetched, p) || into.Undecoded
		if fetched.Offset >= 0 || p.ErrorCode != 0 {
			addPartition(into, fetched, p.ErrorCode)
		}
		if p.ErrorCode == 0 && p.LogStartOffset >= 0 && p.LogStartOffset < p.HighWatermark {
			into.LogStarts = append(into.LogStarts, event.Offset{TopicPartition: tp, Offset: p.LogStartOffset})
		}
	}
}

type fetchedPartition = kmsg.FetchResponseTopicPartition

func (d *Decoder) fetchedPartitions(reply *kmsg.FetchResponse) iter.Seq2[event.TopicPartition, *fetchedPartition] {
	return func(yield func(event.TopicPartition, *fetchedPartition) bool) {
		for _, topic := range reply.Topics {
			name := d.topicName(topic.Topic, topic.TopicID)
			for i := range topic.Partitions {
				p := &topic.Partitions[i]
				if !yield(event.TopicPartition{Topic: name, Partition: p.Partition}, p) {
					return
				}
			}
		}
	}
}

// EachFetched calls visit with the batches of each partition of a Fetch reply. They point into the frame.
func (r *Reply) EachFetched(visit func(tp event.TopicPartition, batches []byte)) {
	if reply, isFetch := r.Body.(*kmsg.FetchResponse); isFetch {
		for tp, p := range r.decoder.fetchedPartitions(reply) {
			visit(tp, p.RecordBatches)
		}
	}
}

// readBatches reads only the batches' headers and the transaction markers. It reports false if a batch has a flaw.
func readBatches(into *event.PartitionReply, p *fetchedPartition) (sound bool) {
	if len(p.RecordBatches) == 0 {
		return true
	}
	sound = true
	aborted := abortsOf(p)
	visible := false
	// A variable of the loop's own would be allocated for each batch.
	b, rest, err := batch.Next(p.RecordBatches)
	// A broker cuts the last batch short when the reply is full.
	for ; err == nil; b, rest, err = batch.Next(rest) {
		if into.Offset < 0 {
			into.Offset, into.Next = b.BaseOffset, b.BaseOffset
		}
		sound = sound && b.Flaw == nil
		records, marker := max(0, int(b.Count)), b.Marker()
		if b.Control() {
			records = 0
		}
		into.Records += records
		if b.Transactional() {
			into.Transactions = withTransactional(into.Transactions, &b, records, marker)
		}
		switch {
		case aborted.covers(&b, marker) || records == 0:
			into.Aborted += records
			into.Trailing += b.LastOffset() + 1 - into.Next
		case !visible:
			visible, into.Leading, into.Trailing = true, b.BaseOffset-into.Offset, 0
		default:
			into.Trailing = 0
		}
		into.Next = b.LastOffset() + 1
	}
	return sound
}

// aborts has, for each producer, the first offsets of the aborted transactions that a reply lists, in order.
type aborts map[int64][]int64

func abortsOf(p *fetchedPartition) aborts {
	if len(p.AbortedTransactions) == 0 {
		return nil
	}
	all := aborts{}
	for _, t := range p.AbortedTransactions {
		all[t.ProducerID] = append(all[t.ProducerID], t.FirstOffset)
	}
	for _, offsets := range all {
		slices.Sort(offsets)
	}
	return all
}

// covers reports whether a batch is in an aborted transaction. It must be given the batches in order.
func (a aborts) covers(b *batch.Batch, marker batch.Marker) bool {
	firsts := a[b.ProducerID]
	if !b.Transactional() || len(firsts) == 0 || firsts[0] > b.LastOffset() {
		return false
	}
	if marker == batch.Abort {
		a[b.ProducerID] = firsts[1:]
	}
	return true
}

// withTransactional adds a transactional batch or a marker to the parts of a reply.
func withTransactional(
	parts []event.TransactionPart, b *batch.Batch, records int, marker batch.Marker,
) []event.TransactionPart {
	if len(parts) == event.MostTransactionParts {
		return parts
	}
	open, ended, aborted := -1, false, -1
	for i, part := range parts {
		switch {
		case part.ProducerID != b.ProducerID:
		case !part.Ends:
			open = i
		case part.Aborts:
			ended, aborted = true, i
		default:
			ended = true
		}
	}
	if open < 0 {
		open = len(parts)
		parts = append(parts, event.TransactionPart{ProducerID: b.ProducerID, Offset: b.BaseOffset})
	}
	part := &parts[open]
	part.Records += records
	part.Ends, part.Aborts = b.Control(), marker == batch.Abort
	switch {
	case part.Aborts && aborted >= 0:
		parts[aborted].Records += part.Records
		return slices.Delete(parts, open, open+1)
	case part.Ends && !part.Aborts && ended:
		return slices.Delete(parts, open, open+1)
	}
	return parts
}
