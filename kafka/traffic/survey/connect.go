package survey

import (
	"cmp"
	"context"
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
		}
		if ifChanged(list, before) != nil {
			w.tell(event.Survey{Connectors: list})
		}
		if !task.Pause(ctx, max(every, 10*time.Since(began))) || !w.awaitTaker(ctx) {
			return
		}
	}
}
