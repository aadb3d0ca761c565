package redrive

import (
	"slices"
	"strings"

	"batchscope/kafka/format/filter"
	"batchscope/kafka/redrive"
	"batchscope/keymap"
	"batchscope/views"
	"batchscope/views/actions/browsing"
	"batchscope/views/kit/widget"
)

// Selection implements views.Selector.
func (v *view) Selection() string {
	return browsing.RecordName(v.env, v.target.Records[v.cursor.Index], true)
}

func (v *view) Bindings() []views.Binding {
	send := views.Bind(keymap.Yes, v.confirm).Means("send", "Send the records as they are shown").Writing().
		Unless(v.counts[underWay] > 0, "the records are being sent").
		Unless(v.preparing, "the expression is still running")
	if v.counts[ready]+v.counts[failed] == 0 {
		send.Quiet, send.Run = true, func() views.Effect {
			return views.Notice{Text: v.env.Language.T("Nothing was sent, because no record is left to send.")}
		}
	}
	journey := browsing.Journey(v.env, v.target.Records[v.cursor.Index], true)
	bindings := []views.Binding{send}
	if v.counts[sent] > 0 {
		bindings = append(bindings, journey)
	}
	for _, change := range v.changes() {
		// A confirmation does not outlive a change to what it has confirmed.
		run := change.Run
		change.Run = func() views.Effect {
			v.waiting = nil
			return run()
		}
		bindings = append(bindings, change.Unless(v.counts[underWay] > 0, "the records are being sent").
			Unless(v.counts[sent] == int64(len(v.entries)), "no record is left to send"))
	}
	expand := views.Do(keymap.Open, func() { v.expanded, v.scroller = !v.expanded, widget.Scroller{} })
	bindings = append(bindings, expand.Means("in full", "Show it in full, before and after").OnSelection(), journey,
		views.Bind(keymap.No, func() views.Effect { return views.Close{} }).Means("", "Leave this screen").Quietly())
	if v.expanded {
		back := views.Do(keymap.Back, func() { v.expanded = false }).Means("back", "Show the list again")
		return slices.Concat(bindings, []views.Binding{back}, views.Moves(v.scroller.Move))
	}
	return append(bindings, views.Moves(func(action keymap.Action) { v.cursor.Move(action, len(v.entries)) })...)
}

// changes are the actions that change what would be sent.
func (v *view) changes() []views.Binding {
	failures := views.Bind(keymap.Delete, func() views.Effect {
		return v.change(func(plan *redrive.Plan) { plan.Headers.DropFailures = !plan.Headers.DropFailures })
	}).Means("drop failure headers", "Drop the headers about failures and retries, and keep all others")
	if v.plan.Headers.DropFailures {
		failures = failures.Means("keep failure headers", "Keep the headers about failures and retries").Quietly()
	}
	origin := views.Bind(keymap.Add, func() views.Effect { return v.mark(redrive.MarkAll) }).
		Means("origin headers", "Add headers that name each record's place")
	if !slices.ContainsFunc(v.entries, func(e entry) bool { return !e.Marked }) {
		// No record changes, so the expression need not run again.
		origin.Quiet, origin.Run = true, func() views.Effect {
			v.plan.Marking = redrive.MarkAll
			return nil
		}
	}
	return []views.Binding{
		views.Bind(keymap.ChangeValues, v.askExpression).Means("edit values", "Change the values with a jq expression"),
		failures.Unless(!v.hasFailureHeaders, "no record has headers about a failure"),
		views.Bind(keymap.Edit, v.pickHeader).Means("headers", "Change, add or drop a header"),
		origin,
		v.skipBinding(),
		views.Do(keymap.MarkAll, v.forceAll).Means("send all", "Send or skip all that were already resent").Quietly().
			Unless(len(v.copies) == 0, "no record was found to be resent"),
		views.Bind(keymap.ChooseTopic, v.askTopic).Means("topic", "Resend to another topic"),
		views.Bind(keymap.Filter, func() views.Effect {
			v.unlimited = true
			return v.startCheck()
		}).Means("check again", "Check for earlier resends again, with no time limit").
			Unless(v.preparing, "the expression is still running"),
	}
}

func (v *view) change(edit func(*redrive.Plan)) views.Effect {
	plan := v.plan
	edit(&plan)
	return v.apply(plan)
}

func (v *view) mark(marking redrive.Marking) views.Effect {
	return v.change(func(plan *redrive.Plan) { plan.Marking = marking })
}

func (v *view) skipBinding() views.Binding {
	e := v.selected()
	choose := func(skip, force bool) views.Binding {
		return views.Do(keymap.Mark, func() {
			e.leftOut, e.forced = skip, force
			v.update()
		}).OnSelection().Unless(e.status == sent, "it has been sent")
	}
	switch _, resent := v.copyOf(e); e.status {
	case alreadyResent:
		return choose(false, true).Means("send anyway", "Send it although it was already resent")
	case leftOut:
		return choose(false, false).Means("include", "Send it with the others")
	default:
		return choose(!resent, false).Means("skip", "Do not send it")
	}
}

func (v *view) forceAll() {
	force := v.counts[alreadyResent] > 0
	for i := range v.entries {
		_, resent := v.copyOf(&v.entries[i])
		v.entries[i].forced = force && resent
	}
	v.update()
}

func (v *view) askTopic() views.Effect {
	return browsing.PickTarget(v.env, v.target.Records, func(topic string) views.Effect {
		return v.change(func(plan *redrive.Plan) { plan.Topic = topic })
	})
}

func (v *view) askExpression() views.Effect {
	lang := v.env.Language
	check := func(typed string) (err error) {
		if strings.TrimSpace(typed) != "" {
			_, err = filter.NewRewriter(typed)
		}
		return err
	}
	help := lang.T("The input is the value itself, and the result replaces it, as in .total = 0 or del(.coupon).") +
		" " + lang.T("Leave it empty to send the values unchanged.")
	return views.Prompt{
		Title: lang.T("Change the values"), Modes: []views.Mode{{Help: help, Check: check}}, Text: v.plan.Expression,
		Submit: func(typed string, _ int) (views.Effect, error) {
			return v.change(func(plan *redrive.Plan) { plan.Expression = strings.TrimSpace(typed) }), nil
		},
	}
}

func (v *view) About() views.About {
	return views.About{
		Purpose: "This screen shows what would be resent, and sends nothing until you confirm it.",
		Legend: []views.Sign{
			{
				Shown: "will be sent",
				Means: "The record gets a new timestamp, and the partitioner chooses its partition.",
			},
			{Shown: "already resent", Means: "A record in the target names this one in its origin headers."},
			{Shown: "probably resent", Means: "The target has a later record with the same key and value."},
			{Shown: "cannot be sent", Means: "The change failed on this record, or its topic does not exist."},
			{Shown: "Checked", Means: "How much of the target was searched. A copy that was deleted cannot be found."},
			{Shown: "≠", Means: "The header or field is changed. Its old value is before the arrow."},
			{Shown: "−", Means: "The header or field is dropped."},
			{Shown: "+", Means: "The header or field is added."},
		},
	}
}
