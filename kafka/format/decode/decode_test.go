package decode_test

import (
	"bytes"
	"fmt"
	"testing"

	"github.com/twmb/franz-go/pkg/sr"

	"batchscope/kafka/batch"
	"batchscope/kafka/format/decode"
	"batchscope/kafka/format/filter"
	"batchscope/kafka/format/schema"
	"batchscope/kafka/kafkatest"
)

func TestAFilterGivesTheSameWithPickersAsByDecoding(t *testing.T) {
	registry := kafkatest.Registry(t)
	for i, one := range []sr.Schema{
		{Schema: `{"type":"record","name":"A","fields":[{"name":"id","type":"string"},{"name":"total","type":"double"},{"name":"n","type":{"type":"array","items":"long"}}]}`},
		{Type: sr.TypeProtobuf, Schema: `syntax="proto3"; message A { string id = 1; double total = 2; repeated int32 n = 3; } message B { string total = 1; }`},
		{Type: sr.TypeJSON, Schema: `{}`},
		{Schema: `{"type":"record","name":"A","fields":[{"name":"n","type":{"type":"array","items":"null"}}]}`},
	} {
		registry.SeedSchema(fmt.Sprint("s", i), 1, i+1, one)
	}
	library, err := schema.NewLibrary(kafkatest.Settings(t, "schema.registry.url="+registry.URL()))
	kafkatest.Must(t, err)
	values := [][]byte{nil, []byte(`{"total":50}`), []byte("\x00\x00\x00\x00\x02\x02\x02\x0a\x01x"), []byte("\x00\x00\x00\x00\x09"), []byte("\x00\x00\x00\x00\x04\x80\x80\x80\x01\x00")}
	for i := range 3 {
		s, err := library.Find(schema.SubjectRef(fmt.Sprint("s", i), 0), true)
		kafkatest.Must(t, err)
		for _, text := range []string{`{"id":"a","total":44.9,"n":[1,7]}`, `{"id":"b","total":1e18,"n":[]}`, `{"id":"","total":"NaN","n":[0]}`} {
			data, err := s.Encode([]byte(text))
			kafkatest.Must(t, err)
			values = append(values, data, data[:len(data)-1], append(bytes.Clone(data), 0))
		}
	}
	headers := [][]batch.Header{nil, {{Key: "__value_schema_id", Value: []byte{0, 0, 0, 0, 3}}}}
	for _, jq := range []string{".value.total > 40", ".value.total == 1000000000000000001", "any(.value.n[]; . == 7)", `.key.id == "a" or .value.id == "b"`} {
		spec := decode.Decoder{Schemas: library}.Search(filter.Spec{JQ: jq}, "orders")
		fast, err := filter.New(spec)
		kafkatest.Must(t, err)
		// Only jq itself knows the comma.
		spec.JQ += ", false"
		plain, err := filter.New(spec)
		kafkatest.Must(t, err)
		fastMatcher, plainMatcher := fast.NewMatcher(t.Context()), plain.NewMatcher(t.Context())
		for i := range 2 * len(values) {
			record := filter.Record{Topic: "orders", Value: values[i/2], Headers: headers[i%2]}
			if jq[1] == 'k' {
				record.Key = values[i%len(values)]
			}
			got := fastMatcher.Match([]filter.Record{record})
			want := plainMatcher.Match([]filter.Record{record})
			kafkatest.Equal(t, fmt.Sprintf("%s on %q", jq, record.Value), fmt.Sprint(got), fmt.Sprint(want))
		}
	}
}
