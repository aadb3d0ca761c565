// Command comparekafkago is the program for segmentio/kafka-go, which has no transactional producer.
// demo/cluster/compare_test.go describes its arguments and its output.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/segmentio/kafka-go"

	"clients/must"
)

const firstTimestamp = 1_700_000_000_000

var (
	ctx     = context.Background()
	brokers = strings.Split(os.Args[1], ",")
)

func main() {
	sendRecords()
	readInGroup()
	seek()
	administerOnConnections()
	administer()
}

func name(suffix string) string { return os.Args[2] + "-" + suffix }

// attempt prints the code with which a broker refused something.
func attempt(step string, err error) {
	if each, ok := errors.AsType[kafka.WriteErrors](err); ok {
		err = each[0]
	}
	if code, refused := errors.AsType[kafka.Error](err); refused {
		fmt.Printf("%s: error %d\n", step, code)
		return
	}
	fmt.Printf("%s: %v\n", step, err)
}

func send(topic string, partition int, codec kafka.Compression, message kafka.Message) error {
	writer := &kafka.Writer{
		Addr: kafka.TCP(brokers...), Topic: name(topic), Compression: codec, RequiredAcks: kafka.RequireAll,
		BatchSize: 1, BatchBytes: 3_000_000,
		Balancer: kafka.BalancerFunc(func(kafka.Message, ...int) int { return partition }),
	}
	return errors.Join(writer.WriteMessages(ctx, message), writer.Close())
}

func sendRecords() {
	for i, codec := range []kafka.Compression{0, kafka.Gzip, kafka.Snappy, kafka.Lz4, kafka.Zstd} {
		must.Succeed(send("records", 0, codec, kafka.Message{
			Key: []byte(codec.String()), Value: []byte(strings.Repeat(codec.String(), 20)),
			Headers: []kafka.Header{{Key: "trace", Value: []byte("1")}},
			Time:    time.UnixMilli(firstTimestamp + int64(i+1)*1000),
		}))
	}
	must.Succeed(send("records", 1, 0, kafka.Message{Value: []byte("v")}))
	must.Succeed(send("records", 2, 0, kafka.Message{Key: []byte("k")}))
	attempt("too large", send("compacted", 0, 0, kafka.Message{Key: []byte("k"), Value: make([]byte, 2_000_000)}))
	attempt("no key for a compacted topic", send("compacted", 0, 0, kafka.Message{Value: []byte("v")}))
}

func newReader(group string) *kafka.Reader {
	return kafka.NewReader(kafka.ReaderConfig{
		Brokers: brokers, Topic: name("records"), GroupID: group,
		MaxWait: 500 * time.Millisecond, JoinGroupBackoff: 100 * time.Millisecond,
	})
}

// read commits all but the last two records of the first partition, if the reader is in a group.
func read(reader *kafka.Reader, count int) (records []string) {
	for range count {
		m := must.Get(reader.FetchMessage(ctx))
		records = append(records,
			fmt.Sprintf("%d@%d %q=%q null:%t %s", m.Partition, m.Offset, m.Key, m.Value, m.Value == nil, m.Headers))
		if reader.Config().GroupID != "" && m.Offset < 3 {
			must.Succeed(reader.CommitMessages(ctx, m))
		}
	}
	must.Succeed(reader.Close())
	slices.Sort(records)
	return records
}

func readInGroup() {
	fmt.Println("read:", read(newReader(name("group")), 7))
	fmt.Println("resumed:", read(newReader(name("group")), 2))
}

func seek() {
	reader := newReader("")
	must.Succeed(reader.SetOffsetAt(ctx, time.UnixMilli(firstTimestamp+3500)))
	fmt.Println("from a time:", read(reader, 2))
}
