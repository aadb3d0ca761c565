package eventtest

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"time"

	"batchscope/kafka/traffic/event"
)

// World is a made-up cluster with producers and a consumer behind the proxy. Requests fail, connections break, leaders
// crash and programs restart, as a seed decides. It keeps the true logs, against which a verdict can be checked.
type World struct {
	*Run
	random    *rand.Rand
	options   WorldOptions
	logs      []*trueLog
	producers []*worldProducer
	consumer  Connection
	committed []int64
	// sent has each record that has been in a request.
	sent []*worldRecord
	pids int32
}

// WorldOptions says what a World has.
type WorldOptions struct {
	Seed  uint64
	Steps int
	// Acks has the setting of each producer.
	Acks []string
	// Silent lets brokers fail without an answer. Without that, and without acks=0, the events show the fate of every record.
	Silent bool
}

// Truth is what the logs hold of some records.
type Truth struct{ Duplicated, Reordered, Lost int64 }

type worldRecord struct {
	client    event.Client
	partition int32
	// serial is its place in the order of first sending.
	serial int
	// last is the request that last carried it, at this index.
	last  event.RequestID
	index int
}

type trueLog struct {
	records []*worldRecord
	// batchEnds has the offset after each batch, and epochStarts the first offset of each leader epoch.
	batchEnds, epochStarts []int64
	highWatermark          int64
	leader                 int32
}

func (l *trueLog) end() int64   { return int64(len(l.records)) }
func (l *trueLog) epoch() int32 { return int32(len(l.epochStarts) - 1) }

// NewWorld plays a whole run. At its end every client has left.
func NewWorld(options WorldOptions) *World {
	w := &World{random: rand.New(rand.NewPCG(options.Seed, 2)), options: options}
	w.Run = NewRun(1 + w.random.IntN(3))
	for p := range w.Ends {
		w.logs = append(w.logs, &trueLog{leader: leader(int32(p)), epochStarts: []int64{0}})
	}
	for i, acks := range options.Acks {
		w.producers = append(w.producers, &worldProducer{World: w, acks: acks})
		w.producers[i].start(fmt.Sprint("service-", i))
	}
	w.consumer, w.committed = w.Connect(w.process("billing")), make([]int64, len(w.logs))
	w.consumer.Join("billing", "member")
	for range options.Steps {
		w.step()
	}
	for _, p := range w.producers {
		p.finish()
	}
	w.consumer.Close()
	w.pollLogs()
	w.Add(event.Event{Stop: &event.Stop{}})
	return w
}

func (w *World) step() {
	w.Wait(time.Duration(w.random.IntN(20)) * time.Millisecond)
	p, partition := w.producers[w.random.IntN(len(w.producers))], int32(w.random.IntN(len(w.logs)))
	switch draw := w.random.IntN(100); {
	case draw < 40:
		p.send(partition)
	case draw < 76:
		p.answer(partition)
	case draw < 80:
		p.refuse(partition)
	case draw < 84:
		p.breakConnection(partition)
	case draw < 86:
		w.crashLeader(partition)
	case draw < 87:
		p.finish()
		p.start(p.client.Program)
	case draw < 91:
		w.logs[partition].highWatermark = w.logs[partition].end()
	case draw < 94:
		w.pollLogs()
	default:
		w.read(partition)
	}
}

func (w *World) process(program string) event.Client {
	w.pids++
	return event.Client{ID: "rdkafka", Host: "127.0.0.1", Process: event.Process{Program: program, PID: w.pids}}
}

func (w *World) metadata() *event.Metadata {
	topic := event.Leaders{Topic: w.Topic, TopicID: "id"}
	for _, log := range w.logs {
		topic.Leaders, topic.Epochs = append(topic.Leaders, log.leader), append(topic.Epochs, log.epoch())
	}
	return &event.Metadata{Brokers: 3, Topics: []event.Leaders{topic}}
}

// crashLeader elects another broker, which has the log up to some batch at or after the high watermark.
func (w *World) crashLeader(partition int32) {
	log := w.logs[partition]
	for _, p := range w.producers {
		p.loseLeader(partition)
	}
	cut := log.highWatermark
	for _, end := range log.batchEnds {
		if end > cut && w.random.IntN(3) == 0 {
			cut = end
		}
	}
	log.records, log.highWatermark = log.records[:cut], cut
	log.batchEnds = slices.DeleteFunc(log.batchEnds, func(end int64) bool { return end > cut })
	log.leader, log.epochStarts = log.leader%3+1, append(log.epochStarts, cut)
	// An election takes longer than the time between two polls.
	w.pollLogs()
}

func (w *World) pollLogs() {
	poll := &event.LogsPoll{Asked: w.Now.Add(time.Millisecond)}
	for p, log := range w.logs {
		polled := event.LogPoll{
			TopicPartition: w.At(int32(p)), TopicID: "id", Leader: log.leader, Epoch: log.epoch(), HighWatermark: log.highWatermark,
		}
		for epoch := max(0, log.epoch()-2); epoch < log.epoch(); epoch++ {
			polled.EpochEnds = append(polled.EpochEnds, event.EpochEnd{Epoch: epoch, Offset: log.epochStarts[epoch+1]})
		}
		poll.Partitions = append(poll.Partitions, polled)
	}
	w.Add(event.Event{Logs: poll})
}

// Truth reads the logs back for the records of some clients.
func (w *World) Truth(of func(event.Client) bool) (truth Truth) {
	copies := map[*worldRecord]int64{}
	for _, log := range w.logs {
		latest := map[event.Client]int{}
		for _, r := range log.records {
			if copies[r]++; copies[r] == 1 && r.serial < latest[r.client] && of(r.client) {
				truth.Reordered++
			}
			latest[r.client] = max(latest[r.client], r.serial)
		}
	}
	for _, r := range w.sent {
		if !of(r.client) {
			continue
		}
		truth.Duplicated += max(0, copies[r]-1)
		if copies[r] == 0 {
			truth.Lost++
		}
	}
	return truth
}

// read has the consumer fetch and commit all that it can.
func (w *World) read(partition int32) {
	if log := w.logs[partition]; w.committed[partition] < log.highWatermark {
		w.consumer.Fetch(log.leader, partition, w.committed[partition], log.highWatermark)
		w.consumer.Commit("billing", "member", partition, log.highWatermark)
		w.committed[partition] = log.highWatermark
	}
}
