package ledger

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"batchscope/kafka/traffic/event"
)

// client is a Client that is being folded. A Batch or a Request is replaced and never changed, so snapshots can share them.
type client struct {
	Client
	kept              int
	batches, requests int64
	partitions        map[event.TopicPartition]*partition
	inFlight          map[event.RequestID]inFlight
	meter             meter
	flows             flows
	acks              ackSeconds
	// reported is the last Settings event, and serials counts the records sent to each partition under any settings.
	reported *event.Settings
	serials  map[event.TopicPartition]int64

	account account
	// matched means that the records of its Produce requests are compared with each other.
	matched bool
	// overdue has the batches that are still open although they are no longer in Batches, oldest first.
	overdue []*Batch
	// unplaced has the latest attempts whose offset no reply has given, for a poll of the log to find.
	unplaced []attemptRef
	// assigned has the group that last gave it each partition, and offered the commits of its open transactions.
	assigned map[event.TopicPartition]string
	offered  []offeredCommit
	// absence is set from when it connects again after it had left, until it shows whether it was restarted.
	absence    *absence
	attendance attendance

	// These serve Usage.
	connections        map[int64]connection
	briefTo            map[int32]bool
	knownTopics        map[string]bool
	partitionCounts    map[string]partitionCount
	managesTopics      bool
	lastFailure        event.Time
	transactionTimeout time.Duration
}

// inFlight is a request that awaits its reply.
type inFlight struct {
	request *Request
	// attempts has one for each of its batches.
	attempts []attemptRef
}

// attemptRef finds an attempt and its records.
type attemptRef struct {
	event.TopicPartition
	batch   int64
	attempt int
	carried []span
	// appends is as in an ack.
	appends bool
}

func newClient(name event.Client) *client {
	return &client{
		Client:     Client{Client: name, Positions: map[event.TopicPartition]Position{}},
		partitions: map[event.TopicPartition]*partition{}, inFlight: map[event.RequestID]inFlight{},
		serials: map[event.TopicPartition]int64{}, assigned: map[event.TopicPartition]string{},
		connections: map[int64]connection{}, briefTo: map[int32]bool{}, knownTopics: map[string]bool{},
		partitionCounts: map[string]partitionCount{}, flows: flows{},
	}
}

func (c *client) clone(terms map[*term]*term) *client {
	clone := *c
	clone.Batches, clone.Requests, clone.meter = slices.Clone(c.Batches), slices.Clone(c.Requests), c.meter.clone()
	clone.Waits, clone.serials = slices.Clone(c.Waits), maps.Clone(c.serials)
	clone.partitions, clone.inFlight = maps.Clone(c.partitions), maps.Clone(c.inFlight)
	for tp, p := range clone.partitions {
		copied := *p
		copied.open, clone.partitions[tp] = slices.Clone(p.open), &copied
	}
	clone.account = c.account.clone(terms)
	clone.overdue, clone.unplaced, clone.offered = slices.Clone(c.overdue), slices.Clone(c.unplaced), slices.Clone(c.offered)
	clone.Positions, clone.assigned = maps.Clone(c.Positions), maps.Clone(c.assigned)
	clone.Usage, clone.connections = c.Usage.clone(), maps.Clone(c.connections)
	clone.briefTo, clone.knownTopics = maps.Clone(c.briefTo), maps.Clone(c.knownTopics)
	clone.acks, clone.partitionCounts = c.acks.clone(), maps.Clone(c.partitionCounts)
	clone.flows = c.flows.clone()
	return &clone
}

func (c *client) snapshot(j judge) *Client {
	snapshot := c.Client
	snapshot.Batches, snapshot.Requests, snapshot.Waits = slices.Clone(c.Batches), slices.Clone(c.Requests), slices.Clone(c.Waits)
	snapshot.Metrics, snapshot.AckLatency = c.meter.metrics(j.now), c.acks.latency()
	snapshot.Metrics.Counts = c.Status.Counts
	snapshot.Usage, snapshot.Positions = c.Usage.clone(), maps.Clone(c.Positions)
	snapshot.Verdict, snapshot.Written = c.account.judge(j)
	snapshot.Flows = c.flows.snapshot(c.Usage.FirstSeen, j.now)
	snapshot.Departure = c.attendance.departure(j.now)
	mark(snapshot.Batches, snapshot.Verdict)
	snapshot.Partitions = make(map[event.TopicPartition]Partition, len(c.partitions))
	for tp, p := range c.partitions {
		snapshot.Partitions[tp] = p.snapshot(j.now)
	}
	return &snapshot
}

