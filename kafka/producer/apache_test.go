//go:build apache

package producer_test

import (
	"encoding/hex"
	"fmt"
	"math/rand/v2"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/twmb/franz-go/pkg/kadm"

	"batchscope/kafka/kafkatest"
	"batchscope/kafka/producer"
	"batchscope/kafka/traffic/event"
	"batchscope/kafka/traffic/ledger"
)

func TestCourier15LandsOnPartitionOneOfThree(t *testing.T) {
	t.Parallel()
	r := newRig(t, 3)
	r.post(r.keyed("courier-15")).is(event.Stored)
	equal(t, "the partition that kcat reads it from", r.broker.Kcat("", "-C", "-t", r.topic, "-e", "-f", "%k %p"), "courier-15 1")
}

// generatedKeys are distinct, of many lengths, and of any bytes but those that kcat splits its input at.
func generatedKeys(count int) []string {
	random := rand.New(rand.NewPCG(3, 4))
	keys := make([]string, count)
	for i := range keys {
		key := []byte(strconv.Itoa(i) + "-")
		for range random.IntN(40) {
			key = append(key, byte(' '+random.IntN(256-' ')))
		}
		keys[i] = string(key)
	}
	return keys
}

func TestTenThousandKeysLandWhereOtherClientsPutThem(t *testing.T) {
	each(t, map[string]func(*rig, []string){
		"murmur2": func(r *rig, keys []string) {
			var lines strings.Builder
			for _, key := range keys {
				fmt.Fprintln(&lines, hex.EncodeToString([]byte(key)))
			}
			r.broker.Run(lines.String(), "java", "testdata/SendKeys.java", r.broker.Bootstrap(), r.topic)
		},
		"crc32": func(r *rig, keys []string) {
			r.broker.Kcat(strings.Join(keys, "\tother\n")+"\tother\n", "-P", "-t", r.topic, "-K", "\t")
		},
	}, func(t *testing.T, sendByOther func(*rig, []string)) {
		r := newRig(t, 7, "partitioner="+caseName(t))
		keys := generatedKeys(10_000)
		sendByOther(r, keys)
		promises := make([]promise, len(keys))
		for i, key := range keys {
			promises[i] = r.post(r.keyed(key))
		}
		r.allStored(promises)
		partitions := map[string][]int32{}
		for _, record := range r.log(2 * len(keys)) {
			partitions[string(record.Key)] = append(partitions[string(record.Key)], record.Partition)
		}
		for _, key := range keys {
			if found := partitions[key]; len(found) != 2 || found[0] != found[1] {
				t.Fatalf("key %q is in partitions %v", key, found)
			}
		}
	})
}

func TestOutageLosingTheLeaderDuringIdempotentSendsLosesAndRepeatsNothing(t *testing.T) {
	for _, how := range []string{"stop", "kill"} {
		t.Run(how, func(t *testing.T) {
			broker := kafkatest.New(t)
			r := rigOn(t, broker, broker.Topic(1, "min.insync.replicas=2"), "buffer.memory=65536")
			leader, values := r.leader(0), numbered(100_000, 20)
			var stored atomic.Int64
			var pacer producer.Pacer
			// The pace keeps the sends going for as long as the node takes to go.
			pacer.SetRate(2000)
			sent := make(chan error, 1)
			go func() {
				var err error
				for i := 0; i < len(values) && err == nil && pacer.Wait(t.Context()); i++ {
					err = r.Send(t.Context(), &producer.Message{Topic: r.topic, Value: []byte(values[i])}, func(receipt producer.Receipt) {
						if receipt.Outcome == event.Stored && receipt.Offset == int64(i) {
							stored.Add(1)
						}
					})
				}
				sent <- err
			}()
			r.await("a thousand records", func(s *ledger.Client) bool { return s.Metrics.Records > 1000 })
			restore := broker.Disable(how, leader)
			pacer.SetRate(0)
			must(t, <-sent)
			r.flush()
			batches := r.Snapshot().Batches
			if last := batches[len(batches)-1].Attempts; last[len(last)-1].Broker == leader {
				t.Error("the sends were over before the leader went")
			}
			restore()
			equal(t, "records stored at their own offset", stored.Load(), 100_000)
			r.wantLog(values...)
		})
	}
}

func TestOutageARecordThatNeverLeftForAStoppedBrokerIsFailed(t *testing.T) {
	broker := kafkatest.New(t)
	r := rigOn(t, broker, kafkatest.Name("lone"), "request.timeout.ms=2000", "delivery.timeout.ms=3000")
	_, err := broker.Admin.CreateTopic(t.Context(), 1, 1, nil, r.topic)
	must(t, err)
	broker.AwaitPartitions(r.topic, 1)
	r.store("A")
	restore := broker.Disable("stop", r.leader(0))
	// The first record finds out that the old connection is gone, perhaps by leaving on it.
	says(t, (<-r.post(r.message("B")).receipts).Err, "delivery.timeout.ms=3000")
	says(t, r.post(r.message("C")).is(event.Failed).Err, "delivery.timeout.ms=3000")
	restore()
	must(t, r.Configure(t.Context(), "request.timeout.ms=", "delivery.timeout.ms="))
	r.store("D")
	r.wantLog("A", "D")
	_, err = broker.Admin.DeleteTopic(t.Context(), r.topic)
	must(t, err)
}

func TestAQuotaIsShownAsThrottling(t *testing.T) {
	broker, client := kafkatest.New(t), kafkatest.Name("quota")
	entity := kadm.ClientQuotaEntity{{Type: "client-id", Name: &client}}
	_, err := broker.Admin.AlterClientQuotas(t.Context(), []kadm.AlterClientQuotaEntry{{Entity: entity, Ops: []kadm.AlterClientQuotaOp{{Key: "producer_byte_rate", Value: 10_000}}}})
	must(t, err)
	producer := producer.New(broker.Cluster("client.id="+client), kafkatest.Settings(t), nil)
	t.Cleanup(producer.Close)
	r := &rig{producer, t, broker, broker.Topic(1)}
	var last *ledger.Batch
	kafkatest.Eventually(t, func() error {
		last = r.store(padded("A", 12_000)).Trace.Batch
		if last.Reason != event.Throttled {
			return fmt.Errorf("the reason is %s", last.Reason)
		}
		return nil
	})
	equal(t, "the client's throttle is known", r.Snapshot().Throttle.For > 0 && last.Waited > 0, true)
}
