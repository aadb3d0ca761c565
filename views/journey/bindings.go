package journey

import (
	"slices"

	"batchscope/kafka/format/deadletter"
	"batchscope/kafka/journey"
	"batchscope/keymap"
	"batchscope/views"
	"batchscope/views/actions/browsing"
	"batchscope/views/actions/command"
	"batchscope/views/words/journeytext"
)

func (v *view) Bindings() []views.Binding {
	switch {
	case v.query.ID == "":
		return v.startBindings()
	case v.showCoverage:
		hide := func() { v.showCoverage = false }
		return slices.Concat(v.scopeBindings(), v.sharingBindings(), views.Moves(v.coverage.Move), []views.Binding{
			views.Do(keymap.Back, hide).Means("back", "Go back to the journey"),
			views.Do(keymap.Summary, hide).Means("back", "Go back to the journey").Quietly(),
		})
	}
	var bindings []views.Binding
	switch {
	case v.searching():
		bindings = append(bindings, views.Do(keymap.Back, v.stop).Means("stop", "Stop the search"))
	case v.found.Err != nil:
		again := views.Bind(keymap.Pause, func() views.Effect { return v.search(v.query) })
		bindings = append(bindings, again.Means("search again", "Search again, and keep following"))
	}
	leading, others := v.hopBindings()
	coverage := views.Do(keymap.Summary, func() { v.showCoverage = true }).
		Means("what was searched", "Show which topics and times were searched")
	// Saving comes early, so that a narrow footer still has room for it.
	sharing := v.sharingBindings()
	return slices.Concat(bindings, leading, sharing[:1], v.scopeBindings(), []views.Binding{coverage}, sharing[1:],
		others, views.Moves(v.move))
}

func (v *view) scopeBindings() []views.Binding {
	return []views.Binding{
		views.Bind(keymap.Filter, v.askID).Means("other id", "Type another id to follow"),
		views.Bind(keymap.SearchFrom, v.pickFrom),
		views.Bind(keymap.ChooseTopic, v.pickTopics).Means("topics", "Choose which topics are searched"),
	}
}

func (v *view) sharingBindings() []views.Binding {
	return []views.Binding{
		views.Bind(keymap.Export, v.askPath).Means("save", "Save the journey as Markdown, for a ticket"),
		views.Bind(keymap.CopyCommand, func() views.Effect { return command.CopyJourney(v.env, v.query) }).
			Means("copy command", "Copy the command that repeats this search"),
	}
}

// hopBindings returns the actions that lead the footer, and the others.
func (v *view) hopBindings() (leading, others []views.Binding) {
	hop, selected := v.selected()
	row := hop.Row
	if !selected {
		ask := views.Bind(keymap.ShowJourney, v.askID).Means("other id", "Type another id to follow")
		return nil, []views.Binding{ask.Quietly()}
	}
	compare := browsing.Compare(v.env, row, true)
	if v.env.Session.Picked == nil && len(v.found.Hops) > 1 {
		pickForLater := compare[0].Run
		compare[0].Run = func() views.Effect { return v.pickOtherHop(pickForLater) }
		compare[0].Help = "Compare it with the previous hop, or another record"
	}
	resend := browsing.Resend(v.env, row, true).Unless(!hop.Arrived(), "its transaction has not committed")
	leading = append([]views.Binding{browsing.OpenRecord(row, true)}, compare...)
	if hop.Role() == deadletter.DeadLetters {
		leading = append(leading, resend)
	} else {
		others = append(others, resend)
	}
	showInLog := func() views.Effect {
		return views.OpenLog{View: views.Tail, At: &row.TopicPartition, Offset: &row.Offset}
	}
	others = append(others, browsing.OnRecord(row, true,
		browsing.Journey(v.env, row, true).Means("its ids", "Follow another of its ids"),
		views.Bind(keymap.Seek, showInLog).Means("show in log", "Show it among the records around it"),
		views.Bind(keymap.OpenGroup, func() views.Effect { return v.openGroup(hop) }).
			Means("group", "Open a group that reads its topic").
			Unless(!hop.GroupsKnown, "the groups are not known yet").
			Unless(len(hop.Groups) == 0, "no group reads this topic"),
	)...)
	onThisScreen := func(b views.Binding) bool {
		return b.Action == keymap.CopyCommand || b.Action == keymap.ShowJourney
	}
	return leading, append(others, slices.DeleteFunc(browsing.RecordBindings(v.env, row, true), onThisScreen)...)
}

// pickOtherHop offers the other hops, the nearest earlier one first. The earlier record of the two is on the left.
func (v *view) pickOtherHop(pickForLater func() views.Effect) views.Effect {
	lang, hops, at := v.env.Language, v.found.Hops, v.cursor.Index
	pick := views.Pick{Title: lang.T("Compare it with")}
	add := func(other int, detail string) {
		left, right := hops[min(at, other)].Row, hops[max(at, other)].Row
		pick.Options = append(pick.Options, views.Option{
			Label:  lang.Tf("%s at %s", hops[other].TopicPartition, lang.Count(hops[other].Offset)),
			Detail: detail,
			Run:    func() views.Effect { return views.OpenDifference{Left: left, Right: right} },
		})
	}
	if at > 0 {
		add(at-1, lang.T("the previous hop"))
	}
	if at+1 < len(hops) {
		add(at+1, lang.T("the next hop"))
	}
	pick.Options = append(pick.Options, views.Option{
		Label: lang.T("A record on another screen"), Detail: lang.T("pick this one now"), Run: pickForLater,
	})
	for other := range hops {
		if other < at-1 || other > at+1 {
			add(other, lang.Tf("hop %d", other+1))
		}
	}
	return pick
}

func (v *view) openGroup(hop journey.Hop) views.Effect {
	if len(hop.Groups) == 1 {
		return views.OpenGroup{Name: hop.Groups[0].Group}
	}
	pick := views.Pick{Title: v.env.Language.Tf("The groups that read %s", hop.Topic)}
	clauses := journeytext.Readers(v.env.Language, hop)
	for i, passage := range hop.Groups {
		open := func() views.Effect { return views.OpenGroup{Name: passage.Group} }
		pick.Options = append(pick.Options, views.Option{Label: passage.Group, Detail: clauses[i], Run: open})
	}
	return pick
}
