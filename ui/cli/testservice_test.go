package cli_test

import (
	"context"
	"fmt"
	"log"
	"os"
	"testing"

	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/sr"
)

// With this first argument, the test binary is a service. The next are its manner, its topic and the bootstrap address.
const beService = "be-service"

func TestMain(m *testing.M) {
	if len(os.Args) != 5 || os.Args[1] != beService {
		os.Exit(m.Run())
	}
	log.Fatal(serve(os.Args[2], os.Args[3], os.Args[4]))
}

func service(manner, topic string) []string {
	return []string{"--", os.Args[0], beService, manner, topic, "{bootstrap}"}
}

// serve copies each input to the topic TOPIC-out. A careless service commits first, an avro one looks each schema up,
// and a printing one appends the input to the file $DONE instead.
func serve(manner, topic, bootstrap string) error {
	ctx := context.Background()
	client, err := kgo.NewClient(kgo.SeedBrokers(bootstrap), kgo.ConsumerGroup(topic), kgo.ConsumeTopics(topic),
		kgo.DisableAutoCommit(), kgo.AllowAutoTopicCreation())
	for err == nil {
		inputs := client.PollFetches(ctx).Records()
		if manner == "careless" {
			err = client.CommitRecords(ctx, inputs...)
		}
		var outputs []*kgo.Record
		for _, input := range inputs {
			fmt.Printf("read %q %q %q\n", input.Key, input.Value, input.Headers)
			switch manner {
			case "avro":
				err = printSchema(ctx, input.Value)
			case "printing":
				err = appendLine(os.Getenv("DONE"), input.Key)
				continue
			}
			outputs = append(outputs, &kgo.Record{Topic: topic + "-out", Value: input.Value})
		}
		if err == nil {
			err = client.ProduceSync(ctx, outputs...).FirstErr()
		}
		if err == nil {
			err = client.CommitRecords(ctx, inputs...)
		}
	}
	return err
}

func printSchema(ctx context.Context, value []byte) error {
	registry, err := sr.NewClient(sr.URLs(os.Getenv("SCHEMA_REGISTRY_URL")))
	if err != nil {
		return err
	}
	id, _, err := new(sr.ConfluentHeader).DecodeID(value)
	if err != nil {
		return err
	}
	found, err := registry.SchemaByID(ctx, id)
	fmt.Println("schema", found.Schema)
	return err
}

func appendLine(path string, line []byte) error {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	if err != nil {
		return err
	}
	fmt.Fprintf(file, "%s\n", line)
	return file.Close()
}
