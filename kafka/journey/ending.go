package journey

import (
	"slices"
	"strings"

	"batchscope/kafka/format/deadletter"
	"batchscope/kafka/reader"
)

// Ending is what the hops show of where an id has stopped. Each list is oldest first, and has at most one hop of a
// topic. Incidental hops are in none of them.
type Ending struct {
	// Last are the hops that have arrived, and after which no other is known to have. There are several if their
	// timestamps are equal, as in a Kafka Streams application, which gives each output the timestamp of its input.
	Last []Hop
	// Dead are the dead letters that have not been sent again, and Revived the others.
	Dead    []Hop
	Revived []Revival
	// Failed are the hops with the headers of a failure in topics with ordinary names. Such a topic may be for dead
	// letters, or a service may have copied the headers from a record that the search has not found.
	Failed []Hop
	// Behind are the hops that a group has not committed past.
	Behind []Hop
	// Unconsumed are the hops in ordinary topics that no group reads.
	Unconsumed []Hop
	// Uncommitted are the hops of aborted or open transactions that no committed record has taken the place of.
	Uncommitted []Hop
	// WentOn means that a group has committed past the last of Dead, and that another hop is later. That group may
	// have repaired it. Without such a group, a later hop is on another branch.
	WentOn bool
}

// Revival is a dead letter that was resent, or after which the id was written again to a topic that it had been in.
type Revival struct {
	Letter Hop
	Topic  string
}

// Ending works out where the id has stopped.
func (j Journey) Ending() Ending {
	hops := slices.DeleteFunc(slices.Clone(j.Hops), func(hop Hop) bool { return hop.Incidental() })
	arrived := slices.DeleteFunc(slices.Clone(hops), func(hop Hop) bool { return !hop.Arrived() })
	ending := Ending{Uncommitted: uncommitted(hops)}
	// The changelog of a Kafka Streams store is a copy that is kept on the way, and leads nowhere.
	isCopy := func(hop Hop) bool { return isChangelog(hop, hops) }
	if onTheWay := slices.DeleteFunc(slices.Clone(arrived), isCopy); len(onTheWay) > 0 {
		arrived = onTheWay
	}
	if len(arrived) == 0 {
		return ending
	}
	o := newOrder(arrived)
	for _, i := range o.last() {
		ending.Last = replaceInTopic(ending.Last, arrived[i])
	}
	lastDead := -1
	for i, hop := range arrived {
		if hop.Role() == deadletter.DeadLetters {
			if topic := o.returnsTo(i); topic != "" {
				ending.Revived = append(ending.Revived, Revival{hop, topic})
				continue
			}
			if deadletter.RoleByName(hop.Topic) == deadletter.DeadLetters {
				ending.Dead, lastDead = replaceInTopic(ending.Dead, hop), i
				continue
			}
			ending.Failed = replaceInTopic(ending.Failed, hop)
		}
		if slices.ContainsFunc(hop.Groups, Passage.IsBehind) && !hasTopic(ending.Behind, hop.Topic) {
			ending.Behind = append(ending.Behind, hop)
		}
		if hop.HasNoReaders() {
			ending.Unconsumed = replaceInTopic(ending.Unconsumed, hop)
		}
	}
	ending.WentOn = lastDead >= 0 && o.times[lastDead] < slices.Max(o.times) &&
		deadletter.RoleByName(ending.Last[0].Topic) != deadletter.DeadLetters &&
		slices.ContainsFunc(arrived[lastDead].Groups, func(p Passage) bool { return p.Passed })
	return ending
}

// IsBehind reports whether the group is known not to have committed past the record.
func (p Passage) IsBehind() bool { return p.Known && !p.Passed }

// HasNoReaders reports whether it is certain that no group reads the hop's topic.
func (h *Hop) HasNoReaders() bool {
	return h.Outcome != reader.Aborted && h.GroupsKnown && h.GroupsErr == nil && len(h.Groups) == 0
}

// isChangelog reports whether no group reads a hop's topic, and it is named GROUP-STORE-changelog after a group that
// reads one of the hops.
func isChangelog(hop Hop, hops []Hop) bool {
	store, named := strings.CutSuffix(hop.Topic, "-changelog")
	owns := func(p Passage) bool { return strings.HasPrefix(store, p.Group+"-") }
	return named && len(hop.Groups) == 0 &&
		slices.ContainsFunc(hops, func(other Hop) bool { return slices.ContainsFunc(other.Groups, owns) })
}

func hasTopic(hops []Hop, topic string) bool {
	return slices.ContainsFunc(hops, func(hop Hop) bool { return hop.Topic == topic })
}

func replaceInTopic(hops []Hop, hop Hop) []Hop {
	return append(slices.DeleteFunc(hops, func(other Hop) bool { return other.Topic == hop.Topic }), hop)
}

// returnsTo names the topic in which the id appears again after a dead letter, or is "". That is one to which the
// letter was resent, or its original topic, or any earlier one of the journey if the letter names none.
func (o *order) returnsTo(dead int) string {
	earlier := map[string]bool{}
	if letter := o.hops[dead].Letter; letter != nil && letter.Topic != "" {
		earlier[letter.Topic] = true
	} else {
		for i := range dead {
			earlier[o.hops[i].Topic] = true
		}
	}
	for i := range o.hops {
		hop := &o.hops[i]
		returned := o.times[i] > o.times[dead] && earlier[hop.Topic]
		if (returned || slices.Contains(o.causes[i], dead)) && hop.Role() != deadletter.DeadLetters {
			return hop.Topic
		}
	}
	return ""
}

// uncommitted leaves out a write that was aborted and then made again, as after a restart of its application.
func uncommitted(hops []Hop) (found []Hop) {
	for _, hop := range hops {
		repeated := func(other Hop) bool {
			if other.TopicPartition == hop.TopicPartition {
				return other.Arrived() && other.Offset > hop.Offset
			}
			return other.Arrived() && other.Topic == hop.Topic && other.Timestamp >= hop.Timestamp
		}
		if hop.Outcome == reader.Open || hop.Outcome == reader.Aborted && !slices.ContainsFunc(hops, repeated) {
			found = replaceInTopic(found, hop)
		}
	}
	return found
}
