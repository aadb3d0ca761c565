package browsing

import (
	"errors"
	"slices"

	"batchscope/kafka"
	"batchscope/kafka/format/decode"
	"batchscope/kafka/format/ids"
	"batchscope/kafka/format/schema"
	"batchscope/kafka/reader"
	"batchscope/kafka/text"
	"batchscope/keymap"
	"batchscope/views"
)

// Journey offers to follow one of a record's ids through all topics. With no record, its key opens the screen that
// asks for an id.
func Journey(env *views.Env, row reader.Row, selected bool) views.Binding {
	if !selected || row.Batch.Control() {
		return views.Mention(keymap.ShowJourney).Quietly()
	}
	return views.Bind(keymap.ShowJourney, func() views.Effect { return PickID(env, row) }).
		Means("where it went", "Show where it went: follow one of its ids through all topics").OnSelection()
}

// FindTrace offers the journey of a record's trace id.
func FindTrace(row reader.Row) views.Binding {
	id := ids.TraceID(row.Headers)
	open := func() views.Effect { return views.OpenJourney{ID: id, Origin: new(row.Copy())} }
	return views.Bind(keymap.FindTrace, open).Means("find trace", "Follow its trace id through all topics").
		OnSelection().Unless(id == "", "the record has no traceparent header")
}

// IDsOf lists a record's ids, the likeliest first. err says why its key or its value could not be decoded.
func IDsOf(decoder decode.Decoder, record *kafka.Record) (found []ids.ID, err error) {
	decoded := ids.Record{Topic: record.Topic, Key: record.Key, Value: record.Value, Headers: record.Headers}
	key, value := decoder.KeyOf(decode.Of(record)), decoder.ValueOf(decode.Of(record))
	if key.JSON != nil {
		decoded.Key = key.JSON
	}
	if value.JSON != nil {
		decoded.Value = value.JSON
	}
	for _, field := range []decode.Field{key, value} {
		if field.Err != nil && (!field.Optional || errors.Is(field.Err, schema.ErrPending)) {
			err = field.Err
		}
	}
	return ids.Of(decoded), err
}

// IDSource says where in its record an id is.
func IDSource(lang text.Language, id ids.ID) string {
	switch id.Kind {
	case ids.Trace:
		return lang.T("the trace id")
	case ids.Key:
		if id.Name != "" {
			return lang.Tf("the field %s of the key", id.Name)
		}
		return lang.T("the key")
	case ids.Field:
		return lang.Tf("the field %s", id.Name)
	}
	return lang.Tf("the header %s", id.Name)
}

// holder is a record with the ids that have been found in it.
type holder struct {
	row     reader.Row
	decoder decode.Decoder
	ids     []ids.ID
	err     error
}

// PickID asks which id of some records is to be followed. It does not wait for a schema unless the user chooses to.
func PickID(env *views.Env, rows ...reader.Row) views.Effect {
	holders := make([]holder, len(rows))
	for i, row := range rows {
		h := holder{row: row.Copy(), decoder: env.Decoder(row.Topic)}
		h.ids, h.err = IDsOf(h.decoder, &h.row.Record)
		holders[i] = h
	}
	return pickAmong(env, holders)
}

func pickAmong(env *views.Env, holders []holder) views.Effect {
	lang := env.Language
	pick := views.Pick{
		Title: lang.T("Where did it go? Choose an id to follow, or type one"),
		Empty: lang.T("No id was found in the key, the headers or the value. Type any word that the record contains."),
		Other: func(typed string) views.Option {
			return followOption(typed, lang.T("follow what you have typed"), holders[0])
		},
	}
	for _, h := range holders {
		for _, id := range h.ids {
			if slices.ContainsFunc(pick.Options, func(option views.Option) bool { return option.Label == id.Text }) {
				continue
			}
			source := IDSource(lang, id)
			if len(holders) > 1 {
				source = lang.Tf("%s, in %s at %s", source, h.row.TopicPartition, lang.Count(h.row.Offset))
			}
			if id.Shared {
				source = text.Dots(source, lang.T("other records may share it"))
			}
			pick.Options = append(pick.Options, followOption(id.Text, source, h))
		}
	}
	switch at := slices.IndexFunc(holders, func(h holder) bool { return h.err != nil }); {
	case at < 0:
		return pick
	case errors.Is(holders[at].err, schema.ErrPending):
		pick.Options = append(pick.Options, views.Option{
			Label: lang.T("Wait for the schema"), Detail: lang.T("the record may have more ids once it is decoded"),
			Run: func() views.Effect { return pickOnceDecoded(env, holders) },
		})
		return pick
	default:
		why := lang.Tf("Some ids may be missing, because the record could not be decoded: %s", holders[at].err)
		return views.All{pick, views.Notice{Level: views.Result, Text: why}}
	}
}

func followOption(id, source string, h holder) views.Option {
	open := func() views.Effect { return views.OpenJourney{ID: id, Origin: &h.row} }
	return views.Option{Label: id, Detail: source, Run: open}
}

// pickOnceDecoded asks again when the registry has answered, unless the user has gone to another screen.
func pickOnceDecoded(env *views.Env, holders []holder) views.Effect {
	askedOn, _ := env.Front()
	decodeAll := func() []holder {
		for i := range holders {
			h := &holders[i]
			h.decoder.NonBlocking = false
			h.ids, h.err = IDsOf(h.decoder, &h.row.Record)
		}
		return holders
	}
	return views.All{
		views.Notice{Text: env.Language.T("The ids will be listed as soon as the schema has been fetched.")},
		views.Await(env.Life, decodeAll, func(decoded []holder) views.Effect {
			if front, _ := env.Front(); front != askedOn {
				return nil
			}
			return pickAmong(env, decoded)
		}),
	}
}
