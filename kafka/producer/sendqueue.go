package producer

import (
	"context"
	"sync"

	"batchscope/kafka/task"
)

// SendQueue does what the user asks of the producer in the order of asking, without
// blocking the screen, and knows what is unfinished when the user wants to quit.
type SendQueue struct {
	producer *Producer
	ctx      context.Context
	cancel   context.CancelFunc
	steps    task.Queue

	mu sync.Mutex
	// creations has, by topic, a function that waits until the topic has been created.
	creations map[string]func() error
	// queued counts the records that have not been handed to the producer yet.
	queued        int64
	tally         Tally
	traffic       []*Traffic
	trafficStarts int
	// unsettled counts, by topic, the records of Send that have no receipt yet.
	unsettled map[string]int
	// faultTopics are those that the armed fault may be injected for, or nil for any.
	faultTopics    []string
	faultStoppedBy string
}

// NewSendQueue makes a SendQueue. Close must follow.
func NewSendQueue(producer *Producer) *SendQueue {
	o := &SendQueue{producer: producer, creations: map[string]func() error{}, unsettled: map[string]int{}}
	o.ctx, o.cancel = context.WithCancel(context.Background())
	return o
}

// Do runs a step of the producer, such as a flush or a commit, after all earlier sends and steps.
// It returns a function that waits for the step's result.
func (o *SendQueue) Do(step func(context.Context) error) (wait func() error) {
	return o.steps.Do(func() error { return step(o.ctx) })
}

// AwaitCreation makes later calls of Send and SendSerialized for a topic wait until created has returned.
func (o *SendQueue) AwaitCreation(topic string, created func() error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.creations[topic] = created
}

// Send sends messages of one topic, and returns a function that waits for their receipts.
func (o *SendQueue) Send(messages ...*Message) (wait func() []Receipt) {
	_, wait = o.send(messages[0].Topic, len(messages), func() ([]*Message, error) { return messages, nil })
	return wait
}

// SendSerialized sends a message that is serialized in its turn, off the caller's goroutine. If that fails there is no receipt.
func (o *SendQueue) SendSerialized(topic string, serialize func() (*Message, error)) (serialized func() error, wait func() []Receipt) {
	return o.send(topic, 1, func() ([]*Message, error) {
		m, err := serialize()
		return []*Message{m}, err
	})
}

func (o *SendQueue) send(topic string, count int, build func() ([]*Message, error)) (built func() error, wait func() []Receipt) {
	var receipts []Receipt
	var awaited sync.WaitGroup
	awaited.Add(count)
	forget := func(records int) {
		o.unsettled[topic] -= records
		if o.unsettled[topic] == 0 {
			delete(o.unsettled, topic)
		}
		awaited.Add(-records)
	}
	settle := func(receipt Receipt) {
		o.mu.Lock()
		defer o.mu.Unlock()
		receipts = append(receipts, receipt)
		o.tally.Add(receipt)
		forget(1)
	}
	o.mu.Lock()
	o.queued += int64(count)
	o.unsettled[topic] += count
	created := o.creations[topic]
	o.mu.Unlock()
	o.limitFault(topic)
	var messages []*Message
	built = o.Do(func(context.Context) (err error) {
		messages, err = build()
		return err
	})
	o.Do(func(ctx context.Context) error {
		if built() != nil {
			o.mu.Lock()
			defer o.mu.Unlock()
			o.queued -= int64(count)
			forget(count)
			return nil
		}
		if created != nil {
			// If the creation failed, the topic may exist all the same. Prepare finds out.
			_ = created()
		}
		unusable := o.producer.Prepare(ctx, topic)
		for _, m := range messages {
			err := unusable
			if err == nil {
				err = o.producer.Send(ctx, m, settle)
			}
			o.queue(-1)
			if err != nil {
				settle(Refusal(m, err))
			}
		}
		return nil
	})
	return built, func() []Receipt {
		awaited.Wait()
		return receipts
	}
}

func (o *SendQueue) queue(records int64) {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.queued += records
}

// StartTraffic stops any traffic and starts another, to the source's topic.
func (o *SendQueue) StartTraffic(topic string, source *Source, count int64, rate float64) *Traffic {
	o.StopTraffic()
	o.limitFault(topic)
	traffic := o.producer.StartTraffic(o.ctx, source, count, rate)
	o.mu.Lock()
	defer o.mu.Unlock()
	o.traffic, o.trafficStarts = append(o.traffic, traffic), o.trafficStarts+1
	return traffic
}

// TrafficStarts counts the calls of StartTraffic.
func (o *SendQueue) TrafficStarts() int {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.trafficStarts
}

// Traffic is the traffic that is being sent, or nil.
func (o *SendQueue) Traffic() *Traffic {
	o.mu.Lock()
	defer o.mu.Unlock()
	if last := len(o.traffic) - 1; last >= 0 && o.traffic[last].Sending() {
		return o.traffic[last]
	}
	return nil
}

// StopTraffic stops the traffic, if there is any. Later steps wait for its last record, or a flush could miss that.
func (o *SendQueue) StopTraffic() {
	if traffic := o.Traffic(); traffic != nil {
		traffic.Stop()
		o.Do(func(context.Context) error {
			<-traffic.HandedOver()
			return nil
		})
	}
}

// Unsettled counts the records that have no receipt yet.
func (o *SendQueue) Unsettled() int64 {
	o.mu.Lock()
	defer o.mu.Unlock()
	// The buffer is read under the lock, or a record that moved there from the queue meanwhile would be in neither count.
	return o.queued + o.producer.Status().Buffered
}

// HasUnsettled reports whether a record that Send or SendSerialized has taken for a topic has no receipt yet.
func (o *SendQueue) HasUnsettled(topic string) bool {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.unsettled[topic] > 0
}

func (o *SendQueue) total() Tally {
	o.mu.Lock()
	defer o.mu.Unlock()
	total := o.tally
	for _, traffic := range o.traffic {
		total = total.Plus(traffic.Tally())
	}
	return total
}

// Closing is what became of the work that was unfinished at Close.
type Closing struct {
	Tally
	// Transaction is the one that was open, if its State is not NoTransaction. AbortErr says why it may still be.
	Transaction Transaction
	AbortErr    error
}

// Close flushes what is buffered and aborts an open transaction, for as long as ctx allows, and closes the producer.
func (o *SendQueue) Close(ctx context.Context) Closing {
	before := o.total()
	o.StopTraffic()
	defer context.AfterFunc(ctx, func() {
		o.cancel()
		o.producer.Close()
	})()
	var closing Closing
	closing.AbortErr = o.Do(func(ctx context.Context) error {
		// Whatever a failed flush leaves gets its receipt when the producer closes.
		_ = o.producer.Flush(ctx)
		txn := o.producer.Status().Transaction
		if !txn.Open() {
			return nil
		}
		closing.Transaction = txn
		_, err := o.producer.Abort(ctx)
		return err
	})()
	o.cancel()
	o.producer.Close()
	for _, traffic := range o.traffic {
		<-traffic.Done()
	}
	closing.Tally = o.total().Since(before)
	return closing
}
