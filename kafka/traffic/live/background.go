package live

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"time"

	"batchscope/kafka"
	"batchscope/kafka/admin/groups"
	"batchscope/kafka/task"
	"batchscope/kafka/traffic/event"
	"batchscope/kafka/traffic/ledger"
)

const (
	// The background polls watch at most this many topics and partitions. The same limits apply to groups.
	mostWatched, mostWatchedPartitions = 100, 1000

	// They rest for easyPace and restPerPartition more for each partition, and longer if the cluster is slow.
	easyPace, restPerPartition = 3 * time.Second, 5 * time.Millisecond

	// What a screen has polled this lately is left to the screen.
	justPolled = 2 * time.Second
	// What has been neither polled nor wanted for this long is forgotten.
	remembered = time.Hour
)

// WatchInBackground polls rates and groups until ctx ends, whatever is on screen. The topics are those that Metadata
// has listed. On a large cluster it keeps to what screens have shown most recently, and to tapped clients' groups.
func (p *Polls) WatchInBackground(ctx context.Context) {
	observer := groups.NewObserver(p.cluster, groups.Scope{})
	task.Go(func() { repeatEasily(ctx, func() int { return p.watchGroups(ctx, observer, true, justPolled) }) })
	task.Go(func() { repeatEasily(ctx, func() int { return p.watchEnds(ctx) }) })
}

// watchClientsGroups polls only the groups that tapped clients act in, until ctx ends.
func (p *Polls) watchClientsGroups(ctx context.Context) {
	observer := groups.NewObserver(p.cluster, groups.Scope{})
	for task.Pause(ctx, 250*time.Millisecond) {
		if began := time.Now(); len(p.clientsGroups(began)) > 0 {
			partitions := p.watchGroups(ctx, observer, false, time.Second)
			task.Pause(ctx, easyRest(time.Second, partitions, time.Since(began)))
		}
	}
}

// lastLookAtClientsGroups lets a recording end with the last commits.
func (p *Polls) lastLookAtClientsGroups(ctx context.Context) {
	const patience = 1500 * time.Millisecond
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	if len(p.clientsGroups(time.Now())) > 0 {
		p.watchGroups(ctx, groups.NewObserver(p.cluster, groups.Scope{}), false, 0)
	}
}

// repeatEasily calls a poll, which returns how many partitions it has asked about.
func repeatEasily(ctx context.Context, poll func() int) {
	// The first screen goes first.
	for rest := 500 * time.Millisecond; task.Pause(ctx, rest); {
		began := time.Now()
		partitions := poll()
		rest = easyRest(easyPace, partitions, time.Since(began))
	}
}

// easyRest keeps the cluster at work on a poll for a tenth of the time at most, unless that would break off the watch.
func easyRest(least time.Duration, partitions int, took time.Duration) time.Duration {
	rest := max(least+time.Duration(partitions)*restPerPartition, 10*took)
	return max(took, min(rest, ledger.LongestGap/2))
}

// candidate is a topic or a group that could be watched.
type candidate struct {
	name               string
	partitions         int
	polledAt, wantedAt time.Time
}

// choose takes all if they fit the bounds and all is set. Otherwise it takes those that were wanted most recently.
// It then leaves out those that have been polled after leaveAfter.
func choose(candidates []candidate, all bool, leaveAfter time.Time) (names []string, partitions int) {
	total := 0
	for _, c := range candidates {
		total += c.partitions
	}
	if !all || len(candidates) > mostWatched || total > mostWatchedPartitions {
		candidates = slices.DeleteFunc(candidates, func(c candidate) bool { return c.wantedAt.IsZero() })
	}
	slices.SortFunc(candidates, func(a, b candidate) int {
		return cmp.Or(b.wantedAt.Compare(a.wantedAt), cmp.Compare(a.name, b.name))
	})
	count := 0
	for _, c := range candidates {
		if count == mostWatched || partitions+c.partitions > mostWatchedPartitions {
			continue
		}
		count++
		partitions += c.partitions
		if !c.polledAt.After(leaveAfter) {
			names = append(names, c.name)
		}
	}
	slices.Sort(names)
	return names, partitions
}

func forgetUnused[T any](all map[string]told[T], now time.Time) {
	maps.DeleteFunc(all, func(_ string, t told[T]) bool {
		return now.Sub(t.at) > remembered && now.Sub(t.wantedAt) > remembered
	})
}

func (p *Polls) watchEnds(ctx context.Context) (partitions int) {
	began := time.Now()
	var candidates []candidate
	p.mu.Lock()
	forgetUnused(p.ends, began)
	for name, topic := range p.leaders {
		if last := p.ends[name]; !topic.value.Internal || !last.wantedAt.IsZero() {
			candidates = append(candidates, candidate{name, len(topic.value.Partitions), last.at, last.wantedAt})
		}
	}
	p.mu.Unlock()
	names, partitions := choose(candidates, true, began.Add(-justPolled))
	if len(names) > 0 {
		p.Ends(ctx, names)
	}
	return partitions
}

// Ends polls where the logs of some topics end. It tells nothing of a poll that fails.
func (p *Polls) Ends(ctx context.Context, names []string) {
	began := time.Now()
	metadata, err := p.cluster.Metadata(ctx, names...)
	ends := p.cluster.Ends(ctx, metadata.Topics...)
	if err == nil && ctx.Err() == nil {
		p.mu.Lock()
		defer p.mu.Unlock()
		p.tellEnds(began, time.Now(), metadata.Topics, func(tp kafka.TopicPartition) kafka.Found { return ends[tp] })
	}
}

func (p *Polls) clientsGroups(now time.Time) (names []string) {
	p.journal.Read(func(state *ledger.State) { names = state.ClientsGroups(event.TimeOf(now.Add(-time.Minute))) })
	return names
}

// watchGroups leaves out the groups that have been polled so lately. It tells nothing of a poll that fails, and the
// ledger then shows that the groups were not watched.
func (p *Polls) watchGroups(
	ctx context.Context, observer *groups.Observer, all bool, lately time.Duration,
) (partitions int) {
	began := time.Now()
	roster, err := observer.List(ctx)
	if err != nil {
		return 0
	}
	tapped := p.clientsGroups(began)
	candidates := make([]candidate, len(roster.Names))
	p.mu.Lock()
	forgetUnused(p.groups, began)
	for _, name := range tapped {
		want(p.groups, name, began)
	}
	for i, name := range roster.Names {
		last := p.groups[name]
		candidates[i] = candidate{name, len(last.value.Places), last.at, last.wantedAt}
	}
	p.mu.Unlock()
	names, partitions := choose(candidates, all, began.Add(-lately))
	described, err := observer.Describe(ctx, names)
	if err == nil && ctx.Err() == nil {
		p.mu.Lock()
		defer p.mu.Unlock()
		now := time.Now()
		updates := p.changedGroups(began, now, described)
		p.tellGroups(now, event.GroupListing{Groups: updates, Gone: p.takeRoster(roster)})
	}
	return partitions
}
