package parts

import (
	"context"
	"fmt"
	"slices"

	"batchscope/kafka"
	"batchscope/kafka/produce"
	"batchscope/keymap"
	"batchscope/themes"
	"batchscope/ui/report"
	"batchscope/ui/text"
	"batchscope/ui/widget"
	"batchscope/views"
)

// ProducerPanel is the producer's settings and figures, in three lines.
func ProducerPanel(s produce.Snapshot, width int) []themes.Line {
	const label = 11
	config, m := s.Config, s.Metrics
	idempotence := "not idempotent"
	if config.Idempotent {
		idempotence = "idempotent"
	}
	if config.TransactionalID != "" {
		idempotence = "transactional"
	}
	if s.Identity.Granted && config.Idempotent && width >= 100 {
		idempotence += fmt.Sprintf(" (id %d)", s.Identity.ID)
	}
	codec := config.Compression
	if codec == "none" {
		codec = "no codec"
	}
	setup := text.Dots("acks "+config.Acks, idempotence, "linger "+text.Count(config.Linger.Milliseconds())+" ms", "batch "+text.Size(config.BatchSize), codec)
	p50, p99, fill, ratio := "–", "–", "–", "–"
	if m.Sampled {
		p50, p99, fill, ratio = text.Duration(m.P50), text.Duration(m.P99), text.Percent(m.Fill), fmt.Sprintf("%.1f×", m.Ratio)
	}
	speed := slices.Concat(
		figure("", text.Rate(m.RecordRate)+" rec/s", false), figure("", text.Size(int64(m.ByteRate))+"/s", false),
		figure("p50 ", p50, false), figure("p99 ", p99, false), figure("fill ", fill, false))
	counts := slices.Concat(
		figure("ratio ", ratio, false), figure("buffer ", text.Size(s.BufferedBytes), false), counter("retries ", m.Retries), counter("errors ", m.Errors),
		counter("aborts ", m.Aborts), counter("fenced ", m.Fencing))
	spark := widget.Sparkline(themes.Accent, m.History, label-3)
	if wide := width - label - widget.Width(speed) - 2; wide > len(m.History) {
		speed, spark = append(speed, widget.Sparkline(themes.Accent, m.History, len(m.History))...), nil
	}
	return []themes.Line{
		slices.Concat(widget.Fit(themes.Strong.Line(" producer"), label), themes.Plain.Line(setup)),
		slices.Concat(widget.Fit(append(themes.Line{widget.Space(1)}, spark...), label), speed),
		slices.Concat(themes.Line{widget.Space(label)}, counts),
	}
}

func figure(name, value string, alarming bool) themes.Line {
	role := themes.Plain
	if alarming {
		role = themes.Warn
	}
	return themes.Line{themes.Muted.Of(name), role.Of(value), widget.Space(2)}
}

func counter(name string, n int64) themes.Line { return figure(name, text.Count(n), n > 0) }

// SampleWarning goes with the question before sample records are written.
const SampleWarning = "They are made-up courier positions, and the topic's consumers will read them."

var trafficRates = []float64{1, 2, 5, 10, 20, 50, 100, 200, 500, 1000, 2000, 5000, 10_000, 20_000, 50_000, 100_000}

// TrafficBindings offers sample traffic to a topic, and its rate.
func TrafficBindings(env *views.Env, topic string) []views.Binding {
	toggle := views.Bind(keymap.Traffic, func() views.Effect {
		question := fmt.Sprintf("Send sample records to %s, %s a second, until stopped?", topic, text.Count(int64(env.Session.Rate)))
		return env.Confirmed(topic, question, SampleWarning, func() views.Effect {
			return StartTraffic(env, produce.SampleDraft(topic), 0, env.Session.Rate)
		})
	}).Unless(topic == "", "choose a topic first")
	if env.Outbox.Traffic() != nil {
		toggle = StopTraffic(env)
	}
	return []views.Binding{
		toggle,
		views.Bind(keymap.Faster, func() views.Effect { return stepRate(env, 1) }).Means("faster", "Raise the traffic's rate"),
		views.Bind(keymap.Slower, func() views.Effect { return stepRate(env, -1) }).Means("slower", "Lower the traffic's rate").Quietly(),
	}
}

// StopTraffic offers to stop the traffic that runs.
func StopTraffic(env *views.Env) views.Binding {
	return views.Do(keymap.Traffic, env.Outbox.StopTraffic).As("stop")
}

