package compose

import (
	"errors"
	"fmt"
	"reflect"
	"strconv"
	"strings"
	"time"

	"batchscope/kafka/format/schema"
	"batchscope/kafka/producer"
	"batchscope/kafka/text"
	"batchscope/views"
	"batchscope/views/actions/sending"
	"batchscope/views/words/report"
)

func notSent(err error) views.Effect { return views.Fail(fmt.Errorf("not sent: %w", err)) }

func (v *view) send() views.Effect {
	composer := v.composer
	// Read again each time, since a time such as -15m moves on.
	draft, err := v.build(composer.Draft, time.Now())
	if err == nil && composer.Source == nil {
		composer.Source, err = producer.NewSource(draft, 0)
	}
	for _, ref := range composer.Draft.Schemas() {
		if err == nil {
			_, err = v.env.Schemas.Find(ref, false)
		}
	}
	if errors.Is(err, schema.ErrPending) {
		return v.sendOnceFetched()
	} else if err != nil {
		return notSent(err)
	}
	composer.Sent, composer.Awaited = composer.Sent+1, composer.Awaited+1
	source, number := composer.Source, composer.Sent
	serialized, receipts := v.env.SendQueue.SendSerialized(draft.Topic, func() (*producer.Message, error) {
		m, err := source.Next()
		if err == nil {
			m.Time, m.Traced, m.Number = draft.Time, true, number
		}
		return m, err
	})
	return views.All{v.remember(serialized), views.Await(v.env.Life, serialized, func(err error) views.Effect {
		if err != nil {
			composer.Awaited, composer.Unkept = composer.Awaited-1, true
			return notSent(err)
		}
		return views.Await(v.env.Life, receipts, v.receive)
	})}
}

// sendOnceFetched waits for the draft's schemas, and sends it only if it is still what was asked for.
func (v *view) sendOnceFetched() views.Effect {
	asked := v.composer.Draft
	fetch := func() error {
		for _, ref := range asked.Schemas() {
			if _, err := v.env.Schemas.Find(ref, true); err != nil {
				return err
			}
		}
		return nil
	}
	return views.All{views.Notice{Text: "Sending once the schema has been fetched."}, views.Await(v.env.Life, fetch, func(err error) views.Effect {
		if err != nil {
			return notSent(err)
		} else if !reflect.DeepEqual(asked, v.composer.Draft) {
			return notSent(errors.New("the draft changed while its schema was being fetched"))
		}
		return v.send()
	})}
}

// receive runs whatever is on screen by then. The draft is never touched, so a failed send loses nothing.
func (v *view) receive(receipts []producer.Receipt) views.Effect {
	receipt := receipts[0]
	composer := v.composer
	latest := receipt.Number == composer.Sent
	composer.Awaited--
	if latest {
		composer.Receipt = &receipt
	}
	notice := views.Notice{Level: views.Success, Text: receipt.Topic + " · " + report.Receipt(receipt)}
	if receipt.Err != nil {
		notice.Level = views.Failure
	}
	// The composer shows only its latest receipt, and only while it is in front.
	notice.Shown = v.env.InFront(v.ctx) && (latest || receipt.Err == nil)
	return notice
}

// remember adds the draft to the history, unless it could not be serialized.
func (v *view) remember(serialized func() error) views.Effect {
	draft, at := v.composer.Draft, time.Now()
	v.composer.Unkept = false
	// This waits for the send queue, so InOrder would hold up other saves. Each entry has a file of its own.
	store := func() error {
		if serialized() == nil {
			return v.env.Store.Remember(draft, at)
		}
		return nil
	}
	return views.Await(v.env.Life, v.env.Background.Go(store), func(err error) views.Effect {
		if err == nil {
			return nil
		}
		return views.Notice{Text: "The send was not added to the history: " + err.Error()}
	})
}

func (v *view) askMany() views.Effect {
	if v.trial.of == v.latest.Load() && v.trial.err != nil {
		return notSent(v.trial.err)
	}
	const help = "1000 sends so many at once; 20/s sends until stopped; 1000 20/s does both."
	return views.Ask("Send many", help, "", func(typed string) (views.Effect, error) {
		count, rate, err := parseMany(typed)
		if err != nil {
			return nil, err
		}
		draft, err := v.build(*v.draft(), time.Now())
		if err != nil {
			return nil, err
		}
		what := text.Plural(count, "record")
		if count == 0 {
			what = "records until stopped"
		}
		return v.env.Confirmed(draft.Topic, fmt.Sprintf("Send %s to %s?", what, draft.Topic), "The topic's consumers will read them.", func() views.Effect {
			v.composer.Receipt = nil
			return views.All{sending.StartTraffic(v.env, draft, count, rate), v.remember(func() error { return nil })}
		}), nil
	})
}

func parseMany(typed string) (count int64, rate float64, err error) {
	const slowest, fastest = 0.01, 1e9
	for word := range strings.FieldsSeq(strings.ReplaceAll(typed, ",", "")) {
		if perSecond, ok := strings.CutSuffix(word, "/s"); ok && rate == 0 {
			if rate, err = strconv.ParseFloat(perSecond, 64); err == nil && rate >= slowest && rate <= fastest {
				continue
			}
		} else if count == 0 {
			if count, err = strconv.ParseInt(word, 10, 64); err == nil && count > 0 {
				continue
			}
		}
		return 0, 0, fmt.Errorf("%q is neither a count, such as 1000, nor a rate, such as 20/s", word)
	}
	if count == 0 && rate == 0 {
		return 0, 0, errors.New("give a count, such as 1000, or a rate, such as 20/s")
	}
	return count, rate, nil
}
