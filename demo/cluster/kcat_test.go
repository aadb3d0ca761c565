//go:build apache

package cluster_test

import (
	"strings"
	"testing"

	"batchscope/kafka/batch"
	"batchscope/kafka/kafkatest"
)

func TestTheEmbeddedBrokersKeepKcatsCompression(t *testing.T) {
	t.Parallel()
	b := kafkatest.Embedded(t)
	line := strings.Repeat("squeeze ", 100) + "\n"
	for _, codec := range batch.Codecs {
		topic := b.Topic(1)
		b.Kcat(line, "-P", "-t", topic, "-z", codec.String())
		kafkatest.Equal(t, "codec", batchesOf(t, b, topic)[0].Codec(), codec)
		kafkatest.Equal(t, "what kcat reads back", b.Kcat("", "-C", "-t", topic, "-c", "1", "-q"), line)
	}
}
