// Package compose is the screen on which a record is typed and sent.
package compose

import (
	"context"
	"slices"
	"sync/atomic"
	"time"

	tea "github.com/charmbracelet/bubbletea"

	"batchscope/kafka"
	"batchscope/kafka/format/schema"
	"batchscope/kafka/format/serde"
	"batchscope/kafka/partition"
	"batchscope/kafka/reader"
	"batchscope/keymap"
	"batchscope/state"
	"batchscope/state/storage"
	"batchscope/views"
	"batchscope/views/actions/browsing"
	"batchscope/views/kit/widget"
)

type field int

const (
	keyField field = iota
	valueField
	headersField
	timeField
	partitionField
	fieldCount
)

type view struct {
	env *views.Env
	// composer is the session's, so that the draft outlives the view, unless a stored record is being edited.
	composer *state.Composer
	editors  [fieldCount]*widget.Editor
	focus    field
	typing   bool
	// trials tries the latest draft off the UI's goroutine. It was last asked under generation schemas of the library.
	trials  *kafka.Feed[trial]
	latest  atomic.Pointer[storage.Draft]
	trial   trial
	schemas int64
	stored  map[string]stored

	ctx       context.Context
	request   views.Request
	topic     kafka.Reading[kafka.Topic]
	hashStats partition.HashStats
}

// New makes the composer, on the session's draft or on target.Row.
func New(env *views.Env, target views.OpenCompose) views.View {
	v := &view{env: env, composer: &env.Session.Composer, typing: !target.Ready, stored: map[string]stored{}}
	if row := target.Row; row != nil {
		v.composer, v.focus = &state.Composer{Draft: v.editStored(row.Record)}, valueField
	}
	v.trials = kafka.NewFeed(func() trial { return v.try(v.latest.Load()) })
	v.load(v.composer.Draft)
	return v
}

func (v *view) draft() *storage.Draft { return &v.composer.Draft }

// load fills the fields. The topic stays the chosen one.
func (v *view) load(draft storage.Draft) {
	draft.Topic = v.env.Session.Topic
	v.composer.Draft = draft
	for f, text := range [fieldCount][]byte{draft.Key.Text, draft.Value.Text, draft.Headers, []byte(draft.Time), []byte(draft.Partition)} {
		if v.editors[f] == nil {
			v.editors[f] = widget.NewEditor(text)
		} else {
			v.editors[f].Replace(text)
		}
	}
	v.editors[valueField].Multiline, v.editors[headersField].Multiline = true, true
	v.changed()
}

// changed brings the draft and its trial up to date with the editors.
func (v *view) changed() {
	d := v.draft()
	d.Key.Text, d.Value.Text, d.Headers = v.editors[keyField].Bytes(), v.editors[valueField].Bytes(), v.editors[headersField].Bytes()
	d.Time, d.Partition = v.editors[timeField].Text(), v.editors[partitionField].Text()
	v.editors[keyField].JSON, v.editors[valueField].JSON = looksLikeJSON(d.Key), looksLikeJSON(d.Value)
	v.composer.Source = nil
	v.latest.Store(new(*d))
	v.trials.Signal()
}

func (v *view) Start(ctx context.Context) views.Effect {
	v.ctx = ctx
	return views.All{v.Retarget(), views.Subscribe(ctx, v.trials, func(t trial) { v.trial = t })}
}

func (v *view) Retarget() views.Effect {
	ctx, name := v.request.Renew(v.ctx), v.env.Session.Topic
	v.draft().Topic, v.topic, v.hashStats, v.composer.Source = name, kafka.Reading[kafka.Topic]{}, partition.HashStats{}, nil
	read := func(ctx context.Context) (kafka.Topic, error) { return v.env.Cluster.Topic(ctx, name) }
	return views.All{
		views.Watch(ctx, time.Second, read, func(reading kafka.Reading[kafka.Topic]) { v.topic = reading }),
		views.Await(ctx, func() partition.HashStats {
			// The hashStats only adds a warning, so keys that cannot be read are no failure here.
			hashStats, _ := reader.KeyHashStats(ctx, v.env.Cluster, name, 100)
			return hashStats
		}, func(hashStats partition.HashStats) views.Effect {
			v.hashStats = hashStats
			return nil
		}),
	}
}

func (v *view) Typing() bool { return v.typing }

// record is the key or the value, if one of them has the focus.
func (v *view) record() *storage.Field { return v.fieldOf(v.focus) }

func (v *view) fieldOf(f field) *storage.Field {
	switch f {
	case keyField:
		return &v.draft().Key
	case valueField:
		return &v.draft().Value
	}
	return nil
}

