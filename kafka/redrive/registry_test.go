package redrive_test

import (
	"strings"
	"testing"

	"batchscope/demo/cluster"
	"batchscope/demo/company"
	"batchscope/kafka/format/decode"
	"batchscope/kafka/format/schema"
	"batchscope/kafka/kafkatest"
	"batchscope/kafka/reader"
	"batchscope/kafka/redrive"
)

func TestAValueIsChangedThroughTheSchemaRegistry(t *testing.T) {
	t.Parallel()
	started, err := company.Start(cluster.Options{})
	kafkatest.Must(t, err)
	defer started.Close()
	kafkatest.Must(t, started.AwaitTraffic(t.Context()))
	library, err := schema.NewLibrary(kafkatest.Settings(t, started.Settings()...))
	kafkatest.Must(t, err)
	row := stored("deliveries", kafkatest.At(t, started.Addresses).Log("deliveries")[0].Value)
	// The screen's decoder does not wait for a schema, and this one has not been fetched yet.
	decoders := map[string]decode.Decoder{row.Topic: {Schemas: library, NonBlocking: true}}
	prepare := func(expression string) redrive.Item {
		return redrive.Plan{Topic: row.Topic, Expression: expression}.Prepare(t.Context(), []reader.Row{row}, decoders)[0]
	}
	decoded := func(value []byte) string {
		field := decode.Decoder{Schemas: library}.ValueOf(decode.Record{Topic: row.Topic, Value: value})
		kafkatest.Must(t, field.Err)
		return string(field.JSON)
	}

	item := prepare(`.to.street |= sub("Malysheva"; "Lenina")`)
	kafkatest.Must(t, item.Err)
	kafkatest.Equal(t, "whether it is changed", item.Changed(), true)
	kafkatest.Equal(t, "the schema id", item.Value[:5], row.Value[:5])
	kafkatest.Equal(t, "the value", decoded(item.Value), strings.Replace(decoded(row.Value), "Malysheva", "Lenina", 1))
	kafkatest.Says(t, prepare(`.status = "LOST"`).Err, "cannot be encoded with its schema")
}
