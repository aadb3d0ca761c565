package schema

import (
	"bytes"
	"encoding/binary"
	"encoding/json"
	"flag"
	"hash/crc32"
	"math"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strconv"
	"testing"

	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/reflect/protoreflect"
	"pgregory.net/rapid"
)

func TestMain(m *testing.M) {
	for name, value := range map[string]string{"rapid.seed": "1", "rapid.checks": "1000", "rapid.nofailfile": "true"} {
		if err := flag.Set(name, value); err != nil {
			panic(err)
		}
	}
	os.Exit(m.Run())
}

// partsSink keeps each wanted part under its path. Which are wanted depends on the path and the salt, and with salt 0 all are.
type partsSink struct {
	salt  uint32
	parts map[string]dynamic
	open  []string
	next  string
	items map[string]int
}

func newPartsSink(salt uint32) *partsSink {
	return &partsSink{salt: salt, parts: map[string]dynamic{}, items: map[string]int{}}
}

func (s *partsSink) Member(name string) bool {
	s.next = s.open[len(s.open)-1] + "/" + strconv.Quote(name)
	return s.salt == 0 || crc32.Update(s.salt, crc32.IEEETable, []byte(s.next))%3 == 0
}

func (s *partsSink) Item() bool {
	list := s.open[len(s.open)-1]
	s.items[list]++
	return s.Member(strconv.Itoa(s.items[list]))
}

func (s *partsSink) begin(what string) {
	// A later member of the same name replaces all that the earlier held.
	for path := range s.parts {
		if len(path) > len(s.next) && path[:len(s.next)+1] == s.next+"/" {
			delete(s.parts, path)
		}
	}
	s.parts[s.next], s.open, s.items[s.next] = [1]string{what}, append(s.open, s.next), 0
}

func (s *partsSink) Object()          { s.begin("object") }
func (s *partsSink) Array()           { s.begin("array") }
func (s *partsSink) End()             { s.open = s.open[:len(s.open)-1] }
func (s *partsSink) Null()            { s.parts[s.next] = nil }
func (s *partsSink) Bool(value bool)  { s.parts[s.next] = value }
func (s *partsSink) Text(text []byte) { s.parts[s.next] = string(text) }
func (s *partsSink) Int(value int64)  { s.Float(float64(value)) }
func (s *partsSink) Float(n float64)  { s.parts[s.next] = n }

func (s *partsSink) JSON(text []byte) bool {
	var value dynamic
	err := json.Unmarshal(text, &value)
	s.add(value)
	return err == nil
}

func (s *partsSink) add(value dynamic) {
	switch value := value.(type) {
	case map[string]dynamic:
		s.Object()
		for name, member := range value {
			if s.Member(name) {
				s.add(member)
			}
		}
		s.End()
	case []dynamic:
		s.Array()
		for _, item := range value {
			if s.Item() {
				s.add(item)
			}
		}
		s.End()
	default:
		s.parts[s.next] = value
	}
}

func oneOf[T any](t *rapid.T, choices ...T) T { return rapid.SampledFrom(choices).Draw(t, "choice") }

func drawText(t *rapid.T) []byte {
	return []byte(oneOf(t, "a", "a", "b", "", "null", "map", "ёж", "\"\\\n\u2028", "long enough to be two words", "a", "b", "\xff"))
}

func drawBits(t *rapid.T) uint64 {
	return oneOf(t, 0, 1, 2, 1, 300, 1<<31, 1<<40, math.MaxUint64, math.Float64bits(0.1), math.Float64bits(math.NaN()), math.Float64bits(math.Inf(-1)),
		uint64(math.Float32bits(0.1)), uint64(math.Float32bits(float32(math.Inf(1)))))
}

func drawAvro(t *rapid.T, out []byte, kind *avroType) []byte {
	sized := func(text []byte) []byte { return append(binary.AppendVarint(out, int64(len(text))), text...) }
	switch kind.Type {
	case "record":
		for _, field := range kind.inner {
			out = drawAvro(t, out, field)
		}
	case "union":
		index := rapid.IntRange(0, len(kind.inner)-1).Draw(t, "branch")
		out = drawAvro(t, binary.AppendVarint(out, int64(index)), kind.inner[index])
	case "array", "map":
		for range rapid.IntRange(0, 2).Draw(t, "blocks") {
			out = append(out, oneOf(t, "\x02", "\x01\x00")...)
			if kind.Type == "map" {
				out = sized(drawText(t))
			}
			out = drawAvro(t, out, kind.inner[0])
		}
		out = append(out, 0)
	case "string", "bytes":
		out = sized(drawText(t))
	case "int":
		out = binary.AppendVarint(out, int64(int32(drawBits(t))))
	case "long":
		out = binary.AppendVarint(out, int64(drawBits(t)))
	case "enum", "boolean":
		out = append(out, oneOf[byte](t, 0, 2))
	case "float", "double", "fixed":
		size := map[string]int{"float": 4, "double": 8, "fixed": kind.Size}[kind.Type]
		out = append(out, bytes.Repeat(binary.LittleEndian.AppendUint64(nil, drawBits(t)), 2)[:size]...)
	}
	return out
}

