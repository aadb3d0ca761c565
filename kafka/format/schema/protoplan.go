package schema

import (
	"unicode/utf8"

	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/reflect/protoreflect"
)

// protoPlan is what picking needs of a message's descriptor, in a form that is quick to read.
type protoPlan struct {
	fields []protoField
	// byNumber holds the fields with low numbers.
	byNumber [32]*protoField
	// cost is what protoSizer counts for the message itself.
	cost int
	// wellKnown has a JSON form of its own, and unchecked may fail to be shown though its bytes are sound.
	wellKnown, unchecked, timestamp bool
}

type protoField struct {
	protoreflect.FieldDescriptor
	name     string
	number   protowire.Number
	kind     protoreflect.Kind
	wireType protowire.Type
	// message is set for a message or a map's entry.
	message                      *protoPlan
	repeated, isMap, hasPresence bool
	oneof                        protoreflect.OneofDescriptor
}

// protoPlans makes each message's plan once.
type protoPlans map[protoreflect.MessageDescriptor]*protoPlan

func (all protoPlans) of(kind protoreflect.MessageDescriptor) *protoPlan {
	if known := all[kind]; known != nil {
		return known
	}
	plan := &protoPlan{
		fields: make([]protoField, kind.Fields().Len()), cost: messageBytes,
		wellKnown: kind.ParentFile().Package() == "google.protobuf", timestamp: kind.FullName() == "google.protobuf.Timestamp",
	}
	plan.unchecked = kind.ExtensionRanges().Len() > 0 || plan.wellKnown && !plan.timestamp && kind.ParentFile().Path() != "google/protobuf/wrappers.proto"
	all[kind] = plan
	for i := range plan.fields {
		d, f := kind.Fields().Get(i), &plan.fields[i]
		*f = protoField{
			FieldDescriptor: d, name: d.TextName(), number: d.Number(), kind: d.Kind(), wireType: wireTypeOf(d.Kind()),
			repeated: d.Cardinality() == protoreflect.Repeated, isMap: d.IsMap(), hasPresence: d.HasPresence(), oneof: d.ContainingOneof(),
		}
		if d.Message() != nil {
			f.message = all.of(d.Message())
			// An entry that lacks its value still has an empty one, which a check of the bytes does not meet.
			plan.unchecked = plan.unchecked || kind.IsMapEntry() && f.message.unchecked
		}
		if int(f.number) < len(plan.byNumber) {
			plan.byNumber[f.number] = f
		}
		plan.cost += len(d.Name()) + len(`"":false,`)
	}
	return plan
}

// field is nil for one that the schema lacks.
func (p *protoPlan) field(number protowire.Number) *protoField {
	if int(number) < len(p.byNumber) {
		return p.byNumber[number]
	}
	for i := range p.fields {
		if p.fields[i].number == number {
			return &p.fields[i]
		}
	}
	return nil
}

func wireTypeOf(kind protoreflect.Kind) protowire.Type {
	switch kind {
	case protoreflect.StringKind, protoreflect.BytesKind, protoreflect.MessageKind:
		return protowire.BytesType
	case protoreflect.DoubleKind, protoreflect.Fixed64Kind, protoreflect.Sfixed64Kind:
		return protowire.Fixed64Type
	case protoreflect.FloatKind, protoreflect.Fixed32Kind, protoreflect.Sfixed32Kind:
		return protowire.Fixed32Type
	case protoreflect.GroupKind:
		return protowire.StartGroupType
	default:
		return protowire.VarintType
	}
}

// wireValue is a number's bits, or the bytes of any other value.
type wireValue struct {
	bits  uint64
	bytes []byte
}

// read gives a negative size for damage, and for a group.
func (v *wireValue) read(wireType protowire.Type, data []byte) (size int) {
	switch wireType {
	case protowire.VarintType:
		v.bits, size = protowire.ConsumeVarint(data)
	case protowire.BytesType:
		v.bytes, size = protowire.ConsumeBytes(data)
	case protowire.Fixed64Type:
		v.bits, size = protowire.ConsumeFixed64(data)
	case protowire.Fixed32Type:
		var bits uint32
		bits, size = protowire.ConsumeFixed32(data)
		v.bits = uint64(bits)
	default:
		size = -1
	}
	return size
}

// wireFields goes through a message's fields in their stored order. It stops at damage, with rest not empty.
type wireFields struct {
	rest     []byte
	number   protowire.Number
	wireType protowire.Type
	wireValue
}

func (w *wireFields) next() bool {
	if len(w.rest) == 0 {
		return false
	}
	number, wireType, tagSize := protowire.ConsumeTag(w.rest)
	if tagSize < 0 || number > protowire.MaxValidNumber {
		return false
	}
	size := w.read(wireType, w.rest[tagSize:])
	if size < 0 {
		return false
	}
	w.rest, w.number, w.wireType = w.rest[tagSize+size:], number, wireType
	return true
}

// check reports whether the library is sure to show the message whole. It counts at least what protoSizer does.
func (p *protoPicker) check(plan *protoPlan, data []byte, depth int) bool {
	p.room -= plan.cost
	if plan.unchecked || depth > deepestPicked {
		return false
	}
	w := wireFields{rest: data}
	for w.next() {
		p.room -= valueBytes
		sound := true
		switch f := plan.field(w.number); {
		case f == nil:
			p.room, p.lacksFields = p.room-len(w.bytes), true
		case w.wireType != f.wireType:
			p.room -= valueBytes * len(w.bytes)
			sound = f.repeated && w.wireType == protowire.BytesType && f.kind != protoreflect.GroupKind && eachPacked(f, w.bytes, func(wireValue) {})
		case f.message != nil:
			sound = p.check(f.message, w.bytes, depth+1)
		case w.wireType == protowire.BytesType:
			p.room -= len(w.bytes)
			sound = f.kind == protoreflect.BytesKind || utf8.Valid(w.bytes)
		case plan.timestamp:
			const lastSecond, lastNanosecond = 253402300799, 999_999_999
			sound = w.bits <= lastNanosecond || w.number == 1 && w.bits <= lastSecond
		}
		if !sound {
			return false
		}
		w.bytes = nil
	}
	return len(w.rest) == 0 && p.room >= 0
}

func eachPacked(f *protoField, data []byte, visit func(wireValue)) (sound bool) {
	for len(data) > 0 {
		var value wireValue
		size := value.read(f.wireType, data)
		if size < 0 {
			return false
		}
		visit(value)
		data = data[size:]
	}
	return true
}
