package schema

import (
	"encoding/binary"
	"errors"
	"math"
	"unicode/utf8"

	"batchscope/kafka/format/serde"
)

// avroPicker goes through a value as avroReader does, and leaves the less common types to it.
type avroPicker struct {
	avroReader
	into Sink
}

var errInDoubt = errors.New("only decoding can tell")

// A value's JSON takes no more than this, and escapedBytes for each byte of its names and strings. A map's entry is counted in.
const scalarBytes, escapedBytes = 96, 6

func (p *avroPicker) pick(c avroCodec, payload []byte, into Sink) bool {
	p.begin(payload, into)
	p.walk(c.root, 0, true)
	return !c.unprefixed && p.err == nil && len(p.rest) == 0 && p.room >= 0
}

// refuses reports whether decoding is sure to fail.
func (p *avroPicker) refuses(c avroCodec, payload []byte) bool {
	p.begin(payload, nil)
	p.walk(c.root, 0, false)
	if p.err == nil {
		return len(p.rest) > 0
	}
	return !errors.Is(p.err, errInDoubt) && !errors.Is(p.err, serde.ErrTooLarge)
}

func (p *avroPicker) begin(payload []byte, into Sink) {
	// Each level of a value may move its JSON once, which avroReader counts against its room.
	p.avroReader, p.into = avroReader{rest: payload, out: p.out[:0], room: serde.RoomFor(payload) / (deepestPicked + 2)}, into
}

func (p *avroPicker) walk(t *avroType, depth int, wanted bool) {
	p.room -= scalarBytes
	if p.room < 0 || depth > deepestPicked {
		p.fail(errInDoubt)
	}
	if p.err != nil {
		return
	}
	switch t.Type {
	case "record":
		p.walkRecord(t, depth, wanted)
	case "union":
		p.walkUnion(t, depth, wanted)
	case "array":
		p.walkArray(t, depth, wanted)
	case "map":
		p.walkMap(t, depth, wanted)
	default:
		before := p.rest
		if !p.walkScalar(t, wanted) && p.err == nil {
			p.rest = before
			p.byReader(t, depth, wanted)
		}
	}
}

// byReader makes the JSON of one part.
func (p *avroPicker) byReader(t *avroType, depth int, wanted bool) {
	p.value(t, depth)
	if p.err == nil && wanted && !p.into.JSON(p.out) {
		p.fail(errInDoubt)
	}
	p.room, p.out = p.room-len(p.out), p.out[:0]
}

func (p *avroPicker) walkRecord(t *avroType, depth int, wanted bool) {
	if wanted {
		p.into.Object()
		defer p.into.End()
	}
	for i := 0; i < len(t.Fields) && p.err == nil; i++ {
		name := t.Fields[i].Name
		p.room -= escapedBytes * len(name)
		p.walk(t.inner[i], depth+1, wanted && p.into.Member(name))
	}
}

func (p *avroPicker) walkUnion(t *avroType, depth int, wanted bool) {
	before := p.rest
	index, ok := p.choice("union branch", len(t.inner))
	if !ok {
		return
	}
	branch := t.inner[index]
	p.room -= escapedBytes * len(branch.name)
	switch {
	case wanted && branch.Type != "null" && len(t.filled) > 1:
		p.into.Object()
		p.walk(branch, depth+1, p.into.Member(branch.name))
		p.into.End()
	// An object of one member may need the branch's name around it.
	case wanted && (branch.Type == "map" || len(branch.Fields) == 1):
		p.rest = before
		p.byReader(t, depth, true)
	default:
		p.walk(branch, depth+1, wanted)
	}
}

func (p *avroPicker) walkArray(t *avroType, depth int, wanted bool) {
	if wanted {
		p.into.Array()
		defer p.into.End()
	}
	p.eachItem(func() { p.walk(t.inner[0], depth+1, wanted && p.into.Item()) })
}

func (p *avroPicker) walkMap(t *avroType, depth int, wanted bool) {
	if wanted {
		p.byReader(t, depth, true)
		return
	}
	p.eachItem(func() {
		key := p.take(p.long())
		p.room -= escapedBytes * len(key)
		p.partial = p.partial || !utf8.Valid(key)
		p.walk(t.inner[0], depth+1, false)
	})
}

// walkScalar reports false for a value that it leaves to the reader.
func (p *avroPicker) walkScalar(t *avroType, wanted bool) bool {
	switch t.Type {
	case "string":
		text := p.take(p.long())
		if !utf8.Valid(text) {
			return false
		}
		p.room -= escapedBytes * len(text)
		if wanted {
			p.into.Text(text)
		}
	case "int", "long":
		n := p.long()
		if t.Type == "int" && n != int64(int32(n)) || wanted && t.logical != "" {
			return false
		}
		if wanted {
			p.into.Int(n)
		}
	case "double":
		b := p.take(8)
		if wanted && p.err == nil {
			giveFloat(p.into, math.Float64frombits(binary.LittleEndian.Uint64(b)), 64)
		}
	case "float":
		b := p.take(4)
		if wanted && p.err == nil {
			giveFloat(p.into, float64(math.Float32frombits(binary.LittleEndian.Uint32(b))), 32)
		}
	case "boolean":
		b := p.take(1)
		if wanted && p.err == nil {
			p.into.Bool(b[0] != 0)
		}
	case "null":
		if wanted {
			p.into.Null()
		}
	case "enum":
		index, ok := p.choice("enum symbol", len(t.Symbols))
		if !ok || wanted {
			return false
		}
		p.room -= escapedBytes * len(t.Symbols[index])
	case "bytes":
		return !wanted && p.skipBytes(t, p.long())
	case "fixed":
		return !wanted && p.skipBytes(t, int64(t.Size))
	default:
		return false
	}
	return true
}

func (p *avroPicker) skipBytes(t *avroType, size int64) bool {
	data := p.take(size)
	p.room -= escapedBytes * len(data)
	if t.logical == "decimal" {
		p.room -= t.Scale
		return len(data) <= mostDigits/2
	}
	return t.logical != "big-decimal"
}
