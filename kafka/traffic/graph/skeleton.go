package graph

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"batchscope/kafka/format/deadletter"
	"batchscope/kafka/traffic/event"
)

// skeleton is a map without its figures.
type skeleton struct {
	nodes  []Node
	arrows []Arrow
	// targets has, for each arrow, the index of the node that it leads to.
	targets []int
	gaps    []string
	// commitsEvery has the groups that are known to commit seldom.
	commitsEvery map[string]time.Duration
	// partlyTapped has the groups that have members whose requests are not seen.
	partlyTapped map[string]bool
	// shared has the groups for which several services read, or have read.
	shared map[string]bool
	// replaced has the indexes of the arrows whose service has stopped while another reads that topic in that group.
	// The group's lag and rate are then the other's.
	replaced map[int]bool
}

// arrowKey tells arrows apart. A service may read one topic in several groups.
type arrowKey struct {
	from, to ID
	group    string
}

func keyOf(a *Arrow) arrowKey { return arrowKey{a.From, a.To, a.Group} }

// draft is a skeleton that is being put together.
type draft struct {
	topics   map[string]*Node
	services map[string]*service
	arrows   map[arrowKey]*Arrow
	// read has the topics that have a reader, even if it is not known which service that is.
	read map[string]bool
	// readersFor has the tapped services that read for each group, and sinks the connector that does.
	readersFor map[string][]string
	sinks      map[string]string
	// namedAfter has, for each group, the topics that would be its own if it were a Streams application.
	namedAfter   map[string][]string
	commitsEvery map[string]time.Duration
}

func skeletonOf(f *facts) *skeleton {
	d := &draft{
		topics: map[string]*Node{}, services: map[string]*service{}, arrows: map[arrowKey]*Arrow{},
		read: map[string]bool{}, readersFor: map[string][]string{}, sinks: map[string]string{},
		namedAfter: map[string][]string{}, commitsEvery: map[string]time.Duration{},
	}
	if f.topics != nil {
		d.addTopics(f.topics.Topics)
	}
	d.addTopics(f.unlisted)
	// The first to add an arrow says how it is known, so the best evidence goes first.
	for i := range f.roles {
		d.addClient(&f.roles[i])
	}
	if f.connectors != nil {
		for _, connector := range f.connectors.Connectors {
			d.addConnector(connector)
		}
	}
	groups := allGroups(f.watched, f.groups)
	d.findInternalTopics(groups)
	for i := range groups {
		d.addGroup(&groups[i])
	}
	if f.links != nil {
		for _, link := range f.links.Links {
			from, to := ID{Topic, link.From}, ID{Topic, link.To}
			d.add(Arrow{From: from, To: to, KnownBy: Inferred, Source: FromSample, Link: link})
		}
	}
	allGroupsKnown := f.groups != nil && f.groups.Problem == "" &&
		!slices.ContainsFunc(groups, func(g group) bool { return g.Problem != "" })
	s := d.finish(allGroupsKnown)
	s.gaps = f.gaps(groups)
	return s
}

func (d *draft) addTopics(topics []event.ListedTopic) {
	for _, t := range topics {
		if !t.Internal && !isHidden(t.Name) {
			d.topics[t.Name] = &Node{
				ID: ID{Topic, t.Name}, Partitions: t.Partitions, Role: deadletter.RoleByName(t.Name),
				Internal: isConnectStorage(t.Name),
			}
		}
	}
}

func (d *draft) hasTopic(name string) bool { return d.topics[name] != nil }

// add leaves out an arrow that is there already, or whose topic does not exist.
func (d *draft) add(a Arrow) {
	if a.From.Kind == Topic && !d.hasTopic(a.From.Name) || a.To.Kind == Topic && !d.hasTopic(a.To.Name) {
		return
	}
	if key := keyOf(&a); d.arrows[key] == nil {
		d.arrows[key] = &a
	}
	if a.To.Kind == Service {
		d.read[a.From.Name] = true
	}
}

func (d *draft) addClient(r *role) {
	if !r.anonymous || len(r.writes) > 0 {
		d.service(r.service).take(r)
	}
	for _, group := range r.groups {
		reader := r.reader(group)
		d.service(reader).take(r)
		d.service(reader).addGroup(group)
		if !slices.Contains(d.readersFor[group], reader) {
			d.readersFor[group] = append(d.readersFor[group], reader)
		}
	}
	for _, read := range r.reads {
		reader := r.reader(read.group)
		d.service(reader).take(r)
		from, to := ID{Topic, read.topic}, ID{Service, reader}
		d.add(Arrow{From: from, To: to, Group: read.group, KnownBy: Seen, Source: r.source})
	}
	for _, topic := range r.writes {
		d.add(Arrow{From: ID{Service, r.service}, To: ID{Topic, topic}, KnownBy: Seen, Source: r.source})
	}
}

func (d *draft) finish(allGroupsKnown bool) *skeleton {
	s := &skeleton{commitsEvery: d.commitsEvery, partlyTapped: map[string]bool{}}
	s.nodes = make([]Node, 0, len(d.services)+len(d.topics))
	for _, name := range slices.Sorted(maps.Keys(d.services)) {
		s.nodes = append(s.nodes, d.services[name].node(name))
		for _, group := range d.services[name].partlyTapped {
			s.partlyTapped[group] = true
		}
	}
	for _, name := range slices.Sorted(maps.Keys(d.topics)) {
		topic := *d.topics[name]
		// Kafka Streams reads a changelog only to restore a store, and then without a group.
		topic.Unread = allGroupsKnown && !d.read[name] && !topic.Internal && !isChangelog(name)
		s.nodes = append(s.nodes, topic)
	}
	keys := slices.SortedFunc(maps.Keys(d.arrows), func(a, b arrowKey) int {
		return cmp.Or(a.from.Compare(b.from), a.to.Compare(b.to), cmp.Compare(a.group, b.group))
	})
	s.arrows = make([]Arrow, 0, len(keys))
	for i, key := range keys {
		// A read in no known group adds nothing to one that the same service makes in a group.
		if key.group == "" && i+1 < len(keys) && key.from == keys[i+1].from && key.to == keys[i+1].to {
			continue
		}
		target, _ := slices.BinarySearchFunc(s.nodes, key.to, func(n Node, id ID) int { return n.Compare(id) })
		s.arrows, s.targets = append(s.arrows, *d.arrows[key]), append(s.targets, target)
	}
	s.findReplaced(d.readersFor)
	return s
}

func (s *skeleton) findReplaced(readersFor map[string][]string) {
	s.shared, s.replaced = map[string]bool{}, map[int]bool{}
	for group, readers := range readersFor {
		s.shared[group] = len(readers) > 1
	}
	running := map[read]bool{}
	for i := range s.arrows {
		if a := &s.arrows[i]; s.shared[a.Group] && !s.nodes[s.targets[i]].Stopped {
			running[read{a.From.Name, a.Group}] = true
		}
	}
	for i := range s.arrows {
		if a := &s.arrows[i]; s.nodes[s.targets[i]].Stopped && running[read{a.From.Name, a.Group}] {
			s.replaced[i] = true
		}
	}
}

// hasShapeOf reports whether two skeletons have the same nodes, and arrows with the same ends.
func (s *skeleton) hasShapeOf(other *skeleton) bool {
	return slices.EqualFunc(s.nodes, other.nodes, func(a, b Node) bool { return a.ID == b.ID }) &&
		slices.EqualFunc(s.arrows, other.arrows, func(a, b Arrow) bool { return a.From == b.From && a.To == b.To })
}
