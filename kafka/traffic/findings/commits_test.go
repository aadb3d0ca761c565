package findings_test

import (
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"batchscope/kafka/kafkatest"
	"batchscope/kafka/text"
	"batchscope/kafka/traffic/event"
	"batchscope/kafka/traffic/eventtest"
	"batchscope/kafka/traffic/findings"
	"batchscope/kafka/traffic/ledger"
)

var onCommits = []findings.ID{
	findings.CommitBeforeOutput, findings.SkippedRecords, findings.ReadsAborted, findings.NeverCommits,
	findings.CommitOneShort, findings.Stuck, findings.CommitBackwards, findings.Redelivered,
}

// expectOnly requires that want is the only finding on reads and commits. If it is "", there must be none.
func expectOnly(t *testing.T, snapshot ledger.Snapshot, want findings.ID, says ...string) {
	t.Helper()
	said := ""
	for _, c := range snapshot.Clients {
		for _, f := range findings.Of(text.English, snapshot, c) {
			if f.ID == want {
				said += f.Evidence + " " + f.Advice + "\n"
			} else if slices.Contains(onCommits, f.ID) {
				t.Errorf("a false finding: %s: %s", f.ID, f.Evidence)
			}
		}
	}
	if want == "" {
		return
	}
	if said == "" {
		t.Fatalf("there is no finding %s", want)
	}
	t.Log(said)
	contains(t, said, says...)
	kafkatest.Equal(t, "why it was not checked", findings.WhyUnchecked(want, snapshot.Clients), "")
}

// plot makes up the runs of a program in the group "g".
type plot struct {
	*eventtest.Run
	software string
	pid      int32
}

// start starts a run that takes partition 0, in which the group has committed an offset or -1.
func (p *plot) start(committed int64) *eventtest.Consumer {
	p.pid++
	c := p.StartConsumer(p.pid, p.software, "g")
	c.IDs = func(offset int64) []string { return []string{fmt.Sprint("order-", offset)} }
	c.Take(0, committed)
	return c
}

func answer(c *eventtest.Consumer, from, to int) {
	for offset := from; offset < to; offset++ {
		c.Write("", fmt.Sprint("order-", offset))
	}
}

// plays also requires that a copy of the ledger, made halfway and with a snapshot taken, ends as the original does.
func plays(t *testing.T, name string, play func(*plot), want findings.ID, says ...string) {
	t.Run(name, func(t *testing.T) {
		p := &plot{Run: eventtest.NewRun(2), software: "librdkafka 2.16.2"}
		play(p)
		half := len(p.Events) / 2
		original := ledger.Fold(p.Events[:half]...)
		original.Snapshot(p.Now)
		states := []*ledger.State{original, original.Clone()}
		for _, state := range states {
			for i := half; i < len(p.Events); i++ {
				state.Apply(&p.Events[i])
			}
		}
		snapshot := original.Snapshot(p.Now)
		expectOnly(t, snapshot, want, says...)
		for i, c := range states[1].Snapshot(p.Now).Clients {
			if !reflect.DeepEqual(c.Usage.Consumption, snapshot.Clients[i].Usage.Consumption) {
				t.Errorf("the copy has %+v", c.Usage.Consumption)
			}
		}
	})
}

func inTransaction(c *eventtest.Consumer, p *plot, offset int64, commits bool) {
	id := &event.Transaction{ID: "tx"}
	c.Writer().Exchange(event.Request{
		API: event.APITxnCommit, Transaction: id, Member: &event.Member{Group: "g", ID: c.Member},
		Offsets: []event.Offset{{TopicPartition: p.At(0), Offset: offset}},
	}, event.Reply{})
	c.Writer().Exchange(event.Request{API: event.APIEndTxn, Transaction: id, Commit: commits}, event.Reply{})
}

func asStreams(c *eventtest.Consumer) {
	c.Exchange(event.Request{API: "JoinGroup", Member: &event.Member{Group: "g", ID: c.Member, Joins: true}},
		event.Reply{Member: &event.Member{ID: c.Member, Assignors: []string{"stream"}}})
}

