// Command members has producers with a flaw, and correct ones that look like them.
//
//	members ROLE BOOTSTRAP TOPIC [SETTING...]
//
// A setting is written as the advice of a finding writes it.
package main

import (
	"context"
	"fmt"
	"log"
	"os"
	"time"

	"github.com/IBM/sarama"
	"github.com/segmentio/kafka-go"

	"clients/must"
)

func main() {
	role, bootstrap, topic, settings := os.Args[1], os.Args[2], os.Args[3], os.Args[4:]
	switch role {
	case "together":
		// These are the orders of five customers.
		write(newWriter(bootstrap, topic, settings), 2, 20, 0)
	case "singly":
		write(newWriter(bootstrap, topic, settings), 6, 1, 0)
	case "sparsely":
		write(newWriter(bootstrap, topic, settings), 6, 1, time.Second)
	case "sarama":
		sendWithSarama(bootstrap, topic, settings)
	default:
		log.Fatalf("there is no role %s", role)
	}
}

func newWriter(bootstrap, topic string, settings []string) *kafka.Writer {
	writer := &kafka.Writer{Addr: kafka.TCP(bootstrap), Topic: topic}
	for _, setting := range settings {
		switch setting {
		case "Balancer: kafka.Murmur2Balancer{}":
			writer.Balancer = kafka.Murmur2Balancer{}
		case "BatchTimeout: 5*time.Millisecond":
			writer.BatchTimeout = 5 * time.Millisecond
		case "RequiredAcks: kafka.RequireAll":
			writer.RequiredAcks = kafka.RequireAll
		default:
			log.Fatalf("there is no setting %s", setting)
		}
	}
	return writer
}

func write(writer *kafka.Writer, calls, recordsInCall int, rest time.Duration) {
	const customers = 5
	for call := range calls {
		var messages []kafka.Message
		for n := call * recordsInCall; len(messages) < recordsInCall; n++ {
			key, value := fmt.Append(nil, "customer-", n%customers), fmt.Append(nil, "order-", n)
			messages = append(messages, kafka.Message{Key: key, Value: value})
		}
		must.Succeed(writer.WriteMessages(context.Background(), messages...))
		time.Sleep(rest)
	}
	must.Succeed(writer.Close())
}

// sendWithSarama has the defaults of Sarama 1.26, which assumed the oldest Kafka and never asked for its versions.
func sendWithSarama(bootstrap, topic string, settings []string) {
	config := sarama.NewConfig()
	config.Version, config.ApiVersionsRequest, config.Producer.Return.Successes = sarama.MinVersion, false, true
	for _, setting := range settings {
		if setting != "Version = sarama.V2_1_0_0" {
			log.Fatalf("there is no setting %s", setting)
		}
		config.Version = sarama.V2_1_0_0
	}
	producer := must.Get(sarama.NewSyncProducer([]string{bootstrap}, config))
	_, _, err := producer.SendMessage(&sarama.ProducerMessage{Topic: topic, Value: sarama.StringEncoder("order")})
	must.Succeed(err)
	must.Succeed(producer.Close())
}
