package compose

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"batchscope/kafka"
	"batchscope/kafka/format/schema"
	"batchscope/kafka/format/serde"
	"batchscope/kafka/partition"
	"batchscope/kafka/producer"
	"batchscope/kafka/text"
	"batchscope/kafka/traffic/event"
	"batchscope/kafka/traffic/ledger"
	"batchscope/keymap"
	"batchscope/state/storage"
	"batchscope/themes"
	"batchscope/views/kit/cells"
	"batchscope/views/kit/feedback"
	"batchscope/views/kit/panels"
	"batchscope/views/kit/widget"
	"batchscope/views/words/report"
)

const (
	labelCells = 12
	noteCells  = 18
)

var labels = [fieldCount]string{"Key", "Value", "Headers", "Time", "Partition"}

func (v *view) Render(width, height int) []themes.Line {
	if generation := v.env.Schemas.Generation(); generation != v.schemas {
		v.schemas = generation
		v.trials.Signal()
	}
	placement, outcome := v.placement(width), v.outcome(width)
	editWidth := min(width, 140) - labelCells - noteCells - 1
	// The value and the headers share what the rest leaves, and keep a few rows whatever a long trace would take.
	const blankLines, leastSpare = 3, 4
	spare := max(leastSpare, height-int(fieldCount)-len(placement)-len(outcome)-blankLines)
	rows := [fieldCount]int{1, 1, 1, 1, 1}
	for _, f := range []field{v.focus, headersField, valueField, keyField} {
		most := spare
		if f != valueField {
			most = min(spare, max(3, spare/3))
		}
		more := max(0, min(most, v.editors[f].Height(editWidth)-rows[f]))
		rows[f], spare = rows[f]+more, spare-more
	}
	lines := []themes.Line{nil}
	for f := range fieldCount {
		lines = append(lines, v.renderField(f, editWidth, rows[f])...)
	}
	lines = slices.Concat(lines, []themes.Line{nil}, placement, []themes.Line{nil})
	if room := height - len(lines); len(outcome) > room && room > 1 {
		outcome = append(outcome[:room-1], themes.Muted.Line("   … "+v.env.Key(keymap.Trace)+" shows the whole trace"))
	}
	return append(lines, outcome...)
}

func (v *view) renderField(f field, width, rows int) []themes.Line {
	d, editor, focused := v.draft(), v.editors[f], f == v.focus
	hint := [fieldCount]string{report.Empty, report.Empty, "none; name = value, one a line", "now", "the partitioner's choice"}[f]
	var note themes.Line
	null := false
	switch f {
	case keyField:
		note, null = sizeNote(d.Key, v.trial.key), d.Key.Null
	case valueField:
		note, null = sizeNote(d.Value, v.trial.value), d.Value.Null
	}
	if null {
		hint = map[field]string{keyField: report.Null, valueField: report.Null + " a tombstone"}[f]
	}
	body := editor.Render(hint, focused && v.typing, width, rows)
	if null && len(editor.Bytes()) > 0 {
		body = []themes.Line{themes.Muted.Line(hint + " · " + v.env.Key(keymap.Null) + " brings the text back")}
	}
	label := themes.Muted.Line("  " + labels[f])
	if focused {
		label = themes.Accent.Line("› " + labels[f])
	}
	lines := widget.Indent(labelCells, body...)
	lines[0] = slices.Concat(widget.Fit(label, labelCells), widget.Fit(body[0], width), widget.FitRight(note, noteCells))
	if last, total := len(lines)-1, editor.Height(width); last > 0 && (total > rows || editor.Held()) {
		more := text.Plural(total, "row")
		if editor.Held() {
			more = "the start only"
		}
		lines[last] = append(widget.Fit(lines[last], labelCells+width), widget.FitRight(themes.Muted.Line(more), noteCells)...)
	}
	return lines
}

func sizeNote(typed storage.Field, result serialized) themes.Line {
	if typed.Schema != (schema.Ref{}) {
		typed.Format = "schema"
	}
	switch format := themes.Muted.Of(string(typed.Format)); {
	case typed.Null:
		return themes.Line{format}
	case result.err != nil:
		return themes.Line{format, themes.Bad.Of(" ✗")}
	case typed.Format == serde.String:
		return themes.Line{format, themes.Plain.Of("  " + text.Size(len(result.bytes)))}
	default:
		return themes.Line{format, themes.Good.Of(" ✓"), themes.Plain.Of(" " + text.Size(len(result.bytes)))}
	}
}

// placement says where the record will go, or why it cannot.
func (v *view) placement(width int) []themes.Line {
	var lines []themes.Line
	switch {
	case v.topic.Err != nil:
		lines = widget.Paragraph(themes.Bad, "✗ "+v.topic.Err.Error(), width)
	case v.topic.At.IsZero():
		lines = []themes.Line{themes.Muted.Line(" → asking for the partitions of " + v.draft().Topic + "…")}
	case v.trial.of != nil && v.trial.key.err == nil:
		lines = v.destination(v.topic.Value, width)
	}
	for _, f := range []field{keyField, valueField} {
		if ref := v.fieldOf(f).Schema; ref != (schema.Ref{}) {
			lines = append(lines, themes.Muted.Line("   "+strings.ToLower(labels[f])+" by schema "+ref.String()))
		}
	}
	if v.trial.err != nil {
		lines = append(lines, widget.Paragraph(themes.Bad, "✗ "+v.trial.err.Error(), width)...)
	} else if v.trial.warning != nil {
		lines = append(lines, feedback.Warning("the value is sent as it is, and is "+v.trial.warning.Error(), width)...)
	}
	return lines
}

