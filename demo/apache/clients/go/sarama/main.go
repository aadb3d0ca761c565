// Command sarama is a producer and a consumer in Sarama. See ../../run.
package main

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"log"
	"os"
	"strings"
	"sync"

	"github.com/IBM/sarama"
)

func main() {
	role, brokers, topic := os.Args[1], os.Args[2:3], os.Args[3]
	if role == "consume" {
		log.Fatal(consume(brokers, topic, os.Args[4]))
	}
	if err := produce(brokers, topic); err != nil {
		log.Fatal(err)
	}
}

func produce(brokers []string, topic string) error {
	config := sarama.NewConfig()
	config.Producer.Return.Successes = true
	producer, err := sarama.NewAsyncProducer(brokers, config)
	if err != nil {
		return err
	}
	// Close can fail a record that is being retried, so it waits for all acks.
	var unacked sync.WaitGroup
	go func() {
		for range producer.Successes() {
			unacked.Done()
		}
	}()
	go func() {
		for failure := range producer.Errors() {
			log.Fatal(failure)
		}
	}()
	lines := bufio.NewScanner(os.Stdin)
	for lines.Scan() {
		key, value, _ := strings.Cut(lines.Text(), ":")
		unacked.Add(1)
		producer.Input() <- &sarama.ProducerMessage{Topic: topic, Key: sarama.StringEncoder(key), Value: sarama.StringEncoder(value)}
	}
	unacked.Wait()
	return errors.Join(lines.Err(), producer.Close())
}

func consume(brokers []string, topic, name string) error {
	config := sarama.NewConfig()
	config.Consumer.Offsets.Initial = sarama.OffsetOldest
	group, err := sarama.NewConsumerGroup(brokers, name, config)
	for err == nil {
		err = group.Consume(context.Background(), []string{topic}, printer{})
	}
	return err
}

type printer struct{}

func (printer) Setup(sarama.ConsumerGroupSession) error   { return nil }
func (printer) Cleanup(sarama.ConsumerGroupSession) error { return nil }

func (printer) ConsumeClaim(session sarama.ConsumerGroupSession, claim sarama.ConsumerGroupClaim) error {
	for message := range claim.Messages() {
		fmt.Println(string(message.Value))
		session.MarkMessage(message, "")
	}
	return nil
}
