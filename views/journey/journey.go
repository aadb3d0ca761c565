// Package journey shows everywhere that a record has led.
package journey

import (
	"context"
	"slices"
	"time"

	"batchscope/kafka"
	"batchscope/kafka/journey"
	"batchscope/kafka/reader"
	"batchscope/keymap"
	"batchscope/views"
	"batchscope/views/actions/browsing"
	"batchscope/views/kit/records"
	"batchscope/views/kit/widget"
)

type view struct {
	env     *views.Env
	ctx     context.Context
	request views.Request
	// query has no ID until the user has given one.
	query journey.Query
	found journey.Journey

	// cursor is on a hop, or on a choice while there is no id.
	cursor widget.Cursor
	// anchor is the record that the selection stays on while others are found before it. It is nil until there is one.
	anchor *spot
	// top is the first hop on screen.
	top     int
	preview records.Preview

	showCoverage bool
	coverage     widget.Scroller
}

// spot is where a record is stored.
type spot struct {
	kafka.TopicPartition
	offset int64
}

func spotOf(row reader.Row) spot { return spot{row.TopicPartition, row.Offset} }

// New makes the view.
func New(env *views.Env, target views.OpenJourney) views.View {
	v := &view{env: env}
	if target.Origin != nil {
		v.anchor = new(spotOf(*target.Origin))
	}
	v.query = journey.Query{ID: target.ID, From: reachBack(time.Now(), target.Origin)}
	return v
}

// reachBack is where a search begins. What led to a record is older than the record, so it begins well before that.
func reachBack(now time.Time, origin *reader.Row) time.Time {
	if origin != nil && origin.Timestamp < now.UnixMilli() {
		now = time.UnixMilli(origin.Timestamp)
	}
	from := now.Add(-journey.DefaultReach).Truncate(time.Second)
	if from.Unix() <= 0 {
		// The record has no timestamp.
		return time.Time{}
	}
	return from
}

func (v *view) Start(ctx context.Context) views.Effect {
	v.ctx = ctx
	if v.query.ID == "" {
		return nil
	}
	return v.search(v.query)
}

// search starts afresh. For the same id, the selection returns to its record when that is found again.
func (v *view) search(query journey.Query) views.Effect {
	if query.ID != v.query.ID {
		v.anchor = nil
	}
	v.query, v.found = query, journey.Journey{Query: query}
	v.cursor, v.top, v.showCoverage = widget.Cursor{}, 0, false
	v.remember()
	ctx := v.request.Renew(v.ctx)
	return views.Subscribe(ctx, browsing.WatchJourney(ctx, v.env, query), v.take)
}

func (v *view) remember() {
	const kept = 20
	sameID := func(query journey.Query) bool { return query.ID == v.query.ID }
	others := slices.DeleteFunc(v.env.Session.Journeys, sameID)
	v.env.Session.Journeys = slices.Insert(others[:min(len(others), kept-1)], 0, v.query)
}

// take keeps the selected record selected, and on its row of the screen.
func (v *view) take(found journey.Journey) {
	v.found = found
	if at := v.indexOf(v.anchor); at >= 0 {
		if v.cursor.Index > 0 {
			v.top = max(0, v.top+at-v.cursor.Index)
		}
		v.cursor.Index = at
	} else if found.Searched {
		v.selectHop(v.firstSelection())
	}
	v.cursor.Set(v.cursor.Index, len(found.Hops))
}

// firstSelection is the dead letter in which the journey has ended, or the latest hop after a resend, or else the
// first hop.
func (v *view) firstSelection() int {
	ending := v.found.Ending()
	if dead := slices.Concat(ending.Failed, ending.Dead); len(dead) > 0 {
		return v.indexOf(new(spotOf(dead[len(dead)-1].Row)))
	}
	if len(ending.Revived) > 0 {
		return len(v.found.Hops) - 1
	}
	return 0
}

func (v *view) indexOf(wanted *spot) int {
	if wanted == nil {
		return -1
	}
	return slices.IndexFunc(v.found.Hops, func(hop journey.Hop) bool { return spotOf(hop.Row) == *wanted })
}

func (v *view) selectHop(index int) {
	v.cursor.Set(index, len(v.found.Hops))
	if hop, selected := v.selected(); selected {
		v.anchor = new(spotOf(hop.Row))
	}
}

func (v *view) move(action keymap.Action) {
	v.selectHop(v.cursor.Index + v.cursor.Distance(action, len(v.found.Hops)))
}

func (v *view) selected() (hop journey.Hop, selected bool) {
	if len(v.found.Hops) == 0 {
		return hop, false
	}
	return v.found.Hops[v.cursor.Index], true
}

// Selection implements views.Selector.
func (v *view) Selection() string {
	hop, selected := v.selected()
	if !selected || v.showCoverage {
		return ""
	}
	return v.env.Language.Tf("The record at offset %s of %s", v.env.Language.Count(hop.Offset), hop.TopicPartition)
}

func (v *view) searching() bool { return !v.found.Searched && v.found.Err == nil }

// stop keeps what has been found. The error makes the ending and a saved report say that it is partial.
func (v *view) stop() {
	v.request.Cancel()
	v.found.Err = journey.ErrStopped
}