func stepRate(env *views.Env, by int) views.Effect {
	traffic, rate := env.Outbox.Traffic(), env.Session.Rate
	if traffic != nil {
		if rate = traffic.Rate(); rate == 0 {
			rate = trafficRates[len(trafficRates)-1]
		}
	}
	at, exact := slices.BinarySearch(trafficRates, rate)
	if exact || by < 0 {
		at += by
	}
	env.Session.Rate = trafficRates[max(0, min(at, len(trafficRates)-1))]
	if traffic == nil {
		return views.Notice{Text: fmt.Sprintf("Traffic will run at %s records a second. Press %s to start it.", text.Count(int64(env.Session.Rate)), env.Key(keymap.Traffic))}
	}
	traffic.SetRate(env.Session.Rate)
	return nil
}

// StartTraffic sends a draft many times, and reports when that is over, whatever is on screen by then.
func StartTraffic(env *views.Env, draft produce.Draft, count int64, rate float64) views.Effect {
	source, err := produce.NewSource(draft, 0)
	if err != nil {
		return views.Fail(err)
	}
	traffic := env.Outbox.StartTraffic(draft.Topic, source, count, rate)
	return views.Await(env.Life, func() produce.Tally {
		<-traffic.Done()
		return traffic.Tally()
	}, func(tally produce.Tally) views.Effect { return TallyNotice("Traffic to "+draft.Topic+" ended", tally) })
}

// TallyNotice reports on many records.
func TallyNotice(what string, tally produce.Tally) views.Effect {
	if tally.FirstErr != nil {
		return views.Notice{Level: views.Failure, Text: fmt.Sprintf("%s. %s. The first error: %v", what, report.Tally(tally), tally.FirstErr)}
	}
	return views.Notice{Level: views.Success, Text: what + ". " + report.Tally(tally)}
}

// Waterfall draws a trace's stages on one time line, with their details if asked.
func Waterfall(trace *produce.Trace, detailed bool, width int) []themes.Line {
	const nameCells, timeCells = 14, 9
	barCells := max(8, min(40, width/8))
	indent := nameCells + barCells + timeCells + 2
	stages := report.Stages(trace)
	last := stages[len(stages)-1]
	total := float64(max(1, last.At+last.Took))
	var lines []themes.Line
	for _, stage := range stages {
		bar, summary := themes.Accent, themes.Plain
		if stage.Trouble {
			bar, summary = themes.Warn, themes.Warn
		}
		lines = append(lines, slices.Concat(
			Labelled("  "+stage.Name, nameCells), widget.Stretch(bar, float64(stage.At)/total, float64(stage.At+stage.Took)/total, barCells),
			widget.FitRight(themes.Plain.Line(stage.Time()), timeCells), themes.Line{widget.Space(2), summary.Of(stage.Summary)}))
		if !detailed {
			continue
		}
		if width-indent < 70 {
			indent = 5
		}
		for _, detail := range stage.Details {
			lines = append(lines, widget.Indent(indent, widget.Wrap(themes.Muted, detail, width-indent-1)...)...)
		}
	}
	return lines
}

// OpenStored offers the stored batch that holds an offset, which is -1 if it is not known.
func OpenStored(tp kafka.TopicPartition, offset int64) views.Binding {
	return views.Bind(keymap.StoredBatch, func() views.Effect {
		return views.Open{View: views.Batch, At: &tp, Offset: &offset}
	}).Unless(offset < 0, "no offset is known for this send")
}

// Receipt shows what is known of a send.
func Receipt(receipt produce.Receipt, withTopic bool, width int) []themes.Line {
	role, words := themes.Good, "✓ "
	switch receipt.Outcome {
	case produce.Pending, produce.Unacknowledged:
		role, words = themes.Plain, "→ "
	case produce.Unknown:
		role, words = themes.Warn, "? "
	case produce.Failed:
		role, words = themes.Bad, "✗ "
	}
	if withTopic {
		words += receipt.Topic + " · "
	}
	return widget.Paragraph(role, words+report.Receipt(receipt), width)
}

// WatchProducer hands over the producer's state ten times a second, and twice a second once it has stood still.
func WatchProducer(ctx context.Context, env *views.Env, take func(produce.Snapshot)) views.Effect {
	take(env.Producer.Snapshot())
	return views.Subscribe(ctx, env.Producer.Watch(ctx), func(reading kafka.Reading[produce.Snapshot]) { take(reading.Value) })
}
