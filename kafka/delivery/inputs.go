package delivery

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"

	"batchscope/kafka"
	"batchscope/kafka/partition"
	"batchscope/kafka/traffic/event"
)

const feedWithin = 30 * time.Second

// inputs are a scenario's records. The first Test.Records of them are judged against the baseline. Any others are
// extra ones that a scenario adds.
type inputs struct {
	numbers
	records []Input
	// ends has the end of each partition that is fed, as it was before the service was started.
	ends map[int32]int64

	// fed counts the ordinary inputs that have been stored.
	fed int
	// stored has the place of each of those, and byPartition their indexes in the order of their offsets.
	stored      []event.Offset
	byPartition map[int32][]int
}

// prepare makes the inputs, and the topic if the cluster is a fresh one.
func (r *run) prepare() {
	r.step("preparing")
	r.inputs.numbers = newNumbers(2 * r.Records)
	if r.reference != nil && r.reference.expected.selective(r.Records) {
		// The service chooses among its inputs, and would choose differently among new ones.
		r.inputs.numbers, r.inputs.records = r.reference.numbers, slices.Clone(r.reference.records)
	}
	r.makeInputs(r.Records)
	if r.site.Brokers != nil {
		r.createTopic()
	}
	ends, err := r.endsOf(r.Topic)
	if !r.check("read the offsets of "+r.Topic, err) {
		return
	}
	if r.reference != nil {
		maps.DeleteFunc(ends, func(p int32, _ int64) bool { return !slices.Contains(r.reference.partitions, p) })
	}
	r.inputs.ends = ends
}

// makeInputs adds inputs until there are count.
func (r *run) makeInputs(count int) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for len(r.inputs.records) < count {
		input, err := r.Input(r.inputs.id(len(r.inputs.records)))
		if !r.check("make an input", err) {
			return
		}
		r.inputs.records = append(r.inputs.records, input)
	}
}

func (r *run) endsOf(topic string) (map[int32]int64, error) {
	listed, err := r.site.Cluster.TopicOffsets(r.ctx, topic)
	ends := map[int32]int64{}
	for tp, bounds := range listed.Bounds {
		ends[tp.Partition], err = bounds.End, cmp.Or(err, bounds.Err)
	}
	return ends, err
}

// spread makes the records for some inputs. They are spread evenly and in the same way in every scenario, except that
// those with a common key go where Java's producer would put them.
func (r *run) spread(first, count int) []*kgo.Record {
	partitions := slices.Sorted(maps.Keys(r.inputs.ends))
	// Taking the partitions in turn would leave one of them with no outputs under a filter such as id%3.
	turns := rand.New(rand.NewPCG(1, 1)).Perm(count)
	var records []*kgo.Record
	for at, input := range r.inputs.records[first : first+count] {
		choice := turns[at] % len(partitions)
		if len(input.Key) > 0 && len(r.inputs.in(input.Key)) == 0 {
			choice = int(partition.Murmur2.Partition(input.Key, int32(len(partitions))))
		}
		record := &kgo.Record{Topic: r.Topic, Partition: partitions[choice], Key: input.Key, Value: input.Value}
		for _, header := range input.Headers {
			record.Headers = append(record.Headers, kgo.RecordHeader{Key: header.Name, Value: header.Value})
		}
		records = append(records, record)
	}
	return records
}

// feed stores the ordinary inputs. The service's fetches wait meanwhile, so it finds all of them at once.
func (r *run) feed() {
	if r.halted == nil {
		records := r.spread(0, r.Records)
		r.feedAmong(records, records)
	}
}

// feedAmong stores some records, of which ordinary are the ordinary inputs.
func (r *run) feedAmong(records, ordinary []*kgo.Record) {
	if !r.store(records) {
		return
	}
	r.inputs.byPartition = map[int32][]int{}
	for index, record := range ordinary {
		tp := kafka.TopicPartition{Topic: r.Topic, Partition: record.Partition}
		r.inputs.stored = append(r.inputs.stored, event.Offset{TopicPartition: tp, Offset: record.Offset})
		r.inputs.byPartition[record.Partition] = append(r.inputs.byPartition[record.Partition], index)
	}
	r.inputs.fed = len(ordinary)
	r.work.begin(len(ordinary))
	r.printed.note(fmt.Sprintf("Sent the inputs %s to %s.", r.inputs.id(0), r.inputs.id(len(ordinary)-1)))
}

func (r *run) store(records []*kgo.Record) (ok bool) {
	ok = r.write(func(ctx context.Context, client *kgo.Client) error {
		return client.ProduceSync(ctx, records...).FirstErr()
	})
	if ok {
		r.noteReached(records)
	}
	return ok
}

// write gives act a producer. It does not compress, since the service may lack the library for a codec.
func (r *run) write(act func(context.Context, *kgo.Client) error, options ...kgo.Opt) (ok bool) {
	what := "send the inputs to " + r.Topic
	client, err := r.site.Cluster.NewWriter(append(options,
		kgo.RecordPartitioner(kgo.ManualPartitioner()), kgo.ProducerBatchCompression(kgo.NoCompression()))...)
	if !r.check(what, err) {
		return false
	}
	ctx, cancel := context.WithTimeout(r.ctx, feedWithin)
	defer cancel()
	// An idempotent producer does not give up a request that is under way unless it is closed.
	context.AfterFunc(ctx, client.Close)
	return r.check(what, act(ctx, client))
}

// between lists the inputs of a partition from one offset up to another.
func (in *inputs) between(partition int32, from, until int64) []int {
	indexes := in.byPartition[partition]
	find := func(offset int64) int {
		at, _ := slices.BinarySearchFunc(indexes, offset, func(index int, offset int64) int {
			return cmp.Compare(in.stored[index].Offset, offset)
		})
		return at
	}
	return indexes[find(min(from, until)):find(until)]
}
