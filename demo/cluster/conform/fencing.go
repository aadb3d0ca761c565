package conform

import (
	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"
)

// These rules tell a producer that it has been fenced with the error code that its version of the request knows.

// firstWithProducerFenced is the version of AddPartitionsToTxn, AddOffsetsToTxn and EndTxn that added PRODUCER_FENCED.
const firstWithProducerFenced = 2

// reportFencedProduce is for the versions in which the client adds partitions to its transaction. Once that transaction
// has been aborted by a newer producer or by its timeout, kfake reports only that the partition is not in one.
func reportFencedProduce(x *Exchange, request *kmsg.ProduceRequest) {
	if request.TransactionID == nil || request.Version >= 12 {
		return
	}
	later(x, func(reply *kmsg.ProduceResponse) {
		for _, topic := range reply.Topics {
			for i, p := range topic.Partitions {
				if p.ErrorCode == kerr.InvalidTxnState.Code {
					topic.Partitions[i].ErrorCode = kerr.InvalidProducerEpoch.Code
				}
			}
		}
	})
}

func reportFencedAddPartitions(_ *Exchange, reply *kmsg.AddPartitionsToTxnResponse) {
	if reply.Version >= firstWithProducerFenced {
		return
	}
	for _, topic := range reply.Topics {
		for i := range topic.Partitions {
			useOlderCode(&topic.Partitions[i].ErrorCode)
		}
	}
}

func reportFencedAddOffsets(_ *Exchange, reply *kmsg.AddOffsetsToTxnResponse) {
	if reply.Version < firstWithProducerFenced {
		useOlderCode(&reply.ErrorCode)
	}
}

func reportFencedEnd(_ *Exchange, reply *kmsg.EndTxnResponse) {
	if reply.Version < firstWithProducerFenced {
		useOlderCode(&reply.ErrorCode)
	}
}

// reportFencedOffsetCommit applies to every version: the group coordinator never answers PRODUCER_FENCED.
func reportFencedOffsetCommit(_ *Exchange, reply *kmsg.TxnOffsetCommitResponse) {
	for _, topic := range reply.Topics {
		for i := range topic.Partitions {
			useOlderCode(&topic.Partitions[i].ErrorCode)
		}
	}
}

func useOlderCode(code *int16) {
	if *code == kerr.ProducerFenced.Code {
		*code = kerr.InvalidProducerEpoch.Code
	}
}
