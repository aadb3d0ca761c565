package connect

import (
	"cmp"
	"context"
	"errors"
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
			if err := w.findWrites(ctx, c.config, &outline); err != nil {
				return nil, err
			}
		}
		outlines = append(outlines, outline)
	}
	return outlines, nil
}

// findWrites fills in the topics of a source connector. A refusal to list them is a problem of this connector alone.
func (w *Worker) findWrites(ctx context.Context, config topicConfig, source *event.Connector) error {
	topics, err := w.activeTopics(ctx, source.Name)
	if _, refused := errors.AsType[*refusalError](err); err != nil && !refused {
		return err
	}
	// A transform may send the records to another topic than the one that the config names.
	if len(topics) == 0 && config.Transforms == "" {
		topics = listOf(config.Topic, config.KafkaTopic)
	}
	if err != nil && (len(topics) == 0 || !isUntracked(err)) {
		source.Problem = event.Text(err.Error())
	}
	slices.Sort(topics)
	source.Writes = topics
	return nil
}
