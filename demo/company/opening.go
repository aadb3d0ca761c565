package company

import (
	"context"
	"slices"
	"sync"
	"time"

	"batchscope/kafka/fleet"
	"batchscope/kafka/members"
	"batchscope/kafka/task"
)

// openingOrders is how many orders go through the whole pipeline before the company counts as started.
const openingOrders = 40

// openingPatience is how long the start waits for the next of those orders to finish. One never does if a user's own
// consumer has joined a service's group and taken it.
const openingPatience = 15 * time.Second

// opening follows the first orders of a new cluster, so that its first screens have whole journeys and dead letters.
type opening struct {
	mu       sync.Mutex
	underWay map[string]bool
	// advanced is when an order last finished, or when the opening began.
	advanced time.Time
}

// newOpening follows no orders on a cluster that has had some before. Its billing may have many to catch up with.
func newOpening(earlierOrders int) *opening {
	o := &opening{underWay: map[string]bool{}, advanced: time.Now()}
	for n := 1; n <= openingOrders && earlierOrders == 0; n++ {
		o.underWay[shopOrderID(n)] = true
	}
	return o
}

// finish notes that an order is being shipped or given up.
func (o *opening) finish(id string) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.underWay[id] {
		delete(o.underWay, id)
		o.advanced = time.Now()
	}
}

// isOver reports whether the first orders have finished, or are no longer waited for.
func (o *opening) isOver() bool {
	o.mu.Lock()
	defer o.mu.Unlock()
	if time.Since(o.advanced) > openingPatience {
		clear(o.underWay)
	}
	return len(o.underWay) == 0
}

// await returns once the opening is over, and the services have committed what they have processed.
func (o *opening) await(ctx context.Context, clients *fleet.Fleet) error {
	if o.isOver() {
		return nil
	}
	for !o.isOver() {
		if !task.Pause(ctx, awaitStep) {
			return ctx.Err()
		}
	}
	for _, group := range clients.OwnGroups() {
		if name := group.Snapshot().Group; name != billingGroup && name != shippingGroup {
			continue
		}
		if err := await(ctx, group, hasCommittedAll); err != nil {
			return err
		}
	}
	return nil
}

func hasCommittedAll(group members.Snapshot) bool {
	return !slices.ContainsFunc(group.Members, func(m members.Member) bool { return m.Uncommitted && m.Ended.IsZero() })
}
