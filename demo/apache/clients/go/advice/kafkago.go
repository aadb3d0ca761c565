package main

import (
	"context"
	"errors"
	"reflect"
	"time"

	"github.com/segmentio/kafka-go"
)

func runKafkaGo(ctx context.Context, j job) error {
	// A Writer has no client id unless it is given one, and then nothing tells its library.
	transport := &kafka.Transport{ClientID: kafka.DefaultClientID}
	defer transport.CloseIdleConnections()
	writer := &kafka.Writer{
		Addr: kafka.TCP(j["bootstrap"]), Topic: j["output"], Transport: transport,
		RequiredAcks: kafka.RequireAll, BatchTimeout: time.Millisecond,
	}
	err := j.configure("producer:", reflect.ValueOf(writer), reflect.ValueOf(transport))
	if err != nil {
		return err
	}
	write := func(values []string) error {
		var messages []kafka.Message
		for _, value := range values {
			messages = append(messages, kafka.Message{Key: []byte(keyOf(value)), Value: []byte(value)})
		}
		return writer.WriteMessages(ctx, messages...)
	}
	if j["role"] == "produce" {
		err = j.finish(ctx, j.sendAll(write))
	} else {
		err = consumeWithKafkaGo(ctx, j, write)
	}
	return errors.Join(err, writer.Close())
}

func consumeWithKafkaGo(ctx context.Context, j job, write func([]string) error) (err error) {
	config := kafka.ReaderConfig{
		Brokers: []string{j["bootstrap"]}, GroupID: j["id"], Topic: j["input"],
		MaxWait: 500 * time.Millisecond, JoinGroupBackoff: 100 * time.Millisecond,
	}
	if err := j.configure("consumer:", reflect.ValueOf(&config)); err != nil {
		return err
	}
	reader := kafka.NewReader(config)
	defer func() { err = errors.Join(err, reader.Close()) }()
	var values []string
	for {
		message, err := reader.FetchMessage(ctx)
		if err != nil {
			return err
		}
		j.say("processed " + string(message.Value))
		if j["role"] == "relay" {
			if values = append(values, string(message.Value)); len(values) < batchSize {
				continue
			}
			if err := j.send(values, write); err != nil {
				return err
			}
			values = nil
		}
		// A member that has lost its place in the group cannot commit, and joins again by itself.
		_ = reader.CommitMessages(ctx, message)
	}
}
