package lesson

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"batchscope/demo/lessons"
	"batchscope/kafka/producer"
	"batchscope/keymap"
	"batchscope/themes"
	"batchscope/views"
	"batchscope/views/kit/widget"
)

var faultKeys = map[string]keymap.Action{
	"lose-ack": keymap.LoseAck, "drop-request": keymap.DropRequest, "delay=2s": keymap.DelayReply, "error=NOT_ENOUGH_REPLICAS": keymap.AnswerError,
}

// verbKeys are the keys that do the same outside a lesson.
var verbKeys = map[lessons.Verb]keymap.Action{
	lessons.Send: keymap.Send, lessons.Burst: keymap.SendMany, lessons.Type: keymap.Open, lessons.Traffic: keymap.Traffic, lessons.Quiet: keymap.Traffic,
	lessons.Commit: keymap.Commit, lessons.Abort: keymap.Abort, lessons.Fence: keymap.Fence, lessons.Join: keymap.Add, lessons.Crash: keymap.Crash,
	lessons.Grow: keymap.Add,
}

func keyFor(action *lessons.Action) keymap.Action {
	if action.Verb == lessons.Fault {
		return cmp.Or(faultKeys[action.Argument], keymap.Assist)
	}
	return cmp.Or(verbKeys[action.Verb], keymap.Assist)
}

// act does the due action from the picture, so that its result is in view. Only a setting is changed on a screen of its own.
func (p *panel) act() views.Effect {
	if p.due().Verb == lessons.Type {
		return p.askRecord()
	}
	p.run.Assist(p.status.Action)
	return nil
}

func (p *panel) askRecord() views.Effect {
	draft, env := p.due().Draft, p.controller.env
	ask := func(title lessons.Text, example []byte, then func(typed []byte) views.Effect) views.Effect {
		return views.Ask(p.controller.words(title), fmt.Sprintf(p.controller.words(typeAnything), example), "", func(typed string) (views.Effect, error) {
			return then([]byte(cmp.Or(typed, string(example)))), nil
		})
	}
	askValue := func(key []byte) views.Effect {
		return ask(theValue, draft.Value.Text, func(value []byte) views.Effect {
			return views.Await(env.Life, env.SendQueue.Send(&producer.Message{Topic: p.status.Topic, Key: key, Value: value}), func(receipts []producer.Receipt) views.Effect {
				return views.Fail(receipts[0].Err)
			})
		})
	}
	if len(draft.Key.Text) == 0 {
		return askValue(draft.Key.Text)
	}
	return ask(theKey, draft.Key.Text, askValue)
}

func (p *panel) key(action keymap.Action) string { return "[" + p.controller.env.Key(action) + "]" }

// keys writes each key as [key], and each text to type as «text». They come from the keymap, so a rebinding shows.
func (p *panel) keys(action *lessons.Action) string {
	press := func(key keymap.Action) string { return p.controller.words(press) + " " + p.key(key) }
	if action.Verb != lessons.Set {
		return press(keyFor(action))
	}
	_, value := action.Setting()
	return press(keymap.Open) + ", " + p.controller.words(write) + " «" + value + "», " + press(keymap.Open)
}

func (p *panel) aim(action *lessons.Action) string {
	lang := p.controller.env.Language
	aim, argument := aims[action.Verb], action.Argument
	switch words := strings.Fields(p.status.Command); {
	case len(words) > 2:
		argument = words[2]
	case action.Verb == lessons.Fault && faultAims[argument] != lessons.Text{}:
		aim = faultAims[argument]
	case action.Verb == lessons.Burst && action.Rate > 0:
		argument = lang.Plural(action.Count, "record") + fmt.Sprintf(p.controller.words(aSecond), action.Rate)
	case action.Verb == lessons.Burst:
		argument = lang.Plural(action.Count, "record")
	case action.Verb == lessons.App:
		argument = fmt.Sprint("enable.idempotence=", action.Idempotent)
	case action.ToSecond:
		aim = sendToSecond
	}
	return strings.ReplaceAll(p.controller.words(aim), "%s", argument)
}

func (p *panel) instruction(width int) []themes.Line {
	action, number, total := p.due(), 0, 0
	for i, other := range p.step().Do {
		if !other.Automatic || i == p.status.Action {
			total++
			if i <= p.status.Action {
				number++
			}
		}
	}
	aim := fmt.Sprintf("▶ %d/%d %s", number, total, p.aim(action))
	switch {
	case p.strayed():
		return widget.Paragraph(themes.Strong, aim+". "+fmt.Sprintf(p.controller.words(elsewhere), p.key(keymap.Open)), width)
	case p.status.Command != "" && !p.simulated():
		return append(widget.Paragraph(themes.Strong, aim+". "+p.controller.words(inAnotherTerminal), width), widget.Paragraph(themes.Accent, "$ "+p.status.Command, width)...)
	}
	return append(p.particulars(action, width), widget.Paragraph(themes.Strong, aim+": "+p.keys(action), width)...)
}

// particulars is the record that is about to be sent, or where the student's own program is to connect.
func (p *panel) particulars(action *lessons.Action, width int) []themes.Line {
	switch action.Verb {
	case lessons.App:
		return slices.Concat(widget.Paragraph(themes.Plain, fmt.Sprintf(p.controller.words(ownProgram), p.key(keymap.Code)), width),
			widget.Paragraph(themes.Accent, "bootstrap.servers="+p.status.Proxy+" · "+p.controller.words(lessons.Label("topic"))+" "+p.status.Topic, width))
	case lessons.Send:
		return pack(p.recordParts(action.Draft.Key.Text, action.Draft.Value.Text, action.Draft.Headers), width)
	}
	return nil
}
