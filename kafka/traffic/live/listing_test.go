package live

import (
	"context"
	"testing"
	"time"

	"batchscope/kafka"
	"batchscope/kafka/kafkatest"
	"batchscope/kafka/traffic/journal"
)

func TestAListingIsSharedUnlessItIsTooOldOrHasFailed(t *testing.T) {
	t.Parallel()
	polls := NewPolls(kafkatest.Embedded(t).Cluster(), &journal.Journal{})
	began := time.Now().Add(-time.Hour)
	for _, c := range []struct {
		maxAge  time.Duration
		failure error
		shared  bool
	}{{2 * time.Hour, nil, true}, {time.Minute, nil, false}, {2 * time.Hour, context.Canceled, false}} {
		done := make(chan struct{})
		close(done)
		polls.listing = &listing{began: began, done: done, metadata: kafka.Metadata{ID: "shared"}, err: c.failure}
		metadata, asked, err := polls.ShareMetadata(t.Context(), c.maxAge)
		kafkatest.Must(t, err)
		kafkatest.Equal(t, "took the answer", metadata.ID == "shared", c.shared)
		kafkatest.Equal(t, "took its time", asked.Equal(began), c.shared)
	}
}
