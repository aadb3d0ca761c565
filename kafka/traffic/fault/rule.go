package fault

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/twmb/franz-go/pkg/kmsg"

	"batchscope/kafka"
	"batchscope/kafka/traffic/event"
)

const (
	kindForms = "lose-ack, drop-request, delay=200ms, error=NOT_ENOUGH_REPLICAS, hold=10s, " +
		"rebalance, redeliver or corrupt"
	optionForms = ". Add options after commas: delay=200ms, every=N, times=N, after=N, for=10s, topic=NAME, partition=N"
	// Forms says what Parse reads.
	Forms = kindForms + optionForms + ", group=NAME or api=fetch|commit|heartbeat"
	// ProducerForms says what ParseForProducer reads.
	ProducerForms = "lose-ack, drop-request, delay=200ms or error=NOT_ENOUGH_REPLICAS" + optionForms + " or api=NAME"
)

// Rule says which requests meet a fault. Requests are counted over all the clients that it is for.
type Rule struct {
	event.Fault
	// Every is how many requests make one turn, and 0 for each.
	Every int
	// Times is how often the fault is injected, and For how long the rule lasts from its first injection.
	// 0 sets no such limit.
	Times int
	For   time.Duration

	// API is the name of a request, as Kafka's protocol has it.
	// Heartbeat, OffsetCommit and Fetch also stand for those of transactions and of the newer kinds of group.
	API string
	// These select any request if they are empty or nil.
	Topic     string
	Partition *int32
	Group     string
	// Client is a client id or a program's name, or nil for all clients.
	Client *string
	// Program, if set, makes Client the id of a client in this program, in any of its instances.
	Program string
}

// Once is the rule that gives a fault to the next request of its default API. For most kinds that is Produce.
func Once(fault event.Fault) Rule {
	return Rule{Fault: fault, Times: 1, API: kindNamed(fault.Kind).defaultAPI()}
}

// NeedsProxy reports whether the rule's kind is one that only the proxy can inject.
func (r Rule) NeedsProxy() bool { return kindNamed(r.Kind).meet != nil }

// Consequence says how the rule can disturb a group or make its clients lose records. Outside the embedded cluster,
// a rule needs the user's consent unless this is "".
func (r Rule) Consequence() string {
	if consequence := kindNamed(r.Kind).consequence; consequence != nil {
		return consequence(r)
	}
	return ""
}

// CheckAllowed refuses a rule that would write to the cluster over a read-only connection.
func (r Rule) CheckAllowed(cluster *kafka.Cluster) error {
	if err := cluster.CheckWritable(); err != nil && kindNamed(r.Kind).writes {
		return fmt.Errorf("the fault %s changes a group, but %w", r.Kind, err)
	}
	return nil
}

// Parse reads one of Forms. Without every=, times= and for=, the fault is injected once.
func Parse(text string) (Rule, error) {
	var rule Rule
	for part := range strings.SplitSeq(text, ",") {
		name, value, _ := strings.Cut(strings.TrimSpace(part), "=")
		if err := rule.set(name, value); err != nil {
			return Rule{}, fmt.Errorf("invalid fault %q: %w", part, err)
		}
	}
	if rule.Idle() {
		return Rule{}, fmt.Errorf("invalid fault %q: it has no effect. Add one of %s", text, kindForms)
	}
	if rule.Delay > 0 && rule.NeedsProxy() {
		return Rule{}, fmt.Errorf("invalid fault %q: %s and delay cannot be combined in one fault", text, rule.Kind)
	}
	rule.API = cmp.Or(rule.API, kindNamed(rule.Kind).defaultAPI())
	if rule.Kind == event.Hold {
		rule.Hold = cmp.Or(rule.Hold, rule.For, DefaultHold)
	}
	if err := rule.checkSelectors(); err != nil {
		return Rule{}, fmt.Errorf("invalid fault %q: %w", text, err)
	}
	// For corrupt, for= says how long the record stays corrupt.
	if rule.Every == 0 && (rule.For == 0 || rule.Kind == event.Corrupt) {
		rule.Times = max(1, rule.Times)
	}
	return rule, nil
}

