package cli_test

import (
	"fmt"
	"os/exec"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"

	"batchscope/kafka/kafkatest"
)

const searchedRecords = 2_000_000

// BenchmarkSearch finds one record among two million, in each way in turn, and reports the median times. It needs kcat and jq.
func BenchmarkSearch(b *testing.B) {
	program := kafkatest.Program(b)
	broker := kafkatest.ForLoad(b, program)
	topic := broker.Topic(12)
	writer := broker.Client(kgo.ProducerBatchCompression(kgo.NoCompression()))
	for n := range searchedRecords {
		writer.Produce(b.Context(), &kgo.Record{Topic: topic, Key: fmt.Appendf(nil, "k%d", n), Value: kafkatest.Order(n)}, nil)
	}
	kafkatest.Must(b, writer.Flush(b.Context()))

	// Each way prints the one record that is sought.
	script := func(line string) func() {
		return func() {
			command := exec.Command("sh", "-c", line)
			command.Env = append(command.Environ(), "PROGRAM="+program, "BROKERS="+broker.Bootstrap(), "TOPIC="+topic)
			if out, err := command.Output(); err != nil || strings.Count(string(out), "\n") != 1 || !strings.Contains(string(out), "order-1999990") {
				b.Fatalf("%s printed %q, %v", line, out, err)
			}
		}
	}
	const (
		consume = `"$PROGRAM" consume "$TOPIC" -b "$BROKERS" `
		kcat    = `kcat -C -e -q -b "$BROKERS" -t "$TOPIC" -X queued.min.messages=5000000 -X queued.max.messages.kbytes=2097151 -X fetch.wait.max.ms=10 | `
		hard    = `(.id | ltrimstr("order-") | tonumber) == 1999990`
	)
	ways := []struct {
		name string
		run  func()
	}{
		{"bare", func() {
			reader := broker.Client(kgo.ConsumeTopics(topic))
			defer reader.Close()
			for read := 0; read < searchedRecords; {
				read += reader.PollFetches(b.Context()).NumRecords()
			}
		}},
		{"grep", script(consume + `--grep order-1999990`)},
		{"filter", script(consume + `--filter '.value.id == "order-1999990"'`)},
		{"hard-filter", script(consume + `--filter '.value | ` + hard + `'`)},
		{"kcat+grep", script(kcat + `grep -F order-1999990`)},
		{"kcat+jq", script(kcat + `jq -c 'select(.id == "order-1999990")'`)},
		{"kcat+hard-jq", script(kcat + `jq -c 'select(` + hard + `)'`)},
	}
	times := map[string][]float64{}
	for b.Loop() {
		for _, way := range ways {
			began := time.Now()
			way.run()
			times[way.name] = append(times[way.name], time.Since(began).Seconds())
		}
	}
	b.ReportMetric(0, "ns/op")
	for name, seconds := range times {
		slices.Sort(seconds)
		b.ReportMetric(seconds[len(seconds)/2], name+"-s")
	}
}
