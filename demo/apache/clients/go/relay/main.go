// Command relay copies records with kafka-go and a default Writer, which sends with acks=0. With read, it commits each
// record before it writes it. With fetch, it commits afterwards.
//
// usage: relay BOOTSTRAP GROUP INPUT OUTPUT COUNT read|fetch
package main

import (
	"context"
	"fmt"
	"os"
	"strconv"
	"time"

	"github.com/segmentio/kafka-go"

	"clients/must"
)

func main() {
	bootstrap, group, input, output, way := os.Args[1], os.Args[2], os.Args[3], os.Args[4], os.Args[6]
	reader := kafka.NewReader(kafka.ReaderConfig{
		Brokers: []string{bootstrap}, GroupID: group, Topic: input, MaxWait: 200 * time.Millisecond,
	})
	writer := &kafka.Writer{Addr: kafka.TCP(bootstrap), Topic: output}
	next := reader.FetchMessage
	if way == "read" {
		next = reader.ReadMessage
	}
	ctx := context.Background()
	for range must.Get(strconv.Atoi(os.Args[5])) {
		message := must.Get(next(ctx))
		must.Succeed(writer.WriteMessages(ctx, kafka.Message{Value: message.Value}))
		if way == "fetch" {
			must.Succeed(reader.CommitMessages(ctx, message))
		}
		fmt.Println(message.Offset)
	}
	must.Succeed(writer.Close())
	must.Succeed(reader.Close())
}