func TestCommitBeforeOutput(t *testing.T) {
	committedAll := func(p *plot) *eventtest.Consumer {
		c := p.start(-1)
		c.Read(0, 0, 60)
		c.CommitAt(0, 60)
		return c
	}
	plays(t, "a pool that crashes", func(p *plot) {
		c := p.start(-1)
		c.Read(0, 0, 60)
		answer(c, 0, 17)
		c.CommitAt(0, 60)
		p.Wait(time.Second)
		answer(c, 17, 18)
		c.Crash()
	}, findings.CommitBeforeOutput, "committed 1 record before", "t partition 0, offset 17", "42 more records")
	plays(t, "a kill during a hold, before the commit's reply", func(p *plot) {
		c := p.start(-1)
		c.Read(0, 0, 2)
		c.Exchange(event.Request{
			API: event.APICommit, Member: &event.Member{Group: "g", ID: c.Member},
			Offsets: []event.Offset{{TopicPartition: p.At(0), Offset: 1}},
		}, event.Reply{Lost: "the client closed the connection first"})
		c.WriteInVain("order-0")
		c.WriteInVain("order-1")
		c.Crash()
	}, findings.CommitBeforeOutput, "committed 1 record while", "t partition 0, offset 0")
	plays(t, "a kill during a hold, with nothing committed", func(p *plot) {
		c := p.start(-1)
		c.Read(0, 0, 2)
		c.WriteInVain("order-0")
		c.Crash()
	}, "")
	plays(t, "a transaction that ends after a plain commit", func(p *plot) {
		c := p.start(-1)
		c.Read(0, 0, 3)
		c.Write("tx", "order-0", "order-1", "order-2")
		c.CommitAt(0, 3)
		end := event.Request{API: event.APIEndTxn, Transaction: &event.Transaction{ID: "tx"}, Commit: true}
		c.Writer().Exchange(end, event.Reply{})
	}, findings.CommitBeforeOutput, "committed 3 records")
	unacknowledged := func(p *plot, after time.Duration) {
		c := p.start(-1)
		c.Read(0, 0, 3)
		for offset := range 3 {
			c.CommitAt(0, int64(offset+1))
			p.Wait(after)
			answer(c, offset, offset+1)
			p.Events[len(p.Events)-2].Request.Produce.Acks = "0"
			p.Events[len(p.Events)-1].Reply.Partitions = nil
		}
	}
	plays(t, "acks=0, a second after the commit", func(p *plot) { unacknowledged(p, time.Second) },
		findings.CommitBeforeOutput, "3 records before the output with the same id was sent", "was sent 1.0 s later",
		"Set acks=all.")
	plays(t, "acks=0, overtaken by the commit", func(p *plot) { unacknowledged(p, 20*time.Millisecond) }, "")
	plays(t, "a commit within the transaction", func(p *plot) {
		c := p.start(-1)
		c.Read(0, 0, 3)
		c.Write("tx", "order-0", "order-1", "order-2")
		inTransaction(c, p, 3, true)
	}, "")
	plays(t, "a filter that crashes", func(p *plot) {
		c := p.start(-1)
		c.Read(0, 0, 60)
		answer(c, 0, 18)
		c.CommitAt(0, 60)
		c.Crash()
	}, "")
	plays(t, "a filter with one output that matches by chance", func(p *plot) {
		c := p.start(-1)
		c.Read(0, 0, 60)
		answer(c, 50, 52)
		c.CommitAt(0, 60)
		answer(c, 5, 6)
		c.Crash()
	}, "")
	plays(t, "later records with the ids of filtered ones", func(p *plot) {
		c := committedAll(p)
		c.IDs = func(offset int64) []string { return []string{fmt.Sprint("order-", offset-60)} }
		c.Read(0, 60, 70)
		answer(c, 0, 10)
	}, "")
	plays(t, "later records whose ids were not read", func(p *plot) {
		c := committedAll(p)
		c.IDs = nil
		c.Read(0, 60, 70)
		answer(c, 0, 10)
	}, "")
	plays(t, "earlier outputs whose ids were not read", func(p *plot) {
		c := p.start(-1)
		c.Read(0, 0, 10)
		c.Write("")
		c.CommitAt(0, 10)
		answer(c, 0, 10)
	}, "")
	plays(t, "a replay of committed records", func(p *plot) {
		c := p.start(60)
		c.Read(0, 0, 60)
		c.CommitAt(0, 60)
		answer(c, 0, 10)
	}, "")
	plays(t, "a commit by the partition's next owner", func(p *plot) {
		c := p.start(-1)
		c.Read(0, 0, 60)
		committedAll(p)
		answer(c, 0, 10)
	}, "")
	plays(t, "a second group in the process", func(p *plot) {
		c := committedAll(p)
		c.Group = "other"
		c.Take(0, -1)
		c.Read(0, 0, 60)
		answer(c, 0, 10)
	}, "")
	plays(t, "a window of Kafka Streams", func(p *plot) {
		c := committedAll(p)
		asStreams(c)
		answer(c, 0, 10)
	}, "")
	plays(t, "events that were dropped", func(p *plot) {
		c := committedAll(p)
		p.Add(event.Event{Gap: &event.Gap{Events: 2}})
		answer(c, 0, 10)
	}, "")
}

