package cli

import (
	"fmt"
	"strings"
	"time"

	"batchscope/kafka/delivery"
	"batchscope/kafka/traffic/event"
	"batchscope/kafka/traffic/ledger"
)

// markOf says where the replay of a scenario opens. A failure is provoked before its request is answered or a poll
// shows it, so the mark is just after that.
func markOf(result delivery.Result, input string, snapshot ledger.Snapshot) *event.Mark {
	const untilAnswered, untilPolled = 100 * time.Millisecond, time.Second
	mark := &event.Mark{Moment: result.Moment.Add(untilAnswered), Text: event.Text(describeMoment(result))}
	switch result.Scenario {
	case delivery.Aborted, delivery.LateStart, delivery.BadRecord:
		mark.Moment, mark.Topic = result.Moment.Add(untilPolled), input
	case delivery.LeaderCrash:
		mark.Topic = firstWritten(snapshot)
	}
	return mark
}

// firstWritten returns the topic of the earliest batch that a snapshot has, or "".
func firstWritten(snapshot ledger.Snapshot) (topic string) {
	var first event.Time
	for _, client := range snapshot.Clients {
		for _, b := range client.Batches {
			if sent := b.Last().Sent; first == 0 || sent < first {
				first, topic = sent, b.Topic
			}
		}
	}
	return topic
}

// describeMoment says what was done to the service and how that ended, briefly enough for the foot of a screen.
func describeMoment(result delivery.Result) string {
	const enough = 60
	var done []string
	for _, sentence := range result.Evidence {
		if len(strings.Join(done, " ")) < enough {
			done = append(done, sentence)
		}
	}
	ending := string(result.Verdict)
	if counts := countInputs(result); counts != "" {
		ending += " (" + counts + ")"
	}
	return fmt.Sprintf("%s The verdict of %s was %s.", strings.Join(done, " "), result.Scenario, ending)
}
