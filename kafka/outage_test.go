//go:build apache

package kafka_test

import (
	"fmt"
	"testing"

	"batchscope/kafka"
	"batchscope/kafka/admin/groups"
	"batchscope/kafka/kafkatest"
)

func TestOutageOneBrokerOfThreeDownIsNamedAndTheRestAreShown(t *testing.T) {
	for how, says := range map[string]string{"stop": "connection refused", "pause": "no answer in time"} {
		t.Run(how, func(t *testing.T) {
			const node = 2
			b := kafkatest.New(t)
			cluster := b.Cluster()
			lost, kept := b.TopicOn(node), b.TopicOn(node+1)
			b.Write(kept, kafkatest.Values(0, "a")...)
			before, err := cluster.TopicOffsets(t.Context(), lost, kept)
			kafkatest.Must(t, err)
			b.Disable(how, node)

			bounds := cluster.Bounds(t.Context(), before.Topics...)
			kafkatest.Equal(t, "the other broker's partition", bounds[kafka.TopicPartition{Topic: kept}], kafka.Bounds{Stable: 1, End: 1})
			kafkatest.Says(t, bounds[kafka.TopicPartition{Topic: lost}].Err, fmt.Sprintf("broker %d at %s", node, b.Addresses[node-1]), says)

			// A new connection whose first address is the dead one, once the others have noticed.
			fresh := open(t, kafka.Config{Brokers: append([]string{b.Addresses[node-1]}, b.Addresses[0])})
			var after kafka.TopicOffsets
			kafkatest.Eventually(t, func() error {
				after, err = fresh.TopicOffsets(t.Context(), lost, kept)
				kafkatest.Must(t, err)
				if leader := after.Topics[0].Partitions[0].Leader; leader >= 0 {
					return fmt.Errorf("broker %d still leads", leader)
				}
				return nil
			})
			kafkatest.Must(t, after.Bounds[kafka.TopicPartition{Topic: kept}].Err)
			kafkatest.Says(t, after.Bounds[kafka.TopicPartition{Topic: lost}].Err, "no leader", fmt.Sprintf("broker %d", node))

			group := kafkatest.Name("g")
			survivors := kafkatest.At(t, []string{b.Addresses[0], b.Addresses[2]})
			survivors.Commit(group, kept, map[int32]int64{0: 0})
			listing, err := groups.NewObserver(fresh, groups.Scope{Group: group}).Observe(t.Context())
			kafkatest.Must(t, err)
			kafkatest.Equal(t, "a group's lag", listing.Groups[0].Lag(), 1)
		})
	}
}
