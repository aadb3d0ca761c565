package company

import (
	"context"
	"slices"
	"sync"

	"batchscope/kafka/fleet"
	"batchscope/kafka/members"
	"batchscope/kafka/task"
)

// openingOrders is how many orders go through the whole pipeline before the company counts as started.
const openingOrders = 40

// opening follows the first orders of a new cluster, so that its first screens have whole journeys and dead letters.
type opening struct {
	mu       sync.Mutex
	underWay map[string]bool
}

// newOpening follows no orders on a cluster that has had some before. Its billing may have many to catch up with.
func newOpening(earlierOrders int) *opening {
	o := &opening{underWay: map[string]bool{}}
	for n := 1; n <= openingOrders && earlierOrders == 0; n++ {
		o.underWay[shopOrderID(n)] = true
	}
	return o
}

// finish notes that an order is being shipped or given up.
func (o *opening) finish(id string) {
	o.mu.Lock()
	defer o.mu.Unlock()
	delete(o.underWay, id)
}

func (o *opening) isOver() bool {
	o.mu.Lock()
	defer o.mu.Unlock()
	return len(o.underWay) == 0
}

// await returns once the first orders have finished, and the services have committed them.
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
