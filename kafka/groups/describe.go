package groups

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kerr"

	"batchscope/kafka"
	"batchscope/kafka/settings"
)

// The protocols by which a group's members agree on partitions.
const (
	classicProtocol  = "classic"
	consumerProtocol = "consumer"
	// unlisted stands in until a group that no listing showed has been described.
	unlisted = ""
)

// Listing is some of a cluster's groups, in order of name.
type Listing struct {
	Groups []Group
	// Incomplete says why groups may be missing, such as a coordinator that is down.
	Incomplete error
}

// Scope chooses what an Observer looks at. The zero Scope is every group.
type Scope struct {
	Group string
	// Topic keeps only the groups that read it, and only its partitions.
	Topic string
	// Ages asks for the time of each partition's oldest unread record.
	Ages bool
	// NoPeeking reads no records, so markers count as unread.
	NoPeeking bool
}

// Observer describes groups again and again. It serves one goroutine, and remembers what cannot have changed.
type Observer struct {
	cluster *kafka.Cluster
	scope   Scope
	peeks   peeks
	// listed is the last listing, in order, less the groups that were found not to read the scope's topic. It holds until relistAt.
	listed     []Group
	incomplete error
	relistAt   time.Time
	focus      atomic.Pointer[[]string]
}

// few is the most groups that an Observer with a focus describes all of.
const few = 100

// Focus limits describing to the named groups whenever there are more than few. The others are only listed. Any goroutine may call it.
func (o *Observer) Focus(names []string) { o.focus.Store(&names) }

