package stats

import (
	"errors"
	"slices"
	"strings"
	"testing"
	"time"

	"batchscope/kafka"
	"batchscope/kafka/admin/groups"
)

func atSecond(second int64) time.Time { return time.Unix(1_700_000_000+second, 0) }

func placeIn(partition int32, committed, end int64) groups.Lag {
	return groups.Lag{TopicPartition: kafka.TopicPartition{Topic: "t", Partition: partition}, Bounds: kafka.Bounds{End: end}, Committed: committed}
}

func groupOf(members int, places ...groups.Lag) groups.Group {
	return groups.Group{Name: "g", Members: make([]groups.Member, members), Partitions: places}
}

// watchGroup looks at a made-up group each second, and returns the history and the last look.
func watchGroup(seconds int64, at func(second int64) groups.Group) (history *LagHistory, last groups.Group) {
	history = &LagHistory{}
	for second := range seconds + 1 {
		last = at(second)
		history.Observe(atSecond(second), []groups.Group{last})
	}
	return history, last
}

func TestVerdictsFollowFromWhatPollingSaw(t *testing.T) {
	// every is the latest of the moments that come so many seconds apart.
	every := func(period, second int64) int64 { return second - second%period }
	for name, c := range map[string]struct {
		members int
		at      func(s int64) (committed, end int64)
		// The status must hold at every second from from up to until.
		from, until int64
		want        Status
	}{
		"idle and read to the end":          {0, func(int64) (int64, int64) { return 5, 5 }, 0, 90, OK},
		"committing every five seconds":     {1, func(s int64) (int64, int64) { return 100 * every(5, s), 100*s + 20 }, 5, 90, OK},
		"committing without joining":        {0, func(s int64) (int64, int64) { return 100 * every(5, s), 100*s + 20 }, 5, 90, OK},
		"woken after a long quiet":          {1, func(s int64) (int64, int64) { return 5, 5 + s/40 }, 0, 45, OK},
		"seen once":                         {1, func(int64) (int64, int64) { return 5, 50 }, 0, 14, Behind},
		"a steady way behind":               {1, func(s int64) (int64, int64) { return 10 * every(5, s), 1000 + 10*s }, 10, 90, Behind},
		"slower than the producer":          {1, func(s int64) (int64, int64) { return 5 * every(5, s), 1000 + 10*s }, 10, 90, FallingBehind},
		"faster than the producer":          {1, func(s int64) (int64, int64) { return 20 * every(5, s), 5000 + 10*s }, 10, 90, CatchingUp},
		"committing seldom is not stalling": {1, func(s int64) (int64, int64) { return 20 * every(20, s), 5000 + 10*s }, 40, 200, CatchingUp},
		"stuck on a record":                 {1, func(s int64) (int64, int64) { return 5, 50 + s }, 15, 90, Stalled},
		"stuck after running well":          {1, func(s int64) (int64, int64) { return 10 * min(s, 20), 10*s + 1 }, 35, 120, Stalled},
		"without members":                   {0, func(s int64) (int64, int64) { return 5, 50 + s }, 0, 90, Stopped},
		"left after running well":           {0, func(s int64) (int64, int64) { return 10 * min(s, 20), 10*s + 1 }, 28, 120, Stopped},
		"reset to the start":                {1, func(s int64) (int64, int64) { return (900 + s) % 910, 1000 }, 10, 69, Rewound},
		"a minute after a reset":            {1, func(s int64) (int64, int64) { return (900 + s) % 910, 1000 }, 70, 90, CatchingUp},
		"never committed":                   {1, func(int64) (int64, int64) { return -1, 5 }, 0, 20, NoCommit},
		"committed past the end":            {1, func(int64) (int64, int64) { return 9, 5 }, 0, 20, PastEnd},
	} {
		for seconds := c.from; seconds <= c.until; seconds++ {
			history, g := watchGroup(seconds, func(second int64) groups.Group {
				committed, end := c.at(second)
				return groupOf(c.members, placeIn(0, committed, end))
			})
			if got := history.Judge(g, g.Partitions[0]); got.Status != c.want || got.Reason == "" {
				t.Errorf("%s, after %d s: got %+v, want %s", name, seconds, got, c.want)
				break
			}
		}
	}
}

