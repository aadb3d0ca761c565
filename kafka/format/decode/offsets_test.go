package decode_test

import (
	"encoding/json"
	"testing"

	"batchscope/kafka/format/decode"
	"batchscope/kafka/kafkatest"
)

// FuzzCoordinatorRecords takes the record's type from the first byte.
func FuzzCoordinatorRecords(f *testing.F) {
	var sound [][]byte
	for kind := range byte(17) {
		sound = append(sound, append([]byte{kind, 0, 0, 0, 0, 0, 1, 2, 2, 'a', 2, 'b', 2, 2, 't'}, make([]byte, 24)...))
	}
	kafkatest.AddMutations(f, sound...)
	f.Fuzz(func(t *testing.T, data []byte) {
		if len(data) == 0 {
			return
		}
		key, d := append([]byte{0}, data...), decode.Decoder{}
		for _, field := range []decode.Field{d.KeyOf(decode.Record{Topic: "__consumer_offsets", Key: key}), d.ValueOf(decode.Record{Topic: "__consumer_offsets", Key: key, Value: data[1:]})} {
			if field.Err == nil && !json.Valid(field.JSON) {
				t.Errorf("not JSON: %s", field.JSON)
			}
		}
	})
}
