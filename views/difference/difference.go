// Package difference shows two records side by side, and how their keys, headers and values differ.
package difference

import (
	"context"
	"slices"
	"time"

	"batchscope/kafka/format/decode"
	"batchscope/kafka/format/recorddiff"
	"batchscope/kafka/reader"
	"batchscope/keymap"
	"batchscope/views"
	"batchscope/views/actions/browsing"
	"batchscope/views/kit/records"
	"batchscope/views/kit/widget"
)

type view struct {
	env         *views.Env
	left, right reader.Row
	// listing is nil until the first comparison has ended.
	listing *listing
	// madeWith is what the latest comparison began with, and busy means that it has not ended.
	madeWith  inputs
	busy      bool
	showEqual bool
	cursor    widget.Cursor
	// The previews show both records in full on a large screen.
	leftPreview, rightPreview records.Preview
}

// inputs is everything that can change the comparison of two given records.
type inputs struct {
	left, right decode.Formats
	schemas     int64
}

// New makes the view.
func New(env *views.Env, target views.OpenDifference) views.View {
	return &view{
		env: env, left: target.Left, right: target.Right,
		leftPreview: records.Preview{Opener: keymap.Less}, rightPreview: records.Preview{Opener: keymap.More},
	}
}

func (v *view) Start(ctx context.Context) views.Effect {
	const checkEvery = 250 * time.Millisecond
	return views.All{v.compare(ctx), views.Redraw(ctx, checkEvery, func() views.Effect {
		if v.busy || !v.outdated() {
			return nil
		}
		return v.compare(ctx)
	})}
}

func (v *view) inputs() inputs {
	formats := v.env.Session.Formats
	return inputs{left: formats[v.left.Topic], right: formats[v.right.Topic], schemas: v.env.Schemas.Generation()}
}

// outdated reports whether the user has chosen another format, or a schema that was missing may have arrived.
func (v *view) outdated() bool {
	now := v.inputs()
	if len(v.listing.warnings) == 0 {
		now.schemas = v.madeWith.schemas
	}
	return now != v.madeWith
}

// compare works off the UI's goroutine, since large values take a while.
func (v *view) compare(ctx context.Context) views.Effect {
	v.busy = true
	v.madeWith = v.inputs()
	left := recorddiff.Side{Record: decode.Of(&v.left.Record), Decoder: v.env.Decoder(v.left.Topic)}
	right := recorddiff.Side{Record: decode.Of(&v.right.Record), Decoder: v.env.Decoder(v.right.Topic)}
	work := func() *listing { return newListing(recorddiff.Compare(left, right)) }
	return views.Await(ctx, work, func(made *listing) views.Effect {
		if v.listing == nil {
			v.cursor.Index = made.firstDifference()
		}
		v.busy = false
		v.listing = made
		v.cursor.Set(v.cursor.Index, len(v.rows()))
		return nil
	})
}

func (v *view) rows() []row {
	switch {
	case v.listing == nil:
		return nil
	case v.showEqual:
		return v.listing.all
	default:
		return v.listing.folded
	}
}

// toggleEqual keeps the selected field, or else goes to the next one that is still listed.
func (v *view) toggleEqual() {
	selected := v.rows()[v.cursor.Index]
	v.showEqual = !v.showEqual
	index, _ := slices.BinarySearchFunc(v.rows(), selected.position, func(r row, position int) int {
		return r.position - position
	})
	v.cursor.Land(min(index, len(v.rows())-1))
}

func (v *view) Bindings() []views.Binding {
	toggle := views.Do(keymap.Next, v.toggleEqual).Means("show equal", "Also show the fields that are equal")
	if v.showEqual {
		toggle = toggle.Means("hide equal", "Hide the fields that are equal")
	}
	nothingFolded := v.listing == nil || !v.listing.hasFolds
	return append([]views.Binding{
		toggle.Unless(nothingFolded, "no fields are hidden"),
		views.Bind(keymap.Less, func() views.Effect { return views.OpenRecord{Row: v.left} }).
			Means("left record", "Open the left record in full"),
		views.Bind(keymap.More, func() views.Effect { return views.OpenRecord{Row: v.right} }).
			Means("right record", "Open the right record in full"),
		views.Bind(keymap.ShowJourney, func() views.Effect { return browsing.PickID(v.env, v.left, v.right) }).
			Means("where they went", "Follow an id of either record through all topics"),
	}, views.Moves(func(action keymap.Action) { v.cursor.Move(action, len(v.rows())) })...)
}

func (v *view) About() views.About {
	return views.About{
		Purpose: "This screen compares the keys, headers and values of two records, field by field. " +
			"Numbers are compared by their stored digits, and array elements by their position.",
		Legend: []views.Sign{
			{Shown: "≠", Means: "Both records have the field, and it differs."},
			{Shown: "−", Means: "Only the left record has the field."},
			{Shown: "+", Means: "Only the right record has the field."},
			{Shown: "=", Means: "The field is equal in both records."},
			{Shown: "value.a[0].b", Means: "The path to a field of a JSON value. Array elements are numbered from 0."},
			{Shown: "#2", Means: "The second header, or the second JSON key, that has this name."},
			{Shown: "line 4→5", Means: "Text is compared by lines. This is line 4 on the left and line 5 on the right."},
			{Shown: "bytes 8–15", Means: "Binary data is compared by position, and shown in hex."},
			{Shown: "(stored bytes)", Means: "All fields are equal, so this row shows where the bytes differ."},
			{Shown: "(missing)", Means: "The record does not have the field. This is not the same as null."},
			{Shown: "(null)", Means: "Kafka's null. A record with a null value is a tombstone."},
			{Shown: "(empty)", Means: "Zero bytes, which is not the same as null."},
			{Shown: "…", Means: "A long value is cut so that its first difference is visible."},
			{Shown: "read as", Means: "The format or schema that decoded the value. Open a record to change it."},
		},
	}
}
