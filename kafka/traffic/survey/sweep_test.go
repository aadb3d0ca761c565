package survey

import (
	"errors"
	"reflect"
	"slices"
	"testing"

	"github.com/twmb/franz-go/pkg/kerr"

	"batchscope/kafka"
	"batchscope/kafka/admin/groups"
	"batchscope/kafka/traffic/event"
	"batchscope/kafka/traffic/ledger"
)

func TestASurveyKeepsWhatItCouldNotFindOutAgain(t *testing.T) {
	t.Parallel()
	orders := []string{"orders"}
	before := &event.GroupList{Groups: []event.GroupOutline{
		{Name: "denied", Members: []string{"a"}, Subscribed: orders},
		{Name: "rebalancing", Subscribed: orders},
		{Name: "unlisted", Committed: orders},
	}}
	found := []groups.Outline{
		{GroupOutline: event.GroupOutline{Name: "denied", Problem: "no"}},
		{GroupOutline: event.GroupOutline{Name: "rebalancing", Committed: []string{"legacy", "orders"}}},
	}
	want := []event.GroupOutline{
		{Name: "denied", Members: []string{"a"}, Subscribed: orders, Problem: "no"},
		{Name: "rebalancing", Subscribed: orders, Committed: []string{"legacy", "orders"}},
		{Name: "unlisted", Committed: orders},
	}
	if got := listGroups(found, errors.New("b1 is down"), before); !reflect.DeepEqual(got.Groups, want) || got.Problem == "" {
		t.Errorf("an incomplete list gives %+v", got)
	}
	if got := listGroups(found, nil, before); !reflect.DeepEqual(got.Groups, want[:2]) {
		t.Errorf("a complete list gives %+v", got)
	}
}

func TestTopicsThatAreUsedButNotListedAreAskedForByName(t *testing.T) {
	t.Parallel()
	listed := kafka.Metadata{Topics: []kafka.Topic{{Name: "open"}}}
	outlines := []groups.Outline{{GroupOutline: event.GroupOutline{Subscribed: []string{"open", "subscribed"}}}}
	client := &ledger.Client{Reads: []string{"open", "read"}, Written: map[event.TopicPartition]ledger.Written{
		{Topic: "written"}: {Sent: 1, Acknowledged: 1}, {Topic: "refused"}: {Sent: 1},
	}}
	got := unlistedTopics(listed, outlines, []*ledger.Client{client})
	if !slices.Equal(got, []string{"read", "subscribed", "written"}) {
		t.Errorf("the topics are %q", got)
	}
}

func TestATallySaysWhichTopicsItLacks(t *testing.T) {
	t.Parallel()
	two := []kafka.Partition{{ID: 0}, {ID: 1}}
	topics := []kafka.Topic{
		{Name: "deleted", Partitions: two}, {Name: "whole", Partitions: two},
		{Name: "leaderless", Partitions: two}, {Name: "denied", Err: kafka.ErrTopicDenied},
	}
	bounds := map[kafka.TopicPartition]kafka.Bounds{
		topics[0].At(0): {Err: kerr.UnknownTopicOrPartition},
		topics[1].At(0): {End: 3}, topics[1].At(1): {End: 4},
		topics[2].At(0): {End: 5}, topics[2].At(1): {Err: errors.New("no leader")},
	}
	for count, problem := range map[int]string{
		2: "",
		3: "the offsets could not be read for topic leaderless: no leader",
		4: "the offsets could not be read for 2 topics, such as leaderless: no leader",
	} {
		want := &event.Tally{Logs: []event.LogTally{{Topic: "whole", End: 7}}, Problem: problem}
		if got := tallyOf(topics[:count], bounds, nil); !reflect.DeepEqual(got, want) {
			t.Errorf("%d topics give %+v", count, got)
		}
	}
}

func TestAConnectorKeepsItsTopicsWhileTheyCannotBeListed(t *testing.T) {
	t.Parallel()
	lines := []string{"lines"}
	now := []event.Connector{{Name: "failing", Problem: "500"}, {Name: "new", Problem: "500"}, {Name: "reset"}}
	keepWrites(now, []event.Connector{{Name: "failing", Writes: lines}, {Name: "reset", Writes: lines}})
	if !slices.Equal(now[0].Writes, lines) || now[1].Writes != nil || now[2].Writes != nil {
		t.Errorf("the connectors are %+v", now)
	}
}
