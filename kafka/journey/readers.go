package journey

import (
	"slices"

	"batchscope/kafka"
	"batchscope/kafka/admin/groups"
	"batchscope/kafka/reader"
)

// readers is one look at the groups of some topics. Nothing in it changes later, and nil knows of no topic.
type readers struct {
	// byTopic has an entry for each topic that was asked about, with its groups in order of name.
	byTopic map[string][]groups.Group
	// err says why groups may be missing.
	err error
}

func (r *readers) covers(topics ...string) bool {
	for _, topic := range topics {
		if r == nil {
			return false
		}
		if _, asked := r.byTopic[topic]; !asked {
			return false
		}
	}
	return true
}

// place fills in a hop's groups.
func (r *readers) place(hop *Hop) {
	if !r.covers(hop.Topic) {
		return
	}
	hop.GroupsKnown, hop.GroupsErr = true, r.err
	if hop.Outcome == reader.Aborted {
		return
	}
	for _, group := range r.byTopic[hop.Topic] {
		hop.Groups = append(hop.Groups, passageOf(group, hop.TopicPartition, hop.Offset))
	}
}

// passesMore reports whether a group has committed past one of the hops, and had not at an earlier look.
func (r *readers) passesMore(earlier *readers, hops []Hop) bool {
	if r == earlier {
		return false
	}
	for i := range hops {
		before := earlier.past(&hops[i])
		if slices.ContainsFunc(r.past(&hops[i]), func(group string) bool { return !slices.Contains(before, group) }) {
			return true
		}
	}
	return false
}

// past names the groups that have committed past a hop.
func (r *readers) past(hop *Hop) (names []string) {
	if r == nil {
		return nil
	}
	for _, group := range r.byTopic[hop.Topic] {
		if passageOf(group, hop.TopicPartition, hop.Offset).Passed {
			names = append(names, group.Name)
		}
	}
	return names
}

func passageOf(group groups.Group, tp kafka.TopicPartition, offset int64) Passage {
	p := Passage{
		Group: group.Name, Ahead: -1, Share: group.Protocol == groups.Share,
		Stopped: len(group.Members) == 0 && group.Err == nil,
	}
	place, listed := group.In(tp)
	logKnown := listed && place.Err == nil
	switch {
	case !listed || place.Committed < 0:
		p.Known = logKnown && !place.NoStartOffset
		p.NoCommit = p.Known
	case logKnown && place.Committed > place.End:
		// A commit past the end of the log was made in another log, such as that of a deleted topic of this name.
	case place.Committed > offset:
		p.Known, p.Passed, p.Ahead = true, true, 0
	default:
		p.Known, p.Ahead = true, max(0, offset-max(place.Committed, place.Start))
	}
	if logKnown && p.Known && !p.Passed {
		p.Held = place.Stable <= offset && offset < place.End
		p.Deleted = offset < place.Start
	}
	return p
}
