package ledger

import (
	"slices"

	"batchscope/kafka/traffic/event"
)

// openTransactions has the records that a client has fetched from one partition, and whose markers have yet to come.
type openTransactions struct {
	reader life
	// next is the offset that the client asks for if it goes on.
	next int64
	// parts is replaced, and never changed.
	parts []event.TransactionPart
}

// countAborted is for read_uncommitted, under which only the markers tell how a transaction has ended.
func (p *progress) countAborted(c *client, reply *event.PartitionReply) {
	if reply.Next <= reply.Offset || len(reply.Transactions) == 0 && len(p.open) == 0 {
		return
	}
	key, asked := readerKey{c.Client.Client, reply.TopicPartition}, c.position(reply.TopicPartition).asked
	var open []event.TransactionPart
	if before := p.open[key]; before.reader == c.life() && before.next == asked {
		open = slices.Clone(before.parts)
	}
	for _, part := range reply.Transactions {
		if part.Offset < asked {
			part.Offset, part.Records = asked, max(0, part.Records-int(asked-part.Offset))
		}
		at := slices.IndexFunc(open, func(o event.TransactionPart) bool { return o.ProducerID == part.ProducerID })
		if at >= 0 {
			part.Offset, part.Records = open[at].Offset, part.Records+open[at].Records
			open = slices.Delete(open, at, at+1)
		}
		switch count := &c.Usage.Consumption.Aborted; {
		case part.Records == 0:
		case !part.Ends:
			open = keepLast(open, event.MostTransactionParts, part)
		case part.Aborts:
			if count.Records == 0 {
				count.First = event.Offset{TopicPartition: reply.TopicPartition, Offset: part.Offset}
			}
			count.Records += int64(part.Records)
		}
	}
	// A reply with the most parts may have left out a marker.
	if len(open) == 0 || len(reply.Transactions) == event.MostTransactionParts {
		delete(p.open, key)
		return
	}
	if p.open == nil || len(p.open) >= mostTracks {
		p.open = map[readerKey]openTransactions{}
	}
	p.open[key] = openTransactions{c.life(), reply.Next, open}
}
