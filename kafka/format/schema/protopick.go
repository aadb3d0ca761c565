package schema

import (
	"encoding/base64"
	"math"
	"strconv"

	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/reflect/protoreflect"

	"batchscope/kafka/format/serde"
)

// protoPicker checks a whole message, and then finds each wanted field in it. It gives them as protoCodec.show writes them.
type protoPicker struct {
	plans protoPlans
	into  Sink
	room  int
	// lacksFields means that the bytes hold fields that the schema lacks.
	lacksFields bool
	scratch     []byte
}

func (p *protoPicker) pick(kind protoreflect.MessageDescriptor, payload []byte, into Sink) bool {
	if p.plans == nil {
		p.plans = protoPlans{}
	}
	plan := p.plans.of(kind)
	p.into, p.room, p.lacksFields = into, serde.RoomFor(payload), false
	return p.check(plan, payload, 0) && p.message(plan, payload)
}

func (p *protoPicker) message(plan *protoPlan, data []byte) bool {
	if plan.wellKnown {
		return false
	}
	p.into.Object()
	defer p.into.End()
	for i := range plan.fields {
		if f := &plan.fields[i]; p.into.Member(f.name) && !p.field(plan, f, data) {
			return false
		}
	}
	return !p.lacksFields || !p.into.Member(unknownFieldsName)
}

func (p *protoPicker) field(plan *protoPlan, f *protoField, data []byte) bool {
	switch {
	case f.isMap:
		return p.entries(f, data)
	case f.repeated:
		return p.list(f, data)
	}
	value, count := lastOf(plan, f, data)
	// The parts of a message that is stored more than once are merged.
	return count == 0 && f.hasPresence || (count <= 1 || f.message == nil) && p.value(f, value)
}

// lastOf finds a field's value and counts how often it is stored. A later field of the same oneof takes it away.
func lastOf(plan *protoPlan, f *protoField, data []byte) (value wireValue, count int) {
	for w := (wireFields{rest: data}); w.next(); {
		if w.number == f.number {
			value, count = w.wireValue, count+1
		} else if other := plan.field(w.number); f.oneof != nil && other != nil && other.oneof == f.oneof {
			value, count = wireValue{}, 0
		}
	}
	return value, count
}

func (p *protoPicker) list(f *protoField, data []byte) bool {
	p.into.Array()
	defer p.into.End()
	sure := true
	item := func(value wireValue) { sure = sure && (!p.into.Item() || p.value(f, value)) }
	for w := (wireFields{rest: data}); sure && w.next(); {
		if w.number == f.number && w.wireType == f.wireType {
			item(w.wireValue)
		} else if w.number == f.number {
			eachPacked(f, w.bytes, item)
		}
	}
	return sure
}

func (p *protoPicker) entries(f *protoField, data []byte) bool {
	entry := f.message
	keyField, valueField := entry.field(1), entry.field(2)
	// In proto2 an entry that lacks its value has the enum's first, which need not be 0.
	if keyField.kind != protoreflect.StringKind || valueField.kind == protoreflect.EnumKind {
		return false
	}
	p.into.Object()
	defer p.into.End()
	for w := (wireFields{rest: data}); w.next(); {
		if w.number != f.number {
			continue
		}
		key, _ := lastOf(entry, keyField, w.bytes)
		value, count := lastOf(entry, valueField, w.bytes)
		if p.into.Member(string(key.bytes)) && (count > 1 || !p.value(valueField, value)) {
			return false
		}
	}
	return true
}

func (p *protoPicker) value(f *protoField, v wireValue) bool {
	switch f.kind {
	case protoreflect.MessageKind:
		return p.message(f.message, v.bytes)
	case protoreflect.StringKind:
		p.into.Text(v.bytes)
	case protoreflect.BytesKind:
		p.text(base64.StdEncoding.AppendEncode(p.scratch, v.bytes))
	case protoreflect.BoolKind:
		p.into.Bool(v.bits != 0)
	case protoreflect.DoubleKind:
		giveFloat(p.into, math.Float64frombits(v.bits), 64)
	case protoreflect.FloatKind:
		giveFloat(p.into, float64(math.Float32frombits(uint32(v.bits))), 32)
	case protoreflect.Int32Kind, protoreflect.Sfixed32Kind:
		p.into.Int(int64(int32(v.bits)))
	case protoreflect.Uint32Kind, protoreflect.Fixed32Kind:
		p.into.Int(int64(uint32(v.bits)))
	case protoreflect.Sint32Kind:
		p.into.Int(protowire.DecodeZigZag(v.bits & math.MaxUint32))
	case protoreflect.Int64Kind, protoreflect.Sfixed64Kind:
		p.text(strconv.AppendInt(p.scratch, int64(v.bits), 10))
	case protoreflect.Uint64Kind, protoreflect.Fixed64Kind:
		p.text(strconv.AppendUint(p.scratch, v.bits, 10))
	case protoreflect.Sint64Kind:
		p.text(strconv.AppendInt(p.scratch, protowire.DecodeZigZag(v.bits), 10))
	case protoreflect.EnumKind:
		p.enum(f.Enum(), protoreflect.EnumNumber(v.bits))
	default:
		return false
	}
	return true
}

func (p *protoPicker) enum(kind protoreflect.EnumDescriptor, number protoreflect.EnumNumber) {
	switch named := kind.Values().ByNumber(number); {
	case kind.FullName() == "google.protobuf.NullValue":
		p.into.Null()
	case named == nil:
		p.into.Int(int64(number))
	default:
		p.text(append(p.scratch, named.Name()...))
	}
}

// text gives what was appended to scratch.
func (p *protoPicker) text(made []byte) {
	p.into.Text(made)
	p.scratch = made[:0]
}
