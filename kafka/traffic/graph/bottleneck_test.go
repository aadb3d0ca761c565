package graph_test

import (
	"fmt"
	"math"
	"testing"
	"time"

	"batchscope/kafka/traffic/event"
	"batchscope/kafka/traffic/graph"
	"batchscope/kafka/traffic/ledger"
)

// wantBottleneck takes the service and its status, or "none".
func (s *scene) wantBottleneck(want string) *graph.Graph {
	s.t.Helper()
	g, got := s.build(), "none"
	if b := g.Bottleneck; b != nil {
		got = fmt.Sprint(b.Arrow.To.Name, " ", b.Arrow.Verdict.Status)
	}
	s.wantSame("bottlenecks", []string{got}, []string{want})
	return g
}

func near(figure graph.Figure[float64], want float64) bool {
	return figure.Known && math.Abs(figure.Value-want) < 0.1
}

func TestTheBottleneckIsTheRunningReaderWhoseLagRisesFastest(t *testing.T) {
	s := newScene(t)
	pollAll := func(second int64) {
		s.poll("audit", "", "", place("payments", 0, 1000+38*second))
		s.poll("mail", "a", "payments", place("payments", 30*second, 1000+38*second))
		s.poll("shipping", "a", "payments stock",
			place("payments", 25*second, 1000+38*second), place("stock", 500*second, 500*second))
	}
	s.during(0, 1, pollAll)
	if g := s.wantBottleneck("none"); g.Readers.Undecided != 2 || g.IsMeasured() {
		t.Errorf("it is too early to tell, but the readers are %+v", g.Readers)
	}
	s.during(2, 10, pollAll)
	g := s.wantBottleneck("shipping falling behind")
	if b := g.Bottleneck; !near(b.Read, 25) || !near(b.Arriving, 38) || !near(b.Arrow.Rate, 25) || !b.Arrow.InOffsets {
		t.Errorf("the figures are not those of payments alone: %+v", b)
	}
	if g.Readers.Stopped.To.Name != "audit" || !g.IsMeasured() {
		t.Errorf("the readers are %+v", g.Readers)
	}
}

// A reader that keeps up has a lag that rises between its commits, and no rate until two commits have been seen.
func TestAReaderThatKeepsUpIsNeverTheBottleneck(t *testing.T) {
	for group, every := range map[string]int64{"plain": 5, "streams": 30, "connect-sink": 60} {
		for _, phase := range []int64{0, 1, every - 1} {
			t.Run(fmt.Sprint(group, phase), func(t *testing.T) {
				s := newScene(t)
				member := map[bool]string{true: "app-StreamThread-1-consumer", false: "a"}[group == "streams"]
				var g *graph.Graph
				s.during(0, 2*every+5, func(second int64) {
					s.poll(group, member, "orders", place("orders", 100*((second+phase)/every*every), 100*(second+phase)+3))
					g = s.wantBottleneck("none")
					if rate := g.Arrows[0].Rate; rate.Known && !near(rate, 100) {
						t.Errorf("the rate at second %d is %v", second, rate.Value)
					}
				})
				if g.Arrows[0].Verdict.Status != ledger.LagOK || !g.Arrows[0].Rate.Known {
					t.Errorf("it ends as %+v", g.Arrows[0])
				}
			})
		}
	}
}

func TestASteadyOrShrinkingLagIsNoBottleneck(t *testing.T) {
	for read, want := range map[int64]ledger.LagStatus{100: ledger.LagBehind, 150: ledger.LagCatchingUp} {
		t.Run(string(want), func(t *testing.T) {
			s := newScene(t)
			s.during(0, 10, func(second int64) { s.poll("g", "a", "t", place("t", read*second, 5000+100*second)) })
			if troubled := s.wantBottleneck("none").Readers.Troubled; troubled == nil || troubled.Verdict.Status != want {
				t.Errorf("the troubled reader is %+v", troubled)
			}
		})
	}
}

func TestAReaderThatCommitsSeldomIsJudgedFromCommitToCommit(t *testing.T) {
	for read, want := range map[int64]string{100: "none", 60: "connect-sink falling behind", 0: "connect-sink stalled"} {
		t.Run(want, func(t *testing.T) {
			s := newScene(t)
			poll := func(second int64) {
				s.poll("connect-sink", "a", "t", place("t", read*(second/60*60), 9000+100*second))
			}
			s.during(0, 59, poll)
			s.wantBottleneck("none")
			s.during(60, 150, poll)
			if a := s.wantBottleneck(want).Arrows[0]; !near(a.Rate, float64(read)) {
				t.Errorf("the rate is %+v", a.Rate)
			}
		})
	}
}

