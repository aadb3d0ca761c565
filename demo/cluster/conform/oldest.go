package conform

import "github.com/twmb/franz-go/pkg/kmsg"

// oldestVersions has the requests whose first versions Kafka 4 has removed (KIP-896) and kfake still accepts.
var oldestVersions = map[kmsg.Key]int16{
	kmsg.ListOffsets: 1, kmsg.OffsetCommit: 2, kmsg.OffsetFetch: 1, kmsg.CreateTopics: 2, kmsg.DeleteTopics: 1,
	kmsg.DescribeACLs: 1, kmsg.CreateACLs: 1, kmsg.DeleteACLs: 1, kmsg.DescribeConfigs: 1, kmsg.WriteTxnMarkers: 1,
	kmsg.AlterReplicaLogDirs: 1, kmsg.DescribeLogDirs: 1,
}

// IsRemoved reports whether Kafka 4 closes the connection when it gets a request in this version.
func IsRemoved(api kmsg.Key, version int16) bool { return version < oldestVersions[api] }
