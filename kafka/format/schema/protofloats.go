package schema

import (
	"math"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"
	"google.golang.org/protobuf/reflect/protoreflect"

	"batchscope/kafka/format/serde"
)

// checkFloats refuses JSON with a whole number that the library would silently round into a float or a double.
func (c protoCodec) checkFloats(asJSON []byte) error {
	walk := floatWalk{c, func(number gjson.Result, bits int) error {
		// Protobuf's JSON allows a number in quotes.
		return serde.CheckFloat(strings.Trim(number.Raw, `"`), bits)
	}}
	if wrong := walk.message(c.MessageDescriptor, gjson.ParseBytes(asJSON)); wrong != nil {
		return wrong
	}
	return nil
}

// withExactFloats gives large whole floats their exact digits. The library writes 2147483648 as 2147483600.
func (c protoCodec) withExactFloats(asJSON []byte) []byte {
	if !mayHavePaddedNumber(asJSON) {
		return asJSON
	}
	var out []byte
	copied := 0
	walk := floatWalk{c, func(number gjson.Result, bits int) error {
		value, err := strconv.ParseFloat(number.Raw, bits)
		if err == nil && serde.IsPlainInteger(value) && math.Abs(value) > 1 {
			out = serde.AppendFloat(append(out, asJSON[copied:number.Index]...), value, bits)
			copied = number.Index + len(number.Raw)
		}
		return nil
	}}
	_ = walk.message(c.MessageDescriptor, gjson.ParseBytes(asJSON))
	return append(out, asJSON[copied:]...)
}

// mayHavePaddedNumber looks for a zero after more digits than a float is sure to hold.
func mayHavePaddedNumber(asJSON []byte) bool {
	const sureDigits = 7
	digits := 0
	for _, b := range asJSON {
		switch {
		case b == '0' && digits >= sureDigits:
			return true
		case b >= '0' && b <= '9':
			digits++
		default:
			digits = 0
		}
	}
	return false
}

// floatWalk visits each value in a message's JSON that is stored as a float or a double, in the order of the text.
type floatWalk struct {
	codec protoCodec
	visit func(number gjson.Result, bits int) error
}

func (w floatWalk) message(kind protoreflect.MessageDescriptor, value gjson.Result) *misfit {
	switch kind.FullName() {
	case "google.protobuf.FloatValue":
		return w.number(value, 32)
	case "google.protobuf.DoubleValue":
		return w.number(value, 64)
	case "google.protobuf.Value", "google.protobuf.Struct", "google.protobuf.ListValue":
		return w.untyped(value)
	case "google.protobuf.Any":
		return w.packed(value)
	}
	return eachMember(value, func(name string, member gjson.Result) *misfit {
		field := w.fieldNamed(kind, name)
		switch {
		case field == nil:
			return nil
		case field.IsMap():
			field = field.MapValue()
		case !field.IsList():
			return w.field(field, member)
		}
		return eachMember(member, func(_ string, item gjson.Result) *misfit { return w.field(field, item) })
	})
}

func (w floatWalk) fieldNamed(kind protoreflect.MessageDescriptor, name string) protoreflect.FieldDescriptor {
	if field := kind.Fields().ByJSONName(name); field != nil {
		return field
	}
	if field := kind.Fields().ByTextName(name); field != nil {
		return field
	}
	if extension, err := w.codec.types.FindExtensionByName(protoreflect.FullName(strings.Trim(name, "[]"))); err == nil {
		return extension.TypeDescriptor()
	}
	return nil
}

func (w floatWalk) field(field protoreflect.FieldDescriptor, value gjson.Result) *misfit {
	switch {
	case field.Kind() == protoreflect.FloatKind:
		return w.number(value, 32)
	case field.Kind() == protoreflect.DoubleKind:
		return w.number(value, 64)
	case field.Message() != nil:
		return w.message(field.Message(), value)
	}
	return nil
}

// untyped walks a google.protobuf.Value, in which every number is a double.
func (w floatWalk) untyped(value gjson.Result) *misfit {
	if value.Type == gjson.Number {
		return w.number(value, 64)
	}
	return eachMember(value, func(_ string, member gjson.Result) *misfit { return w.untyped(member) })
}

// packed walks a google.protobuf.Any. A well-known type stands under "value" in it, and any other beside "@type".
func (w floatWalk) packed(value gjson.Result) *misfit {
	packed, err := w.codec.types.FindMessageByURL(value.Get(gjson.Escape("@type")).Str)
	if err != nil {
		return nil
	}
	if packed.Descriptor().FullName().Parent() == "google.protobuf" {
		value = value.Get("value")
	}
	return w.message(packed.Descriptor(), value)
}

func (w floatWalk) number(value gjson.Result, bits int) *misfit {
	if err := w.visit(value, bits); err != nil {
		return &misfit{problem: err.Error}
	}
	return nil
}

// eachMember goes through an object or an array, and gives the first misfit its place there.
func eachMember(value gjson.Result, check func(name string, member gjson.Result) *misfit) (wrong *misfit) {
	if value.Type != gjson.JSON {
		return nil
	}
	value.ForEach(func(name, member gjson.Result) bool {
		wrong = check(name.Str, member)
		if wrong != nil && value.IsArray() {
			wrong = wrong.within("[" + name.String() + "]")
		} else if wrong != nil {
			wrong = wrong.within("." + name.Str)
		}
		return wrong == nil
	})
	return wrong
}
