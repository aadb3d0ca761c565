package compose

import (
	"bytes"
	"context"
	"slices"
	"time"

	"batchscope/kafka"
	"batchscope/kafka/admin/groups"
	"batchscope/kafka/producer"
	"batchscope/kafka/reader"
	"batchscope/state"
	"batchscope/views"
)

// A sent record is shown among at most this many records before it and after it.
const recordsBefore, recordsAfter = 8, 2

// following is what the cluster says about the topic and the record that the pane shows.
type following struct {
	topic         string
	groups        kafka.Reading[groups.Listing]
	groupsRequest views.Request

	send       *state.Send
	log        kafka.Reading[[]neighbour]
	logRequest views.Request
	found      found
	onward     onward
}

// found is what reading a stored record back has shown.
type found struct {
	// replaced means that the log has another record at its offset.
	replaced bool
	// partition is zero until it has been read. That is done once the record is below the high watermark, when every
	// replica in the ISR must have it.
	partition kafka.Partition
}

func (f *following) foundOf(send *state.Send) found {
	if f.send != send {
		return found{}
	}
	return f.found
}

// neighbour is the start of a stored record.
type neighbour struct {
	offset      int64
	key, value  []byte
	marker      bool
	outcome     reader.Outcome
	fingerprint state.Fingerprint
	// whole is set only at the offset of the sent record.
	whole *reader.Row
}

// follow points the polls at what the pane shows. It does nothing if they already are.
func (v *view) follow() views.Effect {
	f, send, topic := &v.following, v.shown(), v.draft().Topic
	if send != nil {
		topic = send.Draft.Topic
	}
	if send != nil && !send.Stored() {
		send = nil
	}
	var effects views.All
	if topic != f.topic {
		f.topic = topic
		effects = append(effects, v.watchGroups(topic))
	}
	if send != f.send {
		f.send = send
		effects = append(effects, v.watchLog(send))
	}
	return append(effects, v.watchOnward())
}

func (v *view) watchGroups(topic string) views.Effect {
	f := &v.following
	f.groups = kafka.Reading[groups.Listing]{}
	ctx := f.groupsRequest.Renew(v.ctx)
	if topic == "" {
		return nil
	}
	observer := groups.NewObserver(v.env.Cluster, groups.Scope{Topic: topic})
	pace := func(listing groups.Listing) time.Duration { return max(time.Second, listing.LeastRest()) }
	poller := kafka.PollPaced(ctx, pace, func(ctx context.Context) (groups.Listing, error) {
		return v.env.Polls.Groups(ctx, observer)
	})
	return views.React(ctx, poller.Feed, func(reading kafka.Reading[groups.Listing]) views.Effect {
		f.groups = reading
		return v.watchOnward()
	})
}

// watchLog reads the records around a stored one, until those that follow it have arrived too.
func (v *view) watchLog(send *state.Send) views.Effect {
	f := &v.following
	f.log = kafka.Reading[[]neighbour]{}
	f.found = found{}
	f.onward.request.Cancel()
	f.onward = onward{}
	ctx := f.logRequest.Renew(v.ctx)
	if send == nil {
		return nil
	}
	receipt := *send.Receipt
	var known []neighbour
	read := func(ctx context.Context) ([]neighbour, error) {
		more, err := readAround(ctx, v.env.Cluster, receipt, known)
		known = slices.Concat(known, more)
		return known, err
	}
	poller := kafka.PollPaced(ctx, kafka.Easing[[]neighbour](time.Second, 5*time.Second), read)
	isOwn := func(n neighbour) bool { return n.offset == receipt.Offset }
	return views.React(ctx, poller.Feed, func(reading kafka.Reading[[]neighbour]) views.Effect {
		hadArrived := slices.ContainsFunc(f.log.Value, isOwn)
		f.log = reading
		at := slices.IndexFunc(reading.Value, isOwn)
		if at < 0 || hadArrived {
			return nil
		}
		if f.found.replaced = reading.Value[at].fingerprint != send.Content.Fingerprint; f.found.replaced {
			return nil
		}
		f.onward.record = reading.Value[at].whole
		return views.All{v.readReplicas(ctx, receipt.TopicPartition), v.watchOnward()}
	})
}

func (v *view) readReplicas(ctx context.Context, at kafka.TopicPartition) views.Effect {
	read := func() kafka.Topic {
		// Without an answer, the receipt says only what acks promises.
		topic, _ := v.env.Cluster.Topic(ctx, at.Topic)
		return topic
	}
	return views.Await(ctx, read, func(topic kafka.Topic) views.Effect {
		if at.Partition < topic.Count() {
			v.following.found.partition = topic.Partitions[at.Partition]
		}
		return nil
	})
}

// readAround reads the neighbours of a record that come after those that are already known.
func readAround(
	ctx context.Context, cluster *kafka.Cluster, receipt producer.Receipt, known []neighbour,
) (found []neighbour, err error) {
	from, until := max(0, receipt.Offset-recordsBefore), receipt.Offset+recordsAfter+1
	if len(known) > 0 {
		from = known[len(known)-1].offset + 1
	}
	if from >= until {
		return nil, nil
	}
	start := func(data []byte) []byte {
		const most = 200
		return bytes.Clone(data[:min(len(data), most)])
	}
	_, err = reader.Records(ctx, cluster, reader.Read[reader.Row]{
		Query: reader.Query{
			Topics:      []string{receipt.Topic},
			Partitions:  []int32{receipt.Partition},
			Uncommitted: true,
			From:        reader.AtOffset(from),
			Until:       new(reader.AtOffset(until)),
		},
		Emit: func(rows []reader.Row, _ reader.Progress) error {
			for _, row := range rows {
				n := neighbour{
					offset: row.Offset, key: start(row.Key), value: start(row.Value), marker: row.Batch.Control(),
					outcome: row.Batch.Outcome(), fingerprint: state.FingerprintOf(row.Key, row.Value),
				}
				if row.Offset == receipt.Offset {
					n.whole = new(row.Copy())
				}
				found = append(found, n)
			}
			return nil
		},
	}, nil)
	return found, err
}
