//go:build apache

package kafka_test

import (
	"fmt"
	"testing"

	tb "batchscope/demo/testbroker"
	"batchscope/kafka"
	"batchscope/kafka/groups"
)

func TestOneBrokerOfThreeDownIsNamedAndTheRestAreShown(t *testing.T) {
	for how, says := range map[string]string{"stop": "connection refused", "pause": "no answer in time"} {
		t.Run(how, func(t *testing.T) {
			const node = 2
			b := tb.New(t)
			cluster := b.Cluster()
			lost, kept := b.TopicOn(node), b.TopicOn(node+1)
			b.Write(kept, tb.Values(0, "a")...)
			before, err := cluster.Survey(t.Context(), lost, kept)
			tb.Must(t, err)
			b.Disable(how, node)

			bounds := cluster.Bounds(t.Context(), before.Topics...)
			tb.Equal(t, "the other broker's partition", bounds[kafka.TopicPartition{Topic: kept}], kafka.Bounds{Stable: 1, End: 1})
			tb.Says(t, bounds[kafka.TopicPartition{Topic: lost}].Err, fmt.Sprintf("broker %d at %s", node, b.Addresses[node-1]), says)

			// A new connection whose first address is the dead one, once the others have noticed.
			fresh := open(t, kafka.Config{Brokers: append([]string{b.Addresses[node-1]}, b.Addresses[0])})
			var after kafka.Survey
			tb.Eventually(t, func() error {
				after, err = fresh.Survey(t.Context(), lost, kept)
				tb.Must(t, err)
				if leader := after.Topics[0].Partitions[0].Leader; leader >= 0 {
					return fmt.Errorf("broker %d still leads", leader)
				}
				return nil
			})
			tb.Must(t, after.Bounds[kafka.TopicPartition{Topic: kept}].Err)
			tb.Says(t, after.Bounds[kafka.TopicPartition{Topic: lost}].Err, "no leader", fmt.Sprintf("broker %d", node))

			group := tb.Name("g")
			survivors := tb.At(t, []string{b.Addresses[0], b.Addresses[2]})
			survivors.Commit(group, kept, map[int32]int64{0: 0})
			listing, err := groups.NewObserver(fresh, groups.Scope{Group: group}).Observe(t.Context())
			tb.Must(t, err)
			tb.Equal(t, "a group's lag", listing.Groups[0].Lag(), 1)
		})
	}
}
