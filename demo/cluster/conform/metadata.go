package conform

import (
	"cmp"
	"slices"

	"github.com/twmb/franz-go/pkg/kmsg"
)

// readOldMetadata gives old versions of Metadata their meaning. Below version 4 a request always allows topics to be
// created, and in version 0 an empty list asks for all topics.
func readOldMetadata(x *Exchange, request *kmsg.MetadataRequest) {
	if request.Version >= 4 {
		return
	}
	asked := request.Version
	if asked == 0 && len(request.Topics) == 0 {
		request.Topics = nil
	}
	request.Version, request.AllowAutoTopicCreation, x.Changed = 4, true, true
	later(x, func(reply *kmsg.MetadataResponse) { reply.Version = asked })
}

// sortMetadata lists partitions in order. kfake shuffles them for each reply, and a client that picks a partition by
// its place in the list would send one key to several partitions.
func sortMetadata(_ *Exchange, reply *kmsg.MetadataResponse) {
	for _, topic := range reply.Topics {
		slices.SortFunc(topic.Partitions, func(a, b kmsg.MetadataResponseTopicPartition) int {
			return cmp.Compare(a.Partition, b.Partition)
		})
	}
}
