package ledger

import (
	"fmt"
	"reflect"
	"testing"
	"time"

	"batchscope/kafka/traffic/event"
	"batchscope/kafka/traffic/eventtest"
)

func wantSame[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("%s: got %+v, want %+v", what, got, want)
	}
}

// rebalancesInShort gives who joined, who left and what moved.
func rebalancesInShort(g *Group) (all []string) {
	for _, r := range g.Rebalances {
		words := fmt.Sprint("+", r.Joined, " -", r.Left)
		for _, move := range r.Moves {
			words += fmt.Sprintf(" %s:%s>%s", move.TopicPartition, move.From, move.To)
		}
		all = append(all, words)
	}
	return all
}

func TestACooperativeRebalanceIsOneEventWithBoundsOnItsTime(t *testing.T) {
	var s State
	look := eventtest.Assigned
	for second, seen := range []event.GroupUpdate{
		look("Stable", "a=01"), look("PreparingRebalance", "a= b="), look("Stable", "a=0 b="),
		look("Stable", "a=0 b=1"), look("Stable", "a=0 b=1"),
	} {
		pollGroup(&s, int64(second), seen)
	}
	wantSame(t, "timeline", s.Cluster().Group("g").Rebalances, []Rebalance{{
		At: eventtest.Second(1), Joined: []string{"b"}, Stayed: 1, Settled: true,
		Seen: 2 * time.Second, AtMost: 3 * time.Second,
		Moves: []Handover{{TopicPartition: event.TopicPartition{Topic: "t", Partition: 1}, From: "a", To: "b"}},
	}})
	g := pollGroup(&s, 60, look("Stable", "a=01"))
	wantSame(t, "after a gap in the polls, unwatched", g.Rebalances[1].Unwatched, true)
	wantSame(t, "the gap", g.Unwatched, []Span{{eventtest.Second(4), eventtest.Second(60)}})
}

func TestOnlyAGroupThatIsKnownToBeNewHasItsFirstMemberJoin(t *testing.T) {
	first := eventtest.Assigned("Stable", "a=01")
	wantSame(t, "a group that was there before", rebalancesInShort(pollGroup(&State{}, 3, first)), nil)
	first.Absent = eventtest.Second(1)
	g := pollGroup(&State{}, 3, first)
	wantSame(t, "a new group", rebalancesInShort(g), []string{"+[a] -[] t p0:>a t p1:>a"})
	wantSame(t, "the bound on its time", g.Rebalances[0].AtMost, 2*time.Second)
}

func TestAPollThatLeavesAGroupOutAsUnchangedRepeatsIt(t *testing.T) {
	var s State
	unchanged := event.GroupUpdate{Name: "g"}
	wantSame(t, "with no earlier poll, the time", pollGroup(&s, 0, unchanged).At, 0)
	pollGroup(&s, 1, eventtest.Assigned("Stable", "a=01"))
	g := pollGroup(&s, 21, unchanged)
	wantSame(t, "status", g.Judge().Status, LagStalled)
	wantSame(t, "lags", Values(g.LagSeries()), []float64{8, 8})
}

func TestAListingOfATopicsGroupsGivesItsReaders(t *testing.T) {
	group := eventtest.Assigned("Stable", "a=1")
	elsewhere := event.Place{TopicPartition: event.TopicPartition{Topic: "u"}}
	group.Places = append(group.Places, elsewhere)
	poll := eventtest.Listing(0, group)
	poll.GroupListing.Topic = "t"
	wantSame(t, "readers", Fold(poll).Snapshot(poll.At).Topic("t").Readers(), []event.GroupPoll{{
		Name: "g", State: "Stable", Members: []string{"a"},
		Partitions: []event.Position{{Committed: 5, End: 10}, {Committed: 7, End: 10, Member: "a"}},
	}})
}

func TestTheOlderPollsOfTwoTopicsMakeOneGroup(t *testing.T) {
	run := eventtest.NewRun(1)
	run.Stored(event.StoredBatch{BaseOffset: 9, LastOffset: 9, Records: 1, Control: true})
	poll := func(topic, member string, committed int64) {
		run.Topic = topic
		run.Group("g", event.Position{Committed: committed, End: 10, Member: member})
	}
	poll("t", "a", 9)
	poll("u", "a", 4)
	poll("t", "a", 9)
	g := Fold(run.Events...).Cluster().Group("g")
	wantSame(t, "rebalances while nothing changes", rebalancesInShort(g), nil)
	wantSame(t, "unread, without the marker", []int64{g.Places[0].Unread, g.Places[1].Unread}, []int64{0, 6})
	wantSame(t, "the member's partitions", len(g.Members[0].Assigned), 2)
	poll("t", "b", 9)
	g = Fold(run.Events...).Cluster().Group("g")
	wantSame(t, "rebalances", rebalancesInShort(g), []string{"+[b] -[a] t p0:a>b"})
}

