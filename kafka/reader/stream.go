package reader

import (
	"cmp"
	"context"
	"runtime"

	"batchscope/kafka"
	"batchscope/kafka/task"
)

// aheadBytes bounds what the workers together decompress ahead of the output.
const aheadBytes = 96 << 20

// step is a chunk on its way through a worker, or a notice that keeps its place among the chunks.
type step[T Item] struct {
	chunk     chunk
	notice    *Notice
	onDecoded chan decoded[T]
	// taken, if set, is closed once the step has been emitted.
	taken chan struct{}
}

// stream decodes chunks on all cores, and emits them in the order in which they were fetched. A worker takes one
// decoded from its chunk, within its share of the memory. What is larger is decoded at its turn, one batch at a time.
func (r *reading[T]) stream(ctx context.Context, s scanner, topics []kafka.Topic, todo spans, newReaper func() chunkDecoder[T]) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	workers := min(runtime.GOMAXPROCS(0), 8)
	work, ordered := make(chan step[T], workers), make(chan step[T], 2*workers)
	share := aheadBytes / (cap(ordered) + 2)
	for range workers {
		task.Go(func() {
			decode := newReaper()
			for next := range work {
				next.onDecoded <- decode(next.chunk, share)
			}
		})
	}
	s.report = func(notice Notice) { ordered <- step[T]{notice: &notice} }
	s.visit = func(c chunk) (bool, error) {
		for _, piece := range c.pieces() {
			next := step[T]{chunk: piece, onDecoded: make(chan decoded[T], 1)}
			if piece.storedBytes() > share {
				next.taken = make(chan struct{})
			}
			work <- next
			ordered <- next
			if next.taken != nil {
				<-next.taken
			}
		}
		return false, ctx.Err()
	}
	var scanErr, emitErr error
	task.Go(func() {
		defer close(ordered)
		defer close(work)
		scanErr = s.run(ctx, topics, todo)
	})
	decode := newReaper()
	for next := range ordered {
		if emitErr == nil {
			emitErr = r.take(ctx, next, decode)
		}
		if emitErr != nil {
			cancel()
		}
		if next.taken != nil {
			close(next.taken)
		}
	}
	return cmp.Or(emitErr, scanErr)
}

func (r *reading[T]) take(ctx context.Context, next step[T], decode chunkDecoder[T]) error {
	if next.notice != nil {
		r.report(*next.notice)
		return r.emit(nil)
	}
	got := <-next.onDecoded
	for {
		for _, notice := range got.missed {
			r.report(notice)
		}
		r.count(got)
		if r.onDecoded != nil {
			r.onDecoded(next.chunk.TopicPartition, got)
		}
		if err := cmp.Or(r.emit(got.items), got.stop); err != nil || got.rest == nil {
			return err
		}
		if err := ctx.Err(); err != nil {
			return err
		}
		got = decode(*got.rest, unlimited)
	}
}
