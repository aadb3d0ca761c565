package ledger

import (
	"slices"

	"batchscope/kafka/traffic/event"
)

// mostIncidents is how many of each kind a client keeps. Later ones are only counted.
const mostIncidents = 50

// Incidents is what has gone wrong with a client's records.
type Incidents struct {
	Duplicated, Reordered, Lost Tally
	// These add up those of the replies.
	Unsettled, Ambiguous, Unstored, Unacked int64
	// Stalled is when the records in Unstored and Unacked began to wait for a retry, or when one of them last got it.
	Stalled event.Time
	// Setback is the latest try that added to those records.
	Setback event.Try
	// Faulted means that a fault other than a delay was injected into one of its Produce requests.
	Faulted bool
	// Unconfirmed counts the connections that ended with acks=0 requests in doubt. FirstUnconfirmed is the first one.
	Unconfirmed      int64
	FirstUnconfirmed event.Unconfirmed
	// InDoubt means that records which were taken for retries have turned out to look like later ones.
	InDoubt bool
}

// Tally is the incidents of one kind.
type Tally struct {
	Records int64
	First   []event.Incident
}

// Beyond counts the records that are not in so many of the first incidents.
func (t Tally) Beyond(incidents int) int64 {
	records := t.Records
	for _, incident := range t.First[:min(incidents, len(t.First))] {
		records -= int64(incident.Records)
	}
	return records
}

// continues reports whether next is the same failure's following records. With many requests in flight, one failure comes in many parts.
func continues(before, next event.Incident) bool {
	follows := func(a, b event.Try) bool {
		return a.TopicPartition == b.TopicPartition && (a.Offset < 0 && b.Offset < 0 || a.Offset+int64(before.Records) == b.Offset)
	}
	return before.Kind != event.Lost && follows(before.First, next.First) && follows(before.Retry, next.Retry) && next.First.Sent <= before.Retry.Sent
}

func (i *Incidents) add(incident event.Incident) {
	tally := map[event.IncidentKind]*Tally{event.Duplicated: &i.Duplicated, event.Reordered: &i.Reordered, event.Lost: &i.Lost}[incident.Kind]
	if tally == nil {
		return
	}
	tally.Records += int64(incident.Records)
	if at := slices.IndexFunc(tally.First, func(before event.Incident) bool { return continues(before, incident) }); at >= 0 {
		tally.First = slices.Clone(tally.First)
		tally.First[at].Records += incident.Records
	} else if len(tally.First) < mostIncidents {
		tally.First = append(slices.Clip(tally.First), incident)
	}
}

// Undelivered counts the records whose last try failed, and that have not been sent again.
func (i *Incidents) Undelivered() int64 { return i.Unstored + i.Unacked }

func (i *Incidents) countUnconfirmed(unconfirmed event.Unconfirmed) {
	if i.Unconfirmed == 0 {
		i.FirstUnconfirmed = unconfirmed
	}
	i.Unconfirmed++
}

func (i *Incidents) take(request *Request) {
	reply := request.Reply
	i.Unsettled, i.Ambiguous = i.Unsettled+int64(reply.Unsettled), i.Ambiguous+int64(reply.Ambiguous)
	i.Faulted = i.Faulted || request.Produce != nil && request.Fault.Kind != ""
	change := reply.Unstored + reply.Unacked
	if change < 0 || change > 0 && i.Undelivered() == 0 {
		i.Stalled = request.Ended
	}
	if change > 0 {
		i.Setback = event.Try{
			Broker: request.Broker, Sent: request.Sent, Offset: -1,
			Error: request.Error(), Answered: reply.Lost == "", Fault: request.Fault, Withheld: request.Withheld,
		}
	}
	i.Unstored, i.Unacked = i.Unstored+int64(reply.Unstored), i.Unacked+int64(reply.Unacked)
	for _, incident := range reply.Incidents {
		i.add(incident)
	}
}

func (b *Batch) try(a *Attempt) event.Try {
	return event.Try{TopicPartition: b.TopicPartition, Broker: a.Broker, Sent: a.Sent, Offset: a.Offset, Error: a.Error, Answered: a.Answered, Fault: a.Fault}
}

// noteIncidents looks at an attempt that has just ended. Where the records were not compared, it goes by whole batches.
func (c *client) noteIncidents(p *partition, b *Batch, attempt *Attempt) {
	incidents := &c.Usage.Incidents
	// A write that fails in the client itself is retried. One that fails in the proxy is not.
	if attempt.NoReply() && (attempt.Withheld || attempt.Produce.Matched && attempt.Error != "") {
		lost := b.try(attempt)
		lost.Withheld = true
		incidents.add(event.Incident{Kind: event.Lost, Records: b.Records, First: lost})
	}
	if attempt.Produce.Matched || attempt.Offset < 0 {
		return
	}
	copies := slices.DeleteFunc(slices.Clone(b.Attempts), func(a Attempt) bool { return a.Offset < 0 || a.RequestNumber == attempt.RequestNumber })
	later := p.newestStored
	switch {
	case slices.ContainsFunc(copies, func(a Attempt) bool { return a.Offset == attempt.Offset }):
	case len(copies) > 0:
		incidents.add(event.Incident{Kind: event.Duplicated, Records: b.Records, First: b.try(&copies[0]), Retry: b.try(attempt)})
	case b.Unsettled() > 0:
		if b.ProducerID < 0 {
			incidents.Unsettled += int64(b.Records * b.Unsettled())
		}
	case later == nil || later.Number < b.Number:
		p.newestStored = b
	case len(b.Attempts) > 1 && later.Copies()[0] < attempt.Offset:
		overtook := later.try(&later.Attempts[0])
		overtook.Offset = later.Copies()[0]
		incidents.add(event.Incident{Kind: event.Reordered, Records: b.Records, First: b.try(&b.Attempts[0]), Retry: b.try(attempt), Later: overtook})
	}
}

// Refusals is how often the proxy has refused something for one reason.
type Refusals struct {
	event.Refusal
	// Client and At are of the last time. The client has no id if it never made a request.
	Client event.Client
	At     event.Time
	Count  int64
}

func (s *State) refused(e *event.Event) {
	const mostReasons = 16
	next := Refusals{*e.Refusal, e.Client, e.At, 1}
	others := slices.DeleteFunc(slices.Clone(s.refusals), func(r Refusals) bool {
		if r.Problem == next.Problem {
			next.Count += r.Count
		}
		return r.Problem == next.Problem
	})
	s.refusals = keepLast(others, mostReasons, next)
}
