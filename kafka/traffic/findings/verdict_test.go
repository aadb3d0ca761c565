package findings_test

import (
	"slices"
	"testing"

	"batchscope/kafka/kafkatest"
	"batchscope/kafka/traffic/event"
	"batchscope/kafka/traffic/eventtest"
	"batchscope/kafka/traffic/findings"
	"batchscope/kafka/traffic/ledger"
)

func (p *plot) unchecked() []findings.ID {
	clients := ledger.Fold(p.Events...).Snapshot(p.Now).Clients
	return slices.DeleteFunc(slices.Clone(onCommits), func(id findings.ID) bool {
		return findings.WhyUnchecked(id, clients) == ""
	})
}

func TestAFindingOnCommitsIsUncheckedUntilItCouldShow(t *testing.T) {
	p := &plot{Run: eventtest.NewRun(1)}
	c := p.start(-1)
	kafkatest.Equal(t, "before a fetch", p.unchecked(), onCommits)
	c.Read(0, 0, 5)
	answer(c, 0, 1)
	c.Crash()
	c = p.start(-1)
	c.Read(0, 0, 5)
	answer(c, 0, 1)
	kafkatest.Equal(t, "before a commit", p.unchecked(), []findings.ID{
		findings.CommitBeforeOutput, findings.NeverCommits, findings.CommitOneShort, findings.Stuck,
		findings.CommitBackwards, findings.Redelivered,
	})
	c.CommitAt(0, 1)
	kafkatest.Equal(t, "before it catches up", p.unchecked(),
		[]findings.ID{findings.CommitOneShort, findings.Stuck, findings.Redelivered})
	c.CommitAt(0, 5)
	c.Exit()
	kafkatest.Equal(t, "before a handover", p.unchecked(), []findings.ID{findings.Redelivered})
	p.start(5).Read(0, 5, 5)
	kafkatest.Equal(t, "the number at the end", len(p.unchecked()), 0)
}

func TestOutputsThatCannotBeJudgedCheckNothing(t *testing.T) {
	p := &plot{Run: eventtest.NewRun(1)}
	c := p.start(-1)
	c.Read(0, 0, 10, func(reply *event.PartitionReply) { reply.IDs = reply.IDs[:5] })
	answer(c, 0, 5)
	c.CommitAt(0, 10)
	c.Exit()
	p.start(10).Read(0, 10, 10)
	kafkatest.Equal(t, "what is unchecked", p.unchecked(),
		[]findings.ID{findings.CommitBeforeOutput, findings.Redelivered})
}
