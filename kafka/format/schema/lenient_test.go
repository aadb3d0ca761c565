package schema_test

import (
	"bytes"
	"compress/zlib"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/twmb/avro"
	"github.com/twmb/avro/ocf"
	"github.com/twmb/franz-go/pkg/sr"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protodesc"
	"google.golang.org/protobuf/types/known/sourcecontextpb"

	"batchscope/kafka/format/schema"
	"batchscope/kafka/kafkatest"
)

const (
	person, ann, annShown = `{"type":"record","name":"R","fields":[{"name":"id","type":"long"},{"name":"name","type":"string"}]}`, "\x0e\x06ann", `{"id":7,"name":"ann"}`
	asBytes               = `{"[bytes that its type cannot show]":`
)

func TestSchemasAreReadAsRegistriesHoldThem(t *testing.T) {
	descriptor, err := proto.Marshal(protodesc.ToFileDescriptorProto(sourcecontextpb.File_google_protobuf_source_context_proto))
	kafkatest.Must(t, err)
	record := func(fields string) string {
		return `{"type":"record","name":"Value","namespace":"my-server.shop.t","fields":[` + fields + `]}`
	}
	const proto3 = `syntax = "proto3"; `
	for name, c := range map[string]struct {
		kind             sr.SchemaType
		text, body, want string
	}{
		"a hyphen in a name":    {sr.TypeAvro, record(`{"name":"a-b","type":"int"}`), "\x02", `{"a-b":1}`},
		"a scale too large":     {sr.TypeAvro, record(`{"name":"a","type":{"type":"bytes","logicalType":"decimal","precision":2,"scale":4}}`), "\x02\x07", `{"a":0.0007}`},
		"a default that is bad": {sr.TypeAvro, record(`{"name":"a","type":"int","default":"x","order":"up"}`), "\x02", `{"a":1}`},
		"a string that is not":  {sr.TypeAvro, person, "\x0e\x02\xff", `{"id":7,"name":` + asBytes + `"/w=="}}`},
		"a declared map entry": {
			sr.TypeProtobuf, proto3 + `message M { repeated TagsEntry tags = 1; message TagsEntry { option map_entry = true; string key = 1; int32 value = 2; } }`,
			"\x00\x0a\x05\x0a\x01a\x10\x01", `{"tags":{"a":1}}`,
		},
		"a message after an entry": {
			sr.TypeProtobuf, proto3 + `message M { repeated AEntry a = 1; message AEntry { option map_entry = true; string key = 1; int32 value = 2; } message B { bool b = 1; } message C { bool c = 1; } }`,
			"\x04\x00\x02\x08\x01", `{"b":true}`,
		},
		"an inner message that is cut": {sr.TypeProtobuf, proto3 + `message M { M s = 1; int32 i = 2; }`, "\x00\x0a\x01\x08\x10\x07", `{"i":7,"s":` + asBytes + `"CA=="}}`},
		"an entry under Connect's name": {
			sr.TypeProtobuf, proto3 + `message M { repeated ConnectDefault2Entry tags = 1; message ConnectDefault2Entry { option map_entry = true; string key = 1; int32 value = 2; } }`,
			"\x00\x0a\x05\x0a\x01a\x10\x01", `{"tags":{"a":1}}`,
		},
		"what only protoc minds": {
			sr.TypeProtobuf, proto3 + `message M { int32 a_b = 1 [default = 3]; int32 c = 2; } service S { rpc Get (Unknown) returns (M); }`, "\x00\x08\x01\x10\x02", `{"a_b":1,"c":2}`,
		},
		"a descriptor": {sr.TypeProtobuf, base64.StdEncoding.EncodeToString(descriptor), "\x00\x0a\x01f", `{"file_name":"f"}`},
		"options that are not imported": {
			sr.TypeProtobuf, proto3 + `import "confluent/type/decimal.proto"; import "buf/validate/validate.proto"; import "google/type/month.proto";
			message M { confluent.type.Decimal d = 1 [(confluent.field_meta) = { params: [{ key: "scale", value: "2" }] }]; google.type.Month m = 2; }`,
			"\x00\x0a\x02\x18\x02\x10\x03", `{"d":{"value":"","precision":0,"scale":2},"m":"MARCH"}`,
		},
		"fields that cannot be shown": {
			sr.TypeProtobuf, proto3 + `import "google/protobuf/any.proto"; message M { int32 n = 1; google.protobuf.Any any = 2; repeated M more = 3; string s = 4; }`,
			"\x00\x08\x01\x12\x03\x0a\x01x\x1a\x05\x08\x02\x22\x01\xff",
			`{"n":1,"s":"","any":` + asBytes + `"CgF4"},"more":[{"n":2,"more":[],"s":` + asBytes + `"/w=="}}]}`,
		},
	} {
		registry := kafkatest.Registry(t)
		registry.SeedSchema("s", 1, 7, sr.Schema{Type: c.kind, Schema: c.text})
		decoded, err := library(t, "schema.registry.url="+registry.URL()).Decode([]byte("\x00\x00\x00\x00\x07"+c.body), schema.Origin{Subject: "t-value"}, true)
		kafkatest.Equal(t, name, fmt.Sprintf("%s %v", decoded.JSON, err), c.want+" <nil>")
		kafkatest.Equal(t, name+": it can be edited", decoded.Schema != nil, !strings.Contains(c.want, asBytes))
	}
}

