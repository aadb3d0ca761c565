package findings_test

import (
	"testing"
	"time"

	"batchscope/kafka/traffic/event"
	"batchscope/kafka/traffic/eventtest"
	"batchscope/kafka/traffic/findings"
)

// idle has a consumer go on fetching at offset 20, which is the end of partition 0.
func (p *plot) idle(c *eventtest.Consumer, d time.Duration) {
	p.Wait(d)
	c.Read(0, 20, 20)
}

func TestStuck(t *testing.T) {
	crashes := func(p *plot, runs int, changes ...func(*event.PartitionReply)) {
		for range runs {
			c := p.start(7)
			c.Read(0, 7, 20, changes...)
			c.Crash()
		}
	}
	goesBack := func(p *plot, times int) *eventtest.Consumer {
		c := p.start(0)
		c.Read(0, 0, 20)
		for range times {
			p.Wait(500 * time.Millisecond)
			c.Read(0, 7, 20)
		}
		return c
	}
	plays(t, "ten crashes", func(p *plot) { crashes(p, 10) }, findings.Stuck,
		"t partition 0, offset 7: 10 runs", "batchscope consume t --partition 0 --from 7 --max 1 --json")
	plays(t, "crashes before any commit", func(p *plot) {
		for range 3 {
			c := p.start(-1)
			c.Read(0, 0, 20)
			c.Crash()
		}
	}, findings.Stuck, "offset 0: 3 runs")
	plays(t, "a marker before the record", func(p *plot) {
		crashes(p, 3, func(reply *event.PartitionReply) { reply.Leading, reply.Records = 1, 12 })
	}, findings.Stuck, "offset 8: 3 runs")
	plays(t, "seeks", func(p *plot) { goesBack(p, 10) }, findings.Stuck, "offset 7: the consumer went back", "10 times")
	plays(t, "two crashes", func(p *plot) { crashes(p, 2) }, "")
	plays(t, "a run that gets past", func(p *plot) {
		crashes(p, 5)
		c := p.start(7)
		c.Read(0, 7, 20)
		c.CommitAt(0, 8)
	}, "")
	plays(t, "only aborted records and markers", func(p *plot) {
		crashes(p, 5, func(reply *event.PartitionReply) { reply.Records, reply.Aborted, reply.Trailing = 12, 12, 13 })
	}, "")
	plays(t, "a compacted batch that ends the log", func(p *plot) {
		crashes(p, 5, func(reply *event.PartitionReply) { reply.Offset, reply.Records = 0, 7 })
	}, "")
	plays(t, "the retries of Spring Kafka", func(p *plot) { goesBack(p, 9) }, "")
	plays(t, "retries that have ended", func(p *plot) { p.idle(goesBack(p, 20), 5*time.Second) }, "")
	plays(t, "a job that works on another partition", func(p *plot) {
		for run := range int64(5) {
			c := p.start(7)
			c.Take(1, run)
			c.Read(0, 7, 20)
			c.Read(1, run, 20)
			c.CommitAt(1, run+1)
			c.Exit()
		}
	}, "")
	plays(t, "pauses while it works on another partition", func(p *plot) {
		c := p.start(7)
		c.Take(1, 0)
		for pause := range int64(30) {
			c.Read(0, 7, 100)
			c.Read(1, pause, 100)
		}
	}, "")
}

func TestNeverCommits(t *testing.T) {
	runs := func(p *plot, count int, lasting time.Duration, end func(*eventtest.Consumer)) {
		for range count {
			c := p.start(-1)
			c.Read(0, 0, 20)
			p.idle(c, lasting)
			end(c)
		}
	}
	exit, crash := (*eventtest.Consumer).Exit, (*eventtest.Consumer).Crash
	plays(t, "four runs that leave", func(p *plot) {
		p.software = "sarama v1.62.0"
		runs(p, 4, 4*time.Second, exit)
	}, findings.NeverCommits, "4 runs", "t partition 0, offset 0", "MarkMessage()")
	plays(t, "long runs that are killed", func(p *plot) { runs(p, 3, time.Minute, crash) }, findings.NeverCommits)
	plays(t, "one run", func(p *plot) { runs(p, 1, time.Hour, exit) }, "")
	plays(t, "runs that are killed before their first commit", func(p *plot) { runs(p, 2, 4*time.Second, crash) }, "")
	plays(t, "Kafka Streams before its first commit", func(p *plot) {
		runs(p, 2, 25*time.Second, func(c *eventtest.Consumer) {
			asStreams(c)
			c.Crash()
		})
	}, "")
	plays(t, "a second run that has just begun", func(p *plot) {
		runs(p, 1, time.Second, exit)
		runs(p, 1, time.Second, func(*eventtest.Consumer) {})
	}, "")
	for name, start := range map[string]func(run int64) int64{
		"offsets that are stored elsewhere": func(run int64) int64 { return 10 * run },
		"a seek to the beginning":           func(int64) int64 { return 0 },
	} {
		plays(t, name, func(p *plot) {
			for run := range int64(4) {
				c := p.StartConsumer(int32(run+1), javaSoftware, "g")
				c.Assign(0)
				c.Read(0, start(run), 10*run+10)
				c.Exit()
			}
		}, "")
	}
}

func TestCommitOneShort(t *testing.T) {
	first := func(p *plot, commit int64, changes ...func(*event.PartitionReply)) *eventtest.Consumer {
		c := p.start(-1)
		c.Read(0, 0, 20, changes...)
		c.CommitAt(0, commit)
		return c
	}
	inTwoPartitions := func(p *plot, rest time.Duration) {
		c := first(p, 19)
		c.Take(1, -1)
		c.Read(1, 0, 5)
		c.CommitAt(1, 4)
		p.idle(c, rest)
	}
	plays(t, "at each start", func(p *plot) {
		first(p, 19).Exit()
		c := p.start(19)
		c.Read(0, 19, 20)
		c.CommitAt(0, 19)
		c.Exit()
	}, findings.CommitOneShort, "2 times", "both have offset 19", "The next run fetched that record again")
	plays(t, "Sarama, which does not repeat a commit", func(p *plot) {
		first(p, 19).Exit()
		for range 4 {
			c := p.start(19)
			c.Read(0, 19, 20)
			p.idle(c, 4*time.Second)
			c.Exit()
		}
	}, findings.CommitOneShort, "5 times")
	plays(t, "at rest in two partitions", func(p *plot) { inTwoPartitions(p, 15*time.Second) },
		findings.CommitOneShort, "Each start will read")
	plays(t, "a slow consumer", func(p *plot) { inTwoPartitions(p, 8*time.Second) }, "")
	plays(t, "a run that leaves the last record to the next", func(p *plot) {
		first(p, 19).Exit()
		c := p.start(19)
		c.Read(0, 19, 20)
		c.CommitAt(0, 20)
		c.Exit()
	}, "")
	plays(t, "a marker at the end", func(p *plot) {
		marker := func(reply *event.PartitionReply) { reply.Trailing, reply.Records = 1, reply.Records-1 }
		first(p, 19, marker).Exit()
		for range 3 {
			c := p.start(19)
			c.Read(0, 19, 20, marker)
			c.CommitAt(0, 19)
			c.Exit()
		}
	}, "")
	plays(t, "a bad record at the end", func(p *plot) {
		first(p, 19).Exit()
		for range 2 {
			c := p.start(19)
			c.Read(0, 19, 20)
			c.Exit()
		}
	}, findings.Stuck, "offset 19")
}
