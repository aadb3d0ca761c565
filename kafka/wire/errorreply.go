package wire

import (
	"bytes"
	"reflect"
	"slices"
)

// ErrorReply makes the frame of a broker that answers all that a request names with an error code.
// It gives nil if the request cannot be read, or if its reply has no place for the code.
func ErrorReply(h Header, code int16, message string) []byte {
	request := h.Request()
	if request == nil {
		return nil
	}
	with := func(code int16) []byte {
		reply := request.ResponseKind()
		failure{code, message}.fill(reflect.ValueOf(reply).Elem(), reflect.ValueOf(request).Elem())
		return ReplyFrame(h, reply)
	}
	if frame := with(code); !bytes.Equal(frame, with(0)) {
		return frame
	}
	return nil
}

type failure struct {
	code    int16
	message string
}

// These fields say which part of a request a part of its reply is about.
var naming = []string{"Topic", "TopicID", "Partition", "Group", "ResourceType", "ResourceName", "User"}

// fill gives a reply the request's topics, partitions and other parts, which kmsg names alike in both.
// The code goes to the innermost parts, as a broker's does. It reports whether the code has found a place.
func (f failure) fill(reply, request reflect.Value) (placed bool) {
	for field, into := range reply.Fields() {
		var from reflect.Value
		if request.Kind() == reflect.Struct {
			from = request.FieldByName(field.Name)
		} else if request.Type() == field.Type && slices.Contains(naming, field.Name) {
			// The request has only a list of names or numbers.
			from = request
		}
		switch {
		case field.Name == "BaseOffset" || field.Name == "HighWatermark":
			into.SetInt(-1)
		case field.Name == "RecordBatches":
			into.SetBytes([]byte{})
		case !from.IsValid():
		case slices.Contains(naming, field.Name) && from.Type() == field.Type:
			into.Set(from)
		case from.Kind() == reflect.Slice && into.Kind() == reflect.Slice && field.Type.Elem().Kind() == reflect.Struct:
			into.Set(reflect.MakeSlice(field.Type, from.Len(), from.Len()))
			for i := range from.Len() {
				into.Index(i).Addr().Interface().(interface{ Default() }).Default()
				placed = f.fill(into.Index(i), from.Index(i)) || placed
			}
		}
	}
	code := reply.FieldByName("ErrorCode")
	if placed || !code.IsValid() {
		return placed
	}
	code.SetInt(int64(f.code))
	if message := reply.FieldByName("ErrorMessage"); f.message != "" && message.IsValid() && message.Kind() == reflect.Pointer {
		message.Set(reflect.ValueOf(&f.message))
	}
	return true
}
