package survey

import (
	"testing"

	"batchscope/kafka/kafkatest"
	"batchscope/kafka/traffic/graph"
)

func TestARequestSaysWhatIsKnownOfTheReaders(t *testing.T) {
	t.Parallel()
	audit, orders := graph.ID{Kind: graph.Service, Name: "audit"}, graph.ID{Kind: graph.Topic, Name: "orders"}
	for _, known := range []bool{false, true} {
		request := requestFor(&graph.Graph{
			Nodes: []graph.Node{
				{ID: audit, Stopped: known}, {ID: orders},
				{ID: graph.ID{Kind: graph.Topic, Name: "payments"}, Unread: known},
			},
			Arrows: []graph.Arrow{{From: orders, To: audit, Group: "audit"}},
		}, nil)
		kafkatest.Equal(t, "all groups are known", request.AllGroupsKnown, known)
		kafkatest.Equal(t, "audit has stopped", request.Stopped["audit"], known)
	}
}
