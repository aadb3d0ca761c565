//go:build apache

package schema_test

import (
	"encoding/hex"
	"strings"
	"testing"

	"batchscope/kafka/format/schema"
	"batchscope/kafka/format/serde"
	"batchscope/kafka/kafkatest"
)

func TestConfluentsSerializersAndOursAgreeOnARealRegistry(t *testing.T) {
	b := kafkatest.New(t)
	url, topic := strings.TrimSpace(b.Run("", "registry")), kafkatest.Name("t")
	defer b.Run("", "unregistry")
	writer := kafkatest.StartClient(t, "serializers", "write", url, topic)
	writer.Finish()
	written, l := writer.Printed(), library(t, "schema.registry.url="+url)
	const start, at = `{"to":{"city":"Казань"},"counts":{"a":1},`, `"at":"2026-03-01T12:00:00Z"}`
	want := map[string]string{"avro": start + `"price":40.58,` + at, "json": start + at, "protobuf": start + at}
	kafkatest.Equal(t, "the kinds that were written", len(written), 2*len(want))
	for ; len(written) > 0; written = written[2:] {
		kind, subject := written[0], topic+"-"+written[0]+"-value"
		theirs, err := hex.DecodeString(written[1])
		kafkatest.Must(t, err)
		decoded, err := l.Decode(theirs, schema.Origin{Subject: subject}, true)
		kafkatest.Must(t, err)
		kafkatest.Equal(t, kind, strings.ReplaceAll(string(serde.Readable(decoded.JSON)), " ", ""), want[kind])
		if kind == "protobuf" {
			subject += "#Basket.Order"
		}
		ours := encode(t, find(t, l, subject), want[kind])
		kafkatest.StartClient(t, "serializers", "read", url, topic, kind, hex.EncodeToString(ours)).Finish()
	}
}
