package kafka_test

import (
	"context"
	"errors"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"batchscope/kafka"
	"batchscope/kafka/kafkatest"
)

// These tests run on synctest's clock, so their durations are exact and cost nothing.

func TestASlowSubscriberGetsOnlyTheLatestStateAndAtMostTwentyASecond(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		state := 0
		feed := kafka.NewFeed(func() int { return state })
		began := time.Now()
		for round := 1; round <= 21; round++ {
			for range 100 {
				state++
				feed.Signal()
			}
			got, _ := feed.Next(t.Context())
			kafkatest.Equal(t, "state", got, 100*round)
		}
		kafkatest.Equal(t, "time taken", time.Since(began), time.Second)

		ctx, cancel := context.WithTimeout(t.Context(), time.Hour)
		defer cancel()
		_, ok := feed.Next(ctx)
		kafkatest.Equal(t, "a state without a signal", ok, false)
	})
}

func TestAFailedPollKeepsTheLastGoodValue(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		down, calls, began := errors.New("down"), 0, time.Now()
		poller := kafka.Poll(t.Context(), time.Second, func(context.Context) (int, error) {
			calls++
			if calls%2 == 1 {
				return -1, down
			}
			return calls, nil
		})
		for _, want := range []kafka.Reading[int]{
			{Err: down}, {Value: 2, Every: time.Second, At: began.Add(time.Second)}, {Value: 2, Every: time.Second, At: began.Add(time.Second), Err: down}, {Value: 4, Every: time.Second, At: began.Add(3 * time.Second)},
		} {
			got, _ := poller.Next(t.Context())
			kafkatest.Equal(t, "reading", got, want)
		}
	})
}

func TestAPollerThatNobodyListensToAsksNoMore(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var calls atomic.Int32
		kafka.Poll(t.Context(), time.Second, func(context.Context) (int32, error) { return calls.Add(1), nil })
		<-time.After(time.Hour)
		kafkatest.Equal(t, "calls", calls.Load(), 1)
	})
}

func TestAPollerRestsAsLongAsASlowReadTookUnlessItIsRefreshed(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const slow = 10 * time.Second
		began := time.Now()
		poller := kafka.Poll(t.Context(), time.Second, func(context.Context) (time.Duration, error) {
			return (<-time.After(slow)).Sub(began), nil
		})
		next := func() time.Duration {
			reading, _ := poller.Next(t.Context())
			return reading.Value
		}
		kafkatest.Equal(t, "two readings", []time.Duration{next(), next()}, []time.Duration{slow, 3 * slow})
		poller.Refresh()
		kafkatest.Equal(t, "a refreshed one", next(), 4*slow)
	})
}

func TestAPollerAsksAgainSoonAfterATimeout(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const timeout = 15 * time.Second
		began := time.Now()
		poller := kafka.Poll(t.Context(), time.Second, func(context.Context) (time.Duration, error) {
			if asked := time.Since(began); asked > 0 {
				return asked, nil
			}
			<-time.After(timeout)
			return 0, context.DeadlineExceeded
		})
		poller.Next(t.Context())
		reading, _ := poller.Next(t.Context())
		kafkatest.Equal(t, "the rest after the timeout", reading.Value-timeout, 2*time.Second)
	})
}

func TestAnEasingPollSlowsWhileNothingChanges(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		began := time.Now()
		poller := kafka.PollPaced(t.Context(), kafka.Easing[bool](2*time.Second, 10*time.Second), func(context.Context) (bool, error) {
			return time.Since(began) > 20*time.Second, nil
		})
		var seconds []float64
		for range 7 {
			reading, _ := poller.Next(t.Context())
			seconds = append(seconds, reading.At.Sub(began).Seconds())
		}
		kafkatest.Equal(t, "the times of the readings", seconds, []float64{0, 2, 4, 6, 16, 26, 28})
	})
}