func TestAStalledReaderIsTheBottleneck(t *testing.T) {
	s := newScene(t)
	stuck := func(second int64) { s.poll("billing", "a", "orders", place("orders", 7, 100+second)) }
	s.during(0, 10, stuck)
	s.wantBottleneck("none")
	s.during(11, 16, stuck)
	s.wantBottleneck("billing stalled")
}

func TestAStoppedReaderIsTheBottleneckOnlyIfItHasJustStopped(t *testing.T) {
	s := newScene(t)
	s.during(0, 3, func(second int64) { s.poll("billing", "a", "orders", place("orders", second, second)) })
	stopped := func(second int64) { s.poll("billing", "", "", place("orders", 3, second)) }
	s.during(4, 15, stopped)
	s.wantBottleneck("billing stopped")
	s.during(16, 320, stopped)
	s.wantBottleneck("none")
}

func TestMarkersAmongTheOffsetsAreRemembered(t *testing.T) {
	s := newScene(t)
	s.during(0, 10, func(second int64) {
		p := place("orders", 10*second, 1000+20*second)
		if second == 2 {
			p.Markers = 1
		}
		s.poll("billing", "a", "orders", p)
	})
	if b := s.wantBottleneck("billing falling behind").Bottleneck; !b.Markers {
		t.Errorf("the figures pass for records: %+v", b)
	}
}

func TestSurveysGiveFiguresAndSuspectsButNoVerdict(t *testing.T) {
	s := newScene(t)
	s.survey("t", outline("large", "a", "t", "t"), outline("rising", "a", "t", "t"), outline("stopped", "", "", "t"))
	for step := range int64(2) {
		s.Wait(20 * time.Second)
		s.tell(event.Survey{Tally: &event.Tally{
			Logs: []event.LogTally{{Topic: "t", Start: 100, End: 9000 + 200*step}},
			Commits: []event.CommitTally{
				{Group: "large", Topic: "t", Committed: 1000 + 200*step, Lag: 8000},
				{Group: "rising", Topic: "t", Committed: 8990 + 100*step, Lag: 10 + 100*step},
				{Group: "stopped", Topic: "t", Committed: 100, Lag: 8900 + 200*step},
			},
		}})
	}
	g := s.wantBottleneck("none")
	if got := fmt.Sprint(g.Readers.Suspects, g.Readers.Watched, g.Readers.Running); got != "[rising large] 0 2" {
		t.Errorf("the suspects, and the watched and running readers, are %s", got)
	}
	topic, rising := g.Node(graph.ID{Kind: graph.Topic, Name: "t"}), g.Arrows[1]
	if topic.Records.Value != 9100 || !near(topic.Rate, 10) || !near(rising.Rate, 5) || rising.Lag.Value != 110 {
		t.Errorf("the figures are %+v and %+v", topic, rising)
	}
	s.Wait(time.Hour)
	if a := s.build().Arrows[1]; a.Lag.Known || a.Rate.Known {
		t.Errorf("old figures are still shown: %+v", a)
	}
}

func TestAServiceThatAnotherHasReplacedInItsGroupIsNoBottleneck(t *testing.T) {
	s := newScene(t)
	s.during(0, 0, func(int64) { s.reads(local("billing.py", 1, "old"), "billing", "orders").Close() })
	next := s.reads(local("billing_v2.py", 2, "new"), "billing", "orders")
	s.during(1, 20, func(second int64) { s.poll("billing", "new", "orders", place("orders", 10*second, 10*second+3)) })
	g := s.wantBottleneck("none")
	if old := g.Arrows[0]; old.Lag.Known || old.Rate.Value != 0 || g.Readers.Stopped != nil || g.Arrows[1].Lag.Value != 3 {
		t.Errorf("the lag is not that of the running service alone: %+v", g.Arrows)
	}

	next.Close()
	s.during(21, 35, func(second int64) { s.poll("billing", "", "", place("orders", 200, 10*second+3)) })
	s.wantBottleneck("billing_v2.py stopped")
}

func TestAnotherServiceInItsGroupDoesNotKeepAStoppedOneTheBottleneck(t *testing.T) {
	s := newScene(t)
	s.during(0, 0, func(int64) { s.reads(local("billing.py", 1, "old"), "billing", "legacy").Close() })
	s.reads(local("billing_v2.py", 2, "new"), "billing", "orders")
	poll := func(second int64) {
		s.poll("billing", "new", "orders", place("legacy", 1, 1+second), place("orders", second, second))
	}
	s.during(1, 20, poll)
	if b := s.build().Bottleneck; b == nil || b.Arrow.To.Name != "billing.py" {
		t.Errorf("just after it has stopped, the bottleneck is %+v", b)
	}
	s.during(21, 320, poll)
	s.wantBottleneck("none")
}
