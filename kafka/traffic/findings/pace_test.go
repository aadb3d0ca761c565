package findings_test

import (
	"testing"
	"time"

	"batchscope/kafka/kafkatest"
	"batchscope/kafka/traffic/findings"
)

func TestSyncSendTellsWaitingFromSendingOnATimer(t *testing.T) {
	const ms = time.Millisecond
	// A run is some records whose acks take the same time. A client makes each record either a period after the
	// record before it, or some work after that record's ack.
	type run struct {
		records           int
		ack, period, work time.Duration
	}
	timer := func(records int, ack, period time.Duration) run { return run{records, ack, period, 0} }
	waiting := func(records int, ack, work time.Duration) run { return run{records, ack, 0, work} }
	for name, c := range map[string]struct {
		runs []run
		want bool
	}{
		"a timer, with late acks first":   {[]run{timer(10, 450*ms, 500*ms), timer(10, ms, 500*ms)}, false},
		"a timer, with only late acks":    {[]run{timer(200, 490*ms, 500*ms)}, false},
		"a timer, with acks just in time": {[]run{timer(10, 499*ms, 500*ms), timer(10, ms, 500*ms)}, false},
		"a timer, with late acks last":    {[]run{timer(10, ms, 500*ms), timer(10, 499*ms, 500*ms)}, false},
		"a timer that slows down":         {[]run{timer(30, ms, 10*ms), timer(10, 460*ms, 500*ms)}, false},
		"waiting, with only late acks":    {[]run{waiting(10, 100*ms, ms)}, true},
		"waiting, with late acks first":   {[]run{waiting(10, 100*ms, 8*ms), waiting(500, ms, 8*ms)}, true},
		"waiting, with late acks last":    {[]run{waiting(10, ms, 30*ms), waiting(10, 100*ms, 30*ms)}, true},
		"waiting for a distant cluster":   {[]run{waiting(10, 130*ms, 8*ms), waiting(500, 30*ms, 8*ms)}, true},
		"waiting, and then seldom sending": {
			[]run{waiting(10, 100*ms, ms), waiting(9, ms, ms), timer(50, ms, time.Second)}, true,
		},
	} {
		t.Run(name, func(t *testing.T) {
			s := newStory()
			for _, r := range c.runs {
				for range r.records {
					// Each event also takes a millisecond.
					b := s.Batch(0, "k")
					b.MaxTimestamp = s.Now.Local().UnixMilli()
					request := s.Send(b)
					s.Wait(max(0, r.ack-2*ms))
					s.Ack(request, s.Ends[0])
					s.Wait(max(r.work, r.period-r.ack))
				}
			}
			kafkatest.Equal(t, "whether there is a finding", s.finding("app", findings.SyncSend).ID != "", c.want)
		})
	}
}
