package proxy_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/twmb/franz-go/pkg/kgo"

	"batchscope/kafka/kafkatest"
	"batchscope/kafka/text"
	"batchscope/kafka/traffic/findings"
)

// problems has the evidence of each finding of any client.
func problems(p *kafkatest.Proxied) map[findings.ID]string {
	snapshot, all := p.Journal.Snapshot(), map[findings.ID]string{}
	for _, client := range snapshot.Clients {
		for _, found := range findings.Of(text.English, snapshot, client) {
			all[found.ID] = found.Evidence
		}
	}
	return all
}

func expectOnlyFinding(t *testing.T, p *kafkatest.Proxied, want findings.ID, says string) {
	t.Helper()
	p.Finish()
	if all := problems(p); len(all) != 1 || !strings.Contains(all[want], says) {
		t.Fatalf("want only %s, saying %q, and got %v", want, says, all)
	}
}

func TestRedeliverIsNamedAsTheCauseAndMakesNoOtherFinding(t *testing.T) {
	t.Parallel()
	for name, protocol := range groupProtocols {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			b := kafkatest.New(t)
			topic, output, p := b.Topic(1), b.Topic(1), kafkatest.Proxy(t, b.Cluster(), "redeliver,times=3")
			for n := range 5 {
				b.Write(topic, kafkatest.Values(0, fmt.Sprintf(`{"id":"order-70000%d"}`, n))...)
			}
			client := member(p, topic, protocol, kgo.DefaultProduceTopic(output))
			for round := range 4 {
				must(t, client.ProduceSync(t.Context(), kafkatest.Values(0, poll(t, client, 5)...)...).FirstErr())
				err := client.CommitUncommittedOffsets(t.Context())
				kafkatest.Equal(t, "whether the commit failed", err != nil, round < 3)
			}
			client.Close()
			expectOnlyFinding(t, p, findings.Redelivered, "just before its commit (injected)")
		})
	}
}

func TestAConsumerThatStaysAtACorruptRecordIsToldThatItWasInjected(t *testing.T) {
	t.Parallel()
	b := kafkatest.New(t)
	topic, p := b.Topic(1), kafkatest.Proxy(t, b.Cluster(), "corrupt")
	b.Write(topic, kafkatest.Values(0, "a")...)
	client := member(p, topic)
	for range 12 {
		kafkatest.Equal(t, "what was read", poll(t, client, 1), []string{"\xff"})
		client.SetOffsets(map[string]map[int32]kgo.EpochOffset{topic: {0: {Epoch: -1}}})
	}
	client.Close()
	expectOnlyFinding(t, p, findings.Stuck, "offset 0 was corrupted on its way to the consumer (injected)")
}

func TestForcedRebalancesMakeNoFindingOnACorrectConsumer(t *testing.T) {
	t.Parallel()
	b := kafkatest.New(t)
	topic, p := b.Topic(2), kafkatest.Proxy(t, b.Cluster())
	b.Write(topic, kafkatest.Values(0, "a")...)
	client := member(p, topic, groupProtocols["eager"])
	poll(t, client, 1)
	must(t, client.CommitUncommittedOffsets(t.Context()))
	p.Inject("rebalance,times=4")
	kafkatest.Equal(t, "the injections", awaitDone(t, p).Injected, 4)
	client.Close()
	p.Finish()
	kafkatest.Equal(t, "the findings", problems(p), map[findings.ID]string{})
}
