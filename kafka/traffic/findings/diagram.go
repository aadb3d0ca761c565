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
			title := "The first " + e.API + " request that failed with " + e.Error + at(e.First.Sent)
			diagrams = append(diagrams, Diagram{title, []Message{
				{Broker: e.First.Broker, Text: e.API},
				{Broker: e.First.Broker, Reply: true, Text: e.Error + injected(e.First)},
			}})
		}
	case RebalanceLoop:
		diagrams = append(diagrams, drawRejoins(u.Membership.Latest))
	case OpenTransaction:
		for _, id := range openTransactions(subject{c, snapshot, text.English}) {
			first := u.Transactions[id].First
			const neverEnded = "the transaction is not committed or aborted"
			diagrams = append(diagrams, Diagram{"Transaction " + id + at(first.Sent), []Message{
				{Broker: first.Broker, Text: "Produce to " + partitionName(text.English, first.TopicPartition)},
				{Broker: first.Broker, Reply: true, Text: ack(first), Note: neverEnded},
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

func ack(try ledger.Try) string { return "ack, " + offsets(text.English, try.Offset, 1) }

func drawIncident(i ledger.Incident) Diagram {
	records := text.Plural(i.Records, "record")
	partition := partitionName(text.English, i.First.TopicPartition)
	problem := setback(text.English, i.First)
	first := Message{Broker: i.First.Broker, Text: "Produce " + records + " to " + partition}
	answer := Message{Broker: i.First.Broker, Reply: true, Lost: !i.First.Answered, Text: problem}
	if i.First.Offset >= 0 {
		first.Note = "stored at " + offsets(text.English, i.First.Offset, i.Records)
	}
	happened := string(i.Kind)
	if i.Retry.Sent == 0 {
		happened = "lost"
	}
	d := Diagram{fmt.Sprintf("%s %s in %s%s", records, happened, partition, at(i.First.Sent)), []Message{first, answer}}
	discarded := i.First.Fault.Kind == event.Hold && i.First.Withheld
	if i.Kind == ledger.Dropped || i.First.Fault.Kind == event.DropRequest || discarded {
		first.Lost = true
		first.Note = problem
		d.Messages = []Message{first}
	}
	switch {
	case i.Kind == ledger.Truncated && i.First.Answered:
		d.Messages[1].Text = ack(i.First)
		fallthrough
	case i.Kind == ledger.Truncated:
		d.Messages[1].Note = "the new leader's log ends at offset " + text.Count(i.Cut.Offset)
	case i.Kind == ledger.NeverStored && len(d.Messages) > 1:
		d.Messages[1].Text = lastSetback(i.First)
		d.Messages[1].Note = "not stored by any retry"
	case i.Retry.Sent != 0:
		d.Messages = append(d.Messages, drawRetry(i)...)
	}
	return d
}

// drawRetry has the messages that follow the first try of duplicated or reordered records.
func drawRetry(i ledger.Incident) (messages []Message) {
	stored := "stored again at "
	if i.Kind == ledger.Reordered {
		stored = "stored at "
		messages = append(messages, Message{
			Broker: i.Later.Broker,
			Text:   "Produce later records",
			Note:   "stored from " + offsets(text.English, i.Later.Offset, 1),
		})
	}
	retry := Message{
		Broker: i.Retry.Broker,
		Text:   "Produce again, " + text.Duration(i.Retry.Sent.Sub(i.First.Sent)) + " after the first attempt",
		Note:   stored + offsets(text.English, i.Retry.Offset, i.Records),
	}
	answer := Message{Broker: i.Retry.Broker, Reply: true, Text: ack(i.Retry)}
	if !i.Retry.Answered {
		answer.Lost = true
		answer.Text = setback(text.English, i.Retry)
	}
	return append(messages, retry, answer)
}

func drawRejoins(rejoins []ledger.Rejoin) Diagram {
	d := Diagram{Title: "The last times that the consumer rejoined the group " + rejoins[0].Group + at(rejoins[0].At)}
	for _, r := range rejoins {
		out := Message{Broker: r.Broker, Text: text.Dots("leave", r.Reason)}
		if r.Evicted != "" {
			out = Message{Broker: r.Broker, Reply: true, Text: r.Evicted}
		}
		if r.TimedOut {
			out = Message{Broker: r.Broker, Reply: true, Lost: true, Text: "no reply to a heartbeat"}
		}
		join := Message{Broker: r.Broker, Text: "join, after " + text.Duration(r.At.Sub(rejoins[0].At))}
		d.Messages = append(d.Messages, out, join)
	}
	return d
}