func (r *Rule) set(name, value string) (err error) {
	switch name {
	case "every":
		r.Every, err = parseNumber(value, 1, "expected a number of 1 or more")
	case "times":
		r.Times, err = parseNumber(value, 1, "expected a number of 1 or more")
	case "after":
		r.After, err = parseNumber(value, 0, "expected the number of requests to let through first")
	case "for":
		if r.For, err = time.ParseDuration(value); err != nil || r.For <= 0 {
			return errors.New("expected a duration with its unit, such as 10s or 2m")
		}
	case "api":
		r.API, err = parseAPI(value)
	case "topic":
		return setName(&r.Topic, name, value)
	case "group":
		return setName(&r.Group, name, value)
	case "partition":
		if r.Partition != nil {
			return errSelectedTwice
		}
		var number int
		number, err = parseNumber(value, 0, "expected a partition number")
		r.Partition = new(int32(number))
	default:
		return r.setKind(kindNamed(event.FaultKind(name)), value)
	}
	return err
}

var errSelectedTwice = errors.New("this option can be used only once in a fault; add a separate fault for each value")

func setName(into *string, what, value string) error {
	switch {
	case value == "":
		return fmt.Errorf("expected a %s name", what)
	case *into != "":
		return errSelectedTwice
	}
	*into = value
	return nil
}

func parseNumber(value string, least int64, problem string) (int, error) {
	number, err := strconv.ParseInt(value, 10, 32)
	if err != nil || number < least {
		return 0, errors.New(problem)
	}
	return int(number), nil
}

func parseAPI(name string) (string, error) {
	if strings.EqualFold(name, "commit") {
		return event.APICommit, nil
	}
	for key := range kmsg.Key(kmsg.MaxKey + 1) {
		// The proxy answers the requests for telemetry itself.
		if strings.EqualFold(key.Name(), name) && key.Request() != nil && !strings.Contains(key.Name(), "Telemetry") {
			return key.Name(), nil
		}
	}
	return "", errors.New("expected produce, fetch, commit, heartbeat, or the name of another Kafka request")
}

func (r *Rule) setKind(k kind, value string) error {
	if k.name == "" || k.parse == nil && value != "" {
		return fmt.Errorf("expected %s", Forms)
	}
	if k.name != delay.name {
		if r.Kind != "" {
			return fmt.Errorf("%s and %s cannot be combined in one fault", r.Kind, k.name)
		}
		r.Kind = k.name
	}
	if k.parse == nil {
		return nil
	}
	return k.parse(value, &r.Fault)
}

// producerAPIs are the requests that our own producer makes.
var producerAPIs = []kmsg.Key{
	kmsg.Produce, kmsg.Metadata, kmsg.ApiVersions, kmsg.SASLHandshake, kmsg.SASLAuthenticate,
	kmsg.InitProducerID, kmsg.FindCoordinator, kmsg.AddPartitionsToTxn, kmsg.EndTxn,
}

// ParseForProducer is Parse for our own producer. It refuses a rule that none of a producer's requests could match.
func ParseForProducer(text string) (Rule, error) {
	const advice = "To inject it into a consumer, use batchscope proxy"
	rule, err := Parse(text)
	switch {
	case err != nil:
		return Rule{}, err
	case rule.NeedsProxy():
		return Rule{}, fmt.Errorf("invalid fault %q: %s is only for the clients of batchscope proxy", text, rule.Kind)
	case !slices.ContainsFunc(producerAPIs, func(key kmsg.Key) bool { return key.Name() == rule.API }):
		return Rule{}, fmt.Errorf("invalid fault %q: batchscope's producer sends no %s requests. %s",
			text, rule.API, advice)
	case rule.Group != "":
		return Rule{}, fmt.Errorf("invalid fault %q: batchscope's producer is not in a group. %s", text, advice)
	}
	return rule, nil
}

// String is the rule as Parse reads it, without its client.
func (r Rule) String() string {
	text := r.Fault.String()
	if r.API != kindNamed(r.Kind).defaultAPI() {
		text += ",api=" + r.API
	}
	if r.Group != "" {
		text += ",group=" + r.Group
	}
	if r.Topic != "" {
		text += ",topic=" + r.Topic
	}
	if r.Partition != nil {
		text += fmt.Sprint(",partition=", *r.Partition)
	}
	if r.After > 0 {
		text += fmt.Sprint(",after=", r.After)
	}
	if r.Every > 0 {
		text += fmt.Sprint(",every=", r.Every)
	}
	if r.Times > 1 || r.Times == 1 && (r.Every > 0 || r.For > 0) {
		text += fmt.Sprint(",times=", r.Times)
	}
	if r.For > 0 {
		text += fmt.Sprint(",for=", r.For)
	}
	return text
}
