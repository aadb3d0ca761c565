// Package redrive previews records that are to be sent again, and sends them.
package redrive

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	"batchscope/kafka/batch"
	"batchscope/kafka/format/deadletter"
	"batchscope/kafka/format/decode"
	"batchscope/kafka/producer"
	"batchscope/kafka/redrive"
	"batchscope/views"
	"batchscope/views/kit/widget"
)

// checkLimit is how long the targets are searched, unless the user asks for more.
const checkLimit = 5 * time.Second

var errCheckLimit = fmt.Errorf("it took longer than %s", checkLimit)

// status is what is going to happen to a record, or has happened.
type status int

const (
	ready status = iota
	// failed means that an attempt has failed, and that the record is ready for another.
	failed
	alreadyResent
	leftOut
	blocked
	underWay
	sent
	statusCount
)

// entry is a record of the list.
type entry struct {
	redrive.Item
	status status
	// leftOut and forced are the user's choices. forced sends the record although it was already resent.
	leftOut, forced bool
	inFlight        bool
	// receipt is that of the latest attempt, or nil.
	receipt *producer.Receipt
}

func (e *entry) delivered() bool { return e.receipt != nil && e.receipt.Err == nil }

type view struct {
	env     *views.Env
	ctx     context.Context
	target  views.OpenRedrive
	plan    redrive.Plan
	entries []entry
	counts  [statusCount]int64
	// hasFailureHeaders means that some record has headers about a failure or a retry.
	hasFailureHeaders bool

	// preparing means that the entries do not show the plan yet, because its expression is still running.
	preparing   bool
	preparation views.Request

	check    views.Request
	findings redrive.Findings
	// copies is kept while the check is repeated.
	copies map[redrive.Place]redrive.Copy
	// outdated means that records have been sent from this screen since the check began.
	outdated bool
	// unseen lists the targets to which records were on their way when the check began.
	unseen    []string
	unlimited bool
	// waiting is a confirmation that waits for the check to end, or nil.
	waiting *confirmation

	cursor widget.Cursor
	// expanded means that the selected record has the whole screen.
	expanded bool
	scroller widget.Scroller
	detail   detail
}

// New makes the view.
func New(env *views.Env, target views.OpenRedrive) views.View {
	v := &view{env: env, target: target, plan: redrive.Plan{Topic: target.Topic}}
	v.entries = make([]entry, len(target.Records))
	v.copies = map[redrive.Place]redrive.Copy{}
	v.hasFailureHeaders = slices.ContainsFunc(firstHeaders(target.Records), func(header batch.Header) bool {
		return deadletter.Bookkeeping(header.Key)
	})
	return v
}

func (v *view) Start(ctx context.Context) views.Effect {
	v.ctx = ctx
	return views.All{v.apply(v.plan), v.reportLeaving(ctx)}
}

// apply shows what a plan would send.
func (v *view) apply(plan redrive.Plan) views.Effect {
	first := v.entries[0].Source == nil
	recheck := first || plan.Topic != v.plan.Topic || plan.Expression != "" || v.plan.Expression != "" || v.preparing
	if plan.Topic != v.plan.Topic {
		clear(v.copies)
		for i := range v.entries {
			v.entries[i].forced = false
		}
	}
	if recheck {
		v.check.Cancel()
		v.findings = redrive.Findings{}
	}
	v.plan, v.waiting, v.preparing = plan, nil, true
	show := func(items []redrive.Item) views.Effect {
		v.preparing, v.detail = false, detail{}
		for i, item := range items {
			if !v.entries[i].delivered() {
				v.entries[i].Item = item
			}
		}
		v.update()
		if !recheck {
			return nil
		}
		return v.startCheck()
	}
	ctx, rows := v.preparation.Renew(v.ctx), v.target.Records
	if plan.Expression == "" {
		return show(plan.Prepare(ctx, rows, nil))
	}
	decoders := map[string]decode.Decoder{}
	for i := range rows {
		decoders[rows[i].Topic] = v.decoder(rows[i].Topic)
	}
	return views.Await(ctx, func() []redrive.Item { return plan.Prepare(ctx, rows, decoders) }, show)
}

// decoder falls back on the target's formats, since a dead letter is encoded as the records of its original topic are.
func (v *view) decoder(topic string) decode.Decoder {
	if v.env.Session.Formats[topic] == (decode.Formats{}) {
		return v.env.Decoder(v.plan.Topic)
	}
	return v.env.Decoder(topic)
}

func (v *view) startCheck() views.Effect {
	var items []redrive.Item
	v.outdated, v.unseen = false, nil
	for i := range v.entries {
		if e := &v.entries[i]; !e.delivered() {
			items = append(items, e.Item)
			if !slices.Contains(v.unseen, e.Topic) && v.env.SendQueue.HasUnsettled(e.Topic) {
				v.unseen = append(v.unseen, e.Topic)
			}
		}
	}
	ctx := v.check.Renew(v.ctx)
	reading, release := ctx, func() {}
	if !v.unlimited {
		reading, release = context.WithTimeoutCause(ctx, checkLimit, errCheckLimit)
	}
	v.findings = redrive.Findings{}
	return views.React(ctx, redrive.Check(reading, v.env.Cluster, items), func(findings redrive.Findings) views.Effect {
		v.findings = findings
		if findings.Done && v.checkedAll() {
			// A copy's transaction may have been aborted since the last check.
			clear(v.copies)
		}
		maps.Copy(v.copies, findings.Copies)
		v.update()
		if !findings.Done {
			return nil
		}
		release()
		return v.resume()
	})
}

// checkedAll reports whether every target that exists has been searched to its end.
func (v *view) checkedAll() bool {
	for _, target := range v.findings.Targets {
		if !target.Finished && !target.Missing() {
			return false
		}
	}
	return v.findings.Done
}

func (v *view) copyOf(e *entry) (redrive.Copy, bool) {
	found, is := v.copies[redrive.PlaceOf(e.Source)]
	return found, is
}

// update must follow any change to the entries or the findings.
func (v *view) update() {
	v.counts = [statusCount]int64{}
	for i := range v.entries {
		e := &v.entries[i]
		e.status = v.statusOf(e)
		v.counts[e.status]++
	}
}

func (v *view) statusOf(e *entry) status {
	_, resent := v.copyOf(e)
	switch {
	case e.inFlight:
		return underWay
	case e.delivered():
		return sent
	case e.leftOut:
		return leftOut
	case resent && !e.forced:
		return alreadyResent
	case e.Err != nil || v.findings.Target(e.Topic).Missing():
		return blocked
	case e.receipt != nil:
		return failed
	}
	return ready
}

func (v *view) selected() *entry { return &v.entries[v.cursor.Index] }
