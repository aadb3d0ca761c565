//go:build apache

package groups_test

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/twmb/franz-go/pkg/kgo"

	"batchscope/kafka/admin/groups"
	"batchscope/kafka/kafkatest"
)

func TestLagEqualsThatOfKafkasConsumerGroupsTool(t *testing.T) {
	t.Parallel()
	b := kafkatest.New(t)
	topic, group := b.Topic(6), kafkatest.Name("g")
	for partition := range int32(6) {
		b.Flood(topic, partition, 1, 100)
	}
	b.Begin(topic, kafkatest.Values(1, "before a marker")...).Commit()
	b.DeleteBefore(topic, 2, 95)
	b.Begin(topic, kafkatest.Values(4, "still open")...)
	b.Commit(group, topic, map[int32]int64{0: 40, 1: 101, 2: 10, 3: 150, 4: 100})
	b.Client(kgo.ClientID("idle"), kgo.ConsumerGroup(group), kgo.ConsumeTopics(topic), kgo.DisableAutoCommit())
	var g groups.Group
	kafkatest.Eventually(t, func() error {
		g = observe(t, b, groups.Scope{Group: group})
		if g.Partitions[0].Member == nil {
			return fmt.Errorf("the group is %s", g.State)
		}
		return nil
	})

	var ours, theirs []string
	for _, l := range g.Partitions {
		committed, lag := "-", "-"
		if l.Known() {
			committed, lag = strconv.FormatInt(l.Committed, 10), strconv.FormatInt(l.Lag(), 10)
		}
		ours = append(ours, fmt.Sprintf("%s %s %d %s %d %s %s /%s %s", g.Name, l.Topic, l.Partition, committed, l.End, lag, l.Member.ID, l.Member.Host, l.Member.ClientID))
	}
	for line := range strings.Lines(b.Run("", "tool", "consumer-groups", "--describe", "--group", group)) {
		if strings.HasPrefix(line, group) {
			theirs = append(theirs, strings.Join(strings.Fields(line), " "))
		}
	}
	slices.Sort(theirs)
	kafkatest.Equal(t, "rows", ours, theirs)
}
