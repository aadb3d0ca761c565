package schema

import (
	"errors"
	"io"

	"batchscope/kafka/format/serde"

	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/types/dynamicpb"
	"google.golang.org/protobuf/types/known/anypb"
)

// protoSizer estimates the memory that a payload takes when decoded. Two bytes can stand for a message with a thousand default fields.
type protoSizer struct {
	types *dynamicpb.Types
	room  int
}

const messageBytes, valueBytes = 400, 48

// message leaves damage for the library to name, but for a cut in the outermost message.
func (s *protoSizer) message(kind protoreflect.MessageDescriptor, data []byte, depth int) error {
	if depth > serde.DeepestValue {
		return serde.ErrTooDeep
	}
	fields := kind.Fields()
	s.room -= messageBytes
	for i := range fields.Len() {
		s.room -= len(fields.Get(i).Name()) + len(`"":false,`)
	}
	if kind.FullName() == "google.protobuf.Any" {
		return s.packed(data, depth)
	}
	for len(data) > 0 && s.room >= 0 {
		number, wireType, size := protowire.ConsumeField(data)
		if size < 0 && depth == 0 && errors.Is(protowire.ParseError(size), io.ErrUnexpectedEOF) {
			return serde.ErrCutOff
		} else if size < 0 {
			return nil
		}
		_, _, tagSize := protowire.ConsumeTag(data)
		if err := s.field(s.fieldOf(kind, number), wireType, data[tagSize:size], depth); err != nil {
			return err
		}
		data = data[size:]
	}
	if s.room < 0 {
		return serde.ErrTooLarge
	}
	return nil
}

// fieldOf is nil for a field that the schema lacks.
func (s *protoSizer) fieldOf(kind protoreflect.MessageDescriptor, number protowire.Number) protoreflect.FieldDescriptor {
	if field := kind.Fields().ByNumber(number); field != nil {
		return field
	}
	if extension, err := s.types.FindExtensionByNumber(kind.FullName(), number); err == nil {
		return extension.TypeDescriptor()
	}
	return nil
}

func (s *protoSizer) field(field protoreflect.FieldDescriptor, wireType protowire.Type, value []byte, depth int) error {
	s.room -= valueBytes
	if wireType == protowire.BytesType {
		value, _ = protowire.ConsumeBytes(value)
	}
	switch {
	case field == nil || field.Kind() == protoreflect.StringKind || field.Kind() == protoreflect.BytesKind:
		s.room -= len(value)
	case field.Message() != nil && wireType == protowire.BytesType:
		return s.message(field.Message(), value, depth+1)
	case field.Message() != nil && wireType == protowire.StartGroupType:
		body, _ := protowire.ConsumeGroup(field.Number(), value)
		return s.message(field.Message(), body, depth+1)
	case wireType == protowire.BytesType:
		// Packed numbers can take one byte each.
		s.room -= valueBytes * len(value)
	}
	return nil
}

// packed follows an Any, which is decoded again when it is shown.
func (s *protoSizer) packed(data []byte, depth int) error {
	var packed anypb.Any
	s.room -= len(data)
	if s.room < 0 {
		return serde.ErrTooLarge
	}
	if proto.Unmarshal(data, &packed) == nil {
		if inner, err := s.types.FindMessageByURL(packed.GetTypeUrl()); err == nil {
			return s.message(inner.Descriptor(), packed.GetValue(), depth+1)
		}
	}
	return nil
}
