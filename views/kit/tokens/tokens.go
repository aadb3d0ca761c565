// Package tokens draws records as letters in brackets, the same on every screen so that the eye can follow a batch.
package tokens

import (
	"batchscope/kafka/text"
	"batchscope/kafka/traffic/event"
	"batchscope/kafka/traffic/ledger"
	"batchscope/themes"
	"batchscope/views/kit/widget"
)

// most is how many records are drawn one by one. More are counted.
const most = 9

// Up to so many are drawn apart.
const spaced = 6

// Records is some records of one partition.
type Records struct {
	Partition int32
	// Serial counts the records that the watched client sent to the partition before these. It is -1 for another client's.
	Serial int64
	Count  int
	Keys   []event.Hash
	// rebuilt is set if some of them came from earlier batches, and keep their letters.
	rebuilt *ledger.Batch
}

// Of is a batch's records.
func Of(b *ledger.Batch) Records {
	records := Records{Partition: b.Partition, Serial: b.Serial, Count: b.Records, Keys: b.Keys}
	if len(b.Resent) > 0 {
		records.rebuilt = b
	}
	return records
}

// letter names a record. Letters go through the alphabet in the order of sending, from another start in each partition.
func (t Records) letter(index int) string {
	const letters, apart = 26, 9
	serial := t.Serial + int64(index)
	if t.rebuilt != nil {
		serial = t.rebuilt.SerialAt(index)
	}
	if t.Serial < 0 || serial < 0 {
		return "•"
	}
	return string(rune('a' + (serial+apart*int64(t.Partition))%letters))
}

// Draw gives the brackets a role, and each record the colour of its key.
func (t Records) Draw(lang text.Language, brackets themes.Role) themes.Line {
	line := brackets.Line("[")
	if t.Count > most {
		return append(line, themes.Plain.Of(lang.Count(int64(t.Count))+lang.T(" rec")), brackets.Of("]"))
	}
	for i := range t.Count {
		if i > 0 && t.Count <= spaced {
			line = append(line, widget.Space(1))
		}
		role := themes.Plain
		if i < len(t.Keys) && t.Keys[i] != 0 {
			role = themes.Key(uint64(t.Keys[i]))
		}
		line = append(line, role.Of(t.letter(i)))
	}
	return append(line, brackets.Of("]"))
}

// Line gives the brackets their partition's colour.
func (t Records) Line(lang text.Language) themes.Line {
	return t.Draw(lang, themes.Partition(t.Partition))
}
