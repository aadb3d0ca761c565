package ledger

import (
	"maps"
	"slices"

	"batchscope/kafka/traffic/event"
)

// progress follows each group through each partition: where its members start, what they are given, and what they
// commit. Consumption is drawn from it.
//
// A Fetch request names no group. It counts for the group that last gave the same client that partition, or whose
// committed offset the client asked for. A client that has done neither is not followed.
type progress struct {
	readers map[readerKey]*reader
	tracks  map[trackKey]*track
	groups  map[string]*groupProgress
	// open is kept for every client that reads uncommitted records, with or without a group.
	open map[readerKey]openTransactions
	// visits numbers them.
	visits int64
}

// With more readers or tracks than this, all are forgotten. Each is followed again from its next assignment.
const mostTracks = 8192

type readerKey struct {
	client event.Client
	event.TopicPartition
}

// reader is what one client has been told about one partition.
type reader struct {
	life  life
	group string
	// mixed means that the client's name is shared by consumers that read the partition independently.
	mixed bool
	// assigned and lookedUp say what has happened since it last fetched. found is the commit that it was told, or -1.
	assigned, lookedUp bool
	found              int64
	// end is where it was told that the log ends, or -1. outOfRange means that its last fetch was refused as such.
	end        int64
	outOfRange bool
	// It fetches from broker on connection, and did so on earlier before that.
	broker              int32
	connection, earlier int64
}

type trackKey struct {
	group string
	event.TopicPartition
}

func (k trackKey) at(offset int64) GroupOffset {
	return GroupOffset{k.group, event.Offset{TopicPartition: k.TopicPartition, Offset: offset}}
}

// track is one group's way through one partition.
type track struct {
	trackKey
	// committed is -1 if there is no commit or it is not known. moved is when it was last seen to change.
	committed int64
	moved     event.Time
	visit     visit
	// furthest is the offset after the last batch that the group has been given.
	furthest int64
	// since is the number of the first visit after the group was last moved on purpose.
	since int64
	// crashed is the number of the last visit whose reader ended without leaving the group.
	crashed int64
	output  lastOutput
	// compared means that an output has been noted, so that a second one for the same record would be seen.
	compared bool
	history  commitHistory
	repeats  repeats
	skip     skip
}

// lastOutput is how far the outputs came in the latest visit that had any.
type lastOutput struct {
	visit int64
	// next is the offset after the furthest record that had an output, and at is when the latest output was written.
	next int64
	at   event.Time
}

// visit is one client's reading of a partition, from when it takes the partition until another does.
type visit struct {
	number int64
	reader life
	began  event.Time
	// start is the offset that it first asked for. resumed means that the group's commit, or the lack of one, chose it.
	start   int64
	resumed bool
	// asked is the offset in its latest request, and next the one that it would ask for if it went on.
	asked, next int64
	// It was given records from first up to end, the first at given and the last at topped. atEnd means that the log
	// had no more. first is -1 until then.
	first, end    int64
	given, topped event.Time
	atEnd         bool
	// committed means that the group has committed in the partition since the last of those records was given.
	committed bool
	returns   returns
	// polled is the offsets that the application of the visit before had got, and that have yet to be given again.
	polled span
}

// groupProgress is what holds for all of a group's partitions.
type groupProgress struct {
	// commits means that a commit has been found or attempted. advanced is when one last moved on.
	commits  bool
	advanced event.Time
	// shifts counts the times that a member went back to another offset than it had gone back to before.
	shifts int64
	short  shortEvidence
}

func cloneValues[K comparable, V any](all map[K]*V) map[K]*V {
	all = maps.Clone(all)
	for key, value := range all {
		all[key] = new(*value)
	}
	return all
}

func (p progress) clone() progress {
	p.readers, p.tracks, p.groups = cloneValues(p.readers), cloneValues(p.tracks), cloneValues(p.groups)
	p.open = maps.Clone(p.open)
	return p
}

func (p *progress) makeRoom() {
	if p.tracks == nil || max(len(p.readers), len(p.tracks), len(p.groups)) >= mostTracks {
		p.readers, p.tracks, p.groups = map[readerKey]*reader{}, map[trackKey]*track{}, map[string]*groupProgress{}
	}
}

func (p *progress) group(name string) *groupProgress {
	if p.groups[name] == nil {
		p.makeRoom()
		p.groups[name] = &groupProgress{}
	}
	return p.groups[name]
}

func (p *progress) track(group string, tp event.TopicPartition) *track {
	key := trackKey{group, tp}
	if p.tracks[key] == nil {
		p.makeRoom()
		p.tracks[key] = &track{trackKey: key, committed: -1, visit: visit{first: -1}}
	}
	return p.tracks[key]
}

// enlist notes that a client is about to read a partition for a group.
func (p *progress) enlist(c *client, group string, tp event.TopicPartition) *reader {
	key := readerKey{c.Client.Client, tp}
	r := p.readers[key]
	if r == nil || r.life != c.life() {
		p.makeRoom()
		r = &reader{life: c.life(), group: group, end: -1}
		p.readers[key] = r
	}
	r.mixed = r.mixed || r.group != group
	return r
}

