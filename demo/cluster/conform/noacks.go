package conform

import "github.com/twmb/franz-go/pkg/kmsg"

// hangUpOnUnacknowledgedError closes the connection when a Produce with acks=0 fails. That is the only way in which
// Kafka tells such a client that a leader has moved. kfake is asked for a reply, which the client never gets.
func hangUpOnUnacknowledgedError(x *Exchange, request *kmsg.ProduceRequest) {
	if request.Acks != 0 {
		return
	}
	request.Acks, x.Changed, x.outcome = 1, true, Withhold
	later(x, func(reply *kmsg.ProduceResponse) {
		for _, topic := range reply.Topics {
			for _, p := range topic.Partitions {
				if p.ErrorCode != 0 {
					x.outcome = HangUp
				}
			}
		}
	})
}
