package eventtest

import "batchscope/kafka/traffic/event"

// Connection is one of a client's connections through the proxy.
type Connection struct {
	run    *Run
	client event.Client
	id     int64
}

// Connect opens a connection. Its client becomes the run's, and its Produce requests use it until an ack is lost.
func (r *Run) Connect(client event.Client) Connection {
	r.connection++
	r.Client = client
	r.Add(event.Event{Connect: &event.Connect{Peer: event.Peer{Broker: 1}, Began: r.Now, Proxied: true}})
	return Connection{r, client, r.connection}
}

// Close has the client end the connection.
func (c Connection) Close() { c.end(true) }

func (c Connection) end(byClient bool) {
	c.run.Add(event.Event{Client: c.client, Disconnect: &event.Disconnect{Connection: c.id, ByClient: byClient}})
}

// Exchange adds a request that is answered at once.
func (c Connection) Exchange(request event.Request, reply event.Reply) {
	c.run.correlation++
	request.RequestID = event.RequestID{Connection: c.id, Correlation: c.run.correlation}
	reply.RequestID, reply.Bytes = request.RequestID, 1
	c.run.Add(event.Event{Client: c.client, Request: &request})
	c.run.Add(event.Event{Client: c.client, Reply: &reply})
}

// Join makes the client a new member of a group.
func (c Connection) Join(group, member string) {
	c.Exchange(event.Request{API: "JoinGroup", Begins: true, Member: &event.Member{Group: group, Joins: true}},
		event.Reply{Member: &event.Member{ID: member, Generation: 1}})
	c.Exchange(event.Request{API: "SyncGroup", Member: &event.Member{Group: group, ID: member}}, event.Reply{})
}

// Leave takes a member out of its group.
func (c Connection) Leave(group, member string) {
	c.Exchange(event.Request{API: "LeaveGroup", Member: &event.Member{Group: group, ID: member, Leaves: true}}, event.Reply{})
}

// Fetch reads a partition from one offset up to the high watermark.
func (c Connection) Fetch(broker, partition int32, from, highWatermark int64) {
	tp := c.run.At(partition)
	request := event.Request{
		API: event.APIFetch, Peer: event.Peer{Broker: broker}, Fetch: &event.Fetch{},
		Offsets: []event.Offset{{TopicPartition: tp, Offset: from}},
	}
	fetched := event.PartitionReply{
		TopicPartition: tp, Offset: from, Next: highWatermark, Records: int(highWatermark - from), HighWatermark: highWatermark,
	}
	c.Exchange(request, event.Reply{Partitions: []event.PartitionReply{fetched}})
}

// Commit commits an offset for a group.
func (c Connection) Commit(group, member string, partition int32, offset int64) {
	c.Exchange(event.Request{
		API: event.APICommit, Member: &event.Member{Group: group, ID: member},
		Offsets: []event.Offset{{TopicPartition: c.run.At(partition), Offset: offset}},
	}, event.Reply{})
}
