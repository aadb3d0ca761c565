package infer

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/twmb/franz-go/pkg/kadm"

	"batchscope/kafka"
	"batchscope/kafka/format/decode"
	"batchscope/kafka/traffic/event"
)

// sampler reads a sample. It works on one goroutine.
type sampler struct {
	Request
	limits  limits
	cluster *kafka.Cluster
	sample  sample
	// sources are the topics that are read, in order of interest.
	sources []*source
	// commits are those of all known groups, by partition.
	commits        map[kafka.TopicPartition][]int64
	records, bytes int
	unsampled      int
	// problems has the first of each topic.
	problems map[string]string
}

// source is a topic that is being read.
type source struct {
	*topic
	described kafka.Topic
	decoder   decode.Decoder
	logs      []*partitionLog
}

// takeSample also returns the figures and the problems of the sample.
func takeSample(
	ctx context.Context, cluster *kafka.Cluster, request Request, l limits,
) (*sample, event.TopicLinks, error) {
	// Its own connection keeps the reading, and its cancelling, out of the way of everything else.
	cluster, err := cluster.Fork()
	if err != nil {
		return nil, event.TopicLinks{}, err
	}
	defer cluster.Close()
	s := &sampler{Request: request, limits: l, cluster: cluster, problems: map[string]string{}}
	s.sample.takenAt, s.sample.knowsReaders = time.Now().UnixMilli(), request.AllGroupsKnown
	limited, cancel := context.WithTimeout(ctx, l.time)
	defer cancel()
	if err := s.choose(limited); err != nil {
		return nil, event.TopicLinks{}, cmp.Or(ctx.Err(), err)
	}
	s.findCommits(limited)
	err = s.read(limited)
	links := event.TopicLinks{
		Topics: len(s.sample.topics) - s.unsampled, Records: int64(s.records), Unsampled: s.unsampled,
	}
	for _, name := range slices.Sorted(maps.Keys(s.problems)) {
		links.Problems = append(links.Problems, name+": "+s.problems[name])
	}
	switch {
	case ctx.Err() != nil:
		return nil, event.TopicLinks{}, ctx.Err()
	case errors.Is(err, errFull):
		links.Problems = append(links.Problems, "the sample reached its limit on records or bytes")
	case err != nil && limited.Err() != nil:
		links.Problems = append(links.Problems, fmt.Sprintf("the sample was cut short after %s", l.time))
	case err != nil:
		return nil, event.TopicLinks{}, err
	}
	for _, one := range s.sources {
		one.findCoverage()
	}
	return &s.sample, links, nil
}

func (s *sampler) complain(topic, problem string) {
	s.problems[topic] = cmp.Or(s.problems[topic], problem)
}

// choose takes topics in order of interest until the sample is full. Empty ones cost little, and do not count.
func (s *sampler) choose(ctx context.Context) error {
	const lot, mostAsked = 200, 2000
	named := map[string]*topic{}
	for _, name := range s.Topics {
		if named[name] == nil {
			named[name] = newTopic(name)
			for _, reader := range s.Readers[name] {
				named[name].readers = append(named[name].readers, consumer{name: reader, stopped: s.Stopped[reader]})
			}
			s.sample.topics = append(s.sample.topics, named[name])
		}
	}
	s.unsampled = len(s.sample.topics)
	partitions := 0
	for some := range slices.Chunk(s.sample.topics[:min(len(s.sample.topics), mostAsked)], lot) {
		if len(s.sources) == s.limits.topics {
			break
		}
		var names []string
		for _, t := range some {
			names = append(names, t.name)
		}
		metadata, err := s.cluster.Metadata(ctx, names...)
		if err != nil {
			return err
		}
		bounds := s.cluster.Bounds(ctx, keep(metadata.Topics, func(t kafka.Topic) bool { return t.Err == nil })...)
		for _, t := range some {
			described, _ := metadata.Find(t.name)
			one := s.newSource(t, described, bounds)
			filled := count(one.logs, func(log *partitionLog) bool { return log.size() > 0 })
			switch {
			case filled == 0:
				one.findCoverage()
			case len(s.sources) == s.limits.topics || partitions+filled > s.limits.partitions:
				continue
			default:
				s.sources, partitions = append(s.sources, one), partitions+filled
			}
			s.unsampled--
		}
	}
	return nil
}

func (s *sampler) newSource(t *topic, described kafka.Topic, bounds map[kafka.TopicPartition]kafka.Bounds) *source {
	one := &source{topic: t, described: described}
	if described.Err != nil {
		s.complain(t.name, kafka.Brief(described.Err))
	}
	for partition := range described.Count() {
		log := &partitionLog{TopicPartition: described.At(partition), Bounds: bounds[described.At(partition)]}
		if log.Err != nil {
			s.complain(t.name, kafka.Brief(log.Err))
		}
		one.logs = append(one.logs, log)
	}
	return one
}

// findCommits does without the commits that it cannot get. They only help to place the sample and to rule readers out.
func (s *sampler) findCommits(ctx context.Context) {
	const mostGroups = 500
	var groups []string
	for _, one := range s.sources {
		for _, name := range slices.Concat(s.Groups[one.name], s.Readers[one.name]) {
			if len(groups) < mostGroups && !slices.Contains(groups, name) {
				groups = append(groups, name)
			}
		}
	}
	if len(groups) == 0 {
		return
	}
	var fetched kadm.FetchOffsetsResponses
	s.cluster.Describe(ctx, func(ctx context.Context, admin *kadm.Client) {
		fetched = admin.FetchManyOffsets(ctx, groups...)
	})
	s.commits = map[kafka.TopicPartition][]int64{}
	for _, one := range s.sources {
		for _, group := range groups {
			commits := map[int32]int64{}
			for partition, commit := range fetched[group].Fetched[one.name] {
				if tp := one.described.At(partition); commit.Err == nil && commit.At >= 0 {
					commits[partition], s.commits[tp] = commit.At, append(s.commits[tp], commit.At)
				}
			}
			if i := slices.IndexFunc(one.readers, func(c consumer) bool { return c.name == group }); i >= 0 {
				one.readers[i].commits = commits
			}
		}
	}
}
