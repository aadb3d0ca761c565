package cli

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"batchscope/kafka/delivery"
	"batchscope/kafka/traffic/event"
	"batchscope/kafka/traffic/ledger"
)

// markOf says where the replay of a scenario opens. A failure is provoked before its request is answered or a poll
// shows it, so the mark is just after that. output is "" if the service wrote to no topic.
func markOf(result delivery.Result, input, output string) *event.Mark {
	const untilAnswered, untilPolled = 100 * time.Millisecond, time.Second
	mark := &event.Mark{
		Moment: result.Moment.Add(untilAnswered), Text: event.Text(describeMoment(result)),
		Topic: cmp.Or(output, input),
	}
	switch result.Scenario {
	case delivery.Aborted, delivery.LateStart, delivery.BadRecord:
		mark.Moment, mark.Topic, mark.InLog = result.Moment.Add(untilPolled), input, true
	case delivery.LeaderCrash:
		mark.InLog = true
	}
	return mark
}

// mostWritten returns the topic to which the clients have lately sent the most records, or "".
func mostWritten(snapshot ledger.Snapshot) (topic string) {
	records := map[string]int{}
	for _, client := range snapshot.Clients {
		for _, b := range client.Batches {
			if records[b.Topic] += b.Records; records[b.Topic] > records[topic] {
				topic = b.Topic
			}
		}
	}
	return topic
}

// describeMoment says what was done to the service and how that ended, briefly enough for the foot of a screen.
func describeMoment(result delivery.Result) string {
	const enough = 60
	var sentences []string
	for _, sentence := range result.Evidence {
		if len(strings.Join(sentences, " ")) < enough {
			sentences = append(sentences, sentence)
		}
	}
	verdict := fmt.Sprintf("Verdict: %s.", result.Verdict)
	if counts := countInputs(result); counts != "" {
		verdict = fmt.Sprintf("Verdict: %s (%s).", result.Verdict, counts)
	}
	return strings.Join(append(sentences, verdict), " ")
}
