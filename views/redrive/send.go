package redrive

import (
	"context"
	"maps"
	"slices"
	"strings"
	"time"

	"batchscope/kafka/producer"
	"batchscope/kafka/traffic/event"
	"batchscope/views"
	"batchscope/views/actions/sending"
)

// freshFor is how long before a confirmation its check may have begun. Someone else may be resending the same records.
const freshFor = 10 * time.Second

// confirmation is the user's yes to some of the entries.
type confirmation struct {
	indexes []int
	at      time.Time
	// despiteUnsettled and despiteUnchecked are the risks that the user has accepted.
	despiteUnsettled, despiteUnchecked bool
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

// unsettledTargets lists the targets to which earlier records are still on their way, where a check cannot see them.
func (v *view) unsettledTargets() (topics []string) {
	for _, target := range v.findings.Targets {
		if v.env.SendQueue.HasUnsettled(target.Topic) {
			topics = append(topics, target.Topic)
		}
	}
	return topics
}

func (v *view) confirm() views.Effect {
	if v.waiting != nil {
		return nil
	}
	return v.await(confirmation{indexes: v.due()})
}

// await sends the records as soon as a fresh check has ended.
func (v *view) await(confirmed confirmation) views.Effect {
	confirmed.at = time.Now()
	v.waiting = &confirmed
	if !v.findings.Done {
		return nil
	}
	return v.resume()
}

// resume carries out the confirmation that waits, unless there is something that the user has not seen.
func (v *view) resume() views.Effect {
	if v.waiting == nil {
		return nil
	}
	lang, confirmed, unsettled := v.env.Language, *v.waiting, v.unsettledTargets()
	if !slices.Equal(confirmed.indexes, v.due()) {
		v.waiting = nil
		changed := lang.T("Nothing was sent, because the check has changed the list.")
		return views.Notice{Level: views.Failure, Text: changed}
	}
	settledSince := slices.ContainsFunc(v.unseen, func(topic string) bool { return !slices.Contains(unsettled, topic) })
	if v.outdated || settledSince || confirmed.at.Sub(v.findings.Began) > freshFor {
		return v.startCheck()
	}
	v.waiting = nil
	question := views.Confirm{Yes: func() views.Effect { return v.await(confirmed) }}
	switch {
	case len(unsettled) > 0 && !confirmed.despiteUnsettled:
		confirmed.despiteUnsettled = true
		question.Question = lang.T("Send them although earlier records are still on their way?")
		question.Detail = lang.Tf("The check cannot see the records that you have sent to %s.", strings.Join(unsettled, ", ")) +
			" " + lang.T("If they were resent before, consumers will process them twice.")
	case !v.checkedAll() && !confirmed.despiteUnchecked:
		confirmed.despiteUnchecked = true
		question.Question = lang.T("Send them although the check did not finish?")
		question.Detail = lang.T("If they were resent before, consumers will process them twice.")
	case time.Since(v.findings.Ended) > freshFor:
		// The screen was covered by another when the check ended.
		question.Question = lang.T("The check has ended. Send the records now?")
	default:
		return v.send()
	}
	return question
}

// reportLeaving tells the user if the screen closes, in whatever way, while a confirmation waits.
func (v *view) reportLeaving(ctx context.Context) views.Effect {
	closed := func() struct{} { return <-ctx.Done() }
	return views.Await(v.env.Life, closed, func(struct{}) views.Effect {
		if v.waiting == nil {
			return nil
		}
		left := v.env.Language.T("Nothing was sent, because you left before the check had ended.")
		return views.Notice{Level: views.Failure, Text: left}
	})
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
	v.outdated = true
	v.update()
	for i := range v.entries {
		e := &v.entries[i]
		if v.target.Settled != nil && (e.status == sent || e.status == alreadyResent && e.receipt == nil) {
			v.target.Settled(v.target.Records[i])
		}
	}
	return tally
}
