package compose

import (
	"slices"
	"time"

	tea "github.com/charmbracelet/bubbletea"

	"batchscope/kafka/format/serde"
	"batchscope/keymap"
	"batchscope/state"
	"batchscope/state/storage"
	"batchscope/views"
	"batchscope/views/actions/browsing"
	"batchscope/views/actions/topicadmin"
)

const noTopic = "no topic is chosen"

// Selection implements views.Selector.
func (v *view) Selection() string {
	lang := v.env.Language
	switch {
	case v.at.inForm() && v.fieldOf(v.at) == &v.draft().Key:
		return lang.T("The key")
	case v.at.inForm() && v.fieldOf(v.at) == &v.draft().Value:
		return lang.T("The value")
	case v.at.isText():
		return v.label(v.at)
	case v.at.inForm() || v.at == exampleRow:
		return ""
	case v.picked.draft != nil:
		return lang.Tf("The unsent draft from %s", v.picked.at().Format(time.TimeOnly))
	case v.shown() != nil:
		return lang.Tf("The record sent to %s at %s", v.shown().Draft.Topic, v.shown().At.Format(time.TimeOnly))
	}
	return ""
}

func (v *view) Bindings() []views.Binding {
	v.catchUp()
	bindings := []views.Binding{views.Bind(keymap.Send, v.send).Unless(v.draft().Topic == "", noTopic)}
	// On Send, enter has this hint. Outside the form, it is not the selected thing that would be sent.
	bindings[0].Quiet = v.at == sendRow || !v.at.inForm()
	if v.env.SendQueue.Traffic() != nil {
		stop := views.Do(keymap.SendMany, v.env.SendQueue.StopTraffic)
		bindings = append(bindings, stop.Means("stop sending", "Stop sending records"))
	}
	// The ways to move come early among the hints, and last in the menu.
	moves := v.moveBindings()
	hinted := slices.DeleteFunc(slices.Clone(moves), func(b views.Binding) bool { return b.Quiet })
	return slices.Concat(bindings, v.enterBindings(), hinted, v.sentBindings(), v.entryBindings(),
		v.fieldBindings(), v.editBindings(), v.draftBindings(), moves)
}

// enterBindings says what enter does on the selected row.
func (v *view) enterBindings() []views.Binding {
	enter := func(run func() views.Effect, hint, help string) views.Binding {
		return views.Bind(keymap.Open, run).Means(hint, help).OnSelection()
	}
	do := func(run func()) func() views.Effect { return views.Do(keymap.Open, run).Run }
	helpOf := func(action keymap.Action) string { return v.env.Keys.Entry(action).Help }
	var binding views.Binding
	switch {
	case v.Typing():
		return v.typingEnterBindings()
	case v.at.isText():
		binding = enter(do(func() { v.editing = true }), "type here", "Type in this field")
	case v.at == topicRow:
		binding = enter(v.pickTopic, "choose topic", helpOf(keymap.ChooseTopic))
	case v.at == tombstoneRow:
		binding = enter(do(v.toggleTombstone), "on or off", helpOf(keymap.Tombstone))
	case v.at == sendRow:
		binding = enter(v.send, "send", helpOf(keymap.Send)).Writing().Unless(v.draft().Topic == "", noTopic)
	case v.at == keyFormatRow || v.at == valueFormatRow:
		binding = enter(v.pickFormat, "choose format", "Choose a format or a schema from a list")
	case v.at == exampleRow:
		binding = enter(v.fillExample, "fill in", helpOf(keymap.Example))
	case v.at == tailRow:
		binding = enter(v.openInTail, "open in Tail", helpOf(keymap.OpenInTail))
	case v.at == journeyRow:
		follow := v.journeyBinding(v.shown())
		binding = enter(follow.Run, follow.Hint, follow.Help)
	case v.at == detailsRow:
		binding = enter(do(v.toggleDetails), "show or hide", helpOf(keymap.Details))
	default:
		binding = views.Bind(keymap.Open, v.pickEntryAction).Means("open or edit", "Choose what to do with it")
	}
	return []views.Binding{binding}
}

