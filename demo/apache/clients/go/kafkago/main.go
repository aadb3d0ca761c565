// Command kafkago is a producer and a consumer in segmentio/kafka-go. See ../../run.
package main

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"log"
	"os"
	"strings"

	"github.com/segmentio/kafka-go"
)

func main() {
	role, bootstrap, topic := os.Args[1], os.Args[2], os.Args[3]
	if role == "consume" {
		log.Fatal(consume(bootstrap, topic, os.Args[4]))
	}
	if err := produce(bootstrap, topic); err != nil {
		log.Fatal(err)
	}
}

func produce(bootstrap, topic string) error {
	var messages []kafka.Message
	lines := bufio.NewScanner(os.Stdin)
	for lines.Scan() {
		key, value, _ := strings.Cut(lines.Text(), ":")
		messages = append(messages, kafka.Message{Key: []byte(key), Value: []byte(value)})
	}
	// Each call waits a second for its batch to fill, so all lines are sent in one call.
	writer := &kafka.Writer{Addr: kafka.TCP(bootstrap), Topic: topic}
	return errors.Join(lines.Err(), writer.WriteMessages(context.Background(), messages...), writer.Close())
}

func consume(bootstrap, topic, group string) error {
	reader := kafka.NewReader(kafka.ReaderConfig{Brokers: []string{bootstrap}, Topic: topic, GroupID: group})
	for {
		message, err := reader.ReadMessage(context.Background())
		if err != nil {
			return err
		}
		fmt.Println(string(message.Value))
	}
}
