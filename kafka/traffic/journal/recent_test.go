package journal_test

import (
	"testing"
	"time"

	"batchscope/kafka/traffic/event"
	"batchscope/kafka/traffic/journal"
	"batchscope/kafka/traffic/ledger"
)

func TestTheRecentEventsKeepTheListsOfAnEarlierSurvey(t *testing.T) {
	t.Parallel()
	var events journal.Journal
	events.KeepRecent()
	first := event.Survey{Topics: &event.TopicList{}, Tally: &event.Tally{}}
	second := event.Survey{Groups: &event.GroupList{}}
	events.Append(event.Event{At: 1, Survey: &first})
	events.Append(event.Event{At: 2, Survey: &second})
	events.Append(event.Event{At: event.Time(0).Add(time.Hour), Ends: &event.EndsPoll{}})

	kept := ledger.Fold(events.Recent()...).Cluster().Survey
	if kept.Topics != first.Topics || kept.Groups != second.Groups || kept.Tally != nil {
		t.Errorf("the recent events give %+v", kept)
	}
}
