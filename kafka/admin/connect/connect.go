// Package connect reads what Kafka Connect's connectors do with a topic. It changes nothing.
package connect

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"batchscope/kafka"
	"batchscope/kafka/config/security"
	"batchscope/kafka/config/settings"
	"batchscope/kafka/format/deadletter"
)

// Worker is a Connect cluster's REST interface.
type Worker struct{ service *security.Service }

// New gives nil if the settings name none.
func New(chosen settings.Settings) (*Worker, error) {
	service, err := security.LoadConnect(chosen)
	if service == nil {
		return nil, err
	}
	return &Worker{service}, nil
}

// Address can be shown.
func (w *Worker) Address() string { return strings.Join(w.service.URLs, ",") }

// Status is that of a connector, or of one of its tasks.
type Status struct {
	ID    int
	State string
	// Trace is a Java stack trace, after a failure.
	Trace string
}

// Cause is the innermost exception of a failure.
func (s Status) Cause() string { return deadletter.Innermost(s.Trace) }

// Connector is one connector with its tasks.
type Connector struct {
	Name      string
	Type      string
	Connector Status
	Tasks     []Status
	// Role is what it does with the topic that was asked about.
	Role   string
	config topicConfig
}

// topicConfig is all that is read of a config, which holds passwords too.
type topicConfig struct {
	Topics      string `json:"topics"`
	Pattern     string `json:"topics.regex"`
	Topic       string `json:"topic"`
	KafkaTopic  string `json:"kafka.topic"`
	DeadLetters string `json:"errors.deadletterqueue.topic.name"`
	Transforms  string `json:"transforms"`
	Group       string `json:"consumer.override.group.id"`
}

func (c topicConfig) names(topic string) bool {
	// Go lacks some of Java's patterns. A connector with one is still found by the topics that it has used.
	matches, _ := regexp.MatchString("^(?:"+c.Pattern+")$", topic)
	return matches || slices.Contains(listOf(c.Topics, c.Topic, c.KafkaTopic), topic)
}

// listOf splits settings that are lists with commas.
func listOf(values ...string) []string {
	return strings.Fields(strings.ReplaceAll(strings.Join(values, ","), ",", " "))
}

// refusalError is an answer with another status than 200.
type refusalError struct {
	base, status string
	code         int
}

func (e *refusalError) Error() string {
	return fmt.Sprintf("the request was refused by Kafka Connect at %s: %s", e.base, e.status)
}

func get[T any](ctx context.Context, w *Worker, path string) (into T, err error) {
	const largest = 64 << 20
	for _, base := range w.service.URLs {
		request, _ := http.NewRequestWithContext(ctx, http.MethodGet, base+path, nil)
		reply, failure := w.service.Client.Do(request)
		if failure != nil {
			err = fmt.Errorf("cannot reach Kafka Connect at %s: %s", base, kafka.Cause(errors.Unwrap(failure)))
			continue
		}
		if err = nil; reply.StatusCode != http.StatusOK {
			err = &refusalError{base, reply.Status, reply.StatusCode}
		} else if json.NewDecoder(io.LimitReader(reply.Body, largest)).Decode(&into) != nil {
			err = fmt.Errorf("the server at %s is not Kafka Connect; check connect.url", base)
		}
		reply.Body.Close()
		break
	}
	return into, err
}

// Connectors lists them all, in order of name.
func (w *Worker) Connectors(ctx context.Context) (all []Connector, err error) {
	listed, err := get[map[string]struct {
		Status Connector
		Info   struct{ Config topicConfig }
	}](ctx, w, "/connectors?expand=status&expand=info")
	for _, name := range slices.Sorted(maps.Keys(listed)) {
		connector := listed[name].Status
		connector.Name, connector.config = name, listed[name].Info.Config
		all = append(all, connector)
	}
	return all, err
}

// On lists the connectors that name a topic in their config, or that the worker has seen use it.
func (w *Worker) On(ctx context.Context, topic string) (using []Connector, err error) {
	all, err := w.Connectors(ctx)
	for _, c := range all {
		c.Role = "writes"
		if c.Type == "sink" {
			c.Role = "reads"
		}
		uses := c.config.names(topic)
		if c.config.DeadLetters == topic {
			c.Role, uses = "writes dead letters", true
		} else if !uses && c.config.Topics == "" {
			active, failure := w.activeTopics(ctx, c.Name)
			if failure != nil && !isUntracked(failure) {
				return nil, failure
			}
			uses = slices.Contains(active, topic)
		}
		if uses {
			using = append(using, c)
		}
	}
	return using, err
}

// activeTopics lists those that the worker has seen a connector use.
func (w *Worker) activeTopics(ctx context.Context, connector string) ([]string, error) {
	active, err := get[map[string]struct{ Topics []string }](ctx, w, "/connectors/"+url.PathEscape(connector)+"/topics")
	return active[connector].Topics, err
}

// isUntracked reports whether activeTopics has failed as it does on a worker that does not track topics. The status is
// 403 if topic.tracking.enable is false, and 404 before Kafka 2.5.
func isUntracked(err error) bool {
	refusal, refused := errors.AsType[*refusalError](err)
	return refused && (refusal.code == http.StatusForbidden || refusal.code == http.StatusNotFound)
}
