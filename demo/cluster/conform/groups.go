package conform

import (
	"net"
	"strings"

	"github.com/twmb/franz-go/pkg/kmsg"
)

var groupStates = []string{
	"Empty", "Stable", "PreparingRebalance", "CompletingRebalance", "Dead", "Assigning", "Reconciling",
}

// ignoreCaseOfFilters spells the filters as kfake does. Java asks for "Classic" groups, and kfake's are "classic".
func ignoreCaseOfFilters(x *Exchange, request *kmsg.ListGroupsRequest) {
	x.Changed = true
	for i, kind := range request.TypesFilter {
		request.TypesFilter[i] = strings.ToLower(kind)
	}
	for i, asked := range request.StatesFilter {
		for _, state := range groupStates {
			if strings.EqualFold(asked, state) {
				request.StatesFilter[i] = state
			}
		}
	}
}

// nameDefaultAssignor covers a group whose members have asked for no assignor.
func nameDefaultAssignor(_ *Exchange, reply *kmsg.ConsumerGroupDescribeResponse) {
	for i, group := range reply.Groups {
		if group.ErrorCode == 0 && group.AssignorName == "" {
			reply.Groups[i].AssignorName = "uniform"
		}
	}
}

func formatClassicHosts(_ *Exchange, reply *kmsg.DescribeGroupsResponse) {
	for _, group := range reply.Groups {
		for i := range group.Members {
			formatHost(&group.Members[i].ClientHost)
		}
	}
}

func formatConsumerHosts(_ *Exchange, reply *kmsg.ConsumerGroupDescribeResponse) {
	for _, group := range reply.Groups {
		for i := range group.Members {
			formatHost(&group.Members[i].ClientHost)
		}
	}
}

func formatShareHosts(_ *Exchange, reply *kmsg.ShareGroupDescribeResponse) {
	for _, group := range reply.Groups {
		for i := range group.Members {
			formatHost(&group.Members[i].ClientHost)
		}
	}
}

// formatHost writes a member's address as Kafka does: after a slash, and without its port.
func formatHost(address *string) {
	if host, _, err := net.SplitHostPort(*address); err == nil {
		*address = "/" + host
	}
}