func (v *view) typingEnterBindings() []views.Binding {
	newLine := views.Bind(keymap.NewLine, v.breakLine).OnSelection().
		Unless(!v.editors[v.at].Multiline, "this field has only one line")
	if !v.enterBreaksLine() {
		newLine.Quiet = v.at != valueRow
		hint := "next field"
		if v.leadsToSend() {
			hint = "go to Send"
		}
		return []views.Binding{views.Bind(keymap.Open, v.leaveField).Means(hint, "Finish this field"), newLine}
	}
	hint := "new line"
	if v.at == headersRow {
		hint = "add header"
	}
	return []views.Binding{views.Bind(keymap.Open, v.breakLine).Means(hint, "Insert a line break"), newLine.Quietly()}
}

func (v *view) moveBindings() []views.Binding {
	vertical := func(action keymap.Action, key tea.KeyType, by int) views.Binding {
		return views.Bind(action, func() views.Effect {
			if v.Typing() {
				return v.Type(tea.KeyMsg{Type: key})
			}
			return v.moveVertically(by)
		}).Quietly()
	}
	next := views.Bind(keymap.Next, func() views.Effect { return v.step(1) }).Means("next field", "Go to the next field")
	next.Quiet = !v.Typing() || !v.enterBreaksLine()
	bindings := []views.Binding{
		next,
		views.Bind(keymap.Previous, func() views.Effect { return v.step(-1) }).Quietly(),
		vertical(keymap.Up, tea.KeyUp, -1),
		vertical(keymap.Down, tea.KeyDown, 1),
	}
	if entries := v.entries(); len(entries) > 0 {
		recent := func() views.Effect { return v.goTo(stop{recentRow, entries[0]}) }
		bindings = append(bindings, views.Bind(keymap.PageDown, recent).Means("", "Go to the recent sends").Quietly())
	}
	back := views.Bind(keymap.Back, v.moveLeft).As("back")
	switch {
	case v.Typing():
		return append(bindings, views.Do(keymap.Back, func() { v.editing = false }).Means("stop typing", "Stop typing"))
	case v.showDetails:
		bindings = append(bindings, views.Do(keymap.Back, v.toggleDetails).Means("hide details", "Hide the details"))
	case !v.at.inForm():
		// Going back must not start typing, or the digits that follow would become text.
		back.Run = func() views.Effect {
			v.editing = false
			return v.moveLeft()
		}
		bindings = append(bindings, back)
	}
	if v.at.inForm() || v.at == recentRow || v.at == exampleRow {
		right := views.Bind(keymap.More, v.moveRight).Means("other pane", "Go to the pane on the right")
		right.Quiet = !v.at.inForm()
		bindings = append(bindings, right)
	}
	if !v.at.inForm() && v.at != recentRow {
		bindings = append(bindings, views.Bind(keymap.Less, back.Run).Means("", "Leave this pane").Quietly())
	}
	return bindings
}

// sentBindings are about the send that the other pane shows, or else about the latest one.
func (v *view) sentBindings() []views.Binding {
	details := views.Do(keymap.Details, v.toggleDetails)
	details.Quiet = v.shown() == nil || v.at == detailsRow || v.showDetails
	send := v.subject()
	if send == nil || send.Receipt == nil {
		return []views.Binding{details}
	}
	receipt := send.Receipt
	bindings := []views.Binding{
		views.Bind(keymap.OpenInTail, v.openInTail).
			Unless(!send.Stored(), "no offset is known for this send"),
		v.journeyBinding(send),
	}
	bindings = append(bindings, v.resendBindings()...)
	bindings = append(bindings,
		views.Bind(keymap.Trace, func() views.Effect { return views.OpenTrace{Receipt: receipt} }).
			Unless(receipt.Trace == nil, "the record never reached the producer"),
		browsing.OpenStored(receipt.TopicPartition, receipt.Offset).Means("batch", "Open the batch that contains it"))
	for i := range bindings {
		bindings[i].OnSelected = !v.at.inForm()
		bindings[i].Quiet = true
	}
	return append(bindings, details)
}

