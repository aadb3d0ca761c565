package groups

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"github.com/twmb/franz-go/pkg/kadm"

	"batchscope/kafka"
)

// Names lists the groups, as far as the brokers will say.
func Names(ctx context.Context, cluster *kafka.Cluster) []string {
	o := NewObserver(cluster, Scope{})
	o.list(ctx)
	return o.names()
}

// list asks less often the more groups there are: every 50 s for 5,000.
func (o *Observer) list(ctx context.Context) {
	const restPerGroup = 10 * time.Millisecond
	o.listedAt = time.Now()
	o.cluster.Describe(ctx, func(ctx context.Context, admin *kadm.Client) {
		listed, err := admin.ListGroups(ctx)
		o.incomplete = o.explain(err)
		if len(listed) > few {
			o.relistAt = time.Now().Add(time.Duration(len(listed)) * restPerGroup)
		}
		o.listed = make([]Group, 0, len(listed))
		for _, g := range listed.Sorted() {
			protocol := cmp.Or(strings.ToLower(g.GroupType), Classic)
			// Connect's workers and the like read no topic as a group.
			if g.ProtocolType == "" || g.ProtocolType == "consumer" || protocol != Classic {
				o.listed = append(o.listed, Group{Name: g.Group, State: g.State, Protocol: protocol, Coordinator: g.Coordinator})
			}
		}
	})
}

func (o *Observer) names() []string {
	names := make([]string, len(o.listed))
	for i, g := range o.listed {
		names[i] = g.Name
	}
	return names
}

func find(sorted []Group, name string) (at int, found bool) {
	return slices.BinarySearchFunc(sorted, name, func(g Group, name string) int { return cmp.Compare(g.Name, name) })
}

// amongListed sets described groups in their places among those that were only listed.
func (o *Observer) amongListed(described []Group) []Group {
	groups := slices.Clone(o.listed)
	for i := range groups {
		groups[i].OnlyListed = true
	}
	for _, g := range described {
		at, _ := find(groups, g.Name)
		groups[at] = g
	}
	return groups
}
