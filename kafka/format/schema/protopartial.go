package schema

import (
	"bytes"
	"maps"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/tidwall/gjson"
	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/reflect/protoreflect"
)

// protoSalvage reads a message field by field, once the library has refused it whole: for a string that is not UTF-8, a time past the
// year 9999, or an Any of an unknown type. Each level reads its bytes again, and room bounds the sum of that.
type protoSalvage struct {
	protoCodec
	room int
}

func (s *protoSalvage) whole(kind protoreflect.MessageDescriptor, data []byte) []byte {
	s.room -= len(data) + messageBytes + valueBytes*kind.Fields().Len()
	if s.room < 0 {
		return nil
	}
	c := s.protoCodec
	c.MessageDescriptor = kind
	shown, _ := c.decodeWhole(data)
	return shown
}

// message gives nil if the fields cannot even be told apart.
func (s *protoSalvage) message(kind protoreflect.MessageDescriptor, data []byte) []byte {
	if kind.ParentFile().Package() == "google.protobuf" {
		return nil
	}
	parts := map[protowire.Number][][]byte{}
	for len(data) > 0 {
		number, _, size := protowire.ConsumeField(data)
		if size < 0 {
			return nil
		}
		parts[number], data = append(parts[number], data[:size]), data[size:]
	}
	var sound []byte
	salvaged := map[string][]byte{}
	for _, number := range slices.Sorted(maps.Keys(parts)) {
		if field, all := kind.Fields().ByNumber(number), bytes.Join(parts[number], nil); field == nil || s.whole(kind, all) != nil {
			sound = append(sound, all...)
		} else {
			salvaged[string(field.Name())] = s.field(field, parts[number])
		}
	}
	shown := s.whole(kind, sound)
	if shown == nil {
		return nil
	}
	var members []string
	gjson.ParseBytes(shown).ForEach(func(name, value gjson.Result) bool {
		if salvaged[name.Str] == nil {
			members = append(members, name.Raw+":"+value.Raw)
		}
		return true
	})
	for _, name := range slices.Sorted(maps.Keys(salvaged)) {
		members = append(members, string(appendString(nil, name))+":"+string(salvaged[name]))
	}
	return []byte("{" + strings.Join(members, ",") + "}")
}

// field gives a map as the list of its entries, since a key may be what cannot be read.
func (s *protoSalvage) field(field protoreflect.FieldDescriptor, parts [][]byte) []byte {
	var bodies [][]byte
	for _, part := range parts {
		_, wireType, tagSize := protowire.ConsumeTag(part)
		body := part[tagSize:]
		if wireType == protowire.BytesType {
			body, _ = protowire.ConsumeBytes(body)
		}
		bodies = append(bodies, body)
	}
	if field.Cardinality() == protoreflect.Repeated {
		for i, body := range bodies {
			bodies[i] = s.value(field, body)
		}
		return slices.Concat([]byte("["), bytes.Join(bodies, []byte(",")), []byte("]"))
	}
	if field.Message() == nil {
		bodies = bodies[len(bodies)-1:]
	}
	return s.value(field, bytes.Join(bodies, nil))
}

func (s *protoSalvage) value(field protoreflect.FieldDescriptor, body []byte) (shown []byte) {
	switch {
	case field.Kind() == protoreflect.StringKind && utf8.Valid(body):
		return appendString(nil, string(body))
	case field.Message() != nil && s.room >= 0:
		if shown = s.whole(field.Message(), body); shown == nil {
			shown = s.message(field.Message(), body)
		}
	}
	if shown == nil {
		return appendUninterpreted(nil, body)
	}
	return shown
}
