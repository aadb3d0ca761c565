package reader

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"regexp/syntax"
	"slices"
	"strings"
	"time"

	"github.com/twmb/franz-go/pkg/kerr"

	"batchscope/kafka"
	"batchscope/kafka/task"
)

// Pattern chooses topics by a regular expression, which must match the whole name, as in Kafka's clients. Names that
// begin with two underscores, as those of Kafka's internal topics do, match only if the expression begins so too.
// A nil Pattern matches nothing.
type Pattern struct{ compiled *regexp.Regexp }

// ParsePattern reads a regular expression in the RE2 syntax.
func ParsePattern(expression string) (*Pattern, error) {
	const longest = 4 << 10
	switch {
	case expression == "":
		return nil, errors.New("the pattern is empty")
	case len(expression) > longest:
		return nil, fmt.Errorf("the pattern exceeds the limit of %d KiB", longest>>10)
	}
	compiled, err := regexp.Compile(expression)
	if invalid, ok := errors.AsType[*syntax.Error](err); ok {
		return nil, fmt.Errorf("%s; expected a regular expression such as orders.* or .*[.]dlq", invalid.Code)
	} else if err != nil {
		return nil, err
	}
	compiled.Longest()
	return &Pattern{compiled}, nil
}

// String returns the expression.
func (p *Pattern) String() string {
	if p == nil {
		return ""
	}
	return p.compiled.String()
}

// Matches reports whether the pattern chooses a topic.
func (p *Pattern) Matches(topic string) bool {
	const internal = "__"
	asksForInternal := strings.HasPrefix(strings.TrimLeft(p.String(), "^("), internal)
	if p == nil || strings.HasPrefix(topic, internal) && !asksForInternal {
		return false
	}
	found := p.compiled.FindStringIndex(topic)
	return found != nil && found[0] == 0 && found[1] == len(topic)
}

// Has reports whether the query reads a topic.
func (q Query) Has(topic string) bool {
	return slices.Contains(q.Topics, topic) || q.Pattern.Matches(topic)
}

// Several reports whether the query may read more than one topic.
func (q Query) Several() bool { return len(q.Topics) > 1 || q.Pattern != nil }

// listMatching describes the topics that only the pattern chooses, with one round of requests for all of them. It
// repeats the round for a moment while a topic is being created or deleted, or is changing a leader.
func (q Query) listMatching(ctx context.Context, cluster *kafka.Cluster) (kafka.TopicOffsets, error) {
	const patience = 1500 * time.Millisecond
	if q.Pattern == nil {
		return kafka.TopicOffsets{}, nil
	}
	for giveUp := time.Now().Add(patience); ; {
		metadata, err := cluster.AllMetadata(ctx)
		if err != nil {
			return kafka.TopicOffsets{}, err
		}
		var listed kafka.TopicOffsets
		var failure error
		for _, topic := range metadata.Topics {
			switch {
			case !q.Pattern.Matches(topic.Name), slices.Contains(q.Topics, topic.Name), isUnknown(topic):
			case topic.Err != nil:
				failure = cmp.Or(failure, topic.Err)
			default:
				listed.Topics = append(listed.Topics, topic)
			}
		}
		listed.Bounds = cluster.Bounds(ctx, listed.Topics...)
		settled := failure == nil && !listed.Changing()
		if settled || time.Now().After(giveUp) || !task.Pause(ctx, retryAfter) {
			return listed, cmp.Or(ctx.Err(), failure)
		}
	}
}

func isUnknown(topic kafka.Topic) bool { return errors.Is(topic.Err, kerr.UnknownTopicOrPartition) }

// deletedTopics names the topics that only the pattern has chosen, and that no longer exist.
func (p *plan) deletedTopics(ctx context.Context, listed kafka.TopicOffsets) (names []string) {
	if p.query.Pattern == nil {
		return nil
	}
	missing := map[string]bool{}
	for tp := range p.placed {
		missing[tp.Topic] = true
	}
	for tp := range p.first.Bounds {
		missing[tp.Topic] = true
	}
	for _, topic := range listed.Topics {
		delete(missing, topic.Name)
	}
	for _, name := range p.query.Topics {
		delete(missing, name)
	}
	// Brokers hear of a new topic one after another, so one denial is not the last word.
	const asks, between = 3, 75 * time.Millisecond
	names = slices.Sorted(maps.Keys(missing))
	for ask := 0; ask < asks && len(names) > 0 && task.Pause(ctx, between); ask++ {
		metadata, err := p.cluster.Metadata(ctx, names...)
		if err != nil {
			return nil
		}
		names = nil
		for _, topic := range metadata.Topics {
			if isUnknown(topic) {
				names = append(names, topic.Name)
			}
		}
	}
	return names
}

// forgetTopic makes a deleted topic count as a new one if it is created again, and returns the notice of its deletion.
func (p *plan) forgetTopic(name string) Notice {
	maps.DeleteFunc(p.placed, func(tp kafka.TopicPartition, _ bool) bool { return tp.Topic == name })
	maps.DeleteFunc(p.first.Bounds, func(tp kafka.TopicPartition, _ kafka.Bounds) bool { return tp.Topic == name })
	return Notice{TopicPartition: kafka.TopicPartition{Topic: name}, Kind: Deleted}
}

// DecodedTopics names the topics for which a search must be prepared. Of those that the pattern may match, it lists
// only Kafka's internal ones, whose records have a layout of their own.
func (q Query) DecodedTopics() []string {
	internal := []string{"__consumer_offsets", "__transaction_state", "__share_group_state"}
	matched := slices.DeleteFunc(internal, func(name string) bool { return !q.Pattern.Matches(name) })
	return slices.Concat(q.Topics, matched)
}

// Title lists the query's topics and its pattern, which is written between slashes.
func (q Query) Title() string {
	if q.Pattern == nil {
		return strings.Join(q.Topics, ", ")
	}
	return strings.Join(append(slices.Clip(q.Topics), "/"+q.Pattern.String()+"/"), ", ")
}
