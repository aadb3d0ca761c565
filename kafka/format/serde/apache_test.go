//go:build apache

package serde_test

import (
	"encoding/hex"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"batchscope/kafka/format/serde"
	"batchscope/kafka/kafkatest"
)

func TestNumbersAndUUIDsAreTheBytesOfJavasSerializers(t *testing.T) {
	lines := []string{
		"int32 0", "int32 2147483647", "int32 -2147483648", "int64 9223372036854775807", "int64 -9223372036854775808",
		"double 0", "double -0.0", "double 4.9e-324", "double 1.7976931348623157e308", "double NaN", "double Infinity", "double -Infinity",
		"uuid " + anID, "uuid " + strings.ToUpper(anID),
	}
	random := rand.New(rand.NewPCG(1, 2))
	for range 100 {
		lines = append(lines, fmt.Sprint("int32 ", int32(random.Uint32())), fmt.Sprint("int64 ", int64(random.Uint64())), fmt.Sprint("double ", random.NormFloat64()*1e6))
	}
	javas := strings.Fields(kafkatest.New(t).Run(strings.Join(lines, "\n"), "java", "testdata/Serialize.java"))
	if len(javas) != len(lines) {
		t.Fatalf("Java printed %q", javas)
	}
	for i, line := range lines {
		format, text, _ := strings.Cut(line, " ")
		if ours, err := serde.Format(format).Encode([]byte(text)); err != nil || hex.EncodeToString(ours) != javas[i] {
			t.Errorf("%s: ours is %x (%v), Java's %s", line, ours, err, javas[i])
		}
	}
}
