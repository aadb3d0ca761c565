package ledger

import (
	"math"
	"testing"

	"batchscope/kafka/traffic/event"
	"batchscope/kafka/traffic/eventtest"
)

// inTurns is a consumer of three partitions that takes up to 40 records of one, handles them, and goes on to the next.
func inTurns(sent, handled float64, backlog, commitEvery int64) func(second int64) event.GroupUpdate {
	var position, committed [3]int64
	var turn, inHand, done int64
	return func(second int64) event.GroupUpdate {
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
		return eventtest.GroupOf(1, eventtest.PlaceIn(0, committed[0], end), eventtest.PlaceIn(1, committed[1], end), eventtest.PlaceIn(2, committed[2], end))
	}
}

func TestAConsumerThatTakesPartitionsInTurnIsJudgedByItsTotal(t *testing.T) {
	for name, c := range map[string]struct {
		sent, handled        float64
		backlog, commitEvery int64
		want                 LagStatus
	}{
		"too slow, committing every second":       {4, 2.5, 15, 1, LagFallingBehind},
		"too slow, committing every five seconds": {4, 2.5, 15, 5, LagFallingBehind},
		"too slow, with long turns":               {4, 1, 100, 5, LagFallingBehind},
		"fast enough":                             {1, 2.5, 500, 5, LagCatchingUp},
	} {
		s, look := &State{}, inTurns(c.sent, c.handled, c.backlog, c.commitEvery)
		for second := range int64(180) {
			g := pollGroup(s, second, look(second))
			if second < 10 {
				continue
			}
			got := g.Judge()
			if got.Status != c.want || math.Abs(got.Trend.Growth-(c.sent-c.handled)) > 0.7 {
				t.Fatalf("%s, after %d s: got %+v", name, second, got)
			}
			for _, l := range g.Places {
				if got := g.JudgePartition(l.TopicPartition); c.want == LagFallingBehind && got.Status == LagCatchingUp {
					t.Fatalf("%s, after %d s: p%d is %+v", name, second, l.Partition, got)
				}
			}
		}
	}
}

func TestAStuckPartitionIsStalledWhileItsMemberKeepsUpElsewhere(t *testing.T) {
	g := watchGroup(20, func(s int64) event.GroupUpdate {
		return eventtest.GroupOf(1, eventtest.PlaceIn(0, 10*s, 10*s+3), eventtest.PlaceIn(1, 5, 50+s))
	})
	if got := g.Judge(); got.Status != LagStalled {
		t.Errorf("got %+v", got)
	}
}

func TestAStuckMemberIsStalledWhileAnotherWorksThroughABacklog(t *testing.T) {
	g := watchGroup(20, func(s int64) event.GroupUpdate {
		g := eventtest.GroupOf(2, eventtest.PlaceIn(0, 10*s, 5000), eventtest.PlaceIn(1, 5, 50))
		g.Description.Members = eventtest.Members("busy=0 stuck=1")
		return g
	})
	if got := g.Judge(); got.Status != LagStalled {
		t.Errorf("got %+v", got)
	}
}

func TestMembersThatCommitAtDifferentMomentsKeepASteadyTotal(t *testing.T) {
	for seconds := int64(20); seconds < 40; seconds++ {
		g := watchGroup(seconds, func(s int64) event.GroupUpdate {
			return eventtest.GroupOf(2, eventtest.PlaceIn(0, 10*(s-s%5), 1000+10*s), eventtest.PlaceIn(1, 10*(s+1-(s+1)%5), 1000+10*s))
		})
		if got := g.Judge(); got.Status != LagBehind || got.Trend.Growth != 0 {
			t.Errorf("after %d s: got %+v", seconds, got)
		}
	}
}

func TestAGroupOfManyPartitionsKeepsABoundedHistoryThatStillGivesItsTrend(t *testing.T) {
	places := 2000
	g := watchGroup(70, func(s int64) event.GroupUpdate {
		update := eventtest.GroupOf(1)
		for p := range int32(places) {
			update.Places = append(update.Places, eventtest.PlaceIn(p, s, 100+2*s))
		}
		return update
	})
	if kept := places * len(g.LagSeries()); kept > mostLagSamples+2*places {
		t.Errorf("%d samples are kept", kept)
	}
	if got := g.Judge(); got.Status != LagFallingBehind || got.Trend.Growth != float64(places) {
		t.Errorf("got %+v", got)
	}
}
