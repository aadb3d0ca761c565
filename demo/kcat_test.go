//go:build apache

package demo_test

import (
	"strings"
	"testing"

	tb "batchscope/demo/testbroker"
	"batchscope/kafka/batch"
)

func TestTheEmbeddedBrokersKeepKcatsCompression(t *testing.T) {
	t.Parallel()
	b := tb.Embedded(t)
	line := strings.Repeat("squeeze ", 100) + "\n"
	for _, codec := range batch.Codecs {
		topic := b.Topic(1)
		b.Kcat(line, "-P", "-t", topic, "-z", codec.String())
		tb.Equal(t, "codec", batchesOf(t, b, topic)[0].Codec(), codec)
		tb.Equal(t, "what kcat reads back", b.Kcat("", "-C", "-t", topic, "-c", "1", "-q"), line)
	}
}
