package wire

import (
	"strings"

	"github.com/twmb/franz-go/pkg/kerr"
)

// ErrorCode is 0 for a name that Kafka does not have.
func ErrorCode(name string) int16 {
	const pastLastCode = 256
	wanted := strings.ToUpper(name)
	// Kafka renamed this one, and franz-go keeps the old name.
	if wanted == "NOT_LEADER_OR_FOLLOWER" {
		return kerr.NotLeaderForPartition.Code
	}
	for code := int16(-1); code < pastLastCode; code++ {
		if errorName(code) == wanted {
			return code
		}
	}
	return 0
}

// ErrorNamed is the error that a reply has by this name, and nil for "".
func ErrorNamed(name string) error { return kerr.ErrorForCode(ErrorCode(name)) }

// ErrorDescription is Kafka's sentence about an error, by its name.
func ErrorDescription(name string) string {
	if known := kerr.TypedErrorForCode(ErrorCode(name)); known != nil {
		return known.Description
	}
	return ""
}
