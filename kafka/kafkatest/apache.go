//go:build apache

package kafkatest

import (
	"bytes"
	"context"
	"fmt"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/twmb/franz-go/pkg/kadm"
)

var address = sync.OnceValues(func() ([]byte, error) { return exec.Command(Script(), "address").CombinedOutput() })

// New returns the running Apache Kafka. It fails the test if there is none.
func New(t testing.TB) *Broker {
	t.Helper()
	out, err := address()
	if err != nil {
		t.Fatalf("the apache tag needs Apache Kafka: run demo/apache/cluster up (%v: %s)", err, out)
	}
	return At(t, strings.Split(strings.TrimSpace(string(out)), ","))
}

// OnDisk is New for a test that touches the log's files. segments lists those of a partition's leader.
func OnDisk(t testing.TB) (b *Broker, segments func(topic string, partition int32) []string) {
	t.Helper()
	b = New(t)
	return b, func(topic string, partition int32) []string {
		dir := strings.TrimSpace(b.Run("", "logdir", strconv.Itoa(int(b.Leader(topic, partition)))))
		files, err := filepath.Glob(filepath.Join(dir, fmt.Sprintf("%s-%d", topic, partition), "*.log"))
		Must(t, err)
		return files
	}
}

// TopicOn creates a topic of one partition whose only replica is on node, so that it is lost with it.
func (b *Broker) TopicOn(node int32) string {
	b.t.Helper()
	topic := b.Topic(1)
	_, err := b.Admin.AlterPartitionAssignments(b.t.Context(), kadm.AlterPartitionAssignmentsReq{topic: {0: {node}}})
	Must(b.t, err)
	Eventually(b.t, func() error {
		for _, broker := range b.client.SeedBrokers() {
			reply, err := metadataOf(topic).RequestWith(b.t.Context(), broker)
			Must(b.t, err)
			if replicas := reply.Topics[0].Partitions[0].Replicas; len(replicas) > 1 {
				return fmt.Errorf("the replicas are still %v", replicas)
			}
		}
		return nil
	})
	return topic
}

// Command prepares a call of demo/apache/cluster that ends with the test.
func (b *Broker) Command(args ...string) *exec.Cmd {
	return exec.CommandContext(b.t.Context(), Script(), args...)
}

// Run calls demo/apache/cluster and returns what it printed.
func (b *Broker) Run(input string, args ...string) string {
	b.t.Helper()
	return Output(b.t, b.Command(args...), input)
}

// Kcat runs kcat against the cluster.
func (b *Broker) Kcat(input string, args ...string) string {
	b.t.Helper()
	return Output(b.t, exec.CommandContext(b.t.Context(), "kcat", append([]string{"-b", b.Bootstrap()}, args...)...), input)
}

// Output runs a command that must succeed.
func Output(t testing.TB, command *exec.Cmd, input string) string {
	t.Helper()
	var stderr bytes.Buffer
	command.Stdin, command.Stderr = strings.NewReader(input), &stderr
	out, err := command.Output()
	if err != nil {
		t.Fatalf("%s: %v\n%s%s", command, err, out, &stderr)
	}
	return string(out)
}

// Disable applies stop, kill, pause or outrun, which also needs a follower, to a node.
// The function that it returns brings the node back, and runs
// at the end of the test at the latest. The test must not be parallel. Its name begins with TestOutage, by which
// .ci/run gives such tests a cluster of their own, one package at a time.
func (b *Broker) Disable(how string, node int32, followers ...int32) (restore func()) {
	b.t.Helper()
	if _, test := b.t.(*testing.T); test && !strings.HasPrefix(b.t.Name(), "TestOutage") {
		b.t.Fatal("the name of a test that disables a node must begin with TestOutage")
	}
	undo := "start"
	if how == "pause" {
		undo = "resume"
	}
	restore = sync.OnceFunc(func() {
		Output(b.t, exec.Command(Script(), undo, strconv.Itoa(int(node))), "")
		cluster := b.Cluster()
		Eventually(b.t, func() error {
			metadata, err := cluster.AllMetadata(context.Background())
			for _, topic := range metadata.Topics {
				for _, p := range topic.Partitions {
					if p.Leader < 0 || len(p.ISR) < len(p.Replicas) {
						return fmt.Errorf("%s is not back in sync", topic.At(p.ID))
					}
				}
			}
			return err
		})
	})
	b.t.Cleanup(restore)
	args := []string{how, strconv.Itoa(int(node))}
	for _, follower := range followers {
		args = append(args, strconv.Itoa(int(follower)))
	}
	b.Run("", args...)
	return restore
}

// ForLoad is New for a benchmark. Its topics have one replica, so that copying does not take the client's cores.
func ForLoad(t testing.TB, _ string) *Broker {
	t.Helper()
	b := New(t)
	b.replicas = 1
	return b
}
