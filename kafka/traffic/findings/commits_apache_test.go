//go:build apache

package findings_test

import (
	"fmt"
	"slices"
	"strconv"
	"testing"

	"github.com/twmb/franz-go/pkg/kgo"

	"batchscope/kafka/kafkatest"
	"batchscope/kafka/traffic/findings"
)

// shop runs the programs of demo/apache/clients/commits in one group, behind one proxy.
type shop struct {
	*kafkatest.Proxied
	t                    *testing.T
	broker               *kafkatest.Broker
	group, input, output string
	orders               int
}

// inShop runs a case, and then requires that its clients have no finding on reads and commits other than want.
// says is in the evidence or the advice of that one.
func inShop(t *testing.T, name string, partitions int32, work func(*shop), want findings.ID, says ...string) {
	t.Run(name, func(t *testing.T) {
		t.Parallel()
		b := kafkatest.New(t)
		s := &shop{Proxied: kafkatest.Proxy(t, b.Cluster()), t: t, broker: b, group: kafkatest.Name("billing")}
		s.input, s.output = b.Topic(partitions), b.Topic(1)
		work(s)
		snapshot := s.Finish()
		if why := findings.WhyUnchecked(findings.SkippedRecords, snapshot.Clients); why != "" {
			t.Fatal(why)
		}
		expectOnly(t, snapshot, want, says...)
	})
}

func (s *shop) newOrders(partition int32, count int) []*kgo.Record {
	var values []string
	for range count {
		s.orders++
		// An order with no total has no output, so every program is a filter too.
		total := min(1, s.orders%20) * 40
		values = append(values, fmt.Sprintf(`{"order_id": %d, "total": %d}`, s.orders, total))
	}
	return kafkatest.Values(partition, values...)
}

func (s *shop) order(partition int32, count int) {
	s.broker.Write(s.input, s.newOrders(partition, count)...)
}

func (s *shop) start(way string, count int, settings ...string) *kafkatest.OtherClient {
	args := []string{"commits/consumer.py", s.Address(), s.group, s.input, s.output, way, strconv.Itoa(count)}
	return kafkatest.StartClient(s.t, append(args, settings...)...)
}

func (s *shop) run(way string, count int) {
	must(s.t, s.start(way, count).WaitWhilePrinting())
}

func (s *shop) crash(way string, settings ...string) {
	kafkatest.Says(s.t, s.start(way, 1000, settings...).WaitWhilePrinting(), "exit status 1")
}

func (s *shop) await(what string, holds func() bool) {
	s.t.Helper()
	kafkatest.Eventually(s.t, func() error {
		if !holds() {
			return fmt.Errorf("waiting until %s", what)
		}
		return nil
	})
}

func (s *shop) awaitPrinted(count int, programs ...*kafkatest.OtherClient) {
	s.t.Helper()
	s.await(fmt.Sprint(count, " lines are printed"), func() bool {
		printed := 0
		for _, program := range programs {
			printed += len(program.Printed())
		}
		return printed >= count
	})
}

// awaitReaders waits until so many clients have fetched for the group.
func (s *shop) awaitReaders(count int) {
	s.t.Helper()
	s.await("the consumers fetch", func() bool {
		readers := 0
		for _, c := range s.Journal.Snapshot().Clients {
			if c.Usage.Consumption.Followed {
				readers++
			}
		}
		return readers >= count
	})
}

func TestRealCommitBeforeOutput(t *testing.T) {
	t.Parallel()
	inShop(t, "a pool with automatic commits", 1, func(s *shop) {
		s.order(0, 60)
		s.crash("pool", "enable.auto.commit=true")
		kafkatest.Equal(s.t, "the outputs", len(s.broker.Log(s.output)), 18)
	}, findings.CommitBeforeOutput, "42 more records", "enable.auto.commit=false")
	inShop(t, "a pool that stores what is done", 1, func(s *shop) {
		s.order(0, 60)
		s.crash("pool-that-stores", "enable.auto.commit=true", "enable.auto.offset.store=false")
		kafkatest.Equal(s.t, "whether it has committed", s.Seen("app").Usage.Consumption.Committed, true)
	}, "")
	inShop(t, "a commit before the work", 1, func(s *shop) {
		s.order(0, 10)
		s.run("commit-first", 10)
	}, findings.CommitBeforeOutput, "committed 10 records", "partition 0, offset 0")
	kafkaGo := func(way string) func(*shop) {
		return func(s *shop) {
			s.order(0, 3)
			program := kafkatest.StartClient(s.t, "go/relay", s.Address(), s.group, s.input, s.output, "3", way)
			must(s.t, program.WaitWhilePrinting())
		}
	}
	inShop(t, "ReadMessage and acks=0", 1, kafkaGo("read"),
		findings.CommitBeforeOutput, "3 records", "was sent", "FetchMessage()", "kafka.RequireAll")
	inShop(t, "FetchMessage and acks=0", 1, kafkaGo("fetch"), "")
}

