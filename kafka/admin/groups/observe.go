package groups

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync/atomic"
	"time"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kerr"

	"batchscope/kafka"
	"batchscope/kafka/config/settings"
)

// The types of group, as Kafka names them. Consumer is KIP-848's.
const (
	Classic  = "classic"
	Consumer = "consumer"
	Share    = "share"
	Streams  = "streams"
	// unlisted stands in until a group that no listing showed has been described.
	unlisted = ""
)

// Listing is some of a cluster's groups, in order of name.
type Listing struct {
	Groups []Group
	// Incomplete says why groups may be missing, such as a coordinator that is down.
	Incomplete error
}

// LeastRest is how long a poll should rest after this listing, so that groups of many partitions are asked less often.
func (l Listing) LeastRest() (rest time.Duration) {
	for _, g := range l.Groups {
		rest += time.Duration(len(g.Partitions)) * time.Millisecond
	}
	return rest
}

// Scope chooses what an Observer looks at. The zero Scope is every group.
type Scope struct {
	Group string
	// Topic keeps only the groups that read it, and only its partitions.
	Topic string
	// WholeGroups keeps the other partitions of the groups that read Topic too.
	WholeGroups bool
	// Ages asks for the time of each partition's oldest unread record.
	Ages bool
	// NoPeeking reads no records, so markers count as unread.
	NoPeeking bool
	// Limit, if set, has the records counted in each group whose Backlog would otherwise be above it.
	Limit *int64
}

// Observer describes groups again and again. It serves one goroutine, and remembers what cannot have changed.
type Observer struct {
	cluster *kafka.Cluster
	scope   Scope
	peeks   peeks
	holds   holds
	// listed is the last listing, in order, less the groups that were found not to read the scope's topic. It holds until relistAt.
	listed             []Group
	incomplete         error
	listedAt, relistAt time.Time
	focus              atomic.Pointer[[]string]
}

// few is the most groups that an Observer with a focus describes all of.
const few = 100

// Focus limits describing to the named groups whenever there are more than few. The others are only listed. Any goroutine may call it.
func (o *Observer) Focus(names []string) { o.focus.Store(&names) }

// NewObserver makes an Observer.
func NewObserver(cluster *kafka.Cluster, scope Scope) *Observer {
	return &Observer{cluster: cluster, scope: scope}
}

// described is a group before its partitions have been looked at.
type described struct {
	Group
	topics    map[string]bool
	commits   map[kafka.TopicPartition]int64
	shareLags map[kafka.TopicPartition]int64
	// onlyCommits means that its members are not asked for, since it was listed as having none.
	onlyCommits bool
}

// Observe describes the groups in scope.
func (o *Observer) Observe(ctx context.Context) (Listing, error) {
	if err := o.refresh(ctx); err != nil {
		return Listing{}, err
	}
	if o.scope.Group != "" {
		return o.observeOne(ctx, o.scope.Group)
	}
	focus := o.focus.Load()
	if focus == nil || len(o.listed) <= few {
		focus = new(o.names())
	}
	all := o.describeListed(ctx, *focus)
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

// Scope is what the Observer looks at.
func (o *Observer) Scope() Scope { return o.scope }

func (o *Observer) refresh(ctx context.Context) error {
	if _, err := o.cluster.Metadata(ctx); err != nil {
		return err
	}
	if time.Now().After(o.relistAt) {
		o.list(ctx)
	}
	return nil
}

func (o *Observer) describeListed(ctx context.Context, names []string) map[string]*described {
	all := map[string]*described{}
	for _, name := range names {
		if at, listed := find(o.listed, name); listed {
			all[name] = &described{Group: o.listed[at]}
		}
	}
	o.describe(ctx, all)
	return all
}

// Roster is the names of a cluster's groups, in order.
type Roster struct {
	Names []string
	// At is when they were asked for. Incomplete means that some may be missing.
	At         time.Time
	Incomplete bool
}

// List names the groups. A long list is asked for less often, so it may be an earlier call's.
func (o *Observer) List(ctx context.Context) (Roster, error) {
	err := o.refresh(ctx)
	return Roster{Names: o.names(), At: o.listedAt, Incomplete: o.incomplete != nil}, err
}

// Describe describes some of the groups that List has named.
func (o *Observer) Describe(ctx context.Context, names []string) ([]Group, error) {
	if len(names) == 0 {
		return nil, nil
	}
	return o.place(ctx, o.describeListed(ctx, names))
}

// ObserveWhenReady is Observe for a caller that asks once. It waits for coordinators that are not ready yet.
func (o *Observer) ObserveWhenReady(ctx context.Context) (listing Listing, err error) {
	kafka.AwaitCoordinator(ctx, func() bool {
		o.relistAt = time.Time{}
		listing, err = o.Observe(ctx)
		return kafka.IsCoordinatorPending(listing.Incomplete) || slices.ContainsFunc(listing.Groups, Group.pending)
	})
	return listing, err
}

func (g Group) pending() bool {
	// A group's coordinator does not answer for start offsets until the share coordinator is ready.
	return kafka.IsCoordinatorPending(g.Err) || g.Protocol == Share && errors.Is(g.Err, context.DeadlineExceeded)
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
	if !listed && one.Protocol == unlisted && one.Err == nil && len(one.Members) == 0 && len(one.commits) == 0 {
		return Listing{}, o.unknownGroup()
	}
	groups, err := o.place(ctx, map[string]*described{name: one})
	return Listing{Groups: groups}, err
}

func (o *Observer) unknownGroup() error {
	problem := &kafka.Problem{
		What:  fmt.Sprintf("group %q does not exist on %s", o.scope.Group, o.cluster.Address()),
		Try:   "Run `batchscope lag` to list the groups",
		Cause: kerr.GroupIDNotFound,
	}
	if nearest, ok := settings.Nearest(o.scope.Group, o.names()); ok {
		problem.Try = fmt.Sprintf("Did you mean %q? %s", nearest, problem.Try)
	}
	return problem
}

// IsUnknown reports whether err says that there is no such group.
func IsUnknown(err error) bool { return errors.Is(err, kerr.GroupIDNotFound) }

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
		return &kafka.Problem{
			What:  "access to the group is denied",
			Try:   "Ask an administrator for the Describe ACL on the group",
			Cause: err,
		}
	}
	if problem := o.cluster.Misadvertised(err); problem != nil {
		return problem
	}
	return &kafka.Problem{What: "the request to the group coordinator failed: " + kafka.Cause(err), Cause: err}
}
