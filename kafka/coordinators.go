package kafka

import (
	"context"
	"errors"
	"time"

	"github.com/twmb/franz-go/pkg/kerr"

	"batchscope/kafka/task"
)

// IsCoordinatorPending reports whether err says that a coordinator is still being chosen or is loading its state.
// That happens after a broker's restart, and on a new cluster until its internal topics have been created.
func IsCoordinatorPending(err error) bool {
	return errors.Is(err, kerr.CoordinatorNotAvailable) ||
		errors.Is(err, kerr.CoordinatorLoadInProgress) ||
		errors.Is(err, kerr.NotCoordinator)
}

// AwaitCoordinator repeats ask while it reports that a coordinator is pending, for up to 30 seconds.
func AwaitCoordinator(ctx context.Context, ask func() (pending bool)) {
	giveUp := time.Now().Add(2 * slowAnswerTimeout)
	for ask() && time.Now().Before(giveUp) && task.Pause(ctx, 200*time.Millisecond) {
	}
}
