package company

import (
	"testing"
	"testing/synctest"
	"time"

	"batchscope/kafka/fleet"
	"batchscope/kafka/kafkatest"
)

func TestTheStartDoesNotWaitForEverForAnOrderThatWasTaken(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		first := newOpening(0)
		for n := 2; n <= openingOrders; n++ {
			time.Sleep(time.Second)
			first.finish(shopOrderID(n))
			kafkatest.Equal(t, "whether it is over while orders finish", first.isOver(), false)
		}
		stalled := time.Now()
		kafkatest.Must(t, first.await(t.Context(), &fleet.Fleet{}))
		kafkatest.Equal(t, "the wait", time.Since(stalled).Round(time.Second), openingPatience)
	})
}
