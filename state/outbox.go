package state

import (
	"context"
	"slices"
	"sync"

	"batchscope/kafka/produce"
	"batchscope/kafka/task"
)

// Outbox does what the user asks of the producer in the order of asking, without
// blocking the screen, and knows what is unfinished when the user wants to quit.
type Outbox struct {
	producer *produce.Producer
	ctx      context.Context
	cancel   context.CancelFunc

	mu sync.Mutex
	// last is closed when the latest step is done.
	last chan struct{}
	// queued counts the records that have not been handed to the producer yet.
	queued        int64
	tally         produce.Tally
	traffic       []*produce.Traffic
	trafficStarts int
	aside         sync.WaitGroup
	jobs          []*string
	// unsettled counts, by topic, the records of Send that have no receipt yet.
	unsettled map[string]int
	// faultTopics are those that the armed fault may strike, or nil for any.
	faultTopics    []string
	faultStoppedBy string
}

// NewOutbox makes an Outbox. Close must follow.
func NewOutbox(producer *produce.Producer) *Outbox {
	o := &Outbox{producer: producer, last: make(chan struct{}), unsettled: map[string]int{}}
	close(o.last)
	o.ctx, o.cancel = context.WithCancel(context.Background())
	return o
}

// Do runs step after all earlier ones, and returns a function that waits for its result.
func (o *Outbox) Do(step func(context.Context) error) (wait func() error) {
	done := make(chan struct{})
	o.mu.Lock()
	earlier := o.last
	o.last = done
	o.mu.Unlock()
	var err error
	task.Go(func() {
		defer close(done)
		<-earlier
		err = step(o.ctx)
	})
	return func() error {
		<-done
		return err
	}
}

// Aside runs work that waits for no send, such as saving a draft, and that Close must wait for.
func (o *Outbox) Aside(work func() error) (wait func() error) {
	result := make(chan error, 1)
	o.aside.Go(func() {
		defer task.Guard()
		result <- work()
	})
	return func() error { return <-result }
}

// Job is Aside for long work that quitting cuts short. name says what it is, for the question and the report.
func (o *Outbox) Job(name string, work func() error) (wait func() error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.jobs = append(o.jobs, &name)
	return o.Aside(func() error {
		err := work()
		o.mu.Lock()
		defer o.mu.Unlock()
		o.jobs = slices.DeleteFunc(o.jobs, func(job *string) bool { return job == &name })
		return err
	})
}

// Jobs names those that are running.
func (o *Outbox) Jobs() (names []string) {
	o.mu.Lock()
	defer o.mu.Unlock()
	for _, name := range o.jobs {
		names = append(names, *name)
	}
	return names
}

// Send sends messages of one topic, and returns a function that waits for their receipts.
func (o *Outbox) Send(messages ...*produce.Message) (wait func() []produce.Receipt) {
	_, wait = o.send(messages[0].Topic, len(messages), func() ([]*produce.Message, error) { return messages, nil })
	return wait
}

// SendSerialized sends a message that is serialized in its turn, off the caller's goroutine. If that fails there is no receipt.
func (o *Outbox) SendSerialized(topic string, serialize func() (*produce.Message, error)) (serialized func() error, wait func() []produce.Receipt) {
	return o.send(topic, 1, func() ([]*produce.Message, error) {
		m, err := serialize()
		return []*produce.Message{m}, err
	})
}

func (o *Outbox) send(topic string, count int, build func() ([]*produce.Message, error)) (built func() error, wait func() []produce.Receipt) {
	var receipts []produce.Receipt
	var awaited sync.WaitGroup
	awaited.Add(count)
	forget := func(records int) {
		o.unsettled[topic] -= records
		if o.unsettled[topic] == 0 {
			delete(o.unsettled, topic)
		}
		awaited.Add(-records)
	}
	settle := func(receipt produce.Receipt) {
		o.mu.Lock()
		defer o.mu.Unlock()
		receipts = append(receipts, receipt)
		o.tally.Add(receipt)
		forget(1)
	}
	o.mu.Lock()
	o.queued += int64(count)
	o.unsettled[topic] += count
	o.mu.Unlock()
	o.limitFault(topic)
	var messages []*produce.Message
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
		unusable := o.producer.Prepare(ctx, topic)
		for _, m := range messages {
			err := unusable
			if err == nil {
				err = o.producer.Send(ctx, m, settle)
			}
			o.queue(-1)
			if err != nil {
				settle(produce.Refusal(m, err))
			}
		}
		return nil
	})
	return built, func() []produce.Receipt {
		awaited.Wait()
		return receipts
	}
}

func (o *Outbox) queue(records int64) {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.queued += records
}

// StartTraffic stops any traffic and starts another, to the source's topic.
func (o *Outbox) StartTraffic(topic string, source *produce.Source, count int64, rate float64) *produce.Traffic {
	o.StopTraffic()
	o.limitFault(topic)
	traffic := o.producer.StartTraffic(o.ctx, source, count, rate)
	o.mu.Lock()
	defer o.mu.Unlock()
	o.traffic, o.trafficStarts = append(o.traffic, traffic), o.trafficStarts+1
	return traffic
}

// TrafficStarts counts the calls of StartTraffic.
func (o *Outbox) TrafficStarts() int {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.trafficStarts
}

// Traffic is the traffic that is being sent, or nil.
func (o *Outbox) Traffic() *produce.Traffic {
	o.mu.Lock()
	defer o.mu.Unlock()
	if last := len(o.traffic) - 1; last >= 0 && o.traffic[last].Sending() {
		return o.traffic[last]
	}
	return nil
}

// StopTraffic stops the traffic, if there is any. Later steps wait for its last record, or a flush could miss that.
func (o *Outbox) StopTraffic() {
	if traffic := o.Traffic(); traffic != nil {
		traffic.Stop()
		o.Do(func(context.Context) error {
			<-traffic.HandedOver()
			return nil
		})
	}
}

// Unsettled counts the records that have no receipt yet.
func (o *Outbox) Unsettled() int64 {
	o.mu.Lock()
	defer o.mu.Unlock()
	// The buffer is read under the lock, or a record that moved there from the queue meanwhile would be in neither count.
	return o.queued + o.producer.Status().Buffered
}

func (o *Outbox) total() produce.Tally {
	o.mu.Lock()
	defer o.mu.Unlock()
	total := o.tally
	for _, traffic := range o.traffic {
		t := traffic.Tally()
		total.Stored, total.Unacknowledged = total.Stored+t.Stored, total.Unacknowledged+t.Unacknowledged
		total.Failed, total.Unknown = total.Failed+t.Failed, total.Unknown+t.Unknown
	}
	return total
}

// Closing is what became of the work that was unfinished at Close.
type Closing struct {
	produce.Tally
	// Transaction is the one that was open, if its State is not NoTransaction. AbortErr says why it may still be.
	Transaction produce.Transaction
	AbortErr    error
}

// Close flushes what is buffered and aborts an open transaction, for as long as ctx allows, and closes the producer.
func (o *Outbox) Close(ctx context.Context) Closing {
	defer o.aside.Wait()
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
	after := o.total()
	closing.Tally = produce.Tally{
		Stored: after.Stored - before.Stored, Unacknowledged: after.Unacknowledged - before.Unacknowledged,
		Failed: after.Failed - before.Failed, Unknown: after.Unknown - before.Unknown,
	}
	return closing
}
