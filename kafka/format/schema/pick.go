package schema

import (
	"bytes"
	"math"
	"strconv"

	"batchscope/kafka/format/serde"
)

// Sink takes the parts that it wants of one value, as they would be in the value's JSON. It copies the bytes that it keeps.
type Sink interface {
	Object()
	Array()
	End()
	// Member and Item report whether the value that comes next is wanted. Only then is it given.
	Member(name string) bool
	Item() bool
	Null()
	Bool(bool)
	Int(int64)
	// Float takes a finite number.
	Float(float64)
	Text([]byte)
	// JSON reports false if it could not take the value.
	JSON([]byte) bool
}

// deepestPicked is how far a Picker follows a value.
const deepestPicked = 24

// Picker reads Avro and Protobuf values into a Sink, and only checks the parts that the sink does not want.
// Its methods report true only if Decode would succeed with those same parts. After false, the sink's value is of no use.
// It serves one goroutine.
type Picker struct {
	avro  avroPicker
	proto protoPicker
	// latest is the last framing that was read, which most often begins the next value too.
	latest struct {
		prefix  []byte
		local   *Schema
		subject string
		codec   codec
	}
}

// Local is for what s.Decode would read.
func (p *Picker) Local(s *Schema, data []byte, into Sink) bool {
	if IsContainer(data) {
		return false
	}
	if !hasID(data) {
		return p.pick(s.codec, data, into)
	}
	// Avro can begin as the framing does, and Protobuf cannot.
	if c, isAvro := s.codec.(avroCodec); isAvro && !p.avro.refuses(c, data) {
		return p.pick(s.codec, data, into) && !p.avro.partial
	}
	return (p.latest.local == s && bytes.HasPrefix(data, p.latest.prefix) || p.readFraming(s, data, s, "")) && p.pickFramed(data, into)
}

// Registered is for what l.Decode would read, in a value that has no header for its schema's id. It may wait for the registry.
func (p *Picker) Registered(l *Library, subject string, data []byte, into Sink) bool {
	if !hasID(data) {
		return false
	}
	if p.latest.codec == nil || p.latest.local != nil || p.latest.subject != subject || !bytes.HasPrefix(data, p.latest.prefix) {
		id, _ := idOf(data)
		s, err := l.Find(Ref{ID: id, Under: subject}, true)
		if err != nil || !p.readFraming(s, data, nil, subject) {
			return false
		}
	}
	return p.pickFramed(data, into)
}

func (p *Picker) readFraming(s *Schema, data []byte, local *Schema, subject string) bool {
	id, _ := idOf(data)
	framed, payload, err := s.framedAs(id).atIndex(data[headerSize:])
	if err != nil {
		return false
	}
	p.latest.prefix = append(p.latest.prefix[:0], data[:len(data)-len(payload)]...)
	p.latest.local, p.latest.subject, p.latest.codec = local, subject, framed.codec
	return true
}

func (p *Picker) pickFramed(data []byte, into Sink) bool {
	return p.pick(p.latest.codec, data[len(p.latest.prefix):], into)
}

func (p *Picker) pick(c codec, payload []byte, into Sink) bool {
	// After a panic the result is false, and decoding meets the same and reports it.
	var failure error
	defer recoverInto(&failure)
	switch c := c.(type) {
	case avroCodec:
		return p.avro.pick(c, payload, into)
	case protoCodec:
		return p.proto.pick(c.MessageDescriptor, payload, into)
	}
	return false
}

// giveFloat gives a number of 32 or 64 bits as both codecs write it.
func giveFloat(into Sink, value float64, bits int) {
	switch {
	case math.IsNaN(value):
		into.Text([]byte("NaN"))
	case math.IsInf(value, 1):
		into.Text([]byte("Infinity"))
	case math.IsInf(value, -1):
		into.Text([]byte("-Infinity"))
	case serde.IsPlainInteger(value) && math.Abs(value) < 1<<63:
		into.Int(int64(value))
	case serde.IsPlainInteger(value):
		into.JSON(serde.AppendFloat(nil, value, bits))
	case bits == 32:
		// Its shortest digits are another number of 64 bits. They always parse.
		var digits [24]byte
		value, _ = strconv.ParseFloat(string(strconv.AppendFloat(digits[:0], value, 'g', -1, bits)), 64)
		into.Float(value)
	default:
		into.Float(value)
	}
}