// mark replaces the batches that a verdict is about by copies that say so.
func mark(batches []*Batch, verdict Verdict) {
	change := func(number int64, change func(*Batch)) {
		if at, kept := slices.BinarySearchFunc(batches, number, compareNumber); kept {
			batches[at] = new(*batches[at])
			change(batches[at])
		}
	}
	for _, incident := range slices.Concat(verdict.Duplicated.Incidents, verdict.Reordered.Incidents, verdict.Lost.Incidents) {
		change(incident.Subject().Batch, func(b *Batch) { b.Incidents = append(b.Incidents, incident) })
	}
	for _, removed := range verdict.removed {
		change(removed.First.Batch, func(b *Batch) {
			b.Attempts = slices.Clone(b.Attempts)
			if at := slices.IndexFunc(b.Attempts, func(a Attempt) bool { return a.Sent == removed.First.Sent }); at >= 0 {
				b.Attempts[at].Truncated = removed.Cut.At
			}
		})
	}
	for _, number := range verdict.mayRepeat {
		change(number, func(b *Batch) { b.MayRepeat = true })
	}
}

func compareNumber(b *Batch, number int64) int { return cmp.Compare(b.Number, number) }

func (c *client) apply(e *event.Event, s *State) {
	c.LastSeen = max(c.LastSeen, e.At)
	switch {
	case e.Disconnect != nil:
		c.disconnected(e.At, e.Disconnect)
		c.attendance.disconnected(e.At, e.Disconnect.Connection)
	case e.Unconfirmed != nil:
		c.unconfirmed(e.At, e.Unconfirmed)
	case e.Telemetry != nil:
		c.Usage.takeTelemetry(e.At, e.Telemetry)
		c.attendance.takeReport(e.At, e.Telemetry)
	case e.Connect != nil:
		c.connected(e.At, e.Connect)
		c.addRequest(&Request{
			Request: &event.Request{API: Connect, Peer: e.Connect.Peer},
			Sent:    e.Connect.Began, Ended: e.At, Reply: &event.Reply{Lost: e.Connect.Error},
		})
	case e.Request != nil:
		c.request(e.At, e.Request, s.labels)
		c.account.bound(c.kept, s.judgeOf(c, e.At))
		s.followRequest(c, e.Request, e.At)
	case e.Reply != nil:
		c.reply(e.At, e.Reply, s)
	case e.Settings != nil:
		c.Reports, c.Settings, c.reported, c.Producer = true, *e.Settings, e.Settings, nil
		clear(c.partitions)
		c.meter.restartSampling()
	case e.Status != nil:
		c.Status = *e.Status
	case e.Accumulator != nil:
		for _, waiting := range e.Accumulator.Partitions {
			p := c.partition(waiting.TopicPartition)
			wait := &Wait{At: e.At, Waiting: waiting, Serial: c.serials[waiting.TopicPartition], Settings: c.reported}
			wait.Labels = s.labels.takeWaiting(p, e.At, waiting)
			p.waiting = waiting
			c.Waits = keepLast(c.Waits, c.kept, wait)
		}
	case e.Settled != nil:
		c.settle(e.At, e.Settled)
	}
}

// keep sets how many batches and requests the client keeps, and lets go of the others.
func (c *client) keep(kept int, j judge) {
	c.kept = kept
	if len(c.Batches) > kept || len(c.Requests) > kept || len(c.Waits) > kept {
		c.forgetBatches(kept)
		c.Batches = slices.Clone(c.Batches)
		c.Requests = slices.Clone(c.Requests[max(0, len(c.Requests)-kept):])
		c.Waits = slices.Clone(c.Waits[max(0, len(c.Waits)-kept):])
		c.account.retireAt = 0
		c.account.bound(kept, j)
	}
}

func (c *client) addRequest(request *Request) {
	c.requests++
	request.Number, c.Requests = c.requests, keepLast(c.Requests, c.kept, request)
}

