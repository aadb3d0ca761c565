package findings_test

import (
	"testing"
	"time"

	"batchscope/kafka/traffic/event"
	"batchscope/kafka/traffic/eventtest"
	"batchscope/kafka/traffic/findings"
)

func TestRestartsWithinAProcess(t *testing.T) {
	rejoins := func(p *plot, before func(*eventtest.Consumer)) {
		c := p.start(7)
		c.Read(0, 7, 20)
		for range 12 {
			before(c)
			c.Join(c.Group, c.Member)
			c.Take(0, 7)
			c.Read(0, 7, 20)
		}
	}
	refused := func(api string, reply event.Reply) func(*eventtest.Consumer) {
		return func(c *eventtest.Consumer) {
			c.Exchange(event.Request{API: api, Member: &event.Member{Group: c.Group, ID: c.Member}}, reply)
		}
	}
	plays(t, "a handler that returns its error", func(p *plot) { rejoins(p, func(*eventtest.Consumer) {}) },
		findings.Stuck, "offset 7: the consumer went back to that record 12 times")
	plays(t, "a new consumer each time", func(p *plot) {
		for range 12 {
			p.pid = 0
			c := p.start(7)
			c.Read(0, 7, 20)
			c.Exit()
			p.Wait(5 * time.Second)
		}
	}, findings.Stuck, "offset 7: the consumer went back to that record 11 times")
	plays(t, "rebalances", func(p *plot) {
		rejoins(p, refused("Heartbeat", event.Reply{Error: "REBALANCE_IN_PROGRESS"}))
	}, "")
	plays(t, "commits that are refused", func(p *plot) {
		failure := event.Failure{TopicPartition: p.At(0), Error: "UNKNOWN_MEMBER_ID"}
		rejoins(p, refused(event.APICommit, event.Reply{Failures: []event.Failure{failure}}))
	}, "")
	plays(t, "a rebalance loop", func(p *plot) {
		rejoins(p, func(c *eventtest.Consumer) { c.Leave(c.Group, c.Member) })
	}, "")
	plays(t, "assignments under KIP-848", func(p *plot) {
		c := p.start(7)
		for range 12 {
			c.Take(0, 7)
			c.Read(0, 7, 20)
		}
	}, "")
}

func TestRunsThatStayAtOneOffsetGetOneFinding(t *testing.T) {
	runs := func(p *plot, count, outputs int, lasting time.Duration, end func(*eventtest.Consumer)) {
		for range count {
			c := p.start(-1)
			c.Read(0, 0, 20)
			answer(c, 0, outputs)
			p.idle(c, lasting)
			end(c)
		}
	}
	exit, crash := (*eventtest.Consumer).Exit, (*eventtest.Consumer).Crash
	plays(t, "short runs with no commit", func(p *plot) { runs(p, 3, 20, 0, exit) }, findings.NeverCommits, "3 runs")
	plays(t, "the same with no output", func(p *plot) { runs(p, 3, 0, 0, exit) }, findings.NeverCommits)
	plays(t, "the same with a filter", func(p *plot) { runs(p, 3, 7, 5*time.Second, exit) }, findings.NeverCommits)
	plays(t, "Sarama under a timeout", func(p *plot) {
		p.software = "sarama v1.62.0"
		runs(p, 3, 0, 5*time.Second, crash)
	}, findings.NeverCommits, "3 runs")
	plays(t, "a timeout before the first automatic commit", func(p *plot) { runs(p, 3, 20, 4*time.Second, crash) }, "")
	plays(t, "three runs that die at one record", func(p *plot) { runs(p, 3, 7, 0, exit) }, findings.Stuck, "3 runs")
	plays(t, "two runs that die at one record", func(p *plot) { runs(p, 2, 7, 0, exit) },
		findings.Redelivered, "At least 7 records")

	lastAgain := func(p *plot, outputs int, again func(*eventtest.Consumer)) {
		c := p.start(-1)
		c.Read(0, 0, 20)
		answer(c, 0, outputs)
		c.CommitAt(0, 19)
		c.Exit()
		for range 2 {
			c := p.start(19)
			c.Read(0, 19, 20)
			again(c)
			c.Exit()
		}
	}
	plays(t, "one short, with the commit repeated", func(p *plot) {
		lastAgain(p, 0, func(c *eventtest.Consumer) { c.CommitAt(0, 19) })
	}, findings.CommitOneShort, "3 times")
	plays(t, "one short, with the output repeated", func(p *plot) {
		lastAgain(p, 20, func(c *eventtest.Consumer) { answer(c, 19, 20) })
	}, findings.CommitOneShort, "3 times")
}
