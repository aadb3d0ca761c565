package compose

import (
	"context"
	"errors"
	"slices"
	"time"

	"batchscope/kafka/admin/groups"
	"batchscope/kafka/format/ids"
	"batchscope/kafka/journey"
	"batchscope/kafka/reader"
	"batchscope/keymap"
	"batchscope/state"
	"batchscope/views"
	"batchscope/views/actions/browsing"
)

// onward is what has become of the shown record in other topics.
type onward struct {
	// record is nil until it has been read back from the log.
	record *reader.Row
	// untried are the ids that may still serve, and the first of them is followed. listed means that they are known.
	untried []ids.ID
	listed  bool
	// rejected is the likeliest id, if other records have turned out to hold it or might do so by chance.
	rejected *ids.ID
	// trail is nil until the search for the first of untried has ended.
	trail *trail

	watching bool
	request  views.Request
}

// reject gives up the id that is being followed.
func (o *onward) reject() {
	if o.rejected == nil {
		o.rejected = &o.untried[0]
	}
	o.untried, o.trail = o.untried[1:], nil
}

// inLesson reports whether a lesson is under way. Its text describes the pane, so the pane shows nothing more.
func (v *view) inLesson() bool { return v.env.Session.Lesson.Topic != "" }

// followsOnward reports whether the pane follows the shown record without being asked. That reads every topic, so it
// is done only on the embedded cluster, and only for a record that some group will read.
func (v *view) followsOnward() bool {
	f := &v.following
	if !v.env.Sandbox || v.inLesson() || f.onward.record == nil {
		return false
	}
	return slices.ContainsFunc(f.groups.Value.Groups, func(group groups.Group) bool {
		_, reads := group.In(f.onward.record.TopicPartition)
		return reads
	})
}

// watchOnward starts or stops the search for the shown record's later hops.
func (v *view) watchOnward() views.Effect {
	o := &v.following.onward
	wanted := v.followsOnward() && v.env.InFront(v.ctx)
	if wanted == o.watching {
		return nil
	}
	if o.watching = wanted; !wanted {
		o.request.Cancel()
		return nil
	}
	ctx := o.request.Renew(v.ctx)
	// The view's own deliveries are held while it is covered, so this one belongs to the program.
	check, end := context.WithCancel(v.env.Life)
	context.AfterFunc(ctx, end)
	stopIfCovered := views.Redraw(check, time.Second, v.watchOnward)
	if o.listed {
		return views.All{stopIfCovered, v.searchOnward(ctx)}
	}
	record, decoder := o.record, v.env.Decoder(o.record.Topic)
	decoder.NonBlocking = false
	list := func() []ids.ID {
		// A value that cannot be decoded still leaves the ids of the key and the headers.
		all, _ := browsing.IDsOf(decoder, &record.Record)
		return all
	}
	return views.All{stopIfCovered, views.Await(ctx, list, func(all []ids.ID) views.Effect {
		o.untried, o.listed = followable(all), true
		return v.searchOnward(ctx)
	})}
}

// searchOnward follows the first id that has not been rejected, and goes on to the next if other records hold it.
func (v *view) searchOnward(watch context.Context) views.Effect {
	// The search begins before the send, to learn whether the id is already in use.
	const lookBack = 5 * time.Minute
	o, send := &v.following.onward, v.following.send
	for len(o.untried) > 0 && isCommonplace(o.untried[0].Text) {
		o.reject()
	}
	if len(o.untried) == 0 {
		return nil
	}
	id, sent := o.untried[0], sentRecord{*o.record, send.At}
	ctx, end := context.WithCancel(watch)
	feed := browsing.WatchJourney(ctx, v.env, journey.Query{ID: id.Text, From: send.At.Add(-lookBack)})
	return views.React(ctx, feed, func(found journey.Journey) views.Effect {
		if !found.Searched && found.Err == nil {
			return nil
		}
		if o.trail = new(trailOf(found, id, sent, v.env.Session.Own.Has)); !o.trail.shared {
			return nil
		}
		end()
		o.reject()
		return v.searchOnward(watch)
	})
}

// journeyBinding opens the journey that the pane shows, or else offers the ids of a stored record.
func (v *view) journeyBinding(send *state.Send) views.Binding {
	return views.Bind(keymap.ShowJourney, func() views.Effect { return v.openJourney(send) }).
		Means("journey", "Follow the sent record through all topics").
		Unless(!send.Stored(), "no offset is known for this send")
}

func (v *view) openJourney(send *state.Send) views.Effect {
	if o := &v.following.onward; v.following.send == send && o.record != nil {
		if o.hasHops() {
			return views.OpenJourney{ID: o.untried[0].Text, Origin: o.record}
		}
		return browsing.PickID(v.env, *o.record)
	}
	ctx, receipt := v.ctx, *send.Receipt
	read := func() ([]neighbour, error) { return readAround(ctx, v.env.Cluster, receipt, nil) }
	return views.Try(ctx, read, func(log []neighbour) views.Effect {
		for _, n := range log {
			if n.whole != nil && n.fingerprint == send.Content.Fingerprint {
				return browsing.PickID(v.env, *n.whole)
			}
		}
		why := v.env.Language.T("the record cannot be read from the log, so its ids are unknown")
		return views.Fail(errors.New(why))
	})
}
