package ledger

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"batchscope/kafka/traffic/event"
)

// Client is what one client has done.
type Client struct {
	event.Client
	Software string
	LastSeen event.Time
	// Reports means that the client tells its settings, its accumulator and its outcomes.
	// Without that, Settings and Status hold only what its requests show.
	Reports  bool
	Settings event.Settings
	Status   event.Status
	// Producer is its producer id, or nil if it has none.
	Producer *event.ProducerID
	// Group is the one that it last acted in.
	Group      string
	Throttle   Throttle
	Metrics    Metrics
	Usage      Usage
	AckLatency AckLatency
	// Partitions has those that it has written to, or holds records for.
	Partitions map[event.TopicPartition]Partition
	// Reads lists the topics that it has fetched from, in order.
	Reads []string
	// Batches and Requests are the latest, oldest first. Their numbers show how many came before.
	Batches  []*Batch
	Requests []*Request
	// Waits are the latest changes in its accumulator, oldest first, apart from those that a batch's leaving made.
	Waits []*Wait
}

// Wait is what waited in a partition from a moment on.
type Wait struct {
	At event.Time
	event.Waiting
	// Serial and Settings are as in the Batch that these records will make.
	Serial   int64
	Settings *event.Settings
}

// Writes reports whether the client has written to a topic, or holds records for it.
func (c *Client) Writes(topic string) bool {
	for tp := range c.Partitions {
		if tp.Topic == topic {
			return true
		}
	}
	return false
}

// Topics lists those that the client Writes, in order.
func (c *Client) Topics() (topics []string) {
	for tp := range c.Partitions {
		topics = append(topics, tp.Topic)
	}
	slices.Sort(topics)
	return slices.Compact(topics)
}

// Throttle is the last time that a broker told a client to pause.
type Throttle struct {
	Broker int32
	At     event.Time
	For    time.Duration
}

// Lately reports whether the pause lasts still, or has only just ended. A client over its quota gets one after another.
func (t Throttle) Lately(now event.Time) bool {
	return t.For > 0 && now < t.At.Add(t.For+3*time.Second)
}

// Request is a request and its reply, or the opening of a connection.
type Request struct {
	*event.Request
	Number int64
	// Ended is zero, and Reply nil, while the reply is awaited.
	Sent, Ended event.Time
	Reply       *event.Reply
}

// Connect stands in Request.API for the opening of a connection.
const Connect = "connect"

// Error is why the client got no answer, or else the answer's error code. It is "" if all went well.
func (r *Request) Error() string {
	if r.Reply == nil {
		return ""
	}
	return cmp.Or(r.Reply.Lost, r.Reply.Error)
}

