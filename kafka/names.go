package kafka

import (
	"errors"

	"github.com/twmb/franz-go/pkg/kerr"
)

// BrokerAddress is a broker's HOST:PORT in the latest metadata, or "" if it is not listed there.
func (c *Cluster) BrokerAddress(id int32) string {
	for _, broker := range c.knownBrokers() {
		if broker.ID == id {
			return broker.Address
		}
	}
	return ""
}

// ErrorCode is the name of the Kafka error code in err, such as NOT_ENOUGH_REPLICAS, or "" if it holds none.
func ErrorCode(err error) string {
	if code, ok := errors.AsType[*kerr.Error](err); ok {
		return code.Message
	}
	return ""
}
