package live

import (
	"context"
	"testing"
	"time"

	"batchscope/kafka"
	"batchscope/kafka/kafkatest"
	"batchscope/kafka/traffic/journal"
)

func TestAListingThatIsUnderWayIsSharedUnlessItFails(t *testing.T) {
	t.Parallel()
	cluster, err := kafka.Open(kafka.Config{Brokers: kafkatest.Embedded(t).Addresses})
	kafkatest.Must(t, err)
	defer cluster.Close()
	polls, began := NewPolls(cluster, &journal.Journal{}), time.Unix(1000, 0)

	for _, failure := range []error{nil, context.Canceled} {
		polls.listing = &listing{began: began, done: make(chan struct{}), metadata: kafka.Metadata{ID: "shared"}, err: failure}
		close(polls.listing.done)
		metadata, asked, err := polls.ShareMetadata(t.Context())
		kafkatest.Must(t, err)
		kafkatest.Equal(t, "took the answer", metadata.ID == "shared", failure == nil)
		kafkatest.Equal(t, "took its time", asked.Equal(began), failure == nil)
	}
}
