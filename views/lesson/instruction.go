package lesson

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"batchscope/demo/lessons"
	"batchscope/keymap"
	"batchscope/themes"
	"batchscope/views/kit/widget"
)

var faultKeys = map[string]keymap.Action{
	"lose-ack": keymap.LoseAck, "drop-request": keymap.DropRequest, "delay=2s": keymap.DelayReply, "error=NOT_ENOUGH_REPLICAS": keymap.AnswerError,
}

var verbKeys = map[lessons.Verb]keymap.Action{
	lessons.Send: keymap.Send, lessons.Traffic: keymap.Traffic, lessons.Quiet: keymap.Traffic, lessons.Commit: keymap.Commit, lessons.Abort: keymap.Abort,
	lessons.Fence: keymap.Fence, lessons.Join: keymap.Add, lessons.Crash: keymap.Crash,
}

func (p *panel) key(action keymap.Action) string { return "[" + p.controller.env.Key(action) + "]" }

// keys writes each key as [key], and each text to type as «text». They come from the keymap, so a rebinding shows.
func (p *panel) keys(action *lessons.Action) []string {
	press := func(key keymap.Action) string { return p.controller.words(press) + " " + p.key(key) }
	write := func(typed string) string { return p.controller.words(write) + " «" + typed + "»" }
	switch action.Verb {
	case lessons.Set:
		_, value := action.Setting()
		return []string{press(keymap.Open), write(value), press(keymap.Open)}
	case lessons.Type:
		keys := []string{press(keymap.Next), write(string(action.Draft.Value.Text)), press(keymap.Send)}
		if key := action.Draft.Key.Text; len(key) > 0 {
			keys = slices.Insert(keys, 0, write(string(key)))
		}
		return keys
	case lessons.Burst:
		amount := fmt.Sprint(action.Count)
		if action.Rate > 0 {
			amount += fmt.Sprintf(" %g/s", action.Rate)
		}
		return []string{press(keymap.SendMany), write(amount), press(keymap.Open)}
	case lessons.Grow:
		return []string{press(keymap.Add), write(action.Argument), press(keymap.Open), press(keymap.Yes)}
	case lessons.Fault:
		return []string{press(cmp.Or(faultKeys[action.Argument], keymap.Assist))}
	}
	return []string{press(cmp.Or(verbKeys[action.Verb], keymap.Assist))}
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
	argument := action.Argument
	if words := strings.Fields(p.status.Command); len(words) > 2 {
		argument = words[2]
	}
	aim := fmt.Sprintf("▶ %d/%d %s", number, total, strings.ReplaceAll(p.controller.words(aims[action.Verb]), "%s", argument))
	if p.strayed() {
		return widget.Paragraph(themes.Strong, aim+". "+fmt.Sprintf(p.controller.words(elsewhere), p.key(keymap.Open)), width)
	}
	if p.status.Command == "" || p.Badge() != "" {
		return widget.Paragraph(themes.Strong, aim+": "+strings.Join(p.keys(action), ", "), width)
	}
	return append(widget.Paragraph(themes.Strong, aim+". "+p.controller.words(inAnotherTerminal), width), widget.Paragraph(themes.Accent, "$ "+p.status.Command, width)...)
}
