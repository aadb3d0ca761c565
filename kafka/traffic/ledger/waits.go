package ledger

import (
	"time"

	"batchscope/kafka/traffic/event"
)

// LoneWaits counts the records that a producer held back for a batch that no other record joined, and that were each
// made only when the send before had ended.
type LoneWaits struct {
	// Steps counts the Produce requests after the first.
	Steps int64
	// Stamped counts the waits that the records' timestamps show.
	Stamped Waited
	// Spaced counts the requests that followed the end of the one before by about as long as FirstWait.
	// That is all that can be seen of a library that sets a record's timestamp when it sends it.
	Spaced Waited
	// FirstWait is the time from when the client knew its topic until its first Produce request.
	// It is 0 if the client did other work in between.
	FirstWait time.Duration

	// startedIn is the time from its first connection until its first Produce request.
	startedIn time.Duration
	// ended is when its latest Produce request ended. It is zero while that is in flight, or if it failed.
	ended   event.Time
	started bool
}

// Waited adds up some waits.
type Waited struct {
	Count int64
	Total time.Duration
}

func (w *Waited) add(more Waited) { w.Count, w.Total = w.Count+more.Count, w.Total+more.Total }

// A shorter wait is an ordinary linger, such as TriedLinger.
const shortestLoneWait = 200 * time.Millisecond

// noteWait takes a Produce request before the client's Opening does.
func (c *client) noteWait(request *Request) {
	w, batches := &c.Usage.LoneWaits, request.Batches()
	if len(batches) == 0 {
		return
	}
	ended := w.ended
	w.ended = 0
	if !w.started {
		w.started, w.startedIn = true, request.Sent.Sub(c.Usage.FirstSeen)
		if opening := &c.Usage.Opening; !opening.Worked && opening.described != 0 {
			w.FirstWait = request.Sent.Sub(max(opening.described, c.partitionCounts[batches[0].Topic].since))
		}
		return
	}
	w.Steps++
	if ended == 0 || len(batches) > 1 || batches[0].Records != 1 || batches[0].ResentRecords() > 0 {
		return
	}
	// A timestamp is cut to the millisecond.
	const soonAfter = 25 * time.Millisecond
	made := event.Time(batches[0].MaxTimestamp * 1000)
	idle, waited := made.Sub(ended), request.Sent.Sub(made)
	// If the timestamps were only backdated, the first record did not have to wait.
	if idle > -time.Millisecond && idle <= soonAfter && waited >= shortestLoneWait && w.startedIn >= waited*4/5 {
		w.Stamped.add(Waited{1, waited})
	}
	gap := request.Sent.Sub(ended)
	if gap >= shortestLoneWait && (gap-w.FirstWait).Abs() <= w.FirstWait/5 {
		w.Spaced.add(Waited{1, gap})
	}
}

func (w *LoneWaits) takeReply(request *Request) {
	if request.Produce != nil && request.Error() == "" && request.Reply.Throttle == 0 {
		w.ended = request.Ended
	}
}

func (w *LoneWaits) absorb(later LoneWaits) {
	w.Steps += later.Steps
	w.Stamped.add(later.Stamped)
	w.Spaced.add(later.Spaced)
	w.FirstWait = max(w.FirstWait, later.FirstWait)
}
