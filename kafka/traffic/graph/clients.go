package graph

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"batchscope/kafka/traffic/event"
	"batchscope/kafka/traffic/ledger"
)

// OwnService is the name of batchscope's own producer on the map.
const OwnService = "batchscope"

// role is what one tapped client is on the map. It has nothing that changes with each record.
type role struct {
	client event.Client
	source Source
	// service is the one that it belongs to, and instance tells its run from the service's others.
	service, instance string
	// anonymous means that its name may stand for several programs. What it reads in a group is then the group's.
	anonymous bool
	running   bool
	// groups are those that it reads for.
	groups []string
	reads  []read
	writes []string
}

type read struct{ topic, group string }

// These are the client ids that Kafka Streams and Kafka Connect make, and the numbers that tell instances apart.
var (
	streamsClient = regexp.MustCompile(
		`-((StreamThread|StateUpdater)-\d+(-\d+_\d+)?|global)(-restore)?-(consumer|producer)$`)
	connectClient  = regexp.MustCompile(`^connector-(?:consumer|producer|dlq-producer)-(.+)-(\d+)$`)
	instanceNumber = regexp.MustCompile(`[-_.#]([0-9a-f-]{8,}|\d+)$`)
)

func isStreamsClient(id string) bool {
	return strings.Contains(id, "-StreamThread-") && streamsClient.MatchString(id)
}

// tapped is a client with its role.
type tapped struct {
	*ledger.Client
	role role
}

// tappedClients leaves out the clients that have neither written nor read.
func tappedClients(s *ledger.Snapshot, own event.Client, exists func(topic string, seen event.Time) bool) []tapped {
	var all []tapped
	for _, c := range s.Clients {
		r := role{client: c.Client, source: FromTap, running: isRunning(s, c)}
		if c.Usage.Connections.Proxied {
			r.source = FromProxy
		}
		// An admin tool commits for a group without joining it or reading anything.
		if c.Usage.Membership.Joined != nil || len(c.Reads) > 0 {
			r.groups = c.Usage.Membership.Groups
		}
		isOurs := c.ID == OwnService || c.Program == OwnService
		for _, topic := range c.Reads {
			group := groupReading(s, c, topic)
			if exists(topic, c.Flows[topic].Last) && (group != "" || !isOurs) {
				r.reads = append(r.reads, read{topic, group})
			}
		}
		for _, topic := range writtenTopics(c) {
			if exists(topic, c.Flows[topic].Last) {
				r.writes = append(r.writes, topic)
			}
		}
		if len(r.reads)+len(r.writes)+len(r.groups) > 0 {
			all = append(all, tapped{c, r})
		}
	}
	nameServices(all, own)
	return all
}

// isRunning goes by a client's connections, or by what has been done to it if batchscope runs it.
func isRunning(s *ledger.Snapshot, c *ledger.Client) bool {
	for _, change := range slices.Backward(s.Conditions) {
		if change.Broker == ledger.NoBroker && change.Client == c.Client {
			return !change.After.Down()
		}
	}
	return c.Instance.Ended == 0
}

// UsedTopics lists the topics that a client has read or written. A topic may be in the list twice.
func UsedTopics(c *ledger.Client) []string { return slices.Concat(c.Reads, writtenTopics(c)) }

// writtenTopics leaves out those in which every record was refused.
func writtenTopics(c *ledger.Client) (topics []string) {
	for tp, written := range c.Written {
		if written.Stored+written.Acknowledged > 0 || written.Sent > 0 && c.Usage.Sent.Acks0 > 0 {
			topics = append(topics, tp.Topic)
		}
	}
	slices.Sort(topics)
	return slices.Compact(topics)
}

// groupReading is the group for which a client reads a topic, or "". A Fetch request does not name it.
func groupReading(s *ledger.Snapshot, c *ledger.Client, topic string) string {
	groups := c.Usage.Membership.Groups
	if len(groups) == 1 {
		return groups[0]
	}
	for _, group := range groups {
		if slices.Contains(s.Cluster.Group(group).Outline().Subscribed, topic) {
			return group
		}
	}
	committedFor := ""
	for tp, position := range c.Positions {
		if tp.Topic == topic {
			committedFor = max(committedFor, position.Group)
		}
	}
	return committedFor
}

// nameServices begins with the ledger's names. Where a client's process is not known, those are client ids, and
// the members of one group must still become one service.
func nameServices(all []tapped, own event.Client) {
	// together has the service of each instance that is in a group, for the instance's other clients.
	together := map[string]string{}
	namesInGroup := map[string][]string{}
	for i := range all {
		c := &all[i]
		c.name(own)
		if (c.isNamedByID() || c.role.anonymous) && len(c.role.groups) == 1 {
			group := c.role.groups[0]
			namesInGroup[group] = append(namesInGroup[group], c.role.reader(group))
		}
	}
	for i := range all {
		if c := &all[i]; c.isNamedByID() && len(c.role.groups) == 1 {
			group := c.role.groups[0]
			differs := func(name string) bool { return name != c.role.service }
			isNumbered := instanceNumber.MatchString(c.role.service) || strings.HasPrefix(c.role.service, group+"-")
			if isNumbered || slices.ContainsFunc(namesInGroup[group], differs) {
				c.role.service = group
			}
			together[c.role.instance] = c.role.service
		}
	}
	for i := range all {
		if c := &all[i]; c.isNamedByID() && len(c.role.groups) == 0 {
			c.role.service = cmp.Or(together[c.role.instance], c.role.service)
		}
	}
}

func (c *tapped) isNamedByID() bool {
	return c.Program == "" && !c.role.anonymous && !connectClient.MatchString(c.ID)
}

func (c *tapped) name(own event.Client) {
	r := &c.role
	r.service, r.instance = c.Instance.Service, fmt.Sprint(c.Host, " ", c.PID)
	switch task := connectClient.FindStringSubmatch(c.ID); {
	case c.Client.Client == own:
		r.service, r.instance = OwnService, OwnService
	case task != nil:
		r.service, r.instance = task[1], task[2]
	case c.Program != "":
	case c.Host != "" && c.HasDefaultID():
		// All programs on one host that use the same library look like one client.
		r.instance = c.Host + " " + c.ID
		r.service, r.anonymous = fmt.Sprintf("%s (%s)", c.Name(), c.Host), true
	default:
		r.service = streamsClient.ReplaceAllString(c.Name(), "")
		r.instance = c.Host + " " + r.service
	}
}

// reader is the service that reads for a group through this client.
func (r *role) reader(group string) string {
	if r.anonymous && group != "" {
		return group
	}
	return r.service
}
