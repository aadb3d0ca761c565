package redrive

import (
	"maps"
	"slices"
	"strings"
	"time"

	"batchscope/kafka/producer"
	"batchscope/kafka/traffic/event"
	"batchscope/views"
	"batchscope/views/actions/sending"
)

// freshFor is how long the result of a check is trusted. Someone else may be resending the same records.
const freshFor = 10 * time.Second

// confirmation is the user's yes to some of the entries.
type confirmation struct {
	indexes []int
	at      time.Time
}

// due lists the entries that a confirmation would send.
func (v *view) due() (indexes []int) {
	for i := range v.entries {
		if status := v.entries[i].status; status == ready || status == failed {
			indexes = append(indexes, i)
		}
	}
	return indexes
}

// confirm sends the records as soon as a fresh check has ended.
func (v *view) confirm() views.Effect {
	if v.waiting != nil {
		return nil
	}
	v.waiting = &confirmation{v.due(), time.Now()}
	switch {
	case !v.findings.Done:
		return nil
	case time.Since(v.checkedAt) > freshFor:
		return v.startCheck()
	}
	return v.resume()
}

// resume carries out the confirmation that waits, unless the check has found something that the user has not seen.
func (v *view) resume() views.Effect {
	lang, confirmed := v.env.Language, v.waiting
	v.waiting = nil
	switch {
	case confirmed == nil:
		return nil
	case !slices.Equal(confirmed.indexes, v.due()):
		return views.Notice{
			Level: views.Failure,
			Text:  lang.T("Nothing was sent, because the check has changed the list."),
		}
	case v.checkedAll() && time.Since(confirmed.at) < freshFor+checkLimit:
		return v.send()
	}
	question := views.Confirm{Question: lang.T("The check has ended. Send the records now?"), Yes: v.send}
	if !v.checkedAll() {
		question.Question = lang.T("Send them although the check did not finish?")
		question.Detail = lang.T("If they were resent before, consumers will process them twice.")
	}
	return question
}

func (v *view) send() views.Effect {
	byTopic := map[string][]*producer.Message{}
	for _, i := range v.due() {
		e := &v.entries[i]
		e.inFlight = true
		byTopic[e.Topic] = append(byTopic[e.Topic], &producer.Message{
			Topic: e.Topic, Key: e.Source.Key, Value: e.Value, Headers: e.Headers, Number: int64(i),
		})
	}
	if len(byTopic) == 0 {
		return nil
	}
	v.update()
	topics := slices.Sorted(maps.Keys(byTopic))
	var waits []func() []producer.Receipt
	for _, topic := range topics {
		waits = append(waits, v.env.SendQueue.Send(byTopic[topic]...))
	}
	collect := func() (receipts []producer.Receipt) {
		for _, wait := range waits {
			receipts = append(receipts, wait()...)
		}
		return receipts
	}
	return views.Await(v.env.Life, collect, func(receipts []producer.Receipt) views.Effect {
		return sending.TallyNotice("Resending to "+strings.Join(topics, ", ")+" ended", v.settle(receipts))
	})
}

func (v *view) settle(receipts []producer.Receipt) (tally producer.Tally) {
	for _, receipt := range receipts {
		tally.Add(receipt)
		e := &v.entries[receipt.Number]
		e.inFlight, e.receipt = false, &receipt
		e.forced = e.forced && receipt.Outcome == event.Failed
	}
	// A record whose outcome is unknown may be in the target now.
	v.checkedAt = time.Time{}
	v.update()
	for i := range v.entries {
		e := &v.entries[i]
		if v.target.Settled != nil && (e.status == sent || e.status == alreadyResent && e.receipt == nil) {
			v.target.Settled(v.target.Records[i])
		}
	}
	return tally
}