func (c *client) request(at event.Time, seen *event.Request, numbers labels) {
	request := &Request{Request: withoutRecords(seen), Sent: at}
	c.addRequest(request)
	c.Software = cmp.Or(seen.Software, c.Software)
	if seen.Member != nil {
		c.Group = seen.Member.Group
	}
	if seen.Fetch != nil {
		c.Usage.Fetched.Version = seen.Version
		for _, from := range seen.Offsets {
			c.Reads = withName(c.Reads, from.Topic)
		}
	}
	flight := inFlight{request: request}
	if seen.Produce != nil {
		c.Usage.Sent.Version, c.matched = seen.Version, seen.Produce.Matched
		c.meter.Requests++
		c.meter.WireBytes += int64(seen.Bytes)
		retries := c.Usage.Sent.Retries
		for i := range seen.Produce.Batches {
			flight.attempts = append(flight.attempts, c.send(request, &seen.Produce.Batches[i], numbers))
			c.notePlacements(at, &seen.Produce.Batches[i])
		}
		c.Usage.Sent.Requests++
		c.Usage.Pace.sent(request, c.Usage.Sent.Retries > retries)
	}
	c.countRequest(request)
	c.inFlight[seen.RequestID] = flight
}

// withoutRecords keeps a log of requests from holding all that they carried.
func withoutRecords(request *event.Request) *event.Request {
	if !slices.ContainsFunc(request.Batches(), func(b event.Batch) bool { return b.Content != nil }) {
		return request
	}
	return event.Event{Request: request}.WithoutContent().Request
}

// withName adds a name to a sorted list. Snapshots share such lists, so it never changes the one that it is given.
func withName(names []string, name string) []string {
	if at, known := slices.BinarySearch(names, name); !known && len(names) < mostKept {
		return slices.Insert(slices.Clip(names), at, name)
	}
	return names
}

func (c *client) reply(at event.Time, reply *event.Reply, s *State) {
	flight, awaited := c.inFlight[reply.RequestID]
	if !awaited {
		return
	}
	delete(c.inFlight, reply.RequestID)
	request := *flight.request
	request.Ended, request.Reply = at, reply
	if index := len(c.Requests) - 1 - int(c.requests-request.Number); index >= 0 {
		c.Requests[index] = &request
	}
	c.countReply(&request)
	s.takeSubscription(c, &request)
	c.acks.add(&request)
	if reply.Metadata != nil && reply.Lost == "" {
		c.notePartitionCounts(at, reply.Metadata)
	}
	if reply.Throttle > 0 {
		c.Throttle = Throttle{request.Broker, at, reply.Throttle}
	}
	if reply.Lost == "" {
		c.Producer = cmp.Or(reply.Producer, c.Producer)
	}
	if reply.Lost == "" {
		s.successions.takeReply(&request)
		s.labels.takeReply(&request)
	}
	if reply.Lost == "" || request.IsUnheardCommit() {
		reads := c.takeReads(&request)
		s.addReads(reads)
		s.followReply(c, &request, reads)
	} else if reply.Discarded {
		s.takeDiscarded(c, &request)
	}
	if request.API == event.APIEndTxn && request.Error() == "" && !c.Reports {
		c.Status.Transaction = event.NoTransaction
		if request.Commit {
			c.Status.Commits++
		} else {
			c.Status.Aborts++
		}
	}
	for i, ref := range flight.attempts {
		c.answer(ref, &request)
		c.account.end(&request, &request.Produce.Batches[i], ref, s.successions.of(ref.TopicPartition))
		c.awaitPoll(ref, &request, s.topics[ref.Topic])
	}
	if reply.Untracked > 0 {
		c.account.untracked = true
		c.account.retired.Duplicated.Most += int64(reply.Untracked)
	}
}

// RecordRate is how many records a second it has lately sent to a topic.
func (c *Client) RecordRate(topic string, now event.Time) float64 {
	over, records := 5*time.Second, 0
	if len(c.Batches) > 0 && c.Batches[0].Number > 1 {
		// The batches that are kept may cover less.
		over = min(over, max(time.Millisecond, now.Sub(c.Batches[0].Attempts[0].Sent)))
	}
	for _, b := range c.Batches {
		if b.Topic == topic && now.Sub(b.Attempts[0].Sent) < over {
			records += b.Records
		}
	}
	return float64(records) / over.Seconds()
}