func TestAnAvroSchemaMayHoldWhatJavasParserAllows(t *testing.T) {
	s := inline(t, "a.avsc", `/* licence */ {"type":"record","name":"V","namespace":null,"fields":[{"name":"a","type":["float","null"],"default":NaN}]}`)
	kafkatest.Equal(t, "its bytes", encode(t, s, `{"a":null}`), []byte{2})
}

func TestASchemaMayBeInJavasDialectOrInDraft4(t *testing.T) {
	s := inline(t, "a.json", `{"properties":{"a":{"pattern":"^\\p{Alpha}[\\p{Digit}x]\\p{IsCyrillic}$"},"n":{"minimum":1,"exclusiveMinimum":true}}}`)
	encode(t, s, `{"a":"b1я","n":2}`)
	for _, wrong := range []string{`{"a":"11я"}`, `{"n":1}`} {
		if _, err := s.Encode([]byte(wrong)); err == nil {
			t.Errorf("%s was taken", wrong)
		}
	}
}

func TestAPatternMayLookAheadButNotRunForEver(t *testing.T) {
	s := inline(t, "a.json", `{"type":"string","pattern":"^(?!x)(a+)+$"}`)
	encode(t, s, `"aa"`)
	_, err := s.Encode([]byte(`"xa"`))
	kafkatest.Says(t, err, "does not match")
	_, err = s.Encode([]byte(`"` + strings.Repeat("a", 80) + `b"`))
	kafkatest.Says(t, err, "limit")
}

func TestAnIDIsFoundInItsContextAndAGUIDInItsHeader(t *testing.T) {
	const guid = "01020304-0506-0708-090a-0b0c0d0e0f10"
	outer := sr.Schema{Schema: `["null","R"]`, References: []sr.SchemaReference{{Name: "R", Subject: "r", Version: 1}}}
	replies := map[string]json.RawMessage{}
	reply := func(path string, body []byte, err error) {
		kafkatest.Must(t, err)
		replies[path] = body
	}
	for path, found := range map[string]sr.Schema{
		"/schemas/ids/1?t-value": outer, "/schemas/ids/1?": {Schema: `"string"`}, "/subjects/:.prod:r/versions/1?": {Schema: person}, "/schemas/guids/" + guid + "?": {Schema: person},
	} {
		body, err := json.Marshal(found)
		reply(path, body, err)
	}
	reply("/schemas/ids/1/versions?t-value", []byte(`[{"subject":":.prod:t-value","version":1}]`), nil)
	registry := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, found := replies[r.URL.Path+"?"+r.URL.Query().Get("subject")]
		if !found {
			w.WriteHeader(http.StatusNotFound)
		}
		_, _ = w.Write(body)
	}))
	defer registry.Close()
	l := library(t, "schema.registry.url="+registry.URL)
	read := func(data string, from schema.Origin) string {
		decoded, err := l.Decode([]byte(data), from, true)
		if err != nil {
			return err.Error()
		}
		return string(decoded.JSON)
	}
	header := []byte("\x01\x01\x02\x03\x04\x05\x06\x07\x08\x09\x0a\x0b\x0c\x0d\x0e\x0f\x10")
	kafkatest.Equal(t, "in its context", read("\x00\x00\x00\x00\x01\x02"+ann, schema.Origin{Subject: "t-value"}), annShown)
	kafkatest.Equal(t, "the same id in another topic", read("\x00\x00\x00\x00\x01\x02a", schema.Origin{Subject: "u-value"}), `"a"`)
	kafkatest.Equal(t, "by a GUID", read(ann, schema.Origin{IDHeader: header}), annShown)
	header[1] = 0xff
	kafkatest.Equal(t, "by an unknown GUID", read(ann, schema.Origin{IDHeader: header}), "the registry has no schema GUID ff"+guid[2:])
}

