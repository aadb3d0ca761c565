package cli_test

import (
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/sr"

	"batchscope/kafka/kafkatest"
)

const (
	searchedRecords = 2_000_000
	producedRecords = 500_000

	consumeLine = `"$PROGRAM" consume -b "$BROKERS" `
	kcatLine    = `kcat -C -e -q -b "$BROKERS" -t "$TOPIC" -X queued.min.messages=5000000 -X queued.max.messages.kbytes=2097151 -X fetch.wait.max.ms=10 `
)

// contest runs the program and its baselines against a broker in another process.
type contest struct {
	*testing.B
	broker *kafkatest.Broker
	env    []string
}

// way is one way to do a benchmark's work.
type way struct {
	name string
	run  func()
}

func newContest(b *testing.B) *contest {
	program := kafkatest.Program(b)
	broker := kafkatest.ForLoad(b, program)
	return &contest{b, broker, append(os.Environ(), "PROGRAM="+program, "BROKERS="+broker.Bootstrap())}
}

// fill makes a topic of orders, which scripts know by the name of a variable.
func (c *contest) fill(variable string, encode func(benchOrder) []byte) string {
	topic := c.broker.Topic(12, "retention.bytes=-1")
	writer := c.broker.Client(kgo.ProducerBatchCompression(kgo.NoCompression()))
	for n := range searchedRecords {
		writer.Produce(c.Context(), &kgo.Record{Topic: topic, Key: fmt.Appendf(nil, "k%d", n), Value: encode(newBenchOrder(n))}, nil)
	}
	kafkatest.Must(c, writer.Flush(c.Context()))
	c.env = append(c.env, variable+"="+topic)
	return topic
}

func (c *contest) shell(line string) string {
	command := exec.Command("sh", "-c", line)
	command.Env = c.env
	out, err := command.Output()
	if err != nil {
		c.Fatalf("%s printed %q, %v", line, out, err)
	}
	return string(out)
}

// finding is a script that prints the one record that is sought.
func (c *contest) finding(line string) func() {
	return func() {
		if out := c.shell(line); strings.Count(out, "\n") != 1 || !strings.Contains(out, fmt.Sprint("order-", soughtOrder)) {
			c.Fatalf("%s printed %q", line, out)
		}
	}
}

// time runs the ways in turn, each followed by an untimed call of after, and reports the median times.
func (c *contest) time(after func(), ways ...way) {
	times := map[string][]float64{}
	for c.Loop() {
		for _, way := range ways {
			began := time.Now()
			way.run()
			times[way.name] = append(times[way.name], time.Since(began).Seconds())
			after()
		}
	}
	c.ReportMetric(0, "ns/op")
	for name, seconds := range times {
		slices.Sort(seconds)
		c.ReportMetric(seconds[len(seconds)/2], name+"-s")
	}
}

// BenchmarkSearch finds one record among two million. It needs kcat and jq.
func BenchmarkSearch(b *testing.B) {
	c := newContest(b)
	topic := c.fill("TOPIC", benchOrder.json)
	const hard = `(.id | ltrimstr("order-") | tonumber) == 1999990`
	bare := func() {
		reader := c.broker.Client(kgo.ConsumeTopics(topic))
		defer reader.Close()
		for read := 0; read < searchedRecords; {
			read += reader.PollFetches(b.Context()).NumRecords()
		}
	}
	c.time(func() {},
		way{"bare", bare},
		way{"grep", c.finding(consumeLine + `"$TOPIC" --grep order-1999990`)},
		way{"filter", c.finding(consumeLine + `"$TOPIC" --filter '.value.id == "order-1999990"'`)},
		way{"hard-filter", c.finding(consumeLine + `"$TOPIC" --filter '.value | ` + hard + `'`)},
		way{"kcat+grep", c.finding(kcatLine + `| grep -F order-1999990`)},
		way{"kcat+jq", c.finding(kcatLine + `| jq -c 'select(.id == "order-1999990")'`)},
		way{"kcat+hard-jq", c.finding(kcatLine + `| jq -c 'select(` + hard + `)'`)},
	)
}