func TestRealStuck(t *testing.T) {
	t.Parallel()
	spoil := func(s *shop) {
		s.broker.Write(s.input, slices.Concat(s.newOrders(0, 7), kafkatest.Values(0, "{"), s.newOrders(0, 3))...)
	}
	inShop(t, "crashes", 1, func(s *shop) {
		spoil(s)
		for range 3 {
			s.crash("commit-each")
		}
	}, findings.Stuck, "partition 0, offset 7: 3 runs", "--partition 0 --from 7 --max 1", "dead-letter")
	inShop(t, "seeks back", 1, func(s *shop) {
		spoil(s)
		s.run("seek-back", 20)
	}, findings.Stuck, "partition 0, offset 7: the consumer went back")
	inShop(t, "Sarama returns the error and consumes again", 1, func(s *shop) {
		spoil(s)
		program := kafkatest.StartClient(s.t, "go/commits", s.Address(), s.group, s.input, "12", "fail")
		must(s.t, program.WaitWhilePrinting())
	}, findings.Stuck, "partition 0, offset 7: the consumer went back", "do not return from ConsumeClaim()")
	inShop(t, "crashes before its first commit", 1, func(s *shop) {
		spoil(s)
		for range 3 {
			s.crash("commit-seldom")
		}
	}, findings.Stuck, "partition 0, offset 0: 3 runs")
	inShop(t, "a dead letter, in three runs", 1, func(s *shop) {
		spoil(s)
		for _, count := range []int{4, 4, 3} {
			s.run("dead-letter", count)
		}
	}, "")
}

func TestRealNeverCommits(t *testing.T) {
	t.Parallel()
	thrice := func(way string) func(*shop) {
		return func(s *shop) {
			s.order(0, 15)
			for range 3 {
				program := kafkatest.StartClient(s.t, "go/commits", s.Address(), s.group, s.input, "5", way)
				must(s.t, program.WaitWhilePrinting())
			}
		}
	}
	inShop(t, "no MarkMessage", 1, thrice("forget"), findings.NeverCommits, "3 runs", "Call MarkMessage()")
	inShop(t, "MarkMessage", 1, thrice("mark"), "")
}

func TestRealCommitOneShort(t *testing.T) {
	t.Parallel()
	inShop(t, "the record's own offset", 1, func(s *shop) {
		s.order(0, 10)
		for _, count := range []int{10, 1, 1} {
			s.run("commit-own-offset", count)
		}
	}, findings.CommitOneShort, "both have offset 9", "fetched that record again", "offset + 1")
	inShop(t, "one short of the end because of a marker", 2, func(s *shop) {
		s.broker.Begin(s.input, slices.Concat(s.newOrders(0, 3), s.newOrders(1, 3))...).Commit()
		s.run("commit-each", 6)
		again := s.start("commit-each", 0)
		s.awaitReaders(2)
		again.Finish()
	}, "")
}

func TestRealCommitBackwards(t *testing.T) {
	t.Parallel()
	handOver := func(way string) func(*shop) {
		return func(s *shop) {
			s.order(0, 3)
			s.order(1, 3)
			first := s.start(way, 0)
			s.awaitPrinted(6, first)
			second := s.start(way, 0)
			s.awaitReaders(2)
			s.order(0, 2)
			s.order(1, 2)
			s.awaitPrinted(10, first, second)
			s.await("the second has committed", func() bool { return s.Seen("app").Usage.Consumption.Committed })
			second.Stop()
			first.Finish()
		}
	}
	inShop(t, "keeps the offsets of a revoked partition", 2, handOver("keep-revoked"),
		findings.CommitBackwards, " to 3. Another member had taken the partition over", "on_revoke")
	inShop(t, "forgets them", 2, handOver("forget-revoked"), "")
	inShop(t, "goes back on purpose", 1, func(s *shop) {
		s.order(0, 8)
		s.run("rewind", 13)
	}, "")
}