func TestWhatCouldNotBeSeenIsUnknownAndSaysWhy(t *testing.T) {
	down := groupOf(1, placeIn(0, 5, 5), placeIn(1, 5, 0))
	down.Partitions[1].Err = errors.New("broker 2 is down")
	denied := groups.Group{Err: errors.New("denied")}
	for reason, g := range map[string]groups.Group{"p1: broker 2 is down": down, "denied": denied} {
		if got := new(LagHistory).JudgeGroup(g); got != (Verdict{Status: Unknown, Reason: reason}) {
			t.Errorf("got %+v", got)
		}
	}
}

func TestAGroupIsJudgedByItsWorstPartitionWithTheTrendOfItsTotal(t *testing.T) {
	history, g := watchGroup(20, func(s int64) groups.Group {
		return groupOf(1, placeIn(0, 10*s, 10*s), placeIn(1, 2*s, 100+5*s), placeIn(2, -1, 0))
	})
	got := history.JudgeGroup(g)
	if got.Status != FallingBehind || !strings.HasPrefix(got.Reason, "the total lag") || got.Trend != (Trend{Known: true, Consuming: 12, Growth: 3}) {
		t.Errorf("got %+v", got)
	}
	if got := history.JudgeGroup(groupOf(1, g.Partitions[0], g.Partitions[2])); got.Status != OK {
		t.Errorf("an empty partition without a commit made the group %+v", got)
	}
}

func TestOnlyAFallingLagHasATimeToCatchUp(t *testing.T) {
	if after, ok := (Trend{Known: true, Growth: -10}).CatchUp(300); !ok || after != 30*time.Second {
		t.Errorf("got %s, %v", after, ok)
	}
	for _, trend := range []Trend{{Known: true}, {Known: true, Growth: 1}, {Growth: -1}} {
		if _, ok := trend.CatchUp(300); ok {
			t.Errorf("%+v catches up", trend)
		}
	}
}

func TestTheLagSeriesLeavesOutLooksThatMissedAPartitionAndKeepsOneMinute(t *testing.T) {
	look := func(s int64) groups.Group {
		g := groupOf(1, placeIn(0, 0, s), placeIn(1, 0, 100))
		if s == 1 {
			g.Partitions[1].Err = errors.New("down")
		}
		return g
	}
	if history, g := watchGroup(3, look); !slices.Equal(Values(history.Series(g)), []float64{100, 102, 103}) {
		t.Errorf("got %v", history.Series(g))
	}
	history, g := watchGroup(500, look)
	if kept := len(history.Series(g)); kept != 61 {
		t.Errorf("%d looks are kept", kept)
	}
	history.Observe(atSecond(600), nil)
	if len(history.samples)+len(history.totals) > 0 {
		t.Error("a group that is gone is still remembered")
	}
}

func TestAGroupHasNoTrendAfterOnlyOneCommit(t *testing.T) {
	history, g := watchGroup(4, func(s int64) groups.Group {
		return groupOf(1, placeIn(0, 5, 10), placeIn(1, 40*(s/3), 100))
	})
	if got := history.JudgeGroup(g); got.Trend.Known || got.Status != Behind {
		t.Errorf("got %+v", got)
	}
}

func TestTheTimeStuckGrowsAcrossAVisitToAnotherScreen(t *testing.T) {
	history, g := watchGroup(20, func(int64) groups.Group { return groupOf(1, placeIn(0, 5, 50)) })
	history.Observe(atSecond(300), nil)
	history.Observe(atSecond(600), []groups.Group{g})
	if got := history.JudgeGroup(g); got.Status != Stalled || !strings.HasSuffix(got.Reason, "at least 10 min 0 s") {
		t.Errorf("got %+v", got)
	}
}