// BenchmarkEverydayFilters finds that record by common filters, in JSON and by a registry's schemas, beside --grep on the JSON.
func BenchmarkEverydayFilters(b *testing.B) {
	c, registry := newContest(b), kafkatest.Registry(b)
	c.fill("TOPIC", benchOrder.json)
	registry.SeedSchema(c.fill("AVRO", benchOrder.avro)+"-value", 1, 1, sr.Schema{Schema: orderAvro})
	registry.SeedSchema(c.fill("PROTOBUF", benchOrder.protobuf)+"-value", 1, 2, sr.Schema{Type: sr.TypeProtobuf, Schema: orderProto})
	const total = ` --filter '.value.total > 899.98'`
	registered := consumeLine + "-X schema.registry.url=" + registry.URL()
	c.time(func() {},
		way{"grep", c.finding(consumeLine + `"$TOPIC" --grep order-1999990`)},
		way{"total", c.finding(consumeLine + `"$TOPIC"` + total)},
		way{"any", c.finding(consumeLine + `"$TOPIC" --filter 'any(.value.items[]; .sku == "sku-1" and .count > 4)'`)},
		way{"avro", c.finding(registered + ` "$AVRO"` + total)},
		way{"protobuf", c.finding(registered + ` "$PROTOBUF"` + total)},
	)
}

// BenchmarkExport writes all those records as lines of JSON, to the null device. It needs kcat.
func BenchmarkExport(b *testing.B) {
	c := newContest(b)
	c.fill("TOPIC", benchOrder.json)
	const ours, kcat = consumeLine + `"$TOPIC" --json`, kcatLine + "-J"
	for _, line := range []string{ours, kcat} {
		kafkatest.Equal(b, "lines", strings.TrimSpace(c.shell(line+" | wc -l")), fmt.Sprint(searchedRecords))
	}
	c.time(func() {}, way{"json", func() { c.shell(ours + " >/dev/null") }}, way{"kcat", func() { c.shell(kcat + " >/dev/null") }})
}

// BenchmarkImport sends the same values from a file of lines and from an export, with receipts to the null device. It needs kcat.
func BenchmarkImport(b *testing.B) {
	c, folder := newContest(b), kafkatest.NewFolder(b)
	values, exported := make([]string, producedRecords), make([]string, producedRecords)
	for n := range values {
		values[n] = string(newBenchOrder(n).json())
		exported[n] = fmt.Sprintf(`{"topic":"orders","partition":%d,"offset":%d,"timestamp":1772366400000,"key":null,"value":%q,"headers":[]}`, n%12, n/12, values[n])
	}
	topic := c.broker.Topic(12, "retention.bytes=-1")
	c.env = append(c.env, "TOPIC="+topic, "VALUES="+folder.Write("values", values...), "EXPORT="+folder.Write("export", exported...))
	var sent int64
	// Each way sends all the records, and leaves an empty log to the next.
	checkAndEmpty := func() {
		var stored int64
		for partition, end := range c.broker.Ends(topic) {
			stored += end
			c.broker.DeleteBefore(topic, partition, end)
		}
		sent += producedRecords
		kafkatest.Equal(b, "records", stored, sent)
	}
	const ours = `"$PROGRAM" produce "$TOPIC" -b "$BROKERS" --preset throughput -X compression.type=none >/dev/null `
	c.time(checkAndEmpty,
		way{"kcat", func() { c.shell(`kcat -P -b "$BROKERS" -t "$TOPIC" <"$VALUES"`) }},
		way{"stdin", func() { c.shell(ours + `<"$VALUES"`) }},
		way{"input", func() { c.shell(ours + `--input "$EXPORT"`) }},
	)
}
