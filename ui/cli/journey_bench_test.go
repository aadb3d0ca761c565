package cli_test

import (
	"bufio"
	"context"
	"fmt"
	"os/exec"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"

	"batchscope/kafka/kafkatest"
)

// BenchmarkJourney follows one id among two million records in 50 topics, beside consume --grep on the same topics.
// Each topic has a group. It also reports each command's processor time, and the journey's highest memory.
func BenchmarkJourney(b *testing.B) {
	const topicCount, partitions = 50, 3
	c := newContest(b)
	topics := make([]string, topicCount)
	for i := range topics {
		topics[i] = c.broker.Topic(partitions, "retention.bytes=-1")
		c.broker.Commit(kafkatest.Name("group"), topics[i], map[int32]int64{0: 0})
	}
	writer := c.broker.Client(kgo.ProducerBatchCompression(kgo.NoCompression()))
	for n := range searchedRecords {
		record := &kgo.Record{
			Topic: topics[n%topicCount],
			Key:   fmt.Appendf(nil, "k%d", n),
			Value: newBenchOrder(n).json(),
		}
		writer.Produce(b.Context(), record, nil)
	}
	kafkatest.Must(b, writer.Flush(b.Context()))

	id, program := fmt.Sprint("order-", soughtOrder), kafkatest.Program(b)
	seconds, runs := map[string]float64{}, 0.0
	finding := func(name string, args ...string) way {
		return way{name, func() {
			command := exec.Command(program, append(append(args, topics...), "--json", "-b", c.broker.Bootstrap())...)
			out, err := command.Output()
			if err != nil || strings.Count(string(out), "\n") != 1 {
				b.Fatalf("%s printed %q, %v", name, out, err)
			}
			state := command.ProcessState
			seconds[name] += (state.UserTime() + state.SystemTime()).Seconds()
		}}
	}
	c.time(func() { runs += 0.5 }, finding("grep", "consume", "--grep", id), finding("journey", "journey", id))
	for name := range seconds {
		b.ReportMetric(seconds[name]/runs, name+"-cpu-s")
	}
	b.ReportMetric(kafkatest.Megabytes(b, c.following(id), "VmHWM"), "journey-MB")
}

// following starts journey --follow, and returns its process id once it has printed a record.
func (c *contest) following(id string) (pid int) {
	command := exec.CommandContext(c.Context(),
		kafkatest.Program(c), "journey", id, "--follow", "--json", "-b", c.broker.Bootstrap())
	out, err := command.StdoutPipe()
	kafkatest.Must(c, err)
	kafkatest.Must(c, command.Start())
	// It ends by being killed, so its exit code says nothing.
	c.Cleanup(func() { _ = command.Wait() })
	_, err = bufio.NewReader(out).ReadString('\n')
	kafkatest.Must(c, err)
	return command.Process.Pid
}

// BenchmarkJourneyOnALargeCluster follows an id among 5,000 topics with a group each. It reports the time until the
// result, the highest memory, and the share of a core that following takes once the id has stopped.
func BenchmarkJourneyOnALargeCluster(b *testing.B) {
	const topicCount, lot, calmAfter, watchedFor = 5000, 500, 12 * time.Second, 30 * time.Second
	c := newContest(b)
	topics := make([]string, topicCount)
	for i := range topics {
		topics[i] = kafkatest.Name("large")
	}
	for some := range slices.Chunk(topics, lot) {
		_, err := c.broker.Admin.CreateTopics(b.Context(), 1, 1, nil, some...)
		kafkatest.Must(b, err)
	}
	b.Cleanup(func() { _, _ = c.broker.Admin.DeleteTopics(context.Background(), topics...) })
	for _, topic := range topics {
		c.broker.Commit(topic+"-readers", topic, map[int32]int64{0: 0})
	}
	c.broker.Write(topics[0], kafkatest.Values(0, "order-7")...)
	for b.Loop() {
		began := time.Now()
		pid := c.following("order-7")
		b.ReportMetric(time.Since(began).Seconds(), "result-s")
		time.Sleep(calmAfter)
		before := kafkatest.ProcessTime(b, pid)
		time.Sleep(watchedFor)
		b.ReportMetric(100*(kafkatest.ProcessTime(b, pid)-before).Seconds()/watchedFor.Seconds(), "idle-%")
		b.ReportMetric(kafkatest.Megabytes(b, pid, "VmHWM"), "MB")
	}
	b.ReportMetric(0, "ns/op")
}