func TestALocalSchemaFindsItsTypesInItsFolder(t *testing.T) {
	folder := kafkatest.NewFolder(t)
	folder.Write("z.avsc", `{"type":"enum","name":"shop.Suit","symbols":["A"]}`)
	folder.Write("inner.avsc", `{"type":"record","name":"Inner","namespace":"shop","fields":[{"name":"suit","type":"Suit"}]}`)
	folder.Write("broken.avsc", `{`)
	s := load(t, folder.Write("outer.avro", `{"type":"record","name":"Outer","fields":[{"name":"a","type":"shop.Inner"},{"name":"b","type":"shop.Suit"}]}`))
	kafkatest.Equal(t, "the value", decode(t, s, []byte{0, 0}), `{"a":{"suit":"A"},"b":"A"}`)
}

func container(t testing.TB, objects int, options ...ocf.WriterOpt) []byte {
	var file bytes.Buffer
	writer, err := ocf.NewWriter(&file, avro.MustParse(person), options...)
	kafkatest.Must(t, err)
	for range objects {
		kafkatest.Must(t, writer.Encode(map[string]any{"id": 7, "name": "ann"}))
	}
	kafkatest.Must(t, writer.Close())
	return file.Bytes()
}

func TestEachStandardAvroFramingIsRead(t *testing.T) {
	s := inline(t, "r.avsc", person)
	single, err := avro.MustParse(person).AppendSingleObject(nil, map[string]any{"id": 7, "name": "ann"})
	kafkatest.Must(t, err)
	var packed bytes.Buffer
	packer := zlib.NewWriter(&packed)
	_, _ = packer.Write([]byte(ann))
	kafkatest.Must(t, packer.Close())
	const uuid = "0123456789abcdef"
	for name, data := range map[string]string{
		"single object": string(single), "Glue": "\x03\x00" + uuid + ann, "Glue with zlib": "\x03\x05" + uuid + packed.String(), "Apicurio": "\x00\x00\x00\x00\x00\x00\x00\x00\x09" + ann,
		"buffers": "\x00\x00\x00\x02" + ann[:2] + "\x00\x00\x00\x03" + ann[2:] + "\x00\x00\x00\x00", "container": string(container(t, 1)),
		"deflate": string(container(t, 1, ocf.WithCodec(ocf.DeflateCodec(5)))), "snappy": string(container(t, 1, ocf.WithCodec(ocf.SnappyCodec()))),
	} {
		decoded, err := s.Decode([]byte(data))
		kafkatest.Equal(t, name, fmt.Sprintf("%s %v", decoded.JSON, err), annShown+" <nil>")
	}
	kafkatest.Equal(t, "a container of two", decode(t, s, container(t, 2)), "["+annShown+","+annShown+"]")
	single[5]++
	_, err = s.Decode(single)
	kafkatest.Says(t, err, "another schema")
}

func FuzzAContainerFile(f *testing.F) {
	kafkatest.AddMutations(f, container(f, 3), container(f, 3, ocf.WithCodec(ocf.DeflateCodec(5))))
	f.Fuzz(func(t *testing.T, data []byte) {
		if decoded, err := schema.DecodeContainer(data); err == nil && !json.Valid(decoded.JSON) || err != nil && strings.Contains(err.Error(), "runtime error") {
			t.Fatalf("%s, %v", decoded.JSON, err)
		}
	})
}
