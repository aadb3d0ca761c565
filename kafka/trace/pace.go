package trace

import (
	"time"

	"batchscope/kafka/event"
)

// Pace is how a producer's requests follow its acks.
type Pace struct {
	// Steps counts the requests after the first, apart from retries. InTurn counts those whose one record was made after all earlier acks had come.
	Steps, InTurn int64
	// Prompt counts those of them that followed the ack at once, and Held those that an ack that was late had clearly kept waiting.
	Prompt, Held int64
	// HeldFor adds up those late acks' round trips.
	HeldFor time.Duration
	// Lingered is how many batches there would have been, had each waited TriedLinger for more records.
	Lingered int64

	inFlight int
	// acked and took are of the last ack, and made is when the last request's record was.
	acked, made event.Time
	took        time.Duration
	// quick adds up the times from one record to the next, where the ack between them was not late.
	quick      time.Duration
	quickSteps int64
}

// TriedLinger is the linger.ms whose effect Pace works out.
const TriedLinger = 100 * time.Millisecond

// Sparse traffic and a client that waits look the same, unless an ack takes at least so long.
const lateAck = 20 * time.Millisecond

func (p *Pace) sent(request *Request, retry bool) {
	if request.NoReply() {
		return
	}
	batches, alone := request.Batches(), p.inFlight == 0
	p.inFlight++
	if retry || len(batches) == 0 {
		p.acked = 0
		return
	}
	made, before := event.Time(batches[0].MaxTimestamp*1000), p.made
	p.made = made
	if p.acked == 0 && alone {
		return
	}
	p.Steps++
	// A timestamp is cut to the millisecond. One that lies ahead is not the time at which the record was made.
	idle := made.Sub(p.acked)
	if !alone || len(batches) > 1 || batches[0].Records > 1 || idle <= -time.Millisecond || made > request.Sent {
		return
	}
	p.InTurn++
	countIf(&p.Prompt, idle <= 2*time.Millisecond)
	switch usual := p.quick / time.Duration(max(1, p.quickSteps)); {
	case p.took < lateAck:
		p.quick, p.quickSteps = p.quick+made.Sub(before), p.quickSteps+1
	case p.took >= 10*idle || p.quickSteps >= 3 && p.took >= 2*usual && idle <= 2*usual:
		p.Held, p.HeldFor = p.Held+1, p.HeldFor+p.took
	}
}

func (p *Pace) ended(request *Request) {
	if request.NoReply() {
		return
	}
	p.inFlight, p.acked, p.took = max(0, p.inFlight-1), request.Ended, request.Ended.Sub(request.Sent)
	if request.Error() != "" {
		p.acked = 0
	}
}

// linger counts a batch as new unless it could have joined the one before it in its partition.
func (p *Pace) linger(in *partition, at event.Time, bytes int) {
	const javaBatchSize = 16 << 10
	if at.Sub(in.lingerSince) > TriedLinger || in.lingerBytes+bytes > javaBatchSize {
		p.Lingered, in.lingerSince, in.lingerBytes = p.Lingered+1, at, 0
	}
	in.lingerBytes += bytes
}
