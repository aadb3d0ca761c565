//go:build apache

package cluster_test

import (
	"strings"
	"testing"

	"batchscope/kafka/batch"
	"batchscope/kafka/kafkatest"
	"batchscope/kafka/reader"
)

func TestTheEmbeddedBrokersKeepKcatsCompression(t *testing.T) {
	t.Parallel()
	b := kafkatest.Embedded(t)
	line := strings.Repeat("squeeze ", 100) + "\n"
	for _, codec := range batch.Codecs {
		topic := b.Topic(1)
		b.Kcat(line, "-P", "-t", topic, "-z", codec.String())
		var stored []batch.Codec
		_, err := reader.Batches(t.Context(), b.Cluster(), reader.Read[*reader.Batch]{
			Query: reader.Query{Topics: []string{topic}},
			Emit: func(batches []*reader.Batch, _ reader.Progress) error {
				for _, each := range batches {
					stored = append(stored, each.Codec())
				}
				return nil
			},
		})
		kafkatest.Must(t, err)
		kafkatest.Equal(t, "codecs", stored, []batch.Codec{codec})
		kafkatest.Equal(t, "what kcat reads back", b.Kcat("", "-C", "-t", topic, "-c", "1", "-q"), line)
	}
}
