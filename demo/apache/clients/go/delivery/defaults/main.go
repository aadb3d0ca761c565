// Command defaults takes a payment for each order, with the defaults of Sarama. It can lose orders.
package main

import (
	"context"
	"encoding/json"
	"log"
	"os"
	"os/signal"
	"strings"
	"syscall"

	"github.com/IBM/sarama"

	"clients/must"
)

var prefix = os.Getenv("PREFIX")

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), syscall.SIGTERM)
	defer stop()
	brokers := strings.Split(os.Args[1], ",")
	config := sarama.NewConfig()

	producer := must.Get(sarama.NewAsyncProducer(brokers, config))
	go func() {
		for err := range producer.Errors() {
			log.Print("could not send a payment: ", err)
		}
	}()
	group := must.Get(sarama.NewConsumerGroup(brokers, prefix+"billing", config))
	for ctx.Err() == nil {
		if err := group.Consume(ctx, []string{prefix + "orders"}, billing{producer}); ctx.Err() == nil {
			must.Succeed(err)
		}
	}
	must.Succeed(group.Close())
	must.Succeed(producer.Close())
}

type billing struct{ producer sarama.AsyncProducer }

func (billing) Setup(sarama.ConsumerGroupSession) error   { return nil }
func (billing) Cleanup(sarama.ConsumerGroupSession) error { return nil }

func (b billing) ConsumeClaim(session sarama.ConsumerGroupSession, claim sarama.ConsumerGroupClaim) error {
	for message := range claim.Messages() {
		b.pay(message)
		session.MarkMessage(message, "")
	}
	return nil
}

func (b billing) pay(message *sarama.ConsumerMessage) {
	var order struct{ ID string }
	must.Succeed(json.Unmarshal(message.Value, &order))
	payment := &sarama.ProducerMessage{
		Topic: prefix + "payments",
		Key:   sarama.ByteEncoder(message.Key),
		Value: sarama.ByteEncoder(must.Get(json.Marshal(map[string]string{"order": order.ID, "status": "paid"}))),
	}
	b.producer.Input() <- payment
}
