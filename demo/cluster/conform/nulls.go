package conform

import (
	"cmp"

	"github.com/twmb/franz-go/pkg/kmsg"
)

// These rules put an empty value where kfake sends null and Kafka never does.

// fillShareRecords is needed because the field is not nullable: Java's share consumer cannot read the reply.
func fillShareRecords(_ *Exchange, reply *kmsg.ShareFetchResponse) {
	for _, topic := range reply.Topics {
		for i := range topic.Partitions {
			emptyIfNil(&topic.Partitions[i].Records)
		}
	}
}

// fillEligibleReplicas is needed because Java's Admin.describeTopics does not check these lists for null.
func fillEligibleReplicas(_ *Exchange, reply *kmsg.DescribeTopicPartitionsResponse) {
	for _, topic := range reply.Topics {
		for i := range topic.Partitions {
			emptyIfNil(&topic.Partitions[i].EligibleLeaderReplicas)
			emptyIfNil(&topic.Partitions[i].LastKnownELR)
		}
	}
}

// fillQuotas is needed because Java's client expects null only beside an error.
func fillQuotas(_ *Exchange, reply *kmsg.DescribeClientQuotasResponse) {
	if reply.ErrorCode == 0 {
		emptyIfNil(&reply.Entries)
	}
}

// fillOffsetMetadata covers partitions with no commit, and commits that were made with null metadata.
func fillOffsetMetadata(_ *Exchange, reply *kmsg.OffsetFetchResponse) {
	none := new("")
	for _, topic := range reply.Topics {
		for i, p := range topic.Partitions {
			topic.Partitions[i].Metadata = cmp.Or(p.Metadata, none)
		}
	}
	for _, group := range reply.Groups {
		for _, topic := range group.Topics {
			for i, p := range topic.Partitions {
				topic.Partitions[i].Metadata = cmp.Or(p.Metadata, none)
			}
		}
	}
}

func emptyIfNil[Item any](list *[]Item) {
	if *list == nil {
		*list = []Item{}
	}
}
