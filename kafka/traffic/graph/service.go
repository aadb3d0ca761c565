package graph

import (
	"slices"
)

// service gathers what is known of one service.
type service struct {
	roles  []*role
	groups []string
	// untapped counts the members of its groups whose requests are not seen, and partlyTapped names those groups.
	untapped     int
	partlyTapped []string
	// tasks counts a connector's running tasks.
	tasks       int
	isConnector bool
	// committing means that it commits without being a member, and unknown that one of its groups could not be described.
	committing, unknown bool
}

func (d *draft) service(name string) *service {
	if d.services[name] == nil {
		d.services[name] = &service{}
	}
	return d.services[name]
}

func (s *service) take(r *role) {
	if !slices.Contains(s.roles, r) {
		s.roles = append(s.roles, r)
	}
}

func (s *service) addGroup(name string) {
	if at, known := slices.BinarySearch(s.groups, name); !known {
		s.groups = slices.Insert(s.groups, at, name)
	}
}

// join takes in a group for which no other service reads, with the number of its instances that are not tapped.
func (s *service) join(g *group, untapped int) {
	s.addGroup(g.Name)
	s.committing = s.committing || len(g.moving) > 0
	s.unknown = s.unknown || g.Problem != ""
	if untapped > 0 && len(s.roles) > 0 {
		s.partlyTapped = append(s.partlyTapped, g.Name)
	}
	s.untapped = max(s.untapped, untapped)
}

// untappedInstances counts the instances among a group's members that are none of the tapped clients.
func (g *group) untappedInstances(tapped []*role) (count int) {
	// The threads of a Streams instance are members of their own.
	var instances []string
	for _, id := range g.Members {
		// A member that has crashed stays in its group until its session times out.
		isTapped := slices.ContainsFunc(tapped, func(r *role) bool {
			return r.client.ID == id && (r.running || !slices.Contains(g.outlasts, r.client))
		})
		switch {
		case isTapped:
		case isStreamsClient(id):
			instances = append(instances, streamsClient.ReplaceAllString(id, ""))
		default:
			count++
		}
	}
	slices.Sort(instances)
	return count + len(slices.Compact(instances))
}

func (s *service) node(name string) Node {
	n := Node{ID: ID{Service, name}, Groups: s.groups, Instances: s.untapped}
	var running []string
	for _, r := range s.roles {
		if r.running {
			running = append(running, r.instance)
		}
	}
	slices.Sort(running)
	n.Instances += len(slices.Compact(running))
	if s.isConnector {
		n.Instances = s.tasks
	}
	n.Stopped = n.Instances == 0 && (s.isConnector || !s.committing && !s.unknown)
	if len(s.roles) > 0 {
		n.Client, n.HasClient = slices.MaxFunc(s.roles, compareInterest).client, true
	}
	return n
}

// compareInterest prefers a client that runs, and then one that writes.
func compareInterest(a, b *role) int {
	interest := func(r *role) int {
		if r.running {
			return 2 + min(1, len(r.writes))
		}
		return min(1, len(r.writes))
	}
	return interest(a) - interest(b)
}
