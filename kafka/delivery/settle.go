package delivery

import (
	"cmp"
	"errors"
	"time"

	"batchscope/kafka/reader"
	"batchscope/kafka/task"
	"batchscope/kafka/traffic/event"
)

const (
	// leastQuiet is the shortest silence after which a service is taken to have nothing more to write.
	leastQuiet = 2 * time.Second
	// leastPatience is the shortest time without progress after which a service is taken to be stuck.
	leastPatience = 30 * time.Second
	// lostAfter is the shortest wait for outputs whose inputs are committed. A service may have stored them in an
	// outbox, which it sends by a timer.
	lostAfter = 7 * time.Second
	// stopsWithin is the time that the service gets to shut down at the end of a scenario.
	stopsWithin = 10 * time.Second
)

// settle lets the service work, and restarts it when it ends, until nothing more is to be expected of it.
func (r *run) settle() {
	r.step("waiting for the service to finish")
	r.work.advance()
	r.await(forever, r.hasSettled)
}

func (r *run) hasSettled() bool {
	const linger = 500 * time.Millisecond
	service, finished := r.service, r.isComplete() && r.arePassed(r.lastInputs())
	switch {
	case r.isInCrashLoop(), finished && r.exits > 0:
		return true
	case service.hasEnded():
		return false
	case !service.isReady():
		return r.isLate(service)
	case time.Since(service.ready) > r.reference.patience() && r.isStuck():
		return true
	case finished:
		return r.work.idle() > linger
	case r.isComplete():
		// It commits rarely, or not at all.
		return r.hasFetchedInputs(service) && r.work.idle() > r.reference.quiet()
	}
	return !r.mayRetry && r.arePassed(r.work.missing) && r.work.idle() > max(r.reference.quiet(), lostAfter)
}

// isStuck reports whether the service has made no progress for too long. It is given more time while it waits for the
// brokers to drop a member or a transaction that it has abandoned.
func (r *run) isStuck() bool {
	const brokersTimeouts = 90 * time.Second
	patience := r.reference.patience()
	if time.Since(r.work.blocked) < patience/2 {
		patience += brokersTimeouts
	}
	return r.work.stalled() > patience
}

func (r *run) hasFetchedInputs(i *instance) bool {
	for _, input := range r.lastInputs() {
		if last := r.inputs.stored[input]; i.fetched[last.Partition] <= last.Offset {
			return false
		}
	}
	return true
}

// outcome is what a scenario has left behind.
type outcome struct {
	done tally
	// passed has the inputs that the service had gone past before it was asked to shut down.
	passed []bool
	// heldBack means that an open transaction kept a part of the log from being read.
	heldBack bool
}

// outcomeSoFar is the outcome as the service's requests show it.
func (r *run) outcomeSoFar() outcome {
	o := outcome{done: r.work.seen}
	for input := range r.inputs.fed {
		o.passed = append(o.passed, r.isPassed(input))
	}
	return o
}

// finish shuts the service down, so that it can write what it still holds, and counts what it has done.
func (r *run) finish() outcome {
	if r.halted != nil {
		return outcome{}
	}
	r.step("stopping the service")
	r.on, r.supervised = hooks{}, false
	o := r.outcomeSoFar()
	service := r.service
	if !service.hasEnded() {
		r.printed.note("The scenario is over. Stopping the service.")
		service.dismissed = true
		if service.process.Terminate() == nil {
			r.await(stopsWithin, service.hasEnded)
		}
		r.kill(service)
	}
	r.await(drainsWithin, service.drained)
	r.release(service)
	r.step("reading the log")
	o.done, o.heldBack = r.readLog()
	r.countDone(o.done)
	return o
}

// readLog counts the committed records that have an input's number. A transaction's markers are written a little after
// its end, and a new leader needs a moment before it can be read, so it tries again for a while.
func (r *run) readLog() (done tally, heldBack bool) {
	deadline := time.Now().Add(10 * time.Second)
	for {
		done, heldBack = tally{}, false
		var failure error
		for tp, from := range r.work.written {
			held, err := r.readPartition(tp, from, done)
			heldBack, failure = heldBack || held, cmp.Or(failure, err)
		}
		if failure == nil && !heldBack || time.Now().After(deadline) || !task.Pause(r.ctx, 100*time.Millisecond) {
			r.check("read the service's output", failure)
			return done, heldBack
		}
	}
}

func (r *run) readPartition(tp event.TopicPartition, from int64, into tally) (heldBack bool, err error) {
	progress, err := reader.Records(r.ctx, r.site.Cluster, reader.Read[reader.Row]{
		Query: reader.Query{Topics: []string{tp.Topic}, Partitions: []int32{tp.Partition}, From: reader.AtOffset(from)},
		Emit: func(rows []reader.Row, _ reader.Progress) error {
			for _, row := range rows {
				into.add(sink(tp.Topic), r.inputs.inRecord(&row.Record.Record)...)
			}
			return nil
		},
	}, nil)
	if err == nil && !progress.Whole() {
		err = cmp.Or(progress.FirstUnreadable(), errors.New(progress.LastMiss.String()))
	}
	return progress.HeldBack > 0, err
}