func TestCommittedRecordsWithNoOutputGetANote(t *testing.T) {
	for every, want := range map[int]bool{1: true, 10: false} {
		p := &plot{Run: eventtest.NewRun(1)}
		c := p.start(-1)
		c.Read(0, 0, 200)
		for n := range 18 {
			answer(c, n*every, n*every+1)
		}
		c.CommitAt(0, 200)
		c.Crash()
		notes := fmt.Sprint(findings.Notes(ledger.Fold(p.Events...).Snapshot(p.Now).Clients[0]))
		kafkatest.Equal(t, "whether "+notes+" has the note", strings.Contains(notes, "no output was seen"), want)
		if want {
			contains(t, notes, "182 records")
		}
	}
}

func TestRedelivered(t *testing.T) {
	twice := func(p *plot, between func(*eventtest.Consumer), outputs int) {
		first := p.start(10)
		first.Read(0, 10, 100)
		answer(first, 10, 10+outputs)
		first.Read(0, 100, 100)
		between(first)
		second := p.start(10)
		second.Read(0, 10, 100)
		answer(second, 10, 10+2*outputs)
	}
	stay := func(*eventtest.Consumer) {}
	plays(t, "after a rebalance", func(p *plot) { twice(p, stay, 24) },
		findings.Redelivered, "At least 24 records were", "offset 10", "assigned again", "on_revoke")
	plays(t, "after a crash", func(p *plot) {
		twice(p, (*eventtest.Consumer).Crash, 5)
		notes := ""
		for _, c := range ledger.Fold(p.Events...).Snapshot(p.Now).Clients {
			notes += fmt.Sprint(findings.Notes(c))
		}
		contains(t, notes, "At least 5 records had an output for the second time", "offset 10", "as in a crash")
	}, "")
	plays(t, "prefetching", func(p *plot) { twice(p, stay, 0) }, "")
	plays(t, "Java with no output", func(p *plot) {
		p.software = javaSoftware
		twice(p, stay, 0)
	}, findings.Redelivered, "At least 90 records were", "onPartitionsRevoked()")
	plays(t, "Java that stops in the middle of a poll's records", func(p *plot) {
		p.software = javaSoftware
		twice(p, (*eventtest.Consumer).Exit, 0)
	}, "")
	plays(t, "the buffers of Kafka Streams", func(p *plot) {
		p.software = javaSoftware
		twice(p, asStreams, 0)
	}, "")
	plays(t, "an aborted transaction", func(p *plot) {
		for _, commits := range []bool{false, true} {
			c := p.start(0)
			c.Read(0, 0, 1)
			c.Write("tx", "order-0")
			inTransaction(c, p, 1, commits)
			c.Crash()
		}
	}, "")
	plays(t, "a reset from outside", func(p *plot) {
		for range 2 {
			c := p.start(0)
			c.Read(0, 0, 5)
			answer(c, 0, 5)
			c.CommitAt(0, 5)
			c.Exit()
		}
	}, "")
}

