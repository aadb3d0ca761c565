package deadletter

import "strings"

// OriginPrefix begins the names of the headers that say where a resent record was read.
const OriginPrefix = "batchscope.origin."

// HoldsFigures reports whether a header of a failure, a retry or a resend holds a partition, an offset, a time, a
// count or a stack trace with its line numbers. Any number can occur there by chance.
func HoldsFigures(key string) bool {
	switch meaningOf(key).part {
	case partitionPart, offsetPart, timestampPart, retriesPart, tracePart:
		return true
	case otherPart:
		return strings.HasSuffix(plainName(key), "timestamp")
	default:
		return key == OriginPrefix+"partition" || key == OriginPrefix+"offset"
	}
}
