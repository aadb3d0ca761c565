package storage

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"sync/atomic"

	"batchscope/kafka"
	"batchscope/kafka/format/decode"
	"batchscope/kafka/format/filter"
	"batchscope/kafka/format/jsonl"
	"batchscope/kafka/format/schema"
	"batchscope/kafka/reader"
	"batchscope/kafka/task"
)

// Export saves records as JSON lines: Records if it has any, else what Query and Filter read, streamed.
type Export struct {
	Path    string
	Records []reader.Row
	Query   reader.Query
	Filter  *filter.Filter
	// Formats has those that are chosen, by topic.
	Formats map[string]decode.Formats
	Schemas *schema.Library
}

// Exported is an export at one moment. Hits counts the whole lines in the file.
type Exported struct {
	reader.Progress
	Done    bool
	Stopped bool
	Err     error
}

// Start writes in the background until all is saved or ctx ends. The file always ends with a whole line.
func (e Export) Start(ctx context.Context, cluster *kafka.Cluster, work *task.Group) *kafka.Feed[Exported] {
	var latest atomic.Pointer[Exported]
	feed := kafka.NewFeed(func() Exported { return *latest.Load() })
	show := func(exported Exported) {
		latest.Store(&exported)
		feed.Signal()
	}
	work.Job("the export to "+e.Path, func() error {
		progress, err := e.run(ctx, cluster, func(progress reader.Progress) { show(Exported{Progress: progress}) })
		show(Exported{progress, true, errors.Is(err, context.Canceled), err})
		return nil
	})
	return feed
}

func (e Export) run(ctx context.Context, cluster *kafka.Cluster, show func(reader.Progress)) (reader.Progress, error) {
	file, err := CreateFile(e.Path)
	if err != nil {
		return reader.Progress{}, err
	}
	stored := &lineFile{file: file}
	out := bufio.NewWriterSize(stored, 64<<10)
	progress, err := e.write(ctx, cluster, out, func(progress reader.Progress) {
		progress.Hits = stored.lines
		show(progress)
	})
	// A failure to write matters more than a stop. The buffer gives that failure again, so it is named once.
	err = cmp.Or(out.Flush(), err)
	if closeErr := stored.close(); closeErr != nil {
		err = closeErr
	}
	progress.Hits = stored.lines
	if err != nil && stored.lines == 0 {
		err = removeAfter(err, file)
	}
	return progress, err
}

func (e Export) write(ctx context.Context, cluster *kafka.Cluster, out io.Writer, show func(reader.Progress)) (reader.Progress, error) {
	writers := map[decode.Formats]*jsonl.Writer{}
	write := func(record *kafka.Record, transaction string) error {
		formats := e.Formats[record.Topic]
		if writers[formats] == nil {
			writers[formats] = jsonl.NewWriter(out, decode.Decoder{Formats: formats, Schemas: e.Schemas})
		}
		return writers[formats].Write(record, transaction)
	}
	for _, row := range e.Records {
		// A record keeps its mark when the tail goes back to committed reading, so the query does not tell.
		if err := write(&row.Record, row.Batch.Outcome().String()); err != nil {
			return reader.Progress{}, err
		}
	}
	if len(e.Records) > 0 {
		return reader.Progress{}, nil
	}
	return reader.Records(ctx, cluster, reader.Read[reader.Row]{Query: e.Query, Emit: func(rows []reader.Row, progress reader.Progress) error {
		for i := range rows {
			if err := write(&rows[i].Record, e.Query.Mention(rows[i].Batch)); err != nil {
				return err
			}
		}
		show(progress)
		return nil
	}}, e.Filter)
}

// lineFile counts the whole lines that a file has accepted.
type lineFile struct {
	file *os.File
	// whole is the size up to the end of the last line.
	lines, whole, size int64
}

func (f *lineFile) Write(data []byte) (int, error) {
	n, err := f.file.Write(data)
	if last := bytes.LastIndexByte(data[:n], '\n'); last >= 0 {
		f.lines, f.whole = f.lines+int64(bytes.Count(data[:n], []byte("\n"))), f.size+int64(last)+1
	}
	f.size += int64(n)
	return n, err
}

// close cuts off a line that was written in part, and waits for the disk.
func (f *lineFile) close() error {
	var cutErr error
	if f.size > f.whole {
		cutErr = f.file.Truncate(f.whole)
	}
	if err := syncAndClose(f.file); err != nil {
		return fmt.Errorf("failed to sync the file to disk, so it may contain fewer records: %w", err)
	}
	if cutErr != nil {
		return fmt.Errorf("the next line was only partly written, and could not be removed: %w", cutErr)
	}
	return nil
}