// client is a Client that is being folded. A Batch or a Request is replaced and never changed, so snapshots can share them.
type client struct {
	Client
	kept              int
	batches, requests int64
	partitions        map[event.TopicPartition]*partition
	inFlight          map[event.RequestID]inFlight
	meter             meter
	acks              ackSeconds
	// reported is the last Settings event, and serials counts the records sent to each partition under any settings.
	reported *event.Settings
	serials  map[event.TopicPartition]int64

	// These serve Usage.
	positions          map[event.TopicPartition]position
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

type attemptRef struct {
	batch   int64
	attempt int
}

func newClient(name event.Client) *client {
	return &client{
		Client: Client{Client: name}, partitions: map[event.TopicPartition]*partition{}, inFlight: map[event.RequestID]inFlight{},
		serials: map[event.TopicPartition]int64{}, positions: map[event.TopicPartition]position{}, connections: map[int64]connection{},
		briefTo: map[int32]bool{}, knownTopics: map[string]bool{}, partitionCounts: map[string]partitionCount{},
	}
}

func (c *client) clone() *client {
	clone := *c
	clone.Batches, clone.Requests, clone.meter = slices.Clone(c.Batches), slices.Clone(c.Requests), c.meter.clone()
	clone.Waits, clone.serials = slices.Clone(c.Waits), maps.Clone(c.serials)
	clone.partitions, clone.inFlight = maps.Clone(c.partitions), maps.Clone(c.inFlight)
	for tp, p := range clone.partitions {
		copied := *p
		copied.open, clone.partitions[tp] = slices.Clone(p.open), &copied
	}
	clone.Usage, clone.positions, clone.connections = c.Usage.clone(), maps.Clone(c.positions), maps.Clone(c.connections)
	clone.briefTo, clone.knownTopics = maps.Clone(c.briefTo), maps.Clone(c.knownTopics)
	clone.acks, clone.partitionCounts = c.acks.clone(), maps.Clone(c.partitionCounts)
	return &clone
}

func (c *client) snapshot(now event.Time) *Client {
	snapshot := c.Client
	snapshot.Batches, snapshot.Requests, snapshot.Metrics = slices.Clone(c.Batches), slices.Clone(c.Requests), c.meter.metrics(now)
	snapshot.Waits, snapshot.Metrics.Counts, snapshot.Usage = slices.Clone(c.Waits), c.Status.Counts, c.Usage.clone()
	snapshot.AckLatency = c.acks.latency()
	snapshot.Partitions = make(map[event.TopicPartition]Partition, len(c.partitions))
	for tp, p := range c.partitions {
		snapshot.Partitions[tp] = p.snapshot(now)
	}
	return &snapshot
}

func (c *client) apply(e *event.Event) {
	c.LastSeen, c.Usage.FirstSeen = max(c.LastSeen, e.At), cmp.Or(c.Usage.FirstSeen, e.At)
	switch {
	case e.Disconnect != nil:
		c.disconnected(e.At, e.Disconnect)
	case e.Telemetry != nil:
		c.Usage.takeTelemetry(e.At, e.Telemetry)
	case e.Connect != nil:
		c.connected(e.Connect)
		c.addRequest(&Request{
			Request: &event.Request{API: Connect, Peer: e.Connect.Peer}, Sent: e.Connect.Began, Ended: e.At, Reply: &event.Reply{Lost: e.Connect.Error},
		})
	case e.Request != nil:
		c.request(e.At, e.Request)
	case e.Reply != nil:
		c.reply(e.At, e.Reply)
	case e.Settings != nil:
		c.Reports, c.Settings, c.reported, c.Producer = true, *e.Settings, e.Settings, nil
		clear(c.partitions)
		c.meter.restartSampling()
	case e.Status != nil:
		c.Status = *e.Status
	case e.Accumulator != nil:
		for _, waiting := range e.Accumulator.Partitions {
			c.partition(waiting.TopicPartition).waiting = waiting
			c.Waits = keepLast(c.Waits, c.kept, &Wait{e.At, waiting, c.serials[waiting.TopicPartition], c.reported})
		}
	case e.Settled != nil:
		c.settle(e.At, e.Settled)
	}
}

func (c *client) addRequest(request *Request) {
	c.requests++
	request.Number, c.Requests = c.requests, keepLast(c.Requests, c.kept, request)
}

func (c *client) request(at event.Time, seen *event.Request) {
	request := &Request{Request: withoutRecords(seen), Sent: at}
	c.addRequest(request)
	c.Software = cmp.Or(seen.Software, c.Software)
	if seen.Member != nil {
		c.Group = seen.Member.Group
	}
	if seen.Fetch != nil {
		c.Usage.Fetched.Version = seen.Version
		for _, from := range seen.Offsets {
			c.noteRead(from.Topic)
		}
	}
	flight := inFlight{request: request}
	if seen.Produce != nil {
		c.Usage.Sent.Version = seen.Version
		c.meter.Requests++
		c.meter.WireBytes += int64(seen.Bytes)
		retries := c.Usage.Sent.Retries
		for i := range seen.Produce.Batches {
			flight.attempts = append(flight.attempts, c.send(request, &seen.Produce.Batches[i]))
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

func (c *client) noteRead(topic string) {
	if at, known := slices.BinarySearch(c.Reads, topic); !known && len(c.Reads) < mostKept {
		c.Reads = slices.Insert(slices.Clip(c.Reads), at, topic)
	}
}

func (c *client) reply(at event.Time, reply *event.Reply) {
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
	if request.API == event.APIFetch || request.API == event.APIShareFetch {
		for _, p := range reply.Partitions {
			c.noteRead(p.Topic)
		}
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
		c.answer(request.Produce.Batches[i].TopicPartition, ref, &request)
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
