package delivery

import (
	"maps"
	"slices"
	"time"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"

	"batchscope/kafka/traffic/event"
	"batchscope/kafka/traffic/wire"
)

// places is where the service's groups stand.
type places struct {
	// committed has each group's stored offsets in the input topic.
	committed map[string]map[int32]int64
	passings  map[int]passing
	// firstCommit is the time from an instance's first request to the first commit past an input, or 0.
	firstCommit time.Duration
	// inTransactions means that offsets were committed as a part of a transaction.
	inTransactions bool
	// groups has those whose offsets the first instance asked for, and inputGroup is one that reads the input topic.
	groups     map[string]bool
	inputGroup string
	// starts has the first offset that was fetched from each partition of any topic.
	starts map[event.TopicPartition]int64
}

func newPlaces() places {
	return places{
		committed: map[string]map[int32]int64{}, passings: map[int]passing{}, groups: map[string]bool{},
		starts: map[event.TopicPartition]int64{},
	}
}

func (p *places) noteFetch(tp event.TopicPartition, offset int64) {
	if _, known := p.starts[tp]; !known {
		p.starts[tp] = offset
	}
}

func (p *places) noteCommit(c *commit) {
	for _, o := range c.offsets {
		if p.committed[c.group] == nil {
			p.committed[c.group] = map[int32]int64{}
		}
		p.committed[c.group][o.Partition] = o.Offset
	}
}

func (p *places) topicsFetched() []string {
	topics := map[string]bool{}
	for tp := range p.starts {
		topics[tp.Topic] = true
	}
	return slices.Sorted(maps.Keys(topics))
}

// isCommitted reports whether every group that commits in the input topic has gone past a record.
func (p *places) isCommitted(record event.Offset) bool {
	for _, offsets := range p.committed {
		if offsets[record.Partition] <= record.Offset {
			return false
		}
	}
	return len(p.committed) > 0
}

// isPassed reports whether the service will not come back to an input: it has committed past it, or has begun to read
// behind it.
func (r *run) isPassed(input int) bool {
	record := r.inputs.stored[input]
	return r.places.isCommitted(record) || r.service.asked[record.Partition] > record.Offset
}

func (r *run) arePassed(inputs []int) bool {
	return !slices.ContainsFunc(inputs, func(input int) bool { return !r.isPassed(input) })
}

// lastInputs lists the last input of each partition.
func (r *run) lastInputs() (last []int) {
	for _, inputs := range r.inputs.byPartition {
		last = append(last, inputs[len(inputs)-1])
	}
	return last
}

func (r *run) watchOffsetFetch(i *instance, call *wire.Call, request *kmsg.OffsetFetchRequest) {
	onlyGroup := request.Group
	r.onReply(call, func(reply *wire.Reply) {
		answer := func(group string, part wire.Part, offset *int64, epoch *int32) {
			if i == r.instances[0] {
				r.places.groups[group] = true
			}
			tp := call.Locate(part)
			if tp.Topic == r.Topic {
				r.places.inputGroup = group
			}
			if given := r.offsetToGive(group, tp, *offset); given != *offset {
				*offset, *epoch, reply.Changed = given, -1, true
			}
		}
		if slices.ContainsFunc(reply.Described.AllFailures(), isUnstable) {
			r.work.blocked = time.Now()
		}
		body := reply.Body.(*kmsg.OffsetFetchResponse)
		for _, topic := range body.Topics {
			for at := range topic.Partitions {
				p := &topic.Partitions[at]
				answer(onlyGroup, wire.Part{Topic: topic.Topic, Partition: p.Partition}, &p.Offset, &p.LeaderEpoch)
			}
		}
		for _, group := range body.Groups {
			for _, topic := range group.Topics {
				for at := range topic.Partitions {
					p := &topic.Partitions[at]
					part := wire.Part{Topic: topic.Topic, TopicID: topic.TopicID, Partition: p.Partition}
					answer(group.Group, part, &p.Offset, &p.LeaderEpoch)
				}
			}
		}
		if reply.Changed {
			reply.Redescribe()
		}
	})
}

func isUnstable(f event.Failure) bool { return f.Error == kerr.UnstableOffsetCommit.Message }

// offsetToGive is the committed offset that the service is told, given the stored one.
//
// A service in production has committed before. In a test it may be killed before its first commit, and with
// auto.offset.reset=latest it would then skip its inputs for a reason that only LateStart is about. So a group with no
// commit is told the offset at which it began. LateStart in turn hides the commits of earlier scenarios.
func (r *run) offsetToGive(group string, tp event.TopicPartition, stored int64) int64 {
	const none = -1
	if r.scenario == LateStart && tp.Topic == r.Topic {
		if _, inThisScenario := r.places.committed[group][tp.Partition]; !inThisScenario {
			return none
		}
		return stored
	}
	start, began := r.places.starts[tp]
	commits := r.reference == nil || r.reference.commits()
	if stored == none && began && commits && r.places.groups[group] {
		return start
	}
	return stored
}

// watchListOffsets lets the input topic begin at the first input in LateStart. The service then does not repeat all
// that a shared cluster's topic has held before.
func (r *run) watchListOffsets(call *wire.Call) {
	if r.scenario != LateStart {
		return
	}
	r.onReply(call, func(reply *wire.Reply) {
		for _, topic := range reply.Body.(*kmsg.ListOffsetsResponse).Topics {
			for at := range topic.Partitions {
				p := &topic.Partitions[at]
				if first := r.inputs.ends[p.Partition]; topic.Topic == r.Topic && p.Offset >= 0 && p.Offset < first {
					p.Offset, p.LeaderEpoch, reply.Changed = first, -1, true
				}
			}
		}
		reply.Redescribe()
	})
}