func (v *view) subject() *state.Send {
	if sends := v.env.Session.Outbox.Sends; v.shown() == nil && v.picked.draft == nil && len(sends) > 0 {
		return sends[0]
	}
	return v.shown()
}

func (v *view) fieldBindings() []views.Binding {
	const neither = "neither the key nor the value is selected"
	unselected := v.fieldOf(v.at) == nil
	bindings := []views.Binding{
		views.Bind(keymap.Null, v.toggleNull).Unless(unselected && v.at != headersRow, neither),
		views.Do(keymap.Format, v.stepFormat).Means("format", "Switch to the next format, such as JSON or hex").
			Unless(unselected, neither),
		views.Bind(keymap.Schema, v.pickSchema).Means("schema", "Choose an Avro, Protobuf or JSON schema").
			Unless(unselected, neither),
	}
	for i := range bindings {
		bindings[i].OnSelected = bindings[i].Off == ""
		bindings[i].Quiet = true
	}
	return bindings
}

func (v *view) draftBindings() []views.Binding {
	unchosen := v.draft().Topic == ""
	bindings := []views.Binding{
		views.Do(keymap.Tombstone, v.toggleTombstone),
		views.Bind(keymap.NewRecord, func() views.Effect { return v.take(&state.Composer{Draft: storage.BlankDraft()}) }),
		views.Bind(keymap.History, v.pickSaved),
		views.Bind(keymap.SaveDraft, v.askName),
		views.Bind(keymap.Example, v.fillExample).Unless(v.schemaShown() == nil, "no schema is chosen"),
		views.Bind(keymap.Editor, v.edit),
		views.Bind(keymap.LoadFile, v.askFile),
		views.Bind(keymap.Templates, v.toggleTemplates),
		views.Bind(keymap.SendMany, v.askMany).Unless(unchosen, noTopic),
		views.Mention(keymap.Settings).Means("settings", "Change the producer's settings, such as acks"),
		views.Mention(keymap.Faults).Means("faults", "Inject a fault into the next send"),
		views.Mention(keymap.Transaction).Means("transaction", "Begin, commit or abort a transaction"),
		views.Mention(keymap.Code),
		views.Bind(keymap.CopyCommand, v.copyCommand).Means("copy command", "Copy the command that sends this record").
			Unless(unchosen, noTopic),
		views.Bind(keymap.Delete, v.pickToDelete).Means("delete draft", "Delete a saved draft"),
	}
	for i := range bindings {
		bindings[i].Quiet = true
	}
	return bindings
}

func (v *view) pickTopic() views.Effect {
	return topicadmin.PickTopic(v.env, "Choose a topic", func(topic string) views.Effect {
		v.env.Session.Topic = topic
		return v.Retarget()
	})
}

func (v *view) openInTail() views.Effect {
	receipt := *v.subject().Receipt
	return views.OpenLog{View: views.Tail, At: &receipt.TopicPartition, Offset: &receipt.Offset}
}

func (v *view) toggleDetails() { v.showDetails = !v.showDetails }

func (v *view) toggleTombstone() {
	value := &v.draft().Value
	value.Null = !value.Null
	v.changed()
}

func (v *view) toggleNull() views.Effect {
	if field := v.fieldOf(v.at); field != nil {
		field.Null = !field.Null
		v.changed()
		return nil
	}
	editor := v.editors[headersRow]
	typed, err := toggleNullHeader(editor.Text(), editor.Line())
	if err != nil {
		return views.Notice{Text: err.Error()}
	}
	v.replaceText(headersRow, []byte(typed))
	return nil
}

func (v *view) toggleTemplates() views.Effect {
	draft := v.draft()
	draft.Templated = !draft.Templated
	v.changed()
	if draft.Templated {
		return views.Notice{Text: v.env.Language.Tf("Templates are on. You can use %s.", serde.Placeholders)}
	}
	return views.Notice{Text: "Templates are off. The text is sent exactly as you typed it."}
}
