package delivery

import (
	"context"
	"slices"

	"github.com/twmb/franz-go/pkg/kgo"

	"batchscope/kafka/text"
)

// feedAborted puts as many inputs as there are ordinary ones before those, in a transaction that it aborts.
func (r *run) feedAborted() {
	r.makeInputs(2 * r.Records)
	r.start()
	if r.halted != nil {
		return
	}
	aborted := r.write(func(ctx context.Context, client *kgo.Client) error {
		if err := client.BeginTransaction(); err != nil {
			return err
		}
		if err := client.ProduceSync(ctx, r.spread(r.Records, r.Records)...).FirstErr(); err != nil {
			return err
		}
		return client.EndTransaction(ctx, kgo.TryAbort)
	}, kgo.TransactionalID("batchscope-test-"+r.inputs.id(0)))
	if aborted {
		r.provoked("Before the inputs, %d more were written in a transaction that was aborted.", r.Records)
		r.feed()
	}
}

// startLate feeds the inputs before the service has ever run.
func (r *run) startLate() {
	r.feed()
	r.provoked("The inputs were sent before the service's first start, when its group had no committed offsets.")
	r.start()
}

// feedBadRecord puts one record that no format can parse in the middle of the inputs.
func (r *run) feedBadRecord() {
	r.makeInputs(r.Records + 1)
	r.start()
	if r.halted != nil {
		return
	}
	ordinary := r.spread(0, r.Records)
	middle := r.Records / 2
	bad := r.spread(r.Records, 1)[0]
	// These bytes are not UTF-8, JSON, Avro or Protobuf, and do not begin as a schema registry's format does.
	bad.Value, bad.Partition = []byte("\xff\xff\xff\xff\xff\xff\xff\xff\xff\xff\xff is not valid"), ordinary[middle].Partition
	r.feedAmong(slices.Insert(slices.Clone(ordinary), middle, bad), ordinary)
	if r.halted == nil {
		r.provoked("Among %s, %s partition %d got a value that cannot be parsed, at offset %d.",
			text.Plural(r.Records, "input"), r.Topic, bad.Partition, bad.Offset)
	}
}
