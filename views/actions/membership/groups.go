// Package membership is shared by the screens that show consumer groups.
package membership

import (
	"context"
	"time"

	"batchscope/kafka"
	"batchscope/kafka/admin/groups"
	"batchscope/views"
)

// WatchGroups polls the groups in scope, and feeds the session's lag history and timelines.
func WatchGroups(ctx context.Context, env *views.Env, scope groups.Scope, every time.Duration, into *kafka.Reading[groups.Listing]) views.Effect {
	return views.Watch(ctx, every, groups.NewObserver(env.Cluster, scope).Observe, TakeGroups(env, into))
}

// TakeGroups is WatchGroups for a view that does its own polling.
func TakeGroups(env *views.Env, into *kafka.Reading[groups.Listing]) func(kafka.Reading[groups.Listing]) {
	return func(reading kafka.Reading[groups.Listing]) {
		*into = reading
		if reading.Err == nil {
			env.Session.Lag.Observe(reading.At, reading.Value.Groups)
			env.Session.Rebalances.Observe(reading.At, reading.Value.Groups)
		}
	}
}

// OnlyGroup is the group of a reading whose scope names one. It is the zero Group until that has been read.
func OnlyGroup(reading kafka.Reading[groups.Listing]) (g groups.Group) {
	if len(reading.Value.Groups) > 0 {
		g = reading.Value.Groups[0]
	}
	return g
}
