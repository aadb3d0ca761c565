package proxy

import (
	"bytes"
	"sync"
	"time"

	"batchscope/kafka/batch"
	"batchscope/kafka/format/ids"
	"batchscope/kafka/traffic/event"
	"batchscope/kafka/traffic/wire"
)

const (
	// In each period, the ids are read of an instance's first fetched records and of its first produced ones, up to
	// these limits for each kind. The limits for all instances together are identifiedAtOnce times as high.
	identifyingPeriod                  = 30 * time.Second
	identifiedRecords, identifiedBytes = 4096, 4 << 20
	identifiedAtOnce                   = 8
	// With more instances, identifying begins again.
	mostIdentified = 1024
)

// identifier adds the hashes of records' ids to events, so that the ledger can tell which input an output was made
// from. A connection only copies the fetched batches that are within the limits, and the tracer reads them.
type identifier struct {
	mu        sync.Mutex
	instances map[event.Client]*identified
	all       allowance
}

// identified is what has been read of one instance.
type identified struct {
	inputs, outputs allowance
	// writes means that it has produced since it first fetched. Until then, it gets no second allowance.
	writes bool
}

// allowance is what has been read in the period that began at a time.
type allowance struct {
	began          event.Time
	records, bytes int
}

func (a *allowance) renew(now event.Time) {
	if now.Sub(a.began) >= identifyingPeriod {
		*a = allowance{began: now}
	}
}

func (a *allowance) has(b *batch.Batch, times int) bool {
	return a.records+int(b.Count) <= times*identifiedRecords && a.bytes+len(b.Bytes) <= times*identifiedBytes
}

// spend reports whether a batch is within the limits, and then counts it. The caller holds the lock.
func (i *identifier) spend(own *allowance, b *batch.Batch) bool {
	if !own.has(b, 1) || !i.all.has(b, identifiedAtOnce) {
		return false
	}
	for _, a := range []*allowance{own, &i.all} {
		a.records += max(1, int(b.Count))
		a.bytes += len(b.Bytes)
	}
	return true
}

// inputs is the first batches of each partition of a Fetch reply.
type inputs struct {
	batches map[event.TopicPartition][]byte
	spent   *allowance
}

// take copies the batches of a Fetch reply whose ids are to be read.
func (i *identifier) take(client event.Client, reply *wire.Reply) (taken inputs) {
	if len(reply.Described.Partitions) == 0 {
		return taken
	}
	now, name := event.Now(), client.InstanceKey()
	i.mu.Lock()
	defer i.mu.Unlock()
	instance := i.instances[name]
	if instance == nil {
		if i.instances == nil || len(i.instances) == mostIdentified {
			i.instances = map[event.Client]*identified{}
		}
		instance = &identified{inputs: allowance{began: now}}
		i.instances[name] = instance
	}
	i.all.renew(now)
	if instance.writes {
		instance.inputs.renew(now)
	}
	taken.spent = &instance.inputs
	reply.EachFetched(func(tp event.TopicPartition, batches []byte) {
		size := 0
		for b, rest, err := batch.Next(batches); err == nil; b, rest, err = batch.Next(rest) {
			if !i.spend(taken.spent, &b) {
				break
			}
			size += len(b.Bytes)
		}
		if size == 0 {
			return
		}
		if taken.batches == nil {
			taken.batches = map[event.TopicPartition][]byte{}
		}
		taken.batches[tp] = bytes.Clone(batches[:size])
	})
	return taken
}

// identifyInputs adds the ids of what take has copied to the reply's event.
func (i *identifier) identifyInputs(reply *event.Reply, taken inputs) {
	for at := range reply.Partitions {
		p := &reply.Partitions[at]
		for b, rest, err := batch.Next(taken.batches[p.TopicPartition]); err == nil; b, rest, err = batch.Next(rest) {
			if b.Control() {
				continue
			}
			i.each(&b, taken.spent, func(r *batch.Record) {
				p.IDs = append(p.IDs, event.FetchedIDs{Offset: r.Offset, IDs: idsOf(p.Topic, r)})
			})
		}
	}
}

// identifyOutputs adds the ids to the batches of a Produce request, if its instance has fetched records.
func (i *identifier) identifyOutputs(e event.Event, batches []batch.Batch) {
	for at := range batches {
		described := &e.Request.Produce.Batches[at]
		if spent := i.allowOutput(e, &batches[at]); spent != nil {
			i.each(&batches[at], spent, func(r *batch.Record) {
				described.IDs = append(described.IDs, idsOf(described.Topic, r))
			})
		}
	}
}

// allowOutput returns the allowance that has paid for a batch, or nil.
func (i *identifier) allowOutput(e event.Event, b *batch.Batch) *allowance {
	i.mu.Lock()
	defer i.mu.Unlock()
	instance := i.instances[e.Client.InstanceKey()]
	if instance == nil {
		return nil
	}
	instance.writes = true
	i.all.renew(e.At)
	// The outputs are read in the same periods as the inputs that they are made from.
	instance.inputs.renew(e.At)
	if instance.outputs.began != instance.inputs.began {
		instance.outputs = allowance{began: instance.inputs.began}
	}
	if !i.spend(&instance.outputs, b) {
		return nil
	}
	return &instance.outputs
}

// each visits a batch's records, and charges the allowance for what decompression has added. The ledger can tell from
// the number of ids that some records were not read.
func (i *identifier) each(b *batch.Batch, spent *allowance, visit func(*batch.Record)) {
	i.mu.Lock()
	room := min(largestMeasured, identifiedBytes-spent.bytes+len(b.Bytes))
	i.mu.Unlock()
	if room <= 0 && b.Codec() != batch.None {
		return
	}
	raw, err := b.RawWithin(max(room, len(b.Bytes)))
	added := len(raw) - len(b.Bytes)
	if err != nil {
		added = room
	}
	i.mu.Lock()
	spent.bytes += max(0, added)
	i.mu.Unlock()
	if err == nil {
		_ = b.Each(raw, visit)
	}
}

// idsOf takes the whole value for an id if the record has no other, which finds a record that is passed on unchanged.
func idsOf(topic string, r *batch.Record) (hashes event.IDs) {
	for _, id := range ids.Own(ids.Record{Topic: topic, Key: r.Key, Value: r.Value, Headers: r.Headers}) {
		hashes = append(hashes, event.HashOf([]byte(id)))
	}
	if len(hashes) == 0 && len(r.Value) > 0 {
		return event.IDs{event.HashOf(r.Value)}
	}
	return hashes
}