func TestCommitBackwards(t *testing.T) {
	readTo := func(c *eventtest.Consumer, from, to int64) *eventtest.Consumer {
		c.Read(0, from, to)
		c.CommitAt(0, to)
		return c
	}
	plays(t, "a partition that it has lost", func(p *plot) {
		first := readTo(p.start(0), 0, 10)
		readTo(p.start(10), 10, 30)
		first.CommitAt(0, 10)
	}, findings.CommitBackwards, "back once, in t partition 0, from offset 30 to 10", "Another member")
	plays(t, "a partition that it has got back", func(p *plot) {
		first := readTo(p.start(0), 0, 10)
		readTo(p.start(10), 10, 30).Exit()
		first.Take(0, 30)
		first.Read(0, 30, 30)
		first.CommitAt(0, 10)
	}, findings.CommitBackwards, "from offset 30 to 10")
	plays(t, "workers that commit out of order", func(p *plot) {
		c := p.start(0)
		c.Read(0, 0, 10)
		for _, offset := range []int64{5, 3, 6} {
			c.CommitAt(0, offset)
		}
	}, findings.CommitBackwards, "from offset 5 to 3", "out of order")
	plays(t, "a seek and then a commit", func(p *plot) {
		readTo(readTo(readTo(p.start(0), 0, 10), 2, 5), 5, 10)
	}, "")
	plays(t, "a commit and then a seek", func(p *plot) {
		c := readTo(p.start(0), 0, 10)
		c.CommitAt(0, 2)
		readTo(c, 2, 10)
	}, "")
	plays(t, "a tool that resets the group", func(p *plot) {
		readTo(p.start(0), 0, 10).Exit()
		p.Connect(event.Client{ID: "admin", Host: "127.0.0.1"}).Commit("g", "", 0, 0)
		readTo(p.start(0), 0, 10)
	}, "")
}

func TestSkippedRecords(t *testing.T) {
	atEnd := func(c *eventtest.Consumer, end int64) *eventtest.Consumer {
		c.FindEnd(0, end)
		c.Read(0, end, end)
		return c
	}
	plays(t, "a new group", func(p *plot) { atEnd(p.start(-1), 40) },
		findings.SkippedRecords, "no committed offset", "up to 40 records", "t partition 0, offsets 0–39")
	plays(t, "a restart before the first commit", func(p *plot) {
		c := atEnd(p.start(-1), 0)
		c.Read(0, 0, 10)
		c.Crash()
		atEnd(p.start(-1), 25)
	}, findings.SkippedRecords, "offsets 10–24")
	plays(t, "an offset that is out of range", func(p *plot) {
		c := p.start(900)
		c.Read(0, 900, 900, func(reply *event.PartitionReply) { reply.Error = "OFFSET_OUT_OF_RANGE" })
		atEnd(c, 40)
	}, findings.SkippedRecords, "no longer in the log", "offsets 0–39")
	plays(t, "an empty log", func(p *plot) { atEnd(p.start(-1), 0) }, "")
	plays(t, "a seek to the end", func(p *plot) { atEnd(p.start(5), 40) }, "")
	plays(t, "a seek back from the end", func(p *plot) { atEnd(p.start(-1), 40).Read(0, 0, 40) }, "")
	plays(t, "offsets that are stored elsewhere", func(p *plot) {
		c := p.start(-1)
		c.FindEnd(0, 40)
		c.Read(0, 30, 40)
		c.Read(0, 40, 40)
	}, "")
	plays(t, "the console consumer", func(p *plot) {
		c := p.StartConsumer(1, javaSoftware, "console-consumer-4711")
		c.Take(0, -1)
		atEnd(c, 40)
	}, "")
}

func TestReadsAborted(t *testing.T) {
	with := func(parts ...event.TransactionPart) func(*event.PartitionReply) {
		return func(reply *event.PartitionReply) { reply.Transactions = parts }
	}
	read := func(c *eventtest.Consumer, aborts bool) {
		c.Read(0, 0, 9, with(event.TransactionPart{ProducerID: 1, Records: 3},
			event.TransactionPart{ProducerID: 2, Offset: 3, Records: 6}))
		c.Read(0, 9, 15, with(event.TransactionPart{ProducerID: 1, Offset: 9, Ends: true},
			event.TransactionPart{ProducerID: 2, Offset: 10, Records: 4, Ends: true, Aborts: aborts}))
	}
	plays(t, "a marker in a later reply", func(p *plot) { read(p.start(0), true) },
		findings.ReadsAborted, "fetched 10 records", "offset 3")
	plays(t, "no aborts", func(p *plot) { read(p.start(0), false) }, "")
	plays(t, "read_committed", func(p *plot) {
		c := p.start(0)
		c.ReadCommitted = true
		read(c, true)
	}, "")
	plays(t, "a partition that no group gave it", func(p *plot) { read(p.StartConsumer(1, "", "g"), true) },
		findings.ReadsAborted, "fetched 10 records")
	plays(t, "a seek past the marker", func(p *plot) {
		c := p.start(0)
		c.Read(0, 0, 3, with(event.TransactionPart{ProducerID: 1, Records: 3}))
		c.Read(0, 9, 10, with(event.TransactionPart{ProducerID: 1, Offset: 9, Ends: true, Aborts: true}))
	}, "")
}
