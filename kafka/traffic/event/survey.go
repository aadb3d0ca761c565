package event

import (
	"cmp"
	"slices"
)

// Survey is what a look at the whole cluster has found. A part that is nil is the same as before.
type Survey struct {
	Topics     *TopicList     `json:"topics,omitempty"`
	Groups     *GroupList     `json:"groups,omitempty"`
	Tally      *Tally         `json:"tally,omitempty"`
	Connectors *ConnectorList `json:"connectors,omitempty"`
	Links      *TopicLinks    `json:"links,omitempty"`
	// Listed, if set, is when the topics and the groups were asked for, whether or not they had changed.
	Listed Time `json:"listed_us,omitempty"`
}

// After returns the survey with the parts that it lacks taken from an earlier one.
func (s Survey) After(earlier Survey) Survey {
	return Survey{
		Topics:     cmp.Or(s.Topics, earlier.Topics),
		Groups:     cmp.Or(s.Groups, earlier.Groups),
		Tally:      cmp.Or(s.Tally, earlier.Tally),
		Connectors: cmp.Or(s.Connectors, earlier.Connectors),
		Links:      cmp.Or(s.Links, earlier.Links),
		Listed:     cmp.Or(s.Listed, earlier.Listed),
	}
}

// TopicList is the topics of a cluster, in order of name.
type TopicList struct {
	Topics []ListedTopic `json:"topics,omitempty"`
	// Problem says why they could not be listed. Some may then be missing, or be those of the last list.
	Problem string `json:"problem,omitempty"`
}

// ListedTopic is one topic. It has no partitions if it may not be described.
type ListedTopic struct {
	Name       string `json:"name"`
	Partitions int    `json:"partitions,omitempty"`
	Internal   bool   `json:"internal,omitempty"`
}

// GroupList is the groups of a cluster, in order of name.
type GroupList struct {
	Groups []GroupOutline `json:"groups,omitempty"`
	// Problem says why some may be missing.
	Problem string `json:"problem,omitempty"`
}

// Find looks a group up by name. A nil list has none.
func (l *GroupList) Find(name string) (GroupOutline, bool) {
	if l == nil {
		return GroupOutline{}, false
	}
	at, found := slices.BinarySearchFunc(l.Groups, name, func(g GroupOutline, name string) int {
		return cmp.Compare(g.Name, name)
	})
	if !found {
		return GroupOutline{}, false
	}
	return l.Groups[at], true
}

// GroupOutline is which topics a group reads, without its offsets. Each list is in order.
type GroupOutline struct {
	Name     string `json:"name"`
	Protocol string `json:"protocol,omitempty"`
	Assignor string `json:"assignor,omitempty"`
	// Members has the client id of each member.
	Members []string `json:"members,omitempty"`
	// Subscribed has the topics that its members subscribe to or are assigned. While the coordinator names none, as in
	// a rebalance or after the last member has left, it has those that were last known.
	Subscribed []string `json:"subscribed,omitempty"`
	// Committed has the topics in which it has offsets.
	Committed []string `json:"committed,omitempty"`
	// These are from the topology of a Streams group.
	Repartitions []string `json:"repartitions,omitempty"`
	Changelogs   []string `json:"changelogs,omitempty"`
	Sinks        []string `json:"sinks,omitempty"`
	// Problem says why members or commits are missing.
	Problem string `json:"problem,omitempty"`
}

// Tally is the offsets of all topics and groups, each summed over the partitions of a topic.
// It leaves out a sum of which a part is not known.
type Tally struct {
	// Logs are in order of topic, and Commits in order of group and topic.
	Logs    []LogTally    `json:"logs,omitempty"`
	Commits []CommitTally `json:"commits,omitempty"`
	// Problem says which topics are left out, and why.
	Problem string `json:"problem,omitempty"`
}

// LogTally is where a topic's logs start and end.
type LogTally struct {
	Topic string `json:"topic"`
	Start int64  `json:"start,omitempty"`
	End   int64  `json:"end,omitempty"`
}

// CommitTally is how far a group has come in a topic.
type CommitTally struct {
	Group     string `json:"group"`
	Topic     string `json:"topic"`
	Committed int64  `json:"committed,omitempty"`
	// Lag counts the offsets that are still in the log and that the group has not committed past.
	Lag int64 `json:"lag,omitempty"`
	// Members is how many the group had.
	Members int `json:"members,omitempty"`
}

// ConnectorList is the connectors of Kafka Connect, in order of name.
type ConnectorList struct {
	Connectors []Connector `json:"connectors,omitempty"`
	// Problem says why they could not be listed. Connectors then has those of the last list.
	Problem string `json:"problem,omitempty"`
}

// Connector is what one connector reads and writes. It holds nothing else of the connector's config.
type Connector struct {
	Name string `json:"name"`
	// Running counts the tasks that are running.
	Running int `json:"running,omitempty"`
	// Group is the one in which a sink reads.
	Group       string   `json:"group,omitempty"`
	Reads       []string `json:"reads,omitempty"`
	Writes      []string `json:"writes,omitempty"`
	DeadLetters string   `json:"dead_letters,omitempty"`
	// Problem says why some of the topics that it writes may be missing.
	Problem string `json:"problem,omitempty"`
}

func (s *Survey) items() (count int) {
	if s.Topics != nil {
		count += len(s.Topics.Topics)
	}
	if s.Groups != nil {
		count += 3 * len(s.Groups.Groups)
	}
	if s.Tally != nil {
		count += (len(s.Tally.Logs) + len(s.Tally.Commits)) / 2
	}
	if s.Connectors != nil {
		count += 2 * len(s.Connectors.Connectors)
	}
	if s.Links != nil {
		count += len(s.Links.Links) + len(s.Links.Undecided)
	}
	return count
}
