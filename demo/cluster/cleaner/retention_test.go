package cleaner

import (
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kfake"
)

func TestRetentionByAgeDeletesWholeSegments(t *testing.T) {
	rules := policy{retentionMs: 100, segmentMs: 50, segmentBytes: 1000}
	var p partition
	// The second write joins the first, the third begins a segment by age, and the fourth begins one by size.
	for i, write := range []struct{ at, logBytes int64 }{{0, 10}, {40, 20}, {60, 2000}, {70, 2010}} {
		p.observe(kfake.PartitionInfo{HighWatermark: int64(i + 1), NumBytes: write.logBytes}, rules, time.UnixMilli(write.at))
	}
	for at, want := range map[int64]int64{101: 0, 140: 0, 141: 2, 161: 3, 171: 4} {
		if got := p.expiredBefore(rules, time.UnixMilli(at)); got != want {
			t.Errorf("at %d ms the log should start at %d, and starts at %d", at, want, got)
		}
	}
}
