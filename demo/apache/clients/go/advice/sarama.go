package main

import (
	"context"
	"errors"
	"reflect"
	"time"

	"github.com/IBM/sarama"
)

func runSarama(ctx context.Context, j job) error {
	config := sarama.NewConfig()
	config.Producer.Return.Successes = true
	config.Consumer.Offsets.Initial = sarama.OffsetOldest
	// Each commit waits behind a Fetch if the coordinator is also the leader.
	config.Consumer.MaxWaitTime = 100 * time.Millisecond
	if j["role"] == "transact" {
		config.Producer.Transaction.ID, config.Producer.Idempotent = j["id"], true
		config.Producer.RequiredAcks, config.Net.MaxOpenRequests = sarama.WaitForAll, 1
	}
	settings := reflect.ValueOf(config)
	if err := errors.Join(j.configure("producer:", settings), j.configure("consumer:", settings)); err != nil {
		return err
	}
	client, err := sarama.NewClient([]string{j["bootstrap"]}, config)
	if err != nil {
		return err
	}
	return errors.Join(saramaJob{job: j, client: client}.run(ctx), client.Close())
}

type saramaJob struct {
	job
	client   sarama.Client
	producer sarama.SyncProducer
}

func (s saramaJob) run(ctx context.Context) (err error) {
	if s.job["wait"] == "end" {
		return s.finish(ctx, s.produceWithoutWaiting())
	}
	if s.producer, err = sarama.NewSyncProducerFromClient(s.client); err != nil {
		return err
	}
	switch s.job["role"] {
	case "produce":
		err = s.finish(ctx, s.sendAll(s.sendMessages))
	case "transact":
		err = s.finish(ctx, s.transact())
	default:
		err = s.consume(ctx)
	}
	return errors.Join(err, s.producer.Close())
}

func (s saramaJob) message(value string) *sarama.ProducerMessage {
	return &sarama.ProducerMessage{
		Topic: s.job["output"], Key: sarama.StringEncoder(keyOf(value)), Value: sarama.StringEncoder(value),
	}
}

func (s saramaJob) sendMessages(values []string) error {
	var messages []*sarama.ProducerMessage
	for _, value := range values {
		messages = append(messages, s.message(value))
	}
	return s.producer.SendMessages(messages)
}

func (s saramaJob) produceWithoutWaiting() error {
	s.client.Config().Producer.Return.Successes = false
	producer, err := sarama.NewAsyncProducerFromClient(s.client)
	if err != nil {
		return err
	}
	err = s.sendAll(func(values []string) error {
		producer.Input() <- s.message(values[0])
		return nil
	})
	return errors.Join(err, producer.Close())
}

func (s saramaJob) transact() error {
	for i, end := range []string{s.job["onSuccess"], s.job["onFailure"]} {
		if err := errors.Join(s.producer.BeginTxn(), s.sendMessages(s.values(i*batchSize))); err != nil || end == "" {
			return err
		}
		if err := reflect.ValueOf(s.producer).MethodByName(end).Interface().(func() error)(); err != nil {
			return err
		}
	}
	return nil
}

func (s saramaJob) consume(ctx context.Context) error {
	// On the producer's connections, each send would wait behind a Fetch.
	group, err := sarama.NewConsumerGroup([]string{s.job["bootstrap"]}, s.job["id"], s.client.Config())
	if err != nil {
		return err
	}
	for err == nil && ctx.Err() == nil {
		err = group.Consume(ctx, []string{s.job["input"]}, s)
	}
	return errors.Join(err, group.Close())
}

func (saramaJob) Setup(sarama.ConsumerGroupSession) error   { return nil }
func (saramaJob) Cleanup(sarama.ConsumerGroupSession) error { return nil }

func (s saramaJob) ConsumeClaim(session sarama.ConsumerGroupSession, claim sarama.ConsumerGroupClaim) error {
	var values []string
	for message := range claim.Messages() {
		s.say("processed " + string(message.Value))
		if s.job["role"] == "relay" {
			if values = append(values, string(message.Value)); len(values) < batchSize {
				continue
			}
			if err := s.send(values, s.sendMessages); err != nil {
				return err
			}
			values = nil
		}
		if s.job["commit"] != "none" {
			session.MarkMessage(message, "")
		}
		if s.job["commit"] == "record" {
			session.Commit()
		}
	}
	return nil
}
