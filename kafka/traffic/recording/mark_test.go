package recording_test

import (
	"fmt"
	"io"
	"testing"
	"time"

	"batchscope/kafka/kafkatest"
	"batchscope/kafka/traffic/event"
	"batchscope/kafka/traffic/recording"
)

func TestAReplayOpensPausedAtItsMark(t *testing.T) {
	t.Parallel()
	const start event.Time = 1_000_000
	at := func(seconds time.Duration) event.Time { return start.Add(seconds * time.Second) }
	// A mark outside the recording opens it at the nearest end.
	for moment, want := range map[event.Time]time.Duration{at(15): 15 * time.Second, 1: 0, at(99): 30 * time.Second} {
		client := event.Client{ID: "mark"}
		opened, err := recording.Open(t.Context(), save(t, []event.Event{
			{At: at(0), Client: client, Connect: &event.Connect{}},
			{At: at(20), Client: client, Connect: &event.Connect{}},
			{At: at(30), Mark: &event.Mark{Moment: moment, Text: "It was killed."}},
		}))
		kafkatest.Must(t, err)
		t.Cleanup(func() { io.Closer(opened).Close() })
		kafkatest.Equal(t, "the text", opened.Mark.Text, "It was killed.")
		player := recording.NewPlayer(t.Context(), opened)
		kafkatest.Eventually(t, func() error {
			position := player.Position()
			if !position.Paused || position.Seeking || position.At != want || player.Snapshot().At != start.Add(want) {
				return fmt.Errorf("it is at %+v, want %s", position, want)
			}
			return nil
		})
		kafkatest.Equal(t, "the clients", len(player.Snapshot().Clients), 1)
	}
}
