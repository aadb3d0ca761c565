package journey

import (
	"errors"
	"testing"

	"batchscope/kafka"
	"batchscope/kafka/admin/groups"
	"batchscope/kafka/kafkatest"
)

func TestAGroupsPassageOfTheOffsetTen(t *testing.T) {
	tp := kafka.TopicPartition{Topic: "orders"}
	log := kafka.Bounds{Start: 4, Stable: 20, End: 20}
	unknown := kafka.Bounds{Err: errors.New("no leader")}
	for name, c := range map[string]struct {
		place groups.Lag
		want  Passage
	}{
		"just past it":         {groups.Lag{Bounds: log, Committed: 11}, Passage{Known: true, Passed: true}},
		"at it":                {groups.Lag{Bounds: log, Committed: 10}, Passage{Known: true}},
		"before the log":       {groups.Lag{Bounds: log, Committed: 1}, Passage{Known: true, Ahead: 6}},
		"past the end":         {groups.Lag{Bounds: log, Committed: 21}, Passage{Ahead: -1}},
		"no commit":            {groups.Lag{Bounds: log, Committed: -1}, Passage{Known: true, NoCommit: true, Ahead: -1}},
		"no start offset":      {groups.Lag{Bounds: log, Committed: -1, NoStartOffset: true}, Passage{Ahead: -1}},
		"a failed commit":      {groups.Lag{Bounds: unknown, Committed: -1}, Passage{Ahead: -1}},
		"past it, with no log": {groups.Lag{Bounds: unknown, Committed: 11}, Passage{Known: true, Passed: true}},
		"deleted": {
			groups.Lag{Bounds: kafka.Bounds{Start: 15, Stable: 20, End: 20}, Committed: 3}, Passage{Known: true, Deleted: true},
		},
		"behind a transaction": {
			groups.Lag{Bounds: kafka.Bounds{Stable: 8, End: 20}, Committed: 8}, Passage{Known: true, Held: true, Ahead: 2},
		},
	} {
		c.place.TopicPartition = tp
		group := groups.Group{Members: []groups.Member{{}}, Partitions: []groups.Lag{c.place}}
		kafkatest.Equal(t, name, passageOf(group, tp, 10), c.want)
	}
}
