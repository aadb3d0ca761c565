// Command comparesarama is the program for Sarama.
// demo/cluster/compare_test.go describes its arguments and its output.
// A fourth argument is the version of Kafka that Sarama is told to assume.
package main

import (
	"errors"
	"fmt"
	"os"
	"strings"
	"time"

	"github.com/IBM/sarama"

	"clients/must"
)

var (
	brokers = strings.Split(os.Args[1], ",")
	version = sarama.DefaultVersion
)

func main() {
	if len(os.Args) > 4 {
		version = must.Get(sarama.ParseKafkaVersion(os.Args[4]))
	}
	sendRecords()
	readInGroup()
	seek()
	transact()
	administer()
}

func name(suffix string) string { return os.Args[2] + "-" + suffix }

func newConfig() *sarama.Config {
	config := sarama.NewConfig()
	config.Version, config.ClientID = version, "reader"
	config.Metadata.Retry.Max, config.Producer.Retry.Max = 100, 100
	config.Producer.RequiredAcks, config.Producer.Return.Successes = sarama.WaitForAll, true
	config.Producer.Partitioner = sarama.NewManualPartitioner
	config.Consumer.Offsets.Initial, config.Consumer.MaxWaitTime = sarama.OffsetOldest, 100*time.Millisecond
	return config
}

// attempt prints the code with which a broker refused something.
func attempt(step string, err error) {
	if code, refused := errors.AsType[sarama.KError](err); refused {
		fmt.Printf("%s: error %d\n", step, code)
		return
	}
	fmt.Printf("%s: %v\n", step, err)
}