func (v *view) Type(key tea.KeyMsg) views.Effect {
	editor := v.editors[v.focus]
	before := editor.Text()
	if !editor.Key(key) {
		if key.Type == tea.KeyUp {
			v.step(-1)
		} else {
			v.step(1)
		}
		return nil
	}
	if editor.Text() != before {
		v.edited()
	} else if editor.Held() && key.Type == tea.KeyRunes {
		return views.Notice{Text: "This is too large to edit here. It is sent as it is; " + v.env.Key(keymap.Editor) + " opens it in your editor."}
	}
	return nil
}

// edited follows a change to the focused field. A key that has been erased is no key again.
func (v *view) edited() {
	if field := v.record(); field != nil {
		field.Null = v.focus == keyField && len(v.editors[keyField].Bytes()) == 0
	}
	v.composer.Unkept = true
	v.changed()
}

func (v *view) step(by field) { v.focus = (v.focus + by + fieldCount) % fieldCount }

func (v *view) Bindings() []views.Binding {
	receipt := v.composer.Receipt
	bindings := []views.Binding{views.Bind(keymap.Send, v.send)}
	if v.env.SendQueue.Traffic() != nil {
		bindings = append(bindings, views.Do(keymap.SendMany, v.env.SendQueue.StopTraffic).As("stop"))
	}
	if !v.typing {
		bindings = append(bindings, views.Do(keymap.Open, func() { v.typing = true }).As("type"))
	}
	if receipt != nil {
		bindings = append(bindings, browsing.OpenStored(receipt.TopicPartition, receipt.Offset), views.Bind(keymap.Trace, func() views.Effect {
			return views.OpenTrace{Receipt: receipt}
		}).Unless(receipt.Trace == nil, "the record never reached the producer"))
	}
	move := func(action keymap.Action, by field) views.Binding {
		return views.Do(action, func() { v.step(by) }).Quietly()
	}
	next := move(keymap.Next, 1)
	next.Quiet = !v.typing || receipt != nil
	bindings = append(bindings, next, move(keymap.Previous, -1))
	if v.typing {
		bindings = append(bindings, views.Do(keymap.Back, func() { v.typing = false }).As("leave field"))
	} else {
		bindings = append(bindings, move(keymap.Down, 1), move(keymap.Up, -1),
			views.Mention(keymap.Settings), views.Mention(keymap.Faults), views.Mention(keymap.Transaction))
	}
	return slices.Concat(bindings, []views.Binding{
		views.Bind(keymap.Null, v.toggleNull).Unless(v.focus > headersField, "only a key, a value or a header can be null"),
		views.Do(keymap.Format, v.stepFormat).Unless(v.record() == nil, "only the key and the value have a serializer"),
		views.Bind(keymap.Schema, v.pickSchema).Unless(v.record() == nil, "only the key and the value have a schema"),
		views.Bind(keymap.History, v.pickSaved),
		views.Mention(keymap.ChooseTopic),
		views.Bind(keymap.Editor, v.edit),
		views.Bind(keymap.LoadFile, v.askFile),
		views.Bind(keymap.Templates, v.toggleTemplates),
		views.Bind(keymap.SendMany, v.askMany),
		views.Bind(keymap.SaveDraft, v.askName),
		views.Bind(keymap.CopyCommand, v.copyCommand).Means("copy command", "Copy the command that sends this draft").Unless(v.draft().Topic == "", "choose a topic first"),
		views.Bind(keymap.Delete, v.pickToDelete).Means("delete draft", "Delete a named draft").Quietly(),
	}, v.editBindings())
}

func (v *view) toggleNull() views.Effect {
	if field := v.record(); field != nil {
		field.Null = !field.Null
	} else {
		editor := v.editors[headersField]
		typed, err := toggleNullHeader(editor.Text(), editor.Line())
		if err != nil {
			return views.Notice{Text: err.Error()}
		}
		editor.Replace([]byte(typed))
	}
	v.changed()
	return nil
}

func (v *view) stepFormat() {
	field := v.record()
	field.Schema = schema.Ref{}
	field.Format = serde.Formats[(slices.Index(serde.Formats, field.Format)+1)%len(serde.Formats)]
	v.changed()
}

func (v *view) toggleTemplates() views.Effect {
	d := v.draft()
	d.Templated = !d.Templated
	v.changed()
	if d.Templated {
		return views.Notice{Text: "Templates are on: " + serde.Placeholders}
	}
	return views.Notice{Text: "Templates are off: text is sent as it is typed."}
}
