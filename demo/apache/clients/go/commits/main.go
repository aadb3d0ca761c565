// Command commits is a Sarama consumer that prints some records and leaves its group. It marks them only if asked to.
//
// usage: commits BOOTSTRAP GROUP TOPIC COUNT mark|forget|fail
//
// With fail, it returns an error at a value that is not JSON and consumes again, COUNT times.
package main

import (
	"context"
	"encoding/json"
	"fmt"
	"log"
	"os"
	"strconv"
	"time"

	"github.com/IBM/sarama"
)

type handler struct {
	count int
	marks bool
	stop  func()
}

func (handler) Setup(sarama.ConsumerGroupSession) error   { return nil }
func (handler) Cleanup(sarama.ConsumerGroupSession) error { return nil }

func (h handler) ConsumeClaim(session sarama.ConsumerGroupSession, claim sarama.ConsumerGroupClaim) error {
	defer h.stop()
	for range h.count {
		message, open := <-claim.Messages()
		if !open {
			break
		}
		fmt.Println(message.Offset)
		if h.marks {
			session.MarkMessage(message, "")
		}
	}
	return nil
}

type strictHandler struct{ handler }

func (strictHandler) ConsumeClaim(session sarama.ConsumerGroupSession, claim sarama.ConsumerGroupClaim) error {
	for message := range claim.Messages() {
		fmt.Println(message.Offset)
		if !json.Valid(message.Value) {
			return fmt.Errorf("the value at offset %d is not JSON", message.Offset)
		}
		session.MarkMessage(message, "")
	}
	return nil
}

func main() {
	if err := run(os.Args[1], os.Args[2], os.Args[3], os.Args[4], os.Args[5]); err != nil {
		log.Fatal(err)
	}
}

func run(bootstrap, name, topic, countText, way string) error {
	count, err := strconv.Atoi(countText)
	if err != nil {
		return err
	}
	config := sarama.NewConfig()
	config.ClientID = "app"
	config.Consumer.Offsets.Initial = sarama.OffsetOldest
	config.Consumer.MaxWaitTime = 100 * time.Millisecond
	group, err := sarama.NewConsumerGroup([]string{bootstrap}, name, config)
	if err != nil {
		return err
	}
	ctx, stop := context.WithCancel(context.Background())
	defer stop()
	if way == "fail" {
		for range count {
			if err := group.Consume(ctx, []string{topic}, strictHandler{}); err != nil {
				return err
			}
		}
		return group.Close()
	}
	for ctx.Err() == nil {
		if err := group.Consume(ctx, []string{topic}, handler{count, way == "mark", stop}); err != nil {
			return err
		}
	}
	return group.Close()
}