// Names lists the groups, as far as the brokers will say.
func Names(ctx context.Context, cluster *kafka.Cluster) []string {
	o := NewObserver(cluster, Scope{})
	o.list(ctx)
	return o.names()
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

// NewObserver makes an Observer.
func NewObserver(cluster *kafka.Cluster, scope Scope) *Observer {
	return &Observer{cluster: cluster, scope: scope}
}

// described is a group before its partitions have been looked at.
type described struct {
	Group
	topics  map[string]bool
	commits map[kafka.TopicPartition]int64
}

// Observe describes the groups in scope.
func (o *Observer) Observe(ctx context.Context) (Listing, error) {
	if _, err := o.cluster.Metadata(ctx); err != nil {
		return Listing{}, err
	}
	if time.Now().After(o.relistAt) {
		o.list(ctx)
	}
	if o.scope.Group != "" {
		return o.observeOne(ctx, o.scope.Group)
	}
	all, focus := map[string]*described{}, o.focus.Load()
	if focus == nil || len(o.listed) <= few {
		focus = new(o.names())
	}
	for _, name := range *focus {
		if at, listed := find(o.listed, name); listed {
			all[name] = &described{Group: o.listed[at]}
		}
	}
	o.describe(ctx, all)
	incomplete := o.incomplete
	if topic := o.scope.Topic; topic != "" {
		o.listed = slices.DeleteFunc(o.listed, func(listed Group) bool {
			g := all[listed.Name]
			if !g.topics[topic] && g.Err != nil {
				incomplete = cmp.Or(incomplete, fmt.Errorf("group %s: %w", g.Name, g.Err))
			}
			return !g.topics[topic] && g.Err == nil
		})
	}
	groups, err := o.place(ctx, all)
	if len(all) < len(o.listed) && o.scope.Topic == "" {
		groups = o.amongListed(groups)
	}
	return Listing{groups, incomplete}, err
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

func (o *Observer) observeOne(ctx context.Context, name string) (Listing, error) {
	// Listing takes a right that describing one's own group does not.
	group := Group{Name: name, Coordinator: -1}
	at, listed := find(o.listed, name)
	if listed {
		group = o.listed[at]
	}
	one := &described{Group: group}
	o.describe(ctx, map[string]*described{name: one})
	if !listed && one.Err == nil && len(one.Members) == 0 && len(one.commits) == 0 {
		return Listing{}, o.unknownGroup()
	}
	groups, err := o.place(ctx, map[string]*described{name: one})
	return Listing{Groups: groups}, err
}

func (o *Observer) unknownGroup() error {
	problem := &kafka.Problem{
		What: fmt.Sprintf("group %q does not exist on %s", o.scope.Group, o.cluster.Address()), Try: "`batchscope lag` lists those that do",
		Cause: kerr.GroupIDNotFound,
	}
	if nearest, ok := settings.Nearest(o.scope.Group, o.names()); ok {
		problem.Try = fmt.Sprintf("Did you mean %q? %s", nearest, problem.Try)
	}
	return problem
}

// IsUnknown reports whether err says that there is no such group.
func IsUnknown(err error) bool { return errors.Is(err, kerr.GroupIDNotFound) }

// list asks less often the more groups there are: every 50 s for 5,000.
func (o *Observer) list(ctx context.Context) {
	const restPerGroup = 10 * time.Millisecond
	o.cluster.Describe(ctx, func(ctx context.Context, admin *kadm.Client) {
		listed, err := admin.ListGroups(ctx)
		if o.incomplete = o.explain(err); len(listed) > few {
			o.relistAt = time.Now().Add(time.Duration(len(listed)) * restPerGroup)
		}
		o.listed = make([]Group, 0, len(listed))
		for _, g := range listed.Sorted() {
			protocol := cmp.Or(strings.ToLower(g.GroupType), classicProtocol)
			// Share groups and Connect's workers have no commits to lag behind.
			if protocol != "share" && (g.ProtocolType == "" || g.ProtocolType == "consumer" || protocol != classicProtocol) {
				o.listed = append(o.listed, Group{Name: g.Group, State: g.State, Protocol: protocol, Coordinator: g.Coordinator})
			}
		}
	})
}

func (o *Observer) explain(err error) error {
	if shards, ok := errors.AsType[*kadm.ShardErrors](err); ok && len(shards.Errs) > 0 {
		first := shards.Errs[0]
		if _, answered := errors.AsType[*kerr.Error](first.Err); !answered && first.Broker.NodeID >= 0 {
			return o.cluster.BrokerProblem(first.Broker.NodeID, first.Err)
		}
		err = first.Err
	}
	if err == nil {
		return nil
	}
	if errors.Is(err, kerr.GroupAuthorizationFailed) {
		return &kafka.Problem{What: "access to the group is denied", Try: "Ask for the Describe ACL on it", Cause: err}
	}
	return &kafka.Problem{What: "the group coordinator did not say: " + kafka.Cause(err), Cause: err}
}

// place sets each group against the logs that it reads.
func (o *Observer) place(ctx context.Context, all map[string]*described) ([]Group, error) {
	wanted := map[string]bool{}
	for name, g := range all {
		if only := o.scope.Topic; only != "" {
			if maps.DeleteFunc(g.topics, func(topic string, _ bool) bool { return topic != only }); len(g.topics) == 0 {
				delete(all, name)
			}
		}
		maps.Copy(wanted, g.topics)
	}
	metadata, err := o.cluster.Metadata(ctx, slices.Sorted(maps.Keys(wanted))...)
	if err != nil {
		return nil, err
	}
	bounds := o.cluster.Bounds(ctx, metadata.Topics...)
	topics := map[string]kafka.Topic{}
	for _, topic := range metadata.Topics {
		topics[topic.Name] = topic
	}
	var groups []Group
	for _, name := range slices.Sorted(maps.Keys(all)) {
		groups = append(groups, all[name].against(topics, bounds))
	}
	if !o.scope.NoPeeking {
		o.peeks.refine(ctx, o.cluster, topics, groups, o.scope.Ages)
	}
	return groups, ctx.Err()
}

func (g *described) against(topics map[string]kafka.Topic, bounds map[kafka.TopicPartition]kafka.Bounds) Group {
	slices.SortFunc(g.Members, func(a, b Member) int { return cmp.Or(cmp.Compare(a.ClientID, b.ClientID), cmp.Compare(a.ID, b.ID)) })
	places := map[kafka.TopicPartition]Lag{}
	for name := range g.topics {
		for _, p := range topics[name].Partitions {
			tp := topics[name].At(p.ID)
			places[tp] = Lag{TopicPartition: tp, Bounds: bounds[tp], Committed: -1}
		}
	}
	for tp, committed := range g.commits {
		place, exists := places[tp]
		if !exists {
			place.TopicPartition, place.Err = tp, cmp.Or(topics[tp.Topic].Err, errors.New("the partition no longer exists"))
		}
		if place.Committed = committed; g.topics[tp.Topic] {
			places[tp] = place
		}
	}
	for i, member := range g.Members {
		for _, tp := range member.Assigned {
			if place, exists := places[tp]; exists {
				place.Member = &g.Members[i]
				places[tp] = place
			}
		}
	}
	g.Partitions = slices.SortedFunc(maps.Values(places), func(a, b Lag) int { return a.Compare(b.TopicPartition) })
	return g.Group
}
