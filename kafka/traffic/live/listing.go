package live

import (
	"context"
	"time"

	"batchscope/kafka"
)

// listing is a request for the metadata of all topics. Its result is set before done is closed.
type listing struct {
	began    time.Time
	done     chan struct{}
	metadata kafka.Metadata
	err      error
}

// list asks for the metadata of all topics, and lets ShareMetadata take the same answer.
func (p *Polls) list(ctx context.Context, began time.Time) (kafka.Metadata, error) {
	l := &listing{began: began, done: make(chan struct{})}
	p.mu.Lock()
	p.listing = l
	p.mu.Unlock()

	l.metadata, l.err = p.cluster.AllMetadata(ctx)
	if l.err == nil {
		p.cluster.NoteReassignments(ctx, l.metadata.Topics...)
	}
	close(l.done)
	return l.metadata, l.err
}

// ShareMetadata describes the brokers and every topic, and says when they were asked for. It takes the answer to a call
// of Metadata that began at most maxAge ago, since decoding the answer of a large cluster takes tens of megabytes.
func (p *Polls) ShareMetadata(
	ctx context.Context, maxAge time.Duration,
) (metadata kafka.Metadata, asked time.Time, err error) {
	p.mu.Lock()
	l := p.listing
	p.mu.Unlock()
	if l != nil && time.Since(l.began) <= maxAge {
		select {
		case <-l.done:
			if l.err == nil {
				return l.metadata, l.began, nil
			}
		case <-ctx.Done():
		}
	}
	asked = time.Now()
	metadata, err = p.cluster.AllMetadata(ctx)
	return metadata, asked, err
}