func (v *view) destination(topic kafka.Topic, width int) []themes.Line {
	key := v.trial.key.bytes
	config := v.env.Producer.Settings().Producer()
	if err := producer.CheckKey(&config, key, v.trial.asked); err != nil {
		return widget.Paragraph(themes.Bad, "✗ "+err.Error(), width)
	}
	choice := producer.PredictPartition(config, key, v.trial.asked, topic.Count())
	line := themes.Line{themes.Accent.Of(" → "), themes.Plain.Of("one of " + text.Plural(topic.Count(), "partition"))}
	if topic.Count() == 1 {
		line[1].Text = "the only partition"
	}
	if choice.Partition >= 0 {
		if err := topic.CheckPartition(choice.Partition); err != nil {
			return widget.Paragraph(themes.Bad, "✗ "+err.Error(), width)
		}
		line = slices.Concat(line[:1], themes.Line{
			themes.Partition(choice.Partition).Of(fmt.Sprintf("partition %d", choice.Partition)), themes.Plain.Of(fmt.Sprintf(" of %d, leader ", topic.Count())),
		}, cells.Broker(topic.Partitions[choice.Partition].Leader))
	}
	rule := report.Rule(choice)
	if d := v.draft(); d.Templated && !d.Key.Null && strings.Contains(string(d.Key.Text), "{{") {
		rule = "for a key such as " + string(key)
	}
	if v.draft().Templated {
		rule = text.Dots(rule, "templates on")
	}
	lines := []themes.Line{append(line, themes.Muted.Of(" · "+rule))}
	if choice.Rule != event.ByHash {
		return lines
	}
	lines = append(lines, themes.Muted.Line("   "+choice.Arithmetic), hashes(key, topic.Count(), width))
	if dominant, ok := v.hashStats.Dominant(partition.Hash(choice.Hash)); ok {
		lines = append(lines, feedback.Warning(fmt.Sprintf("%d of %d stored keys follow %s (%s), not %s: change the partitioner setting to keep each key in one partition",
			v.hashStats.Agree[dominant], v.hashStats.Keys, dominant, dominant.Clients(), choice.Hash), width)...)
	}
	return lines
}

func hashes(key []byte, count int32, width int) themes.Line {
	line := themes.Line{widget.Space(3)}
	for _, hash := range partition.Hashes {
		chosen := themes.Plain.Of("any")
		if hash.Applies(key) {
			chosen = cells.Partition(hash.Partition(key, count))
		}
		clients := hash.Clients()
		if width < 90 {
			clients, _, _ = strings.Cut(clients, ",")
		}
		line = append(line, themes.Muted.Of(string(hash)+" "), chosen, themes.Muted.Of(" ("+clients+")  "))
	}
	return line
}

// outcome is the send that is under way, or the last one's receipt and trace.
func (v *view) outcome(width int) []themes.Line {
	lang := v.env.Language
	if awaited := v.composer.Awaited; awaited > 0 {
		waiting := "… " + text.Plural(awaited, "record") + " on the way"
		if trouble := v.env.Producer.Status().Trouble; trouble != nil {
			waiting += ", being retried: " + kafka.Brief(trouble)
		} else if linger := v.env.Producer.Settings().Producer().Linger; linger >= time.Second {
			waiting += "; linger.ms holds a batch for " + text.Duration(linger)
		}
		return widget.Paragraph(themes.Accent, waiting, width)
	}
	receipt := v.composer.Receipt
	if err := v.env.Cluster.CheckWritable(); err != nil {
		return feedback.Warning(err.Error(), width)
	}
	if receipt == nil {
		return widget.Paragraph(themes.Muted, v.env.Key(keymap.Send)+" sends the record to "+v.draft().Topic+", and its path appears here.", width)
	}
	lines := panels.Receipt(*receipt, receipt.Topic != v.draft().Topic, width)
	if v.env.Producer.Status().Transaction.State == event.Fenced && v.typing {
		lines = append(lines, themes.Accent.Line("   "+v.env.Key(keymap.Back)+" and then "+v.env.Key(keymap.Recover)+" starts a new producer."))
	}
	if receipt.Trace == nil {
		return lines
	}
	const roomForDetails = 120
	return slices.Concat(lines, panels.Waterfall(lang, receipt.Trace, width >= roomForDetails, width), setupLines(lang, receipt.Trace.Setup, width))
}

// setupLines gives what the producer had to learn first: the last answer of each kind.
func setupLines(lang text.Language, setup []*ledger.Request, width int) []themes.Line {
	var lines []themes.Line
	for i, request := range setup {
		answer := report.Answer(lang, request)
		if request.API == ledger.Connect && request.Broker < 0 && request.Error() == "" {
			answer = "connected to the bootstrap address " + request.Address
		} else if slices.ContainsFunc(setup[i+1:], func(later *ledger.Request) bool { return later.API == request.API && report.Answer(lang, later) != "" }) {
			continue
		}
		if answer != "" {
			lines = append(lines, widget.Cut(cells.Labelled("  setup", 14, themes.Muted.Of(answer)), width-1))
		}
	}
	return lines
}
