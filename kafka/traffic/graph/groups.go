package graph

import (
	"cmp"
	"slices"
	"time"

	"batchscope/kafka/traffic/event"
	"batchscope/kafka/traffic/ledger"
)

// A group without members counts as running for this long after a commit. Flink and Spark commit without joining.
const committedLately = time.Minute

// group is a group's outline, with what its polls have shown over time.
type group struct {
	event.GroupOutline
	// moving has the topics that it has lately committed in without subscribing to them.
	moving []string
	// outlasts names the tapped clients that had ended too long before this poll to be among its members.
	outlasts []event.Client
}

// watchedGroups gives the groups that were polled one by one, unless a later survey knows better.
func watchedGroups(s *ledger.Snapshot, clients []tapped) (watched []group) {
	survey := s.Cluster.Survey
	for _, g := range s.Cluster.Groups() {
		surveyed, listed := survey.Groups.Find(g.Name)
		isDeleted := !listed && survey.Groups != nil && survey.Groups.Problem == "" && g.At < survey.Listed
		if isDeleted || listed && (survey.Listed.Sub(g.At) > ledger.LongestGap || g.Source != ledger.WholePolls) {
			continue
		}
		next := group{GroupOutline: g.Outline()}
		if g.Problem != "" && listed {
			next.GroupOutline = surveyed
			next.Problem = g.Problem
		}
		next.Repartitions, next.Changelogs, next.Sinks = surveyed.Repartitions, surveyed.Changelogs, surveyed.Sinks
		next.Assignor = cmp.Or(next.Assignor, surveyed.Assignor)
		if len(next.Subscribed) == 0 {
			next.Subscribed = surveyed.Subscribed
		}
		for _, topic := range next.Committed {
			isSubscribed := len(next.Members) > 0 && has(next.Subscribed, topic)
			if !isSubscribed && commitsLately(g, topic) {
				next.moving = append(next.moving, topic)
			}
		}
		for _, c := range clients {
			hasTimedOut := c.Instance.Ended != 0 && g.At.Sub(c.Instance.Ended) > time.Minute
			if hasTimedOut && slices.Contains(c.role.groups, g.Name) {
				next.outlasts = append(next.outlasts, c.role.client)
			}
		}
		watched = append(watched, next)
	}
	return watched
}

// commitsLately does not count the commit that the last member made as it left.
func commitsLately(g *ledger.Group, topic string) bool {
	const onePoll = 10 * time.Second
	at := g.CommittedAt(topic)
	isParting := len(g.Members) == 0 && at.Sub(g.OccupiedAt) <= onePoll
	return at != 0 && g.At.Sub(at) <= committedLately && !isParting
}

// has looks for a name in a list that is in order.
func has(names []string, name string) bool {
	_, found := slices.BinarySearch(names, name)
	return found
}

// allGroups adds the groups that only the survey knows to those that are watched.
func allGroups(watched []group, list *event.GroupList) []group {
	all := slices.Clone(watched)
	if list == nil {
		return all
	}
	all = slices.Grow(all, len(list.Groups))
	for _, outline := range list.Groups {
		_, isWatched := slices.BinarySearchFunc(watched, outline.Name, func(g group, name string) int {
			return cmp.Compare(g.Name, name)
		})
		if !isWatched {
			all = append(all, group{GroupOutline: outline})
		}
	}
	slices.SortFunc(all, func(a, b group) int { return cmp.Compare(a.Name, b.Name) })
	return all
}

// reads lists the topics that the group reads. Its commits in a topic that it no longer subscribes to do not count.
func (g *group) reads() []string {
	if len(g.Subscribed) == 0 {
		return g.Committed
	}
	if len(g.Members) > 0 || g.Protocol == streamsProtocol {
		return slices.Concat(g.Subscribed, g.moving)
	}
	return slices.DeleteFunc(slices.Clone(g.Committed), func(topic string) bool {
		return !has(g.Subscribed, topic) && !has(g.moving, topic)
	})
}

// basisOf says why the group is taken to read a topic.
func (g *group) basisOf(topic string) Basis {
	if has(g.Subscribed, topic) && (len(g.Members) > 0 || g.Protocol == streamsProtocol) {
		return Stated
	}
	return Commits
}

// addGroup adds what a group reads to the service that reads for it.
func (d *draft) addGroup(g *group) {
	readers, source := d.readersFor[g.Name], FromGroup
	if connector, isSink := d.sinks[g.Name]; isSink {
		readers, source = []string{connector}, FromConnect
	} else if d.isStreams(g) {
		source = FromStreams
	}
	reads := g.reads()
	if len(readers) == 0 {
		if len(g.Members) == 0 && !slices.ContainsFunc(reads, d.hasTopic) {
			return
		}
		readers = []string{g.Name}
	}
	for _, topic := range reads {
		d.read[topic] = true
	}
	var tapped []*role
	for _, name := range readers {
		tapped = append(tapped, d.service(name).roles...)
	}
	reader, untapped := ID{Service, readers[0]}, g.untappedInstances(tapped)
	if len(readers) > 1 {
		// Which of several programs in one group reads a topic is known only from their own requests.
		if untapped == 0 || slices.ContainsFunc(tapped, func(r *role) bool { return r.running }) {
			return
		}
		// They have all exited, so the remaining members are known only as the group.
		reader.Name = g.Name
	}
	d.service(reader.Name).join(g, untapped)
	for _, topic := range reads {
		d.add(Arrow{
			From: ID{Topic, topic}, To: reader, Group: g.Name, KnownBy: Polled, Source: source, Basis: g.basisOf(topic),
		})
	}
	if source == FromStreams {
		d.addStreamsWrites(g, reader)
	}
}
