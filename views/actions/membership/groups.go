// Package membership is shared by the screens that show consumer groups.
package membership

import (
	"context"
	"time"

	"batchscope/kafka"
	"batchscope/kafka/admin/groups"
	"batchscope/kafka/traffic/ledger"
	"batchscope/views"
)

// WatchGroup keeps a reading of one group fresh. Its history is in the ledger, which the poll feeds.
func WatchGroup(
	ctx context.Context, env *views.Env, scope groups.Scope, every time.Duration, into *kafka.Reading[groups.Listing],
) views.Effect {
	if !env.Live() {
		return WatchRecorded(ctx, env, scope.Group, into)
	}
	observer := groups.NewObserver(env.Cluster, scope)
	read := func(ctx context.Context) (groups.Listing, error) { return env.Polls.Groups(ctx, observer) }
	return views.Watch(ctx, every, read, func(reading kafka.Reading[groups.Listing]) { *into = reading })
}

// WatchRecorded keeps a reading of a recording's groups at the time on its clock. A name other than "" chooses one.
func WatchRecorded(ctx context.Context, env *views.Env, name string, into *kafka.Reading[groups.Listing]) views.Effect {
	return views.WatchSource(ctx, env.Source, func(snapshot ledger.Snapshot) views.Effect {
		*into = kafka.Reading[groups.Listing]{}
		for _, g := range snapshot.Cluster.Groups() {
			if name != "" && g.Name != name {
				continue
			}
			into.Value.Groups = append(into.Value.Groups, groups.Recorded(g.Name, g.GroupDescription, g.Places))
			if at := g.At.Local(); at.After(into.At) {
				into.At = at
			}
		}
		return nil
	})
}

// OnlyGroup is the group of a reading whose scope names one. It is the zero Group until that has been read.
func OnlyGroup(reading kafka.Reading[groups.Listing]) (g groups.Group) {
	if len(reading.Value.Groups) > 0 {
		g = reading.Value.Groups[0]
	}
	return g
}
