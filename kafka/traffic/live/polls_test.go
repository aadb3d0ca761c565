package live

import (
	"encoding/json"
	"fmt"
	"reflect"
	"strings"
	"testing"
	"time"

	"batchscope/kafka"
	"batchscope/kafka/admin/groups"
	"batchscope/kafka/traffic/event"
	"batchscope/kafka/traffic/journal"
)

func second(n int) time.Time { return time.Unix(1_800_000_000+int64(n), 0) }

func wantSame[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("%s: got %+v, want %+v", what, got, want)
	}
}

// recordedPolls returns Polls with no cluster, and the lines that a recording would get from them.
func recordedPolls(t *testing.T) (*Polls, *[]string) {
	var lines []string
	events := &journal.Journal{}
	events.Tee(func(e event.Event) {
		line, err := json.Marshal(e)
		wantSame(t, "encoding", err, nil)
		lines = append(lines, string(line))
	})
	return NewPolls(nil, events), &lines
}

func TestOnlyWhatChangesInALargeClusterIsTold(t *testing.T) {
	p, lines := recordedPolls(t)
	poll := func(at int, leaderOfOne int32, endOfOne int64) {
		topics := make([]kafka.Topic, 500)
		for i := range topics {
			topics[i].Name = fmt.Sprint("t", i)
			for id := range int32(10) {
				topics[i].Partitions = append(topics[i].Partitions, kafka.Partition{ID: id, Leader: 1})
			}
		}
		topics[7].Partitions[3].Leader = leaderOfOne
		p.tellEnds(second(at), second(at), topics, func(tp kafka.TopicPartition) kafka.Found {
			if tp == topics[7].At(3) {
				return kafka.Found{Offset: endOfOne}
			}
			return kafka.Found{}
		})
	}
	poll(0, 1, 0)
	poll(3, 1, 0)
	poll(6, 2, 60)
	if later := strings.Join((*lines)[1:], "\n"); len(later) > 500 {
		t.Errorf("the later polls took %d bytes", len(later))
	}
	history := p.History()
	wantSame(t, "the rates of the topic that changed", history.TopicRate("t7").History, []float64{0, 20})
	wantSame(t, "the rates of another", history.TopicRate("t8").History, []float64{0, 0})
	wantSame(t, "shifts", len(history.Shifts), 1)
	wantSame(t, "the poll before the shift", history.Shifts[0].Since, event.TimeOf(second(3)))
}

func groupAt(committed int64) []groups.Group {
	place := groups.Lag{TopicPartition: kafka.TopicPartition{Topic: "t"}, Bounds: kafka.Bounds{End: 9}, Committed: committed}
	member := groups.Member{ID: "a-1", ClientID: "a"}
	return []groups.Group{{Name: "g", State: "Stable", Members: []groups.Member{member}, Partitions: []groups.Lag{place}}}
}

func TestAGroupIsSpeltOutWhenItChangesAndOnceAMinute(t *testing.T) {
	p, _ := recordedPolls(t)
	for _, step := range []struct {
		what                string
		began, ended        int
		committed           int64
		description, places bool
	}{
		{"the first poll", 0, 0, 1, true, true},
		{"no change", 3, 3, 1, false, false},
		{"a commit", 20, 20, 2, false, true},
		{"a slow answer from before the commit", 19, 21, 1, false, false},
		{"no change again", 45, 45, 2, false, false},
		{"a minute on", 62, 62, 2, true, true},
	} {
		update := p.changedGroups(second(step.began), second(step.ended), groupAt(step.committed))[0]
		got := []bool{update.Description != nil, update.Places != nil}
		wantSame(t, step.what, got, []bool{step.description, step.places})
	}
}

func TestTheListOfGroupsShowsWhichAreNewAndWhichAreGone(t *testing.T) {
	p, _ := recordedPolls(t)
	p.takeRoster(groups.Roster{Names: []string{"other"}, At: second(0)})
	wantSame(t, "absent", p.changedGroups(second(2), second(2), groupAt(1))[0].Absent, event.TimeOf(second(0)))
	wantSame(t, "by an older list", p.takeRoster(groups.Roster{At: second(1)}), nil)
	wantSame(t, "by an incomplete list", p.takeRoster(groups.Roster{At: second(3), Incomplete: true}), nil)
	wantSame(t, "by a later list", p.takeRoster(groups.Roster{At: second(3)}), []string{"g"})
}

func TestTheBackgroundWatchesAllOfASmallClusterAndWhatWasWantedOfALargeOne(t *testing.T) {
	small := []candidate{{name: "b", partitions: 3}, {name: "a", partitions: 3}, {"on screen", 3, second(9), second(9)}}
	names, _ := choose(small, true, second(8))
	wantSame(t, "a small cluster", names, []string{"a", "b"})

	large := make([]candidate, 5000)
	for i := range large {
		large[i] = candidate{name: fmt.Sprint(i), partitions: 400}
	}
	large[1].wantedAt = second(1)
	large[2].wantedAt = second(2)
	large[3].wantedAt = second(3)
	names, partitions := choose(large, true, second(8))
	wantSame(t, "a large cluster", names, []string{"2", "3"})
	wantSame(t, "partitions", partitions, 800)
}
