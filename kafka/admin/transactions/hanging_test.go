package transactions

import (
	"errors"
	"testing"
	"time"
)

func TestATransactionHangsOnlyAfterTheLongestTimeoutAndIfNoACLCanHideIt(t *testing.T) {
	now := time.UnixMilli(1_700_000_000_000)
	for name, c := range map[string]struct {
		id            string
		idle          []time.Duration
		seesAll       bool
		hangs, hidden bool
	}{
		"idle for too long":                {"", []time.Duration{16 * time.Minute}, true, true, false},
		"idle for exactly the timeout":     {"", []time.Duration{15 * time.Minute}, true, false, false},
		"writing to one of its partitions": {"", []time.Duration{time.Hour, time.Second}, true, false, false},
		"hidden, and writing":              {"", []time.Duration{time.Second}, false, false, true},
		"hidden, with old timestamps":      {"", []time.Duration{time.Hour}, false, false, true},
		"of an id that may be described":   {"billing", []time.Duration{time.Hour}, false, true, false},
	} {
		open := Transaction{ID: c.id}
		for _, idle := range c.idle {
			open.Partitions = append(open.Partitions, Partition{lastWrite: now.Add(-idle).UnixMilli()})
		}
		doubt := open.doubt(now, 15*time.Minute, c.seesAll)
		if (doubt == nil) != c.hangs || errors.Is(doubt, ErrHidden) != c.hidden {
			t.Errorf("%s: the doubt is %v", name, doubt)
		}
	}
}
