package topics

import (
	"context"
	"fmt"
	"slices"
	"sync/atomic"
	"time"

	"batchscope/kafka"
	"batchscope/kafka/admin/groups"
	"batchscope/kafka/text"
	"batchscope/kafka/traffic/ledger"
	"batchscope/themes"
	"batchscope/views"
	"batchscope/views/kit/cells"
	"batchscope/views/kit/widget"
	"batchscope/views/words/report"
)

// detail shows the selected topic: who writes it, who reads it, and its rate.
type detail struct {
	env *views.Env
	// asked is the topic to poll. It is nil while there is no room to show one.
	asked   atomic.Pointer[kafka.Topic]
	poller  *kafka.Poller[neighbours]
	polled  neighbours
	writers writerRates
}

// neighbours is one poll of a topic's producers and groups.
type neighbours struct {
	topic                  string
	producers              map[int32][]kafka.ActiveProducer
	groups                 groups.Listing
	producersErr, groupErr error
	took                   time.Duration
}

func (d *detail) start(ctx context.Context) views.Effect {
	var observer *groups.Observer
	observed := ""
	// Finding a topic's groups asks about every group, so a cluster with many is asked less often.
	pace := func(n neighbours) time.Duration { return max(2*time.Second, 20*n.took) }
	d.poller = kafka.PollPaced(ctx, pace, func(ctx context.Context) (n neighbours, _ error) {
		topic, began := d.asked.Load(), time.Now()
		if topic == nil {
			return n, nil
		}
		if topic.Name != observed {
			observer, observed = groups.NewObserver(d.env.Cluster, groups.Scope{Topic: topic.Name, WholeGroups: true}), topic.Name
		}
		n.groups, n.groupErr = d.env.Polls.Groups(ctx, observer)
		n.producers, n.producersErr = d.env.Cluster.TopicProducers(ctx, *topic)
		n.topic, n.took = topic.Name, time.Since(began)
		return n, nil
	})
	return views.Subscribe(ctx, d.poller.Feed, func(reading kafka.Reading[neighbours]) {
		n := reading.Value
		if n.topic != d.polled.topic || n.producersErr != nil {
			d.writers = writerRates{}
		}
		if n.producersErr == nil {
			d.writers.observe(reading.At, n.producers)
		}
		d.polled = n
	})
}

func (d *detail) render(topic kafka.Topic, width, height int) []themes.Line {
	if before := d.asked.Swap(&topic); before == nil || before.Name != topic.Name {
		d.poller.Refresh()
	}
	var writers, readers []themes.Line
	if d.polled.topic == topic.Name {
		writers, readers = d.writerLines(topic.Name), d.readerLines()
	} else {
		writers, readers = []themes.Line{themes.Muted.Line("asking…")}, []themes.Line{themes.Muted.Line("asking…")}
	}
	facts := "writers with no producer id are not seen"
	if d.env.Sandbox {
		facts = ""
	}
	lines := []themes.Line{cells.Section(cells.Heading(topic.Name, "who writes and reads it", facts), width)}
	rows := min(max(len(writers), len(readers)), max(2, height-len(lines)-cells.LeastChartRows-1))
	lines = append(lines, diagram(atMost(writers, rows), themes.Strong.Line(topic.Name), atMost(readers, rows), width)...)
	if room := height - len(lines) - 1; room >= cells.LeastChartRows {
		lines = slices.Concat(lines, []themes.Line{nil}, cells.Chart("offsets a second", d.env.History().RateSeries(topic.Name), width, room))
	}
	return lines
}

// writerLines name the clients that a tap has seen, and give the rest by producer id.
func (d *detail) writerLines(topic string) (lines []themes.Line) {
	snapshot, polled := d.env.Source.Snapshot(), d.writers.list()
	for _, c := range snapshot.Clients {
		if !c.Writes(topic) {
			continue
		}
		polled = slices.DeleteFunc(polled, func(w writer) bool {
			return slices.ContainsFunc(c.Batches, func(b *ledger.Batch) bool { return b.ProducerID == w.ID })
		})
		lines = append(lines, themes.Line{themes.Plain.Of(d.env.Name(c.Client)), themes.Muted.Of("  " + text.Rate(c.RecordRate(topic, snapshot.At)) + "/s")})
	}
	for _, w := range polled {
		pace := text.Rate(w.Rate.PerSecond) + "/s"
		if w.Rate.PerSecond == 0 {
			pace = "last " + text.Duration(max(0, time.Since(w.LastWrite)).Round(time.Second)) + " ago"
		}
		lines = append(lines, themes.Line{themes.Plain.Of(fmt.Sprint("producer id ", w.ID)), themes.Muted.Of("  " + pace)})
	}
	if err := d.polled.producersErr; err != nil {
		return append(lines, themes.Warn.Line("not known: "+kafka.Brief(err)))
	}
	if len(lines) == 0 {
		return []themes.Line{themes.Muted.Line("no writer seen")}
	}
	return lines
}

func (d *detail) readerLines() (lines []themes.Line) {
	for _, g := range d.polled.groups.Groups {
		name := g.Name
		if g.Protocol == groups.Share || g.Protocol == groups.Streams {
			name += " (" + g.Protocol + ")"
		}
		g.Partitions = slices.DeleteFunc(slices.Clone(g.Partitions), func(l groups.Lag) bool {
			return l.Topic != d.polled.topic
		})
		lag := themes.Muted.Of("  lag " + report.GroupTotal(g, g.Lag()) + " ")
		verdict := d.env.History().Group(g.Name).JudgeTopic(d.polled.topic)
		lines = append(lines, themes.Line{themes.Plain.Of(name), lag, cells.Status(verdict.Status)})
	}
	switch {
	case d.polled.groupErr != nil:
		return append(lines, themes.Warn.Line("not known: "+kafka.Brief(d.polled.groupErr)))
	case d.polled.groups.Incomplete != nil:
		return append(lines, themes.Warn.Line("some may be missing: "+kafka.Brief(d.polled.groups.Incomplete)))
	case len(lines) == 0:
		return []themes.Line{themes.Muted.Line("no group")}
	}
	return lines
}

func atMost(lines []themes.Line, rows int) []themes.Line {
	if len(lines) <= rows {
		return lines
	}
	return append(lines[:rows-1], themes.Muted.Line("and "+text.Count(len(lines)-rows+1)+" more"))
}

// diagram joins the writers to the topic, and the topic to its readers.
func diagram(writers []themes.Line, topic themes.Line, readers []themes.Line, width int) []themes.Line {
	topic = widget.Cut(topic, width/4)
	left := 0
	for _, writer := range writers {
		left = min(width/3, max(left, widget.Width(writer)))
	}
	lines := make([]themes.Line, max(len(writers), len(readers)))
	for i := range lines {
		in, middle, out := themes.Line{widget.Space(left + 4)}, themes.Line{widget.Space(widget.Width(topic) + 5)}, themes.Line(nil)
		if i < len(writers) {
			in = append(widget.FitRight(writers[i], left), themes.Faint.Of(" ──"+widget.Join(i > 0, i < len(writers)-1, true, i == 0)))
		}
		if i == 0 {
			middle = slices.Concat(themes.Faint.Line("─▶ "), topic, themes.Faint.Line(" ─"))
		}
		if i < len(readers) {
			out = append(themes.Faint.Line(widget.Join(i > 0, i < len(readers)-1, i == 0, true)+"─▶ "), readers[i]...)
		}
		lines[i] = slices.Concat(themes.Line{widget.Space(1)}, in, middle, out)
	}
	return lines
}
