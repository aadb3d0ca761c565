//go:build apache

package schema_test

import (
	"encoding/hex"
	"os/exec"
	"strings"
	"testing"

	"batchscope/kafka/kafkatest"
)

func TestAvrosBytesAreThoseOfItsJavaLibrary(t *testing.T) {
	const javas = `{"id":202201180000000014,"price":"\u000FÚ","maybe":{"int":141},"either":{"long":7},"suit":"CLUBS","day":20513,"clock":43231120,` +
		`"at":{"long":1772366400000001},"never":9223372036854775807,"uuid":"123e4567-e89b-12d3-a456-426614174000","blob":"Aÿ",` +
		`"ratios":[0.1,0.5],"tags":{"a":true},"next":{"test.Link":{"next":{"test.Link":{"next":null}}}}}`
	// Go and Java write a NaN with different spare bits.
	s, shown := load(t, "testdata/all.avsc"), strings.Replace(allShown, `"NaN"`, "0.5", 1)
	ours := hex.EncodeToString(encode(t, s, shown))
	ascii := strings.NewReplacer("Ú", `\u00da`, "ÿ", `\u00ff`).Replace(javas)
	theirs, read, _ := strings.Cut(kafkatest.Output(t, kafkatest.Java(t, "testdata/Avro.java", "testdata/all.avsc", ascii, ours), ""), "\n")
	kafkatest.Equal(t, "the bytes", ours, theirs)
	kafkatest.Equal(t, "what Java reads", strings.Replace(read, "0.10000000149011612", "0.1", 1), javas)
	data, err := hex.DecodeString(theirs)
	kafkatest.Must(t, err)
	kafkatest.Equal(t, "what we read", decode(t, s, data), shown)
}

func TestProtobufsBytesAreThoseOfProtoc(t *testing.T) {
	const written = `id: 18446744073709551615 items { name: "\321\221\320\266" cents: -5 } state: PAID gift: false token: "\000\377" scores { key: "a" value: 0.5 }`
	protoc := func(input string, args ...string) string {
		return kafkatest.Output(t, exec.Command("protoc", append(args, "-I", "testdata", "shop.proto")...), input)
	}
	descriptors := kafkatest.NewFolder(t).Path("shop.desc")
	protoc("", "--include_imports", "-o", descriptors)
	for _, path := range []string{"testdata/shop.proto", descriptors + "#Order"} {
		s := load(t, path)
		kafkatest.Equal(t, "what we read", decode(t, s, []byte(protoc(written, "--encode", "shop.Order"))), orderShown)
		kafkatest.Equal(t, "what protoc reads", strings.Join(strings.Fields(protoc(string(encode(t, s, orderShown)), "--decode", "shop.Order")), " "), written)
	}
}
