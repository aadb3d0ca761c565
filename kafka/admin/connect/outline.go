package connect

import (
	"cmp"
	"context"
	"slices"

	"batchscope/kafka/traffic/event"
)

// Outlines says which topics each connector reads and writes. A sink that subscribes by a pattern has no Reads, since
// its group shows which topics match.
func (w *Worker) Outlines(ctx context.Context) ([]event.Connector, error) {
	all, err := w.Connectors(ctx)
	if err != nil {
		return nil, err
	}
	var outlines []event.Connector
	for _, c := range all {
		outline := event.Connector{Name: c.Name}
		for _, task := range c.Tasks {
			if task.State == "RUNNING" {
				outline.Running++
			}
		}
		switch c.Type {
		case "sink":
			outline.Group = cmp.Or(c.config.Group, "connect-"+c.Name)
			outline.Reads, outline.DeadLetters = listOf(c.config.Topics), c.config.DeadLetters
		case "source":
			if outline.Writes, err = w.activeTopics(ctx, c.Name); err != nil {
				return nil, err
			}
			// A transform may send the records to another topic than the one that the config names.
			if len(outline.Writes) == 0 && c.config.Transforms == "" {
				outline.Writes = listOf(c.config.Topic, c.config.KafkaTopic)
			}
			slices.Sort(outline.Writes)
		}
		outlines = append(outlines, outline)
	}
	return outlines, nil
}
