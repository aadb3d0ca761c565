package rival

import (
	"encoding/binary"
	"slices"
	"strings"

	"github.com/google/uuid"
	"github.com/twmb/franz-go/pkg/kmsg"
)

// streamsAssignor is the assignor of Kafka Streams under the classic protocol.
const streamsAssignor = "stream"

// newcomerProtocols copies a member's subscriptions for a member that owns nothing and runs in another process.
func newcomerProtocols(protocols []kmsg.JoinGroupRequestProtocol) []kmsg.JoinGroupRequestProtocol {
	copied := slices.Clone(protocols)
	for i, protocol := range copied {
		var subscription kmsg.ConsumerMemberMetadata
		if subscription.ReadFrom(protocol.Metadata) != nil {
			continue
		}
		switch {
		case protocol.Name == streamsAssignor:
			subscription.UserData = withNewProcessID(subscription.UserData)
		case strings.HasSuffix(protocol.Name, "sticky"):
			// These assignors keep the member's last assignment or its generation there.
			subscription.UserData = nil
		case len(subscription.OwnedPartitions) == 0:
			// The bytes must stay as they are. kafka-go writes version 1 without its list of owned partitions, and
			// cannot read a subscription that has one.
			continue
		}
		subscription.OwnedPartitions, subscription.Generation = nil, -1
		copied[i].Metadata = subscription.AppendTo(nil)
	}
	return copied
}

// withNewProcessID changes the user data of Kafka Streams, which takes members with one process id for the threads of
// one instance. The id follows the version of the data and, from version 3, the latest version that the member knows.
func withNewProcessID(data []byte) []byte {
	const versionSize, firstWithLatestVersion = 4, 3
	id := uuid.New()
	if len(data) < 2*versionSize+len(id) {
		return data
	}
	at := versionSize
	if binary.BigEndian.Uint32(data) >= firstWithLatestVersion {
		at += versionSize
	}
	return slices.Concat(data[:at], id[:], data[at+len(id):])
}
