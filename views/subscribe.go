package views

import (
	"context"
	"time"

	tea "github.com/charmbracelet/bubbletea"

	"batchscope/kafka"
)

// Delivery is the message by which the kafka layer's updates reach a view.
type Delivery struct {
	// Context says whose it is: the connection's, a view's, or one request's within
	// a view. The root drops a delivery whose context has ended, so nothing stale is shown.
	Context context.Context
	Apply   func() Effect
}

// Await runs work off the UI's goroutine, then hands its result to then.
func Await[T any](ctx context.Context, work func() T, then func(T) Effect) Effect {
	return Command(func() tea.Msg {
		result := work()
		return Delivery{ctx, func() Effect { return then(result) }}
	})
}

// Try is Await for work that can fail. A failure becomes a notice.
func Try[T any](ctx context.Context, work func() (T, error), then func(T) Effect) Effect {
	var result T
	return Await(ctx, func() (err error) {
		result, err = work()
		return err
	}, func(err error) Effect {
		if err != nil {
			return Fail(err)
		}
		return then(result)
	})
}

// Redraw draws the screen every so often, after running look if that is not nil. It is for state that needs no I/O to read.
func Redraw(ctx context.Context, every time.Duration, look func() Effect) Effect {
	tick := kafka.Poll(ctx, every, func(context.Context) (struct{}, error) { return struct{}{}, nil })
	return React(ctx, tick.Feed, func(kafka.Reading[struct{}]) Effect {
		if look == nil {
			return nil
		}
		return look()
	})
}

// Subscribe hands each of a feed's states to take, until ctx ends.
func Subscribe[T any](ctx context.Context, feed *kafka.Feed[T], take func(T)) Effect {
	return React(ctx, feed, func(state T) Effect {
		take(state)
		return nil
	})
}

// React is Subscribe for a view that answers with an effect. One command waits at a time.
func React[T any](ctx context.Context, feed *kafka.Feed[T], take func(T) Effect) Effect {
	return Command(func() tea.Msg {
		state, ok := feed.Next(ctx)
		if !ok {
			return nil
		}
		return Delivery{ctx, func() Effect { return All{take(state), React(ctx, feed, take)} }}
	})
}

// Watch polls the cluster and hands each reading to take.
func Watch[T any](ctx context.Context, every time.Duration, read func(context.Context) (T, error), take func(kafka.Reading[T])) Effect {
	return Subscribe(ctx, kafka.Poll(ctx, every, read).Feed, take)
}

// Request is a context for something that a view may ask anew, such as the records from another offset.
type Request struct{ cancel context.CancelFunc }

// Renew ends the last request and starts the next.
func (r *Request) Renew(view context.Context) context.Context {
	r.Cancel()
	var ctx context.Context
	ctx, r.cancel = context.WithCancel(view)
	return ctx
}

// Cancel ends the request.
func (r *Request) Cancel() {
	if r.cancel != nil {
		r.cancel()
	}
}

// After runs then once, later, on the UI's goroutine.
func After(ctx context.Context, wait time.Duration, then func() Effect) Effect {
	return Command(tea.Tick(wait, func(time.Time) tea.Msg { return Delivery{ctx, then} }))
}
