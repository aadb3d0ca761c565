package survey

import (
	"cmp"
	"context"
	"slices"
	"time"

	"batchscope/kafka/task"
	"batchscope/kafka/traffic/event"
)

// askConnect lists the connectors again and again. It has a goroutine of its own, so a slow worker delays nothing else.
func (w *Watcher) askConnect(ctx context.Context) {
	const every = 5 * time.Second
	for {
		began, before := time.Now(), w.sources.Polls.History().Survey.Connectors
		connectors, err := w.sources.Connect.Outlines(ctx)
		if ctx.Err() != nil {
			return
		}
		list := &event.ConnectorList{Connectors: connectors}
		if err != nil {
			list.Connectors, list.Problem = cmp.Or(before, list).Connectors, event.Text(err.Error())
		} else if before != nil {
			keepWrites(connectors, before.Connectors)
		}
		if ifChanged(list, before) != nil {
			w.tell(event.Survey{Connectors: list})
		}
		if !task.Pause(ctx, max(every, 10*time.Since(began))) || !w.awaitTaker(ctx) {
			return
		}
	}
}

// keepWrites gives each connector whose topics could not be listed those that were known before.
func keepWrites(connectors, before []event.Connector) {
	for i := range connectors {
		c := &connectors[i]
		at, known := slices.BinarySearchFunc(before, c.Name, func(earlier event.Connector, name string) int {
			return cmp.Compare(earlier.Name, name)
		})
		if c.Problem != "" && known && len(before[at].Writes) > 0 {
			c.Writes = before[at].Writes
		}
	}
}
