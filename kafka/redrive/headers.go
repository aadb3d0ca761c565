package redrive

import (
	"encoding/binary"
	"slices"
	"strconv"

	"batchscope/kafka/batch"
	"batchscope/kafka/format/deadletter"
)

// HeaderEdit sets a header on every record, or drops it from all of them.
type HeaderEdit struct {
	Name, Value string
	Drop        bool
}

// HeaderEdits are the changes to the headers. Their methods leave the receiver as it was.
type HeaderEdits struct {
	// DropFailures drops the headers that describe a failure or a retry. One that is in Edits is still set.
	DropFailures bool
	// Edits has at most one edit for each name.
	Edits []HeaderEdit
}

// With replaces any edit of the same header.
func (e HeaderEdits) With(edit HeaderEdit) HeaderEdits {
	e = e.Without(edit.Name)
	e.Edits = append(e.Edits, edit)
	return e
}

// Without takes back the edit of a header.
func (e HeaderEdits) Without(name string) HeaderEdits {
	e.Edits = slices.DeleteFunc(slices.Clone(e.Edits), func(edit HeaderEdit) bool { return edit.Name == name })
	return e
}

// Find returns the edit of a header.
func (e HeaderEdits) Find(name string) (edit HeaderEdit, found bool) {
	at := slices.IndexFunc(e.Edits, func(edit HeaderEdit) bool { return edit.Name == name })
	if at < 0 {
		return HeaderEdit{}, false
	}
	return e.Edits[at], true
}

// Apply returns the changed headers. A header that is set takes the place of the first one of its name, and any
// others of that name are dropped. It is added at the end if the record has none.
func (e HeaderEdits) Apply(stored []batch.Header) (headers []batch.Header) {
	set := map[string]bool{}
	for _, header := range stored {
		switch edit, edited := e.Find(header.Key); {
		case edited && !edit.Drop && !set[edit.Name]:
			set[edit.Name] = true
			headers = append(headers, batch.Header{Key: edit.Name, Value: encodeLike(header, edit.Value)})
		case !edited && (!e.DropFailures || !deadletter.Bookkeeping(header.Key)):
			headers = append(headers, header)
		}
	}
	for _, edit := range e.Edits {
		if !edit.Drop && !set[edit.Name] {
			headers = append(headers, batch.Header{Key: edit.Name, Value: append([]byte{}, edit.Value...)})
		}
	}
	return headers
}

// encodeLike keeps a binary number binary, because the framework that wrote it could not read digits.
func encodeLike(stored batch.Header, typed string) []byte {
	size := len(stored.Value)
	if deadletter.HeaderNumber(stored) != "" {
		if number, err := strconv.ParseInt(typed, 10, 8*size); err == nil {
			return binary.BigEndian.AppendUint64(nil, uint64(number))[8-size:]
		}
	}
	return append([]byte{}, typed...)
}
