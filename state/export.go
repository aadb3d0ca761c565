package state

import (
	"bufio"
	"context"
	"errors"
	"os"
	"sync/atomic"

	"batchscope/kafka"
	"batchscope/kafka/consume"
	"batchscope/kafka/decode"
	"batchscope/kafka/filter"
	"batchscope/kafka/jsonl"
)

// Export saves records as JSON lines: Records if it has any, else what Query and Filter read, streamed.
type Export struct {
	Path    string
	Records []kafka.Record
	Query   consume.Query
	Filter  *filter.Filter
	Decoder decode.Decoder
}

// Exported is an export at one moment. Hits counts the records written.
type Exported struct {
	consume.Progress
	Done    bool
	Stopped bool
	Err     error
}

// Start writes in the background until all is saved or ctx ends. The file always ends with a whole line.
func (e Export) Start(ctx context.Context, cluster *kafka.Cluster, outbox *Outbox) *kafka.Feed[Exported] {
	var latest atomic.Pointer[Exported]
	feed := kafka.NewFeed(func() Exported { return *latest.Load() })
	show := func(exported Exported) {
		latest.Store(&exported)
		feed.Signal()
	}
	outbox.Job("the export to "+e.Path, func() error {
		progress, err := e.run(ctx, cluster, func(progress consume.Progress) { show(Exported{Progress: progress}) })
		show(Exported{progress, true, errors.Is(err, context.Canceled), err})
		return nil
	})
	return feed
}

func (e Export) run(ctx context.Context, cluster *kafka.Cluster, show func(consume.Progress)) (progress consume.Progress, err error) {
	file, err := CreateFile(e.Path)
	if err != nil {
		return progress, err
	}
	out := bufio.NewWriter(file)
	defer func() {
		if err = errors.Join(err, out.Flush(), file.Close()); err != nil && progress.Hits == 0 {
			err = errors.Join(err, os.Remove(file.Name()))
		}
	}()
	lines := jsonl.NewWriter(out, e.Decoder)
	for i := range e.Records {
		if err := lines.Write(&e.Records[i], ""); err != nil {
			return progress, err
		}
		progress.Hits++
	}
	if len(e.Records) > 0 {
		return progress, nil
	}
	return consume.Records(ctx, cluster, consume.Read[consume.Row]{Query: e.Query, Emit: func(rows []consume.Row, progress consume.Progress) error {
		for i := range rows {
			if err := lines.Write(&rows[i].Record, e.Query.Mention(rows[i].Batch)); err != nil {
				return err
			}
		}
		show(progress)
		return nil
	}}, e.Filter)
}
