package conform

import (
	"cmp"
	"math"
	"slices"
	"strconv"
)

// policy is what a topic's configs say about the records that it takes and keeps.
type policy struct {
	compacts, deletes bool
	// mostBefore and mostAfter say how far a timestamp may be from the broker's clock, in milliseconds.
	mostBefore, mostAfter int64
}

func policyOf(configs map[string]*string) policy {
	value := func(name string) string { return *cmp.Or(configs[name], new(topicConfigs[name].byDefault)) }
	number := func(name string) int64 {
		// The value was checked when it was set.
		n, _ := strconv.ParseInt(value(name), 10, 64)
		return n
	}
	cleanup := splitList(value("cleanup.policy"))
	p := policy{
		compacts: slices.Contains(cleanup, "compact"), deletes: len(cleanup) == 0 || slices.Contains(cleanup, "delete"),
		mostBefore: number("message.timestamp.before.max.ms"), mostAfter: number("message.timestamp.after.max.ms"),
	}
	if value("message.timestamp.type") == "LogAppendTime" {
		p.mostBefore, p.mostAfter = math.MaxInt64, math.MaxInt64
	}
	return p
}
