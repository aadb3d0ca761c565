package eventtest

import (
	"fmt"

	"batchscope/kafka/traffic/event"
)

// Consumer is one run of a program that reads the run's topic in a group, and may write to another topic.
type Consumer struct {
	Connection
	Group, Member string
	// ReadCommitted is the isolation level of its fetches.
	ReadCommitted bool
	// IDs gives the ids in the record at an offset. If it is nil, the ids of fetched records are not read.
	IDs func(offset int64) []string

	writer *Connection
}

// StartConsumer starts a process whose consumer joins a group. Its client id is "app".
func (r *Run) StartConsumer(pid int32, software, group string) *Consumer {
	client := event.Client{ID: "app", Host: "127.0.0.1", Process: event.Process{Program: "billing", PID: pid}}
	c := &Consumer{Connection: r.Connect(client), Group: group, Member: fmt.Sprint("member-", pid)}
	c.Exchange(event.Request{API: "ApiVersions", Version: 3, Software: software}, event.Reply{})
	c.Join(group, c.Member)
	return c
}

// Assign gives it a partition.
func (c *Consumer) Assign(partition int32) {
	assignment := &event.Member{Assigns: true, Assigned: []event.TopicPartition{c.run.At(partition)}}
	c.Exchange(event.Request{API: "SyncGroup", Member: &event.Member{Group: c.Group, ID: c.Member}},
		event.Reply{Member: assignment})
}

// Take gives it a partition, and tells it the group's commit, which is -1 if there is none.
func (c *Consumer) Take(partition int32, committed int64) {
	c.Assign(partition)
	c.Exchange(event.Request{API: event.APIOffsetFetch, Seek: &event.Seek{Group: c.Group}},
		event.Reply{Offsets: []event.Offset{{TopicPartition: c.run.At(partition), Offset: committed}}})
}

// FindEnd has it ask where a log ends.
func (c *Consumer) FindEnd(partition int32, end int64) {
	tp := c.run.At(partition)
	c.Exchange(event.Request{API: event.APIListOffsets, Seek: &event.Seek{Latest: []event.TopicPartition{tp}}},
		event.Reply{Offsets: []event.Offset{{TopicPartition: tp, Offset: end}}})
}

// Read fetches a partition from an offset up to the end of a log that starts at 0. Each change alters the reply.
func (c *Consumer) Read(partition int32, from, end int64, changes ...func(*event.PartitionReply)) {
	tp := c.run.At(partition)
	p := event.PartitionReply{TopicPartition: tp, Offset: from, Next: end, Records: int(end - from), HighWatermark: end}
	for offset := from; offset < end && c.IDs != nil; offset++ {
		p.IDs = append(p.IDs, event.FetchedIDs{Offset: offset, IDs: hashes(c.IDs(offset))})
	}
	for _, change := range changes {
		change(&p)
	}
	reply := event.Reply{LogStarts: []event.Offset{{TopicPartition: tp}}}
	if from < end || p.Error != "" {
		reply.Partitions = []event.PartitionReply{p}
	}
	c.Exchange(event.Request{
		API: event.APIFetch, Peer: event.Peer{Broker: 1}, Fetch: &event.Fetch{ReadCommitted: c.ReadCommitted},
		Offsets: []event.Offset{{TopicPartition: tp, Offset: from}},
	}, reply)
}

// CommitAt commits an offset.
func (c *Consumer) CommitAt(partition int32, offset int64) {
	c.Commit(c.Group, c.Member, partition, offset)
}

// Writer is the connection of the process's producer, whose client id is "writer".
func (c *Consumer) Writer() Connection {
	if c.writer == nil {
		client := c.client
		client.ID = "writer"
		c.writer = new(c.run.Connect(client))
	}
	return *c.writer
}

// Write has the process's producer store a record with some ids in the topic "out", in a transaction unless that is "".
func (c *Consumer) Write(transaction string, ids ...string) {
	request := c.output(transaction, ids)
	stored := event.PartitionReply{TopicPartition: request.Batches()[0].TopicPartition, Offset: c.run.batches}
	c.Writer().Exchange(request, event.Reply{Partitions: []event.PartitionReply{stored}})
}

// WriteInVain is Write for a request that a fault holds back and then discards.
func (c *Consumer) WriteInVain(ids ...string) {
	request := c.output("", ids)
	request.Fault.Kind = event.Hold
	c.Writer().Exchange(request, event.Reply{Lost: "the connection ended", Discarded: true})
}

func (c *Consumer) output(transaction string, ids []string) event.Request {
	tp := event.TopicPartition{Topic: "out"}
	b := event.Batch{TopicPartition: tp, Records: 1, ProducerID: -1, Transactional: transaction != ""}
	c.run.batches++
	b.Hash = event.Hash(c.run.batches)
	if ids != nil {
		b.IDs = []event.IDs{hashes(ids)}
	}
	produce := &event.Produce{Acks: "all", TransactionalID: transaction, Batches: []event.Batch{b}}
	return event.Request{API: event.APIProduce, Produce: produce}
}

// Exit leaves the group and ends the process.
func (c *Consumer) Exit() {
	c.Leave(c.Group, c.Member)
	c.Crash()
}

// Crash ends the process at once.
func (c *Consumer) Crash() {
	c.Close()
	if c.writer != nil {
		c.writer.Close()
	}
}
