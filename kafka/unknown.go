package kafka

import (
	"errors"

	"github.com/twmb/franz-go/pkg/kerr"
)

// IsUnknownTopic reports whether err says that there is no such topic.
func IsUnknownTopic(err error) bool {
	return errors.Is(err, kerr.UnknownTopicOrPartition) || errors.Is(err, kerr.InvalidTopicException)
}