func drawProto(t *rapid.T, kind protoreflect.MessageDescriptor, depth int) (out []byte) {
	for range rapid.IntRange(0, 2*depth).Draw(t, "fields") {
		f := kind.Fields().Get(int(rapid.Uint32().Draw(t, "field")*2654435761>>8) % kind.Fields().Len())
		number, wireType := f.Number(), wireTypeOf(f.Kind())
		if rapid.IntRange(0, 30).Draw(t, "unknown") == 17 {
			number = 99
		}
		for range oneOf(t, 1, 1, 1, 2) {
			var value []byte
			switch {
			case f.Message() != nil:
				value = protowire.AppendBytes(nil, drawProto(t, f.Message(), depth-1))
			case wireType == protowire.BytesType:
				value = protowire.AppendBytes(nil, drawText(t))
			case wireType == protowire.VarintType:
				value = protowire.AppendVarint(nil, drawBits(t))
			case wireType == protowire.Fixed32Type:
				value = protowire.AppendFixed32(nil, uint32(drawBits(t)))
			default:
				value = protowire.AppendFixed64(nil, drawBits(t))
			}
			if f.IsPacked() && rapid.Bool().Draw(t, "packed") {
				out = protowire.AppendBytes(protowire.AppendTag(out, number, protowire.BytesType), bytes.Repeat(value, 2))
			} else {
				out = append(protowire.AppendTag(out, number, wireType), value...)
			}
		}
	}
	return out
}

func drawStored(t *rapid.T, s *Schema) (data []byte) {
	framing := "\x00\x00\x00\x00\x07"
	if c, isAvro := s.codec.(avroCodec); isAvro {
		data = drawAvro(t, nil, c.root)
	} else {
		data, framing = drawProto(t, s.codec.(protoCodec).MessageDescriptor, 3), framing+oneOf(t, "\x00", "\x00", "\x02\x00", "\x02\x02")
	}
	data = append([]byte(oneOf(t, "", framing)), data...)
	at := rapid.IntRange(0, len(data)).Draw(t, "at")
	switch rapid.IntRange(0, 9).Draw(t, "fault") {
	case 7:
		return data[:at]
	case 8:
		return slices.Insert(data, at, rapid.Byte().Draw(t, "byte"))
	case 9:
		return slices.Replace(data, at, min(at+1, len(data)), rapid.Byte().Draw(t, "byte"))
	}
	return data
}

func TestAPickerGivesExactlyTheWantedPartsOfWhatIsDecoded(t *testing.T) {
	paths := []string{"testdata/all.avsc", "testdata/every.proto"}
	for name, text := range map[string]string{
		"bytes.avsc": `"bytes"`,
		// Its values can also be read as framed ones, and the other way round.
		"zero.avsc": `{"type":"record","name":"Z","fields":[{"name":"a","type":["null","string"]},{"name":"b","type":"float"},{"name":"c","type":"string"}]}`,
		"unions.avsc": `{"type":"array","items":{"type":"record","name":"U","fields":[{"name":"a","type":["null",{"type":"map","values":"double"}]},
			{"name":"b","type":["null",{"type":"record","name":"a","fields":[{"name":"a","type":"double"}]}]},
			{"name":"c","type":["a","null",{"type":"bytes","logicalType":"big-decimal"},{"type":"fixed","name":"D","size":12,"logicalType":"duration"}]}]}}`,
		"two.proto": `syntax = "proto2"; enum E { B = 2; C = 1; } message Two { optional int32 a = 1 [default = 5]; required E e = 2; repeated E list = 3;
			map<string, string> m = 4; optional Two next = 5; optional Open open = 6; } message Open { optional string s = 1; extensions 90 to 100; } extend Open { optional string x = 99; }`,
	} {
		paths = append(paths, filepath.Join(t.TempDir(), name))
		if err := os.WriteFile(paths[len(paths)-1], []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	var picker Picker
	for _, path := range paths {
		s, err := Load(t.Context(), FileRef(path))
		if err != nil {
			t.Fatal(err)
		}
		picked := 0
		rapid.Check(t, func(rt *rapid.T) {
			data, salt := drawStored(rt, s), rapid.Uint32Range(0, 20).Draw(rt, "salt")
			got, want := newPartsSink(salt), newPartsSink(salt)
			if !picker.Local(s, data, got) {
				return
			}
			picked++
			decoded, err := s.Decode(data)
			if err != nil || !want.JSON(decoded.JSON) || !reflect.DeepEqual(got.parts, want.parts) {
				rt.Fatalf("%s on %q: picked %v\nand decoded %v, %v", s, data, got.parts, want.parts, err)
			}
		})
		if picked < 150 {
			t.Errorf("%s: only %d values were picked", s, picked)
		}
	}
}