// readerOf returns nil unless the client's fetches from the partition are known to be for one group.
func (p *progress) readerOf(c *client, tp event.TopicPartition) *reader {
	if r := p.readers[readerKey{c.Client.Client, tp}]; r != nil && r.life == c.life() && !r.mixed {
		return r
	}
	return nil
}

// visited returns the track on which a Fetch request was made, or nil if its client's visit is over.
func (p *progress) visited(c *client, request *Request, tp event.TopicPartition) *track {
	r := p.readerOf(c, tp)
	if r == nil {
		return nil
	}
	t := p.tracks[trackKey{r.group, tp}]
	if t == nil || t.visit.reader != r.life || request.Sent < t.visit.began {
		return nil
	}
	return t
}

func (s *State) followRequest(c *client, request *event.Request, at event.Time) {
	switch {
	case request.Fetch != nil:
		for _, from := range request.Offsets {
			if r := s.progress.readerOf(c, from.TopicPartition); r != nil {
				s.ask(c, r, from, at)
				r.useConnection(request)
			}
		}
	case request.Member != nil && request.Member.Joins:
		c.Usage.Consumption.joined = at
	case request.Member != nil && len(request.Offsets) > 0:
		s.progress.group(request.Member.Group).commits = true
	}
}

// useConnection finds two consumers behind one name, since a single one never returns to an earlier connection.
func (r *reader) useConnection(request *event.Request) {
	switch {
	case request.Broker != r.broker:
		r.earlier = 0
	case request.Connection != r.connection:
		r.mixed = r.mixed || request.Connection == r.earlier
		r.earlier = r.connection
	}
	r.broker, r.connection = request.Broker, request.Connection
}

// followReply is given a request whose reply has reached the client, and the reads that the reply has completed.
func (s *State) followReply(c *client, request *Request, reads []Read) {
	reply := request.Reply
	if m := request.Member; m != nil && !m.Joins && !m.Leaves && len(reply.AllFailures()) > 0 {
		c.Usage.Consumption.interrupted = request.Ended
	}
	switch {
	case request.API == event.APIFetch:
		s.followFetch(c, request)
	case request.Produce != nil:
		s.takeOutputs(c, request)
	case request.API == event.APIOffsetFetch && request.Seek != nil:
		s.progress.takeLookup(c, request)
	case request.API == event.APIListOffsets && request.Seek != nil:
		for _, end := range reply.Offsets {
			r := s.progress.readerOf(c, end.TopicPartition)
			if r != nil && slices.Contains(request.Seek.Latest, end.TopicPartition) {
				r.end = end.Offset
			}
		}
	case request.Member != nil && reply.Member != nil:
		for _, tp := range reply.Member.Assigned {
			s.progress.enlist(c, request.Member.Group, tp).assigned = true
			s.progress.track(request.Member.Group, tp).history.assignee = request.Member.ID
		}
	case request.Transaction != nil && request.API != event.APITxnCommit && reply.Error == "":
		// A transaction's outputs come before its commits.
		s.endOutputs(c, request)
	case len(reply.Deleted) > 0:
		maps.DeleteFunc(s.progress.tracks, func(key trackKey, _ *track) bool {
			return slices.Contains(reply.Deleted, key.Topic)
		})
	}
	for _, read := range reads {
		if read.Commit {
			s.followCommit(c, request, read)
			s.outputs.takeCommit(c, read)
		}
	}
	request.dropIDs()
}

func (p *progress) takeLookup(c *client, request *Request) {
	group := request.Seek.Group
	for _, found := range request.Reply.Offsets {
		r := p.enlist(c, group, found.TopicPartition)
		r.lookedUp, r.found, r.end = true, found.Offset, -1
		t := p.track(group, found.TopicPartition)
		if found.Offset >= 0 {
			p.group(group).commits = true
		}
		switch {
		case t.moved > request.Sent:
			// The answer may be older than the last commit.
		case request.Fault.Kind != "":
			t.committed = found.Offset
		case t.committed < 0 && found.Offset == t.visit.start && c.Usage.Injected.Redeliveries > 0:
			// That fault commits the group's start.
			t.committed = found.Offset
		case found.Offset != t.committed:
			p.restart(t, found.Offset)
		}
	}
}

// restart is for a group that has been moved from outside, so that its earlier reading says nothing about what follows.
func (p *progress) restart(t *track, committed int64) {
	t.committed, t.since, t.repeats = committed, p.visits+1, repeats{}
	t.history = commitHistory{assignee: t.history.assignee}
	t.visit.first, t.visit.returns, t.furthest = -1, returns{}, 0
	t.output, t.compared = lastOutput{}, false
	// A reset past the skipped records is a decision to do without them.
	t.skip = skip{}
}
