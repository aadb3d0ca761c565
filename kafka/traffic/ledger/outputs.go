package ledger

import (
	"maps"
	"slices"
	"time"

	"batchscope/kafka/traffic/event"
)

// outputs matches the records that each instance writes with those that it has fetched, by the hashes of their ids.
//
// An output is late only if no record that the instance has yet to commit could have caused it. So nothing is late
// while a fetched record whose ids were not read is uncommitted.
type outputs struct {
	instances map[event.Client]*trail
	// answered has the number of the visit in which an input first had an output to a topic.
	answered map[answerKey]int64
}

const (
	// An instance that has more inputs forgets them all. With more instances, the one that fetched longest ago goes.
	mostInputs, mostTrails = 8192, 16
	mostAnswered           = 32 << 10
	// An output that comes later than this after the commit is taken to have another cause.
	longestLateness = 5 * time.Minute
	// With acks=0, an output that was sent just before a commit may reach the proxy after it, on its own connection.
	sendingMargin = 250 * time.Millisecond
)

type answerKey struct {
	input GroupOffset
	topic string
}

// trail is what one instance has fetched.
type trail struct {
	touched    event.Time
	partitions map[event.TopicPartition]*trailPartition
	inputs     []input
	// byID has the index of the latest input with each id.
	byID map[event.Hash]holder
	// The outputs of the inputs before the index seenFrom may have gone unread.
	seenFrom int
	// waiting has the outputs of open transactions.
	waiting []output
}

type holder struct {
	input int
	// repeated means that several records have the id.
	repeated bool
}

type trailPartition struct {
	group  string
	reader life
	// shared means that the instance reads the partition for more than one group, or also without one.
	shared bool
	// committed is the instance's last commit, or 0. uncommitted has the indexes of the inputs that await one.
	committed   int64
	uncommitted []int
	// unread is the offset after the last fetched record whose ids are not known.
	unread int64
}

type input struct {
	event.Offset
	ids event.IDs
	// visit is 0 if the record was not fetched for a group.
	visit int64
	// answered means that it has had an output, and again that it had one in an earlier visit too.
	answered, again bool
	// discarded means that it is counted in Consumption.Discarded.
	discarded bool
	// committed is when the instance committed it, by a commit of the offset commit. It stays zero for a record that
	// had been committed before it was fetched.
	committed event.Time
	commit    int64
}

type output struct {
	transaction, topic string
	ids                event.IDs
	// unacknowledged means acks=0.
	unacknowledged bool
}

func (o outputs) clone() outputs {
	o.instances, o.answered = cloneValues(o.instances), maps.Clone(o.answered)
	for _, t := range o.instances {
		t.partitions, t.byID = cloneValues(t.partitions), maps.Clone(t.byID)
		t.inputs, t.waiting = slices.Clone(t.inputs), slices.Clone(t.waiting)
		for _, p := range t.partitions {
			p.uncommitted = slices.Clone(p.uncommitted)
		}
	}
	return o
}

func (o *outputs) begin(name event.Client) *trail {
	if o.instances == nil {
		o.instances = map[event.Client]*trail{}
	}
	if len(o.instances) == mostTrails {
		names := slices.SortedFunc(maps.Keys(o.instances), event.Client.Compare)
		delete(o.instances, slices.MinFunc(names, func(a, b event.Client) int {
			return int(o.instances[a].touched - o.instances[b].touched)
		}))
	}
	t := &trail{partitions: map[event.TopicPartition]*trailPartition{}, byID: map[event.Hash]holder{}}
	o.instances[name] = t
	return t
}

// takeInputs takes one partition of a Fetch reply. on is nil if the fetch is not known to be for a group.
func (s *State) takeInputs(c *client, p *event.PartitionReply, on *track) {
	t := s.outputs.instances[c.InstanceKey()]
	if t == nil && len(p.IDs) == 0 || p.Records == 0 {
		return
	}
	if t == nil || len(t.partitions) >= mostKept {
		t = s.outputs.begin(c.InstanceKey())
	}
	t.touched = c.LastSeen
	group := ""
	if r := s.progress.readerOf(c, p.TopicPartition); r != nil {
		group = r.group
	}
	from := t.partitions[p.TopicPartition]
	if from == nil || from.reader.Client == c.Client.Client && from.reader != c.life() {
		from = &trailPartition{group: group}
		t.partitions[p.TopicPartition] = from
	}
	from.reader, from.shared = c.life(), from.shared || from.group != group
	if len(t.inputs)+len(p.IDs) > mostInputs {
		t.forget()
	}
	if len(p.IDs) < p.Records {
		from.unread = max(from.unread, p.Next-p.Trailing)
	}
	asked := c.position(p.TopicPartition).asked
	for _, record := range p.IDs[:min(len(p.IDs), mostInputs)] {
		if record.Offset < asked || len(record.IDs) == 0 {
			continue
		}
		in := input{Offset: event.Offset{TopicPartition: p.TopicPartition, Offset: record.Offset}, ids: record.IDs}
		if on != nil {
			in.visit = on.visit.number
		}
		if index, isNew := t.add(in); isNew && on != nil && record.Offset >= on.committed {
			from.uncommitted = append(from.uncommitted, index)
		}
	}
}

// add returns the index of an input. A record that is fetched again keeps its index, and whether it has had an output.
func (t *trail) add(in input) (index int, isNew bool) {
	for _, id := range in.ids {
		if h, known := t.byID[id]; known && t.inputs[h.input].Offset == in.Offset {
			t.inputs[h.input].visit, t.inputs[h.input].again = in.visit, false
			return h.input, false
		}
	}
	for _, id := range in.ids {
		_, known := t.byID[id]
		t.byID[id] = holder{len(t.inputs), known}
	}
	t.inputs = append(t.inputs, in)
	return len(t.inputs) - 1, true
}

func (t *trail) forget() {
	for _, in := range t.inputs {
		p := t.partitions[in.TopicPartition]
		p.unread, p.uncommitted = max(p.unread, in.Offset.Offset+1), nil
	}
	t.inputs, t.seenFrom = nil, 0
	clear(t.byID)
}

func (o *outputs) takeCommit(c *client, commit Read) {
	t := o.instances[c.InstanceKey()]
	if t == nil || t.partitions[commit.TopicPartition] == nil {
		return
	}
	p := t.partitions[commit.TopicPartition]
	p.committed, p.shared = commit.Next, p.shared || p.group != commit.Group
	passed := 0
	for ; passed < len(p.uncommitted) && t.inputs[p.uncommitted[passed]].Offset.Offset < commit.Next; passed++ {
		in := &t.inputs[p.uncommitted[passed]]
		in.committed, in.commit = commit.At, commit.Next
	}
	p.uncommitted = p.uncommitted[passed:]
}

// dropIDs keeps a log of requests from holding the ids of all their records. It changes no event.
func (r *Request) dropIDs() {
	if slices.ContainsFunc(r.Reply.Partitions, func(p event.PartitionReply) bool { return p.IDs != nil }) {
		r.Reply = new(*r.Reply)
		r.Reply.Partitions = slices.Clone(r.Reply.Partitions)
		for i := range r.Reply.Partitions {
			r.Reply.Partitions[i].IDs = nil
		}
	}
	if slices.ContainsFunc(r.Batches(), func(b event.Batch) bool { return b.IDs != nil }) {
		r.Request = event.Event{Request: r.Request}.WithoutContent().Request
		for i := range r.Produce.Batches {
			r.Produce.Batches[i].IDs = nil
		}
	}
}
