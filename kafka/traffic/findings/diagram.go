package findings

import (
	"fmt"

	"batchscope/kafka/text"
	"batchscope/kafka/traffic/event"
	"batchscope/kafka/traffic/ledger"
)

// Diagram is an incident as the messages between a client and its brokers.
type Diagram struct {
	Title    string
	Messages []Message
}

// Message is a request or a reply. A Lost one did not arrive.
type Message struct {
	Broker      int32
	Reply, Lost bool
	Text        string
	// Note is what came of it at the broker, or "".
	Note string
}

// Diagrams draws the incidents behind a finding. omitted counts the records of those that were not kept.
func Diagrams(snapshot ledger.Snapshot, c *ledger.Client, id ID) (diagrams []Diagram, omitted int64) {
	u := &c.Usage
	const mostDrawn = 50
	tally, _ := tallyOf(id, c)
	episodes, omitted := tally.Episodes(mostDrawn)
	for _, incident := range episodes {
		diagrams = append(diagrams, drawIncident(incident))
	}
	switch id {
	case Errors:
		for _, e := range notableErrors(subject{Client: c, all: snapshot}) {
			diagrams = append(diagrams, Diagram{"The first " + e.Error + " in " + e.API + at(e.First.Sent), []Message{
				{Broker: e.First.Broker, Text: e.API}, {Broker: e.First.Broker, Reply: true, Text: e.Error + injected(e.First)},
			}})
		}
	case RebalanceLoop:
		diagrams = append(diagrams, drawRejoins(u.Membership.Latest))
	case OpenTransaction:
		for _, id := range openTransactions(subject{c, snapshot, text.English}) {
			first := u.Transactions[id].First
			diagrams = append(diagrams, Diagram{"Transaction " + id + at(first.Sent), []Message{
				{Broker: first.Broker, Text: "Produce " + first.String()},
				{Broker: first.Broker, Reply: true, Text: "ack, " + offsets(text.English, first.Offset, 1), Note: "no EndTxn follows"},
			}})
		}
	}
	return diagrams, omitted
}

func at(t event.Time) string { return ", at " + text.Moment(t.Local().UnixMilli()) }

func injected(try ledger.Try) string {
	if try.Fault.Idle() {
		return ""
	}
	return " (injected)"
}

func drawIncident(i ledger.Incident) Diagram {
	what := text.Plural(i.Records, "record")
	first := Message{Broker: i.First.Broker, Text: fmt.Sprintf("Produce %s, %s", i.First.TopicPartition, what)}
	answer := Message{Broker: i.First.Broker, Reply: true, Lost: !i.First.Answered, Text: setback(text.English, i.First)}
	if i.First.Offset >= 0 {
		first.Note = "stored at " + offsets(text.English, i.First.Offset, i.Records)
	}
	happened := string(i.Kind)
	if i.Retry.Sent == 0 {
		happened = "lost"
	}
	d := Diagram{fmt.Sprintf("%s %s in %s%s", what, happened, i.First.TopicPartition, at(i.First.Sent)), []Message{first, answer}}
	if i.Kind == ledger.Dropped || i.First.Fault.Kind == event.DropRequest {
		first.Lost, first.Note = true, setback(text.English, i.First)
		d.Messages = []Message{first}
	}
	switch {
	case i.Kind == ledger.Truncated && i.First.Answered:
		d.Messages[1].Text = "ack, " + offsets(text.English, i.First.Offset, 1)
		fallthrough
	case i.Kind == ledger.Truncated:
		d.Messages[1].Note = "the next leader has the log up to offset " + text.Count(i.Cut.Offset)
		return d
	case i.Kind == ledger.NeverStored && len(d.Messages) > 1:
		d.Messages[1].Text, d.Messages[1].Note = lastSetback(i.First), "no retry stores them"
		return d
	case i.Retry.Sent == 0:
		return d
	}
	stored := "stored again at "
	if i.Kind == ledger.Reordered {
		stored = "stored at "
		d.Messages = append(d.Messages, Message{Broker: i.Later.Broker, Text: "Produce, later records", Note: "stored from " + offsets(text.English, i.Later.Offset, 1)})
	}
	d.Messages = append(d.Messages, Message{
		Broker: i.Retry.Broker, Text: "Produce, the retry, " + text.Duration(i.Retry.Sent.Sub(i.First.Sent)) + " after the first try", Note: stored + offsets(text.English, i.Retry.Offset, i.Records),
	})
	last := Message{Broker: i.Retry.Broker, Reply: true, Text: "ack, " + offsets(text.English, i.Retry.Offset, 1)}
	if !i.Retry.Answered {
		last.Lost, last.Text = true, setback(text.English, i.Retry)
	}
	d.Messages = append(d.Messages, last)
	return d
}

func drawRejoins(rejoins []ledger.Rejoin) Diagram {
	d := Diagram{Title: "Its last returns to the group " + rejoins[0].Group + at(rejoins[0].At)}
	for _, r := range rejoins {
		out := Message{Broker: r.Broker, Text: text.Dots("leave", r.Reason)}
		if r.Evicted != "" {
			out = Message{Broker: r.Broker, Reply: true, Text: r.Evicted}
		}
		if r.TimedOut {
			out = Message{Broker: r.Broker, Reply: true, Lost: true, Text: "no reply to a heartbeat"}
		}
		d.Messages = append(d.Messages, out, Message{Broker: r.Broker, Text: "join, after " + text.Duration(r.At.Sub(rejoins[0].At))})
	}
	return d
}
