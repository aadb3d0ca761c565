package stats

import (
	"math"
	"testing"

	"batchscope/kafka/admin/groups"
)

// inTurns is a consumer of three partitions that takes up to 40 records of one, handles them, and goes on to the next.
func inTurns(sent, handled float64, backlog, commitEvery int64) func(second int64) groups.Group {
	var position, committed [3]int64
	var turn, inHand, done int64
	return func(second int64) groups.Group {
		end := backlog + int64(sent*float64(second)/3)
		for ; done < int64(handled*float64(second)); done++ {
			if inHand == 0 {
				turn = (turn + 1) % 3
				inHand = min(40, end-position[turn])
			}
			position[turn], inHand = position[turn]+1, inHand-1
		}
		if second%commitEvery == 0 {
			committed = position
		}
		return groupOf(1, placeIn(0, committed[0], end), placeIn(1, committed[1], end), placeIn(2, committed[2], end))
	}
}

func TestAConsumerThatTakesPartitionsInTurnIsJudgedByItsTotal(t *testing.T) {
	for name, c := range map[string]struct {
		sent, handled        float64
		backlog, commitEvery int64
		want                 Status
	}{
		"too slow, committing every second":       {4, 2.5, 15, 1, FallingBehind},
		"too slow, committing every five seconds": {4, 2.5, 15, 5, FallingBehind},
		"too slow, with long turns":               {4, 1, 100, 5, FallingBehind},
		"fast enough":                             {1, 2.5, 500, 5, CatchingUp},
	} {
		history, look := &LagHistory{}, inTurns(c.sent, c.handled, c.backlog, c.commitEvery)
		for second := range int64(180) {
			g := look(second)
			history.Observe(atSecond(second), []groups.Group{g})
			if second < 10 {
				continue
			}
			got := history.JudgeGroup(g)
			if got.Status != c.want || math.Abs(got.Trend.Growth-(c.sent-c.handled)) > 0.7 {
				t.Fatalf("%s, after %d s: got %+v", name, second, got)
			}
			for _, l := range g.Partitions {
				if got := history.Judge(g, l); c.want == FallingBehind && got.Status == CatchingUp {
					t.Fatalf("%s, after %d s: p%d is %+v", name, second, l.Partition, got)
				}
			}
		}
	}
}

func TestAStuckPartitionIsStalledWhileItsMemberKeepsUpElsewhere(t *testing.T) {
	history, g := watchGroup(20, func(s int64) groups.Group {
		return groupOf(1, placeIn(0, 10*s, 10*s+3), placeIn(1, 5, 50+s))
	})
	if got := history.JudgeGroup(g); got.Status != Stalled {
		t.Errorf("got %+v", got)
	}
}

func TestAStuckMemberIsStalledWhileAnotherWorksThroughABacklog(t *testing.T) {
	history, g := watchGroup(20, func(s int64) groups.Group {
		g := groupOf(2, placeIn(0, 10*s, 5000), placeIn(1, 5, 50))
		g.Partitions[0].Member, g.Partitions[1].Member = &groups.Member{ID: "busy"}, &groups.Member{ID: "stuck"}
		return g
	})
	if got := history.JudgeGroup(g); got.Status != Stalled {
		t.Errorf("got %+v", got)
	}
}

func TestMembersThatCommitAtDifferentMomentsKeepASteadyTotal(t *testing.T) {
	for seconds := int64(20); seconds < 40; seconds++ {
		history, g := watchGroup(seconds, func(s int64) groups.Group {
			return groupOf(2, placeIn(0, 10*(s-s%5), 1000+10*s), placeIn(1, 10*(s+1-(s+1)%5), 1000+10*s))
		})
		if got := history.JudgeGroup(g); got.Status != Behind || got.Trend.Growth != 0 {
			t.Errorf("after %d s: got %+v", seconds, got)
		}
	}
}