func TestAGroupThatIsNotPolledIsKnownFromItsMembersRequests(t *testing.T) {
	run := eventtest.NewRun(2)
	a, b := event.Client{ID: "a", Host: "h"}, event.Client{ID: "b", Host: "h"}
	run.AskToJoin(a, 1)
	run.Assign(a, 1, 0, 1)
	run.ReadAndCommit(a, 0, 0, 4, 10)
	run.AskToJoin(b, 2)
	run.AskToJoin(a, 2)
	run.Assign(a, 2, 0)
	run.Assign(b, 2, 1)
	half := len(run.Events)
	// a has crashed, so it has no part in the next generation.
	run.AskToJoin(b, 3)
	run.Assign(b, 3, 0, 1)
	s := Fold(run.Events...)
	g := s.Cluster().Group("g")
	wantSame(t, "source", g.Source, Requests)
	wantSame(t, "places", g.Places, []event.Place{eventtest.PlaceIn(0, 4, 10)})
	wantSame(t, "rebalances", rebalancesInShort(g), []string{
		"+[a] -[] t p0:>a t p1:>a", "+[b] -[] t p1:a>b", "+[] -[a] t p0:a>b",
	})

	original := Fold(run.Events[:half]...)
	before, clone := original.Cluster(), original.Clone()
	for i := range run.Events[half:] {
		clone.Apply(&run.Events[half+i])
	}
	wantSame(t, "a clone that goes on", clone.Cluster(), s.Cluster())
	wantSame(t, "the state that was cloned", original.tapped, Fold(run.Events[:half]...).tapped)
	wantSame(t, "an earlier snapshot", before, Fold(run.Events[:half]...).Cluster())

	run.Add(eventtest.Listing(0, eventtest.Assigned("Stable", "b=0 untapped=1")))
	run.Wait(2 * time.Second)
	run.ReadAndCommit(b, 0, 4, 6, 10)
	g = Fold(run.Events...).Cluster().Group("g")
	wantSame(t, "once it is polled, the source", g.Source, WholePolls)
	wantSame(t, "once it is polled, the rebalances", len(g.Rebalances), 3)
}

func TestABrokerThatAnswersWithAnOlderEpochMakesNoFailover(t *testing.T) {
	old := event.Leadership{Leader: 1, ISR: []int32{1, 2}}
	moved := event.Leadership{Leader: 2, Epoch: 1, ISR: []int32{2}}
	var followed []event.Event
	for second, l := range []event.Leadership{old, moved, old, moved} {
		partitions := []event.PartitionPoll{{Leader: l.Leader, Epoch: l.Epoch, ISR: l.ISR}}
		poll := &event.TopicPoll{Topic: "t", Partitions: partitions}
		followed = append(followed, event.Event{At: eventtest.Second(int64(second)), Topic: poll})
	}
	change := eventtest.Change
	for name, events := range map[string][]event.Event{
		"polls of the topic":   followed,
		"polls of the cluster": {change(0, 1, old, moved), change(1, 2, moved, old), change(2, 3, old, moved)},
		"both":                 {followed[0], followed[1], change(0, 2, old, moved), followed[3]},
	} {
		shifts := Fold(events...).Cluster().Shifts
		wantSame(t, name, shifts, []Shift{{
			At: eventtest.Second(1), Since: eventtest.Second(0),
			TopicPartition: event.TopicPartition{Topic: "t"}, Before: old, After: moved,
		}})
		wantSame(t, "dropped", shifts[0].Dropped(), []int32{1})
	}
}

func TestATopicThatIsCreatedAgainStartsItsEpochsAgain(t *testing.T) {
	first := eventtest.Change(0, 1, event.Leadership{Leader: 1, Epoch: 7}, event.Leadership{Leader: 2, Epoch: 8})
	second := eventtest.Change(2, 3, event.Leadership{Leader: 3}, event.Leadership{Leader: 1, Epoch: 1})
	second.Cluster.Topics[0].ID = "another"
	shifts := Fold(first, second).Cluster().ShiftsIn("t")
	wantSame(t, "leaders before", []int32{shifts[0].Before.Leader, shifts[1].Before.Leader}, []int32{1, 3})
}

func TestBrokersComeAndGo(t *testing.T) {
	diff := &event.BrokersDiff{Since: 5, Before: []int32{1, 2}, After: []int32{2, 3}}
	s := Fold(event.Event{At: 9, Cluster: &event.ClusterPoll{Brokers: diff}})
	wantSame(t, "presences", s.Cluster().Presences, []Presence{{9, 5, 1, false}, {9, 5, 3, true}})
}

func TestTheHistoryOfALargeClusterIsBounded(t *testing.T) {
	var s State
	for i := range int64(mostGroups + 50) {
		group := eventtest.GroupOf(1, eventtest.PlaceIn(0, 0, 1))
		group.Name = fmt.Sprint("g", i)
		pollGroup(&s, i, group)
	}
	poll := &event.ClusterPoll{}
	for i := range keptShifts + 10 {
		moved := []event.PartitionChange{{After: event.Leadership{Leader: 1}}}
		poll.Topics = append(poll.Topics, event.TopicChange{Topic: fmt.Sprint("t", i), Partitions: moved})
	}
	s.Apply(&event.Event{At: 1, Cluster: poll})
	s.Apply(&event.Event{At: 2, Cluster: &event.ClusterPoll{}})
	c := s.Cluster()
	wantSame(t, "groups, topics, shifts and forgotten shifts",
		[]int{len(c.groups), len(c.leaders), len(c.Shifts), c.ForgottenShifts},
		[]int{mostGroups, mostTopicsWithLeaders, keptShifts, 10})
}

func TestAGroupThatARecordingDescribesLateHasNotJustJoined(t *testing.T) {
	var s State
	for second, update := range []event.GroupUpdate{{Name: "g"}, eventtest.Assigned("Stable", "a=01")} {
		listing := eventtest.Listing(int64(second), update)
		listing.GroupListing.Topic = "t"
		s.Apply(&listing)
	}
	wantSame(t, "its rebalances", rebalancesInShort(s.Cluster().Group("g")), nil)
}
