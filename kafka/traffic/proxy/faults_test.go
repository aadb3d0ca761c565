package proxy_test

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"

	"batchscope/kafka/kafkatest"
	"batchscope/kafka/traffic/fault"
	"batchscope/kafka/traffic/ledger"
)

func TestFaultsMeetTheRequestsThatTheirRulesName(t *testing.T) {
	t.Parallel()
	for rule, want := range map[string][]string{
		"lose-ack":                               {"a", "a", "b", "c", "d"},
		"lose-ack,every=3":                       {"a", "b", "c", "c", "d"},
		"lose-ack,after=1,times=2":               {"a", "b", "b", "b", "c", "d"},
		"drop-request,every=2":                   {"a", "b", "c", "d"},
		"error=NOT_ENOUGH_REPLICAS_AFTER_APPEND": {"a", "a", "b", "c", "d"},
		"error=REQUEST_TIMED_OUT,after=3":        {"a", "b", "c", "d", "d"},
		"error=NOT_ENOUGH_REPLICAS,times=2":      {"a", "b", "c", "d"},
	} {
		t.Run(rule, func(t *testing.T) {
			t.Parallel()
			b := kafkatest.New(t)
			topic, other, p := b.Topic(1), b.Topic(1), kafkatest.Proxy(t, b.Cluster())
			parsed, err := fault.Parse(rule)
			must(t, err)
			parsed.Client = new("app")
			p.Arm(parsed)
			spared, client := p.Client("spared", kgo.DisableIdempotentWrite()), p.Client("app", kgo.DisableIdempotentWrite())
			send(t, spared, other, "x")
			send(t, client, topic, "a", "b", "c", "d")
			spared.Close()
			client.Close()
			p.Finish()
			kafkatest.Equal(t, "the log", kafkatest.ValuesOf(b.Log(topic)), want)
			seen := p.Seen("app")
			kafkatest.Equal(t, "records and duplicates", []int64{seen.Usage.Sent.Records, seen.Verdict.Duplicated.Least}, []int64{4, int64(len(want) - 4)})
			kafkatest.Equal(t, "retries", seen.Usage.Sent.Retries, int64(p.Rules()[0].Injected))
			kafkatest.Equal(t, "the other client's retries", p.Seen("spared").Usage.Sent.Retries, 0)
		})
	}
}

func TestAConsumerMeetsFaultsInItsFetchesCommitsAndHeartbeats(t *testing.T) {
	t.Parallel()
	b := kafkatest.New(t)
	topic := b.Topic(1)
	b.Write(topic, kafkatest.Values(0, "a")...)
	p := kafkatest.Proxy(t, b.Cluster(), "lose-ack,api=fetch", "error=OFFSET_METADATA_TOO_LARGE,api=commit", "drop-request,api=heartbeat")
	client := p.Client("app", kgo.ConsumerGroup(topic), kgo.ConsumeTopics(topic), kgo.DisableAutoCommit(), kgo.HeartbeatInterval(100*time.Millisecond))
	kafkatest.Equal(t, "what was read", read(t, client), []string{"a"})
	kafkatest.Says(t, client.CommitUncommittedOffsets(t.Context()), "OFFSET_METADATA_TOO_LARGE")
	committed, _ := b.Admin.FetchOffsets(t.Context(), topic)
	kafkatest.Equal(t, "the commits that reached the broker", len(committed), 0)
	kafkatest.Eventually(t, func() error {
		for _, api := range []string{"Fetch", "Heartbeat"} {
			if !slices.ContainsFunc(p.Seen("app").Requests, func(r *ledger.Request) bool { return r.API == api && !r.Fault.Idle() && r.Error() != "" }) {
				return fmt.Errorf("no %s has met its fault", api)
			}
		}
		return nil
	})
}

func TestAFaultThatIsArmedDuringAFetchSessionFindsItsIdleTopic(t *testing.T) {
	t.Parallel()
	b := kafkatest.New(t)
	topic := b.Topic(1)
	b.Write(topic, kafkatest.Values(0, "a")...)
	p := kafkatest.Proxy(t, b.Cluster())
	client := p.Client("app", kgo.ConsumeTopics(topic), kgo.FetchMaxWait(20*time.Millisecond))
	kafkatest.Equal(t, "what was read", read(t, client), []string{"a"})
	kafkatest.Eventually(t, func() error {
		namesNothing := func(r *ledger.Request) bool { return r.Fetch != nil && len(r.Offsets) == 0 }
		if !slices.ContainsFunc(p.Seen("app").Requests, namesNothing) {
			return errors.New("every Fetch has named its partition")
		}
		return nil
	})
	p.Inject("error=TOPIC_AUTHORIZATION_FAILED,api=fetch,after=2,topic=" + topic)
	ctx, cancel := context.WithTimeout(t.Context(), kafkatest.Patience)
	defer cancel()
	kafkatest.Says(t, client.PollFetches(ctx).Err(), "TOPIC_AUTHORIZATION_FAILED")
	b.Write(topic, kafkatest.Values(0, "b")...)
	kafkatest.Equal(t, "what was read after the fault", read(t, client), []string{"b"})
}