func TestRealRedelivered(t *testing.T) {
	t.Parallel()
	rebalance := func(way string, printed int) func(*shop) {
		return func(s *shop) {
			s.order(0, 12)
			s.order(1, 7)
			first := s.start(way, 0)
			s.awaitPrinted(19, first)
			second := s.start(way, 0)
			s.awaitReaders(2)
			s.awaitPrinted(printed, first, second)
			first.Stop()
			second.Stop()
		}
	}
	// The group has a commit from before, as one has that commits seldom.
	committed := func(work func(*shop)) func(*shop) {
		return func(s *shop) {
			s.broker.Commit(s.group, s.input, map[int32]int64{0: 0, 1: 0})
			work(s)
		}
	}
	inShop(t, "no commit when revoked", 2, committed(rebalance("commit-seldom", 38)),
		findings.Redelivered, "At least 12 records", "At least 7 records", "on_revoke")
	inShop(t, "a commit when revoked", 2, committed(rebalance("commit-when-revoked", 19)), "")
}

// Java's fetches show what poll() has returned, so these need no output. They also cover its default isolation level.
func TestRealRedeliveredAndReadsAbortedInJava(t *testing.T) {
	t.Parallel()
	read := func(s *shop, count, printed int, args ...string) {
		args = append([]string{"commits/Reader.java", s.Address(), s.group, s.input, strconv.Itoa(count)}, args...)
		program := kafkatest.StartClient(s.t, args...)
		s.awaitPrinted(printed, program)
		s.broker.Write(s.input, kafkatest.Values(0, "last")...)
		must(s.t, program.WaitWhilePrinting())
	}
	values := func(count int) []*kgo.Record { return kafkatest.Values(0, slices.Repeat([]string{"v"}, count)...) }
	payments := func(s *shop) {
		tx := s.broker.Begin(s.input, values(5)...)
		tx.Commit()
		tx.Again(values(10)...)
		tx.Abort()
	}
	const assignments = 2
	inShop(t, "no commit when revoked", 1, func(s *shop) {
		s.broker.Write(s.input, values(24)...)
		read(s, 24, 48+assignments, "never-commit")
	}, findings.Redelivered, "At least 24 records", "poll() had returned", "onPartitionsRevoked()")
	inShop(t, "read_uncommitted", 1, func(s *shop) {
		payments(s)
		read(s, 15, 15+assignments, "commit-when-revoked")
	}, findings.ReadsAborted, "fetched 10 records", "offset 6", "isolation.level=read_committed")
	inShop(t, "read_committed, and a commit when revoked", 1, func(s *shop) {
		payments(s)
		read(s, 5, 5+assignments, "commit-when-revoked", "isolation.level=read_committed")
	}, "")
}

func TestRealSkippedRecords(t *testing.T) {
	t.Parallel()
	startAtEnd := func(s *shop) {
		program := s.start("commit-each", 1, "auto.offset.reset=latest")
		s.awaitReaders(1)
		s.order(0, 1)
		must(s.t, program.WaitWhilePrinting())
	}
	inShop(t, "a new group", 1, func(s *shop) {
		s.order(0, 45)
		s.broker.DeleteBefore(s.input, 0, 5)
		startAtEnd(s)
	}, findings.SkippedRecords, "up to 40 records", "offsets 5–44", "auto.offset.reset=earliest")
	inShop(t, "a group with a commit, beside a tailing tool", 1, func(s *shop) {
		s.order(0, 40)
		s.broker.Commit(s.group, s.input, map[int32]int64{0: 40})
		startAtEnd(s)
		s.broker.Kcat("", "-b", s.Address(), "-C", "-t", s.input, "-o", "end", "-e")
	}, "")
	inShop(t, "a log that retention has emptied", 1, func(s *shop) {
		s.order(0, 40)
		s.broker.DeleteBefore(s.input, 0, 40)
		startAtEnd(s)
	}, "")
}
