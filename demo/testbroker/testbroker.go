// Package testbroker gives a test a broker: the embedded one, or Apache Kafka under the build tag apache.
// Its helpers use franz-go directly, so that they do not depend on the code under test.
package testbroker

import (
	"context"
	"crypto/rand"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kfake"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"

	"batchscope/demo"
	"batchscope/kafka"
	"batchscope/kafka/settings"
)

// Patience is how long a test waits for a state. It is generous, since only a failing test uses it up.
const Patience = 60 * time.Second

// Broker is a three-broker cluster that creates topics for any client that asks it to.
type Broker struct {
	Addresses []string
	Admin     *kadm.Client
	// Fake is nil on Apache Kafka.
	Fake *kfake.Cluster

	t      testing.TB
	client *kgo.Client
}

// Embedded starts the embedded brokers whatever the build tag, for a test that needs to control them.
func Embedded(t testing.TB, options ...kfake.Opt) *Broker {
	t.Helper()
	brokers, err := demo.StartBrokers(0, append(options, kfake.AllowAutoTopicCreation())...)
	Must(t, err)
	t.Cleanup(brokers.Close)
	b := At(t, brokers.Addresses)
	b.Fake = brokers.Fake
	return b
}

// At wraps a cluster that the test has started by other means.
func At(t testing.TB, addresses []string) *Broker {
	b := &Broker{Addresses: addresses, t: t}
	b.client = b.Client(kgo.RecordPartitioner(kgo.ManualPartitioner()), kgo.ProducerBatchCompression(kgo.NoCompression()))
	b.Admin = kadm.NewClient(b.client)
	return b
}

// Must fails the test on an error.
func Must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// Eventually waits for check to return nil, and fails the test with its last error if it never does.
func Eventually(t testing.TB, check func() error) {
	t.Helper()
	deadline := time.Now().Add(Patience)
	again := time.NewTicker(10 * time.Millisecond)
	defer again.Stop()
	for err := check(); err != nil; err = check() {
		if time.Now().After(deadline) {
			t.Fatalf("waited %s: %v", Patience, err)
		}
		<-again.C
	}
}

// Name makes a name that no other test has.
func Name(prefix string) string { return prefix + "-" + strings.ToLower(rand.Text()[:6]) }

// Bootstrap is the addresses as -b takes them.
func (b *Broker) Bootstrap() string { return strings.Join(b.Addresses, ",") }

// Client makes a bare franz-go client that is closed with the test.
func (b *Broker) Client(options ...kgo.Opt) *kgo.Client {
	b.t.Helper()
	client, err := kgo.NewClient(slices.Concat([]kgo.Opt{
		kgo.SeedBrokers(b.Addresses...), kgo.MetadataMinAge(50 * time.Millisecond), kgo.DisableClientMetrics(),
		kgo.RetryBackoffFn(func(int) time.Duration { return 50 * time.Millisecond }), kgo.RequestRetries(600),
	}, options)...)
	Must(b.t, err)
	b.t.Cleanup(client.Close)
	return client
}

// Settings parses name=value pairs.
func Settings(t testing.TB, pairs ...string) settings.Settings {
	t.Helper()
	chosen, err := settings.Settings{}.With(pairs...)
	Must(t, err)
	return chosen
}

// Cluster opens the kafka layer on the broker.
func (b *Broker) Cluster() *kafka.Cluster {
	b.t.Helper()
	cluster, err := kafka.Open(kafka.Config{Brokers: b.Addresses})
	Must(b.t, err)
	b.t.Cleanup(cluster.Close)
	return cluster
}

// Topic creates a topic with name=value configs, and waits until every broker serves it.
func (b *Broker) Topic(partitions int32, configs ...string) string {
	b.t.Helper()
	// Tests write old timestamps, which Apache Kafka would delete by age.
	chosen := map[string]*string{"retention.ms": new("-1")}
	for _, pair := range configs {
		name, value, _ := strings.Cut(pair, "=")
		chosen[name] = &value
	}
	name := Name("t")
	_, err := b.Admin.CreateTopic(b.t.Context(), partitions, 3, chosen, name)
	Must(b.t, err)
	b.t.Cleanup(func() {
		ctx, cancel := context.WithTimeout(context.Background(), 5*time.Second)
		defer cancel()
		// A topic that stays behind harms no other test.
		_, _ = b.Admin.DeleteTopic(ctx, name)
	})
	b.AwaitPartitions(name, partitions)
	return name
}

// AwaitPartitions waits until every broker knows a topic's partitions, and their leaders answer for them.
func (b *Broker) AwaitPartitions(topic string, partitions int32) {
	b.t.Helper()
	cluster := b.Cluster()
	defer cluster.Close()
	Eventually(b.t, func() error {
		request := kmsg.NewPtrMetadataRequest()
		request.Topics = []kmsg.MetadataRequestTopic{{Topic: &topic}}
		for _, broker := range b.client.SeedBrokers() {
			reply, err := request.RequestWith(b.t.Context(), broker)
			if err != nil || len(reply.Topics[0].Partitions) != int(partitions) {
				return fmt.Errorf("a broker lacks partitions of %s (%v)", topic, err)
			}
		}
		survey, err := cluster.Survey(b.t.Context(), topic)
		for _, bounds := range survey.Bounds {
			if bounds.Err != nil {
				return bounds.Err
			}
		}
		return err
	})
}
