package reader

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"regexp/syntax"
	"slices"
	"strings"

	"github.com/twmb/franz-go/pkg/kerr"

	"batchscope/kafka"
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

// listMatching describes the topics that only the pattern chooses, with one round of requests for all of them.
func (q Query) listMatching(ctx context.Context, cluster *kafka.Cluster) (kafka.TopicOffsets, error) {
	if q.Pattern == nil {
		return kafka.TopicOffsets{}, nil
	}
	metadata, err := cluster.AllMetadata(ctx)
	if err != nil {
		return kafka.TopicOffsets{}, err
	}
	var listed kafka.TopicOffsets
	for _, topic := range metadata.Topics {
		if q.Pattern.Matches(topic.Name) && !slices.Contains(q.Topics, topic.Name) {
			listed.Topics = append(listed.Topics, topic)
		}
	}
	listed.Bounds = cluster.Bounds(ctx, listed.Topics...)
	return listed, nil
}

// takeUnsettled removes the topics that are being created or deleted or are changing a leader, and names them.
func takeUnsettled(listed *kafka.TopicOffsets) (names []string) {
	unsettled := map[string]bool{}
	for tp, bounds := range listed.Bounds {
		if code, ok := errors.AsType[*kerr.Error](bounds.Err); ok && code.Retriable {
			unsettled[tp.Topic] = true
		}
	}
	listed.Topics = slices.DeleteFunc(listed.Topics, func(topic kafka.Topic) bool {
		if topic.Err != nil {
			unsettled[topic.Name] = true
		}
		return unsettled[topic.Name]
	})
	maps.DeleteFunc(listed.Bounds, func(tp kafka.TopicPartition, _ kafka.Bounds) bool { return unsettled[tp.Topic] })
	return slices.Collect(maps.Keys(unsettled))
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
