// Command transactional takes a payment for each order, exactly once. It exits if a transaction fails, and expects to
// be restarted.
package main

import (
	"context"
	"encoding/json"
	"log"
	"os"
	"os/signal"
	"strings"
	"sync"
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
	config.Consumer.Offsets.Initial = sarama.OffsetOldest
	config.Consumer.IsolationLevel = sarama.ReadCommitted
	config.Producer.RequiredAcks = sarama.WaitForAll
	config.Producer.Idempotent = true
	config.Net.MaxOpenRequests = 1
	config.Producer.Return.Successes = true
	config.Producer.Transaction.ID = prefix + "billing-1"
	config.Consumer.Offsets.AutoCommit.Enable = false

	producer := must.Get(sarama.NewSyncProducer(brokers, config))
	group := must.Get(sarama.NewConsumerGroup(brokers, prefix+"billing", config))
	for ctx.Err() == nil {
		if err := group.Consume(ctx, []string{prefix + "orders"}, billing{producer}); ctx.Err() == nil {
			must.Succeed(err)
		}
	}
	must.Succeed(group.Close())
	must.Succeed(producer.Close())
}

// oneTransaction makes the partitions take turns, since a producer has one transaction at a time.
var oneTransaction sync.Mutex

type billing struct{ producer sarama.SyncProducer }

func (billing) Setup(sarama.ConsumerGroupSession) error   { return nil }
func (billing) Cleanup(sarama.ConsumerGroupSession) error { return nil }

func (b billing) ConsumeClaim(session sarama.ConsumerGroupSession, claim sarama.ConsumerGroupClaim) error {
	member := sarama.NewConsumerGroupMetadataFromSession(session, prefix+"billing", nil)
	for message := range claim.Messages() {
		oneTransaction.Lock()
		must.Succeed(b.producer.BeginTxn())
		b.pay(message)
		must.Succeed(b.producer.AddMessageToTxnWithGroupMetadata(message, member, nil))
		must.Succeed(b.producer.CommitTxn())
		oneTransaction.Unlock()
	}
	return nil
}

func (b billing) pay(message *sarama.ConsumerMessage) {
	var order struct{ ID string }
	if err := json.Unmarshal(message.Value, &order); err != nil {
		log.Print("skipping an order that cannot be parsed: ", err)
		return
	}
	payment := &sarama.ProducerMessage{
		Topic: prefix + "payments",
		Key:   sarama.ByteEncoder(message.Key),
		Value: sarama.ByteEncoder(must.Get(json.Marshal(map[string]string{"order": order.ID, "status": "paid"}))),
	}
	if _, _, err := b.producer.SendMessage(payment); err != nil {
		log.Fatal("could not send a payment: ", err)
	}
}
