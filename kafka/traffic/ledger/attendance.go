package ledger

import (
	"slices"
	"strings"
	"time"

	"batchscope/kafka/traffic/event"
)

// Departure is a time in which a consumer is out of its group although it is still connected.
type Departure struct {
	Group string
	// At is when it left, or sent its last heartbeat. Until is when its connection ended, or else the present.
	At, Until event.Time
	// Announced means that it told the coordinator, for Reason if it gave one. Otherwise its heartbeats just stopped.
	Announced bool
	Reason    string
	// PollInterval is the rebalance timeout that it joined with.
	PollInterval time.Duration
	// Overdue means that it left because the application had not polled for that long. Either its Reason says so,
	// or its own metrics do. Explained means that it has given a reason, or metrics that show its polls.
	Overdue, Explained bool
}

// attendance follows a member's heartbeats and its polls.
type attendance struct {
	// latest describes the member's latest request to its coordinator as if no other were to follow.
	latest     Departure
	connection int64
	// beatGap is the time between its last two such requests.
	beatGap time.Duration
	// polled is the last time at which the application is known to have polled, or else at which it joined.
	polled event.Time
}

// A consumer that closes also leaves its group, a moment before it disconnects.
const shortestDeparture = 5 * time.Second

func (a *attendance) takeRequest(request *Request) {
	member := request.Member
	if member == nil || !slices.Contains(groupProtocolAPIs, request.API) {
		return
	}
	if member.Leaves && a.latest.Overdue {
		// It is only closing, after it had gone.
		return
	}
	before := a.latest
	a.latest = Departure{
		Group: member.Group, At: request.Sent, PollInterval: before.PollInterval, Explained: before.Explained,
	}
	a.connection, a.beatGap = request.Connection, request.Sent.Sub(before.At)
	switch {
	case member.Joins:
		a.latest.PollInterval, a.polled, a.beatGap = member.RebalanceTimeout, request.Sent, 0
	case member.Leaves:
		a.latest.Announced, a.latest.Reason = true, member.Reason
		a.latest.Explained = before.Explained || member.Reason != ""
		// These are the words of the Java client.
		a.latest.Overdue = strings.Contains(member.Reason, "consumer poll timeout has expired")
	}
}

// takeReport reads from a client's own metrics when the application last polled.
func (a *attendance) takeReport(at event.Time, report *event.Telemetry) {
	if ago, reported := report.Metrics[ConsumerMetric+"last.poll.seconds.ago"]; reported && ago >= 0 {
		a.polled = max(a.polled, at.Add(-time.Duration(ago)*time.Second))
	} else if idle, reported := report.Metrics[ConsumerMetric+"poll.idle.ratio.avg"]; !reported {
		return
	} else if idle > 0 {
		// librdkafka reports 0 for a time with no poll.
		a.polled = at
	}
	a.latest.Explained = true
	// The verdict stays, because an application that wakes up and closes its consumer polls once more.
	if a.latest.Reason == "" && a.latest.Until == 0 && a.isOut(at) && a.leftAtPollInterval() {
		a.latest.Overdue = true
	}
}

// isOut reports whether the member has been away for longer than closing, or the wait for a heartbeat, would explain.
func (a *attendance) isOut(now event.Time) bool {
	away := now.Sub(a.latest.At)
	return a.latest.At != 0 && away >= shortestDeparture && (a.latest.Announced || away >= 2*a.beatGap)
}

// leftAtPollInterval reports whether the member went just when its poll interval ran out. One that unsubscribes
// sends the same request, but at any other time.
func (a *attendance) leftAtPollInterval() bool {
	// A client reports once a second, and librdkafka checks the interval once a second.
	const slack = 2500 * time.Millisecond
	interval, unpolled := a.latest.PollInterval, a.latest.At.Sub(a.polled)
	earliest := interval - slack
	if !a.latest.Announced {
		earliest -= a.beatGap
	}
	return interval > 0 && unpolled >= max(earliest, interval/4) && unpolled <= interval+slack
}

func (a *attendance) disconnected(at event.Time, connection int64) {
	if connection == a.connection && a.latest.At != 0 && a.latest.Until == 0 {
		a.latest.Until = at
	}
}

// departure returns nil for a client that is in its group, or that disconnected when it left.
func (a attendance) departure(now event.Time) *Departure {
	if a.latest.Until == 0 {
		a.latest.Until = now
	}
	if !a.isOut(a.latest.Until) || !a.latest.Announced && !a.latest.Overdue {
		return nil
	}
	return &a.latest
}
