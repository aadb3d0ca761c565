package proxy

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/twmb/franz-go/pkg/kmsg"

	"batchscope/kafka/traffic/event"
	"batchscope/kafka/traffic/wire"
)

// RuleForms says what ParseRule reads.
const RuleForms = wire.FaultForms + ". Commas add a delay, every=N, times=N, after=N or api=fetch|commit|heartbeat"

// Rule says which requests meet a fault. Requests are counted over all the clients that it is for.
type Rule struct {
	event.Fault
	// Every is how many requests make one turn, and 0 for each. Times is how often the fault is injected, and 0 for no end.
	Every, Times int
	// API is the name of a request, as Kafka's protocol has it. Heartbeat and Fetch stand for those of every kind of group.
	API string
	// Client is a client id, or nil for all clients.
	Client *string
}

// Once is the rule that gives a fault to the next Produce request.
func Once(fault event.Fault) Rule { return Rule{Fault: fault, Times: 1, API: event.APIProduce} }

// ParseRule reads one of RuleForms. With neither every nor times, the fault is injected once.
func ParseRule(text string) (rule Rule, err error) {
	counts := map[string]*int{"every": &rule.Every, "times": &rule.Times}
	rule.API = event.APIProduce
	rule.Fault, err = wire.ParseFaultWith(text, func(name, value string) (taken bool, err error) {
		switch count := counts[name]; {
		case count != nil:
			if *count, err = strconv.Atoi(value); err != nil || *count < 1 {
				err = errors.New("give a number from 1")
			}
		case name == "api":
			rule.API, err = apiNamed(value)
		default:
			return false, nil
		}
		return true, err
	})
	if rule.Every == 0 {
		rule.Times = max(1, rule.Times)
	}
	return rule, err
}

func apiNamed(name string) (string, error) {
	if strings.EqualFold(name, "commit") {
		return event.APICommit, nil
	}
	for key := range kmsg.Key(kmsg.MaxKey + 1) {
		if strings.EqualFold(key.Name(), name) && key.Request() != nil && !isTelemetry(key) {
			return key.Name(), nil
		}
	}
	return "", errors.New("give produce, fetch, commit, heartbeat, or the name of another of Kafka's requests")
}

// String is the rule as --fault takes it, without its client.
func (r Rule) String() string {
	text := r.Fault.String()
	if r.API != event.APIProduce {
		text += ",api=" + r.API
	}
	if r.After > 0 {
		text += fmt.Sprint(",after=", r.After)
	}
	if r.Every > 0 {
		text += fmt.Sprint(",every=", r.Every)
	}
	if r.Times > 1 || r.Times == 1 && r.Every > 0 {
		text += fmt.Sprint(",times=", r.Times)
	}
	return text
}

func (r Rule) isFor(client event.Client) bool { return r.Client == nil || *r.Client == client.ID }

func (r Rule) names(h wire.Header) bool {
	name := h.Name()
	switch r.API {
	case kmsg.Heartbeat.Name(), event.APICommit:
		return strings.HasSuffix(name, r.API)
	case event.APIFetch:
		return name == r.API || name == event.APIShareFetch
	}
	return name == r.API
}

// obstacle says why the fault cannot be injected into a request that the rule names. It is "" if it can.
func (r Rule) obstacle(h wire.Header) string {
	switch {
	case h.NoReply() && (r.Kind == event.LoseAck || r.FollowsAppend()):
		return "its requests had acks=0, so there was no ack to change"
	case r.Kind == event.AnswerError && h.API != kmsg.Produce && wire.ErrorReply(h, wire.ErrorCode(r.Error), "") == nil:
		return "the replies to its " + h.Name() + " requests had no place for an error code"
	}
	return ""
}

// Armed is a rule, and how far it has come.
type Armed struct {
	Rule
	Injected int
	// passed counts the requests since its last turn, from below zero while After holds it back.
	passed int
	// fromStart means that it came with the options. heard means that a client which it is for has made a request.
	fromStart, heard bool
	// hindered is the last obstacle that it met.
	hindered string
}

// Done reports whether the fault has been injected as often as was asked.
func (a Armed) Done() bool { return a.Times > 0 && a.Injected >= a.Times }

// Faults is the rules of a proxy. It is safe on any goroutine.
type Faults struct {
	mu    sync.Mutex
	rules []Armed
}

// Arm adds a rule.
func (f *Faults) Arm(rule Rule) { f.arm(Armed{Rule: rule}) }

func (f *Faults) arm(rule Armed) {
	f.mu.Lock()
	defer f.mu.Unlock()
	rule.passed = -rule.After
	f.rules = append(f.rules, rule)
}

// Disarm takes back all rules.
func (f *Faults) Disarm() {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.rules = nil
}

// Rules lists all that have been armed and not taken back.
func (f *Faults) Rules() []Armed {
	f.mu.Lock()
	defer f.mu.Unlock()
	return slices.Clone(f.rules)
}

// take gives the fault for a request. Delays add up. Of two other faults that are due, the second waits for the next request.
func (f *Faults) take(client event.Client, h wire.Header) (fault event.Fault) {
	f.mu.Lock()
	defer f.mu.Unlock()
	for i := range f.rules {
		rule := &f.rules[i]
		if rule.Done() || !rule.isFor(client) {
			continue
		}
		rule.heard = true
		if !rule.names(h) {
			continue
		}
		if obstacle := rule.obstacle(h); obstacle != "" {
			rule.hindered = obstacle
			continue
		}
		rule.passed++
		if rule.passed >= max(1, rule.Every) && (rule.Kind == "" || fault.Kind == "") {
			rule.passed, rule.Injected = 0, rule.Injected+1
			fault = event.Fault{Kind: cmp.Or(fault.Kind, rule.Kind), Error: cmp.Or(fault.Error, rule.Error), Delay: fault.Delay + rule.Delay}
		}
	}
	return fault
}

// unused lists the faults that came with the options and were never injected.
func (f *Faults) unused() (unused []event.UnusedFault) {
	for _, rule := range f.Rules() {
		if rule.fromStart && rule.Injected == 0 {
			unused = append(unused, event.UnusedFault{Fault: rule.String(), Problem: rule.whyUnused()})
		}
	}
	return unused
}

func (a Armed) whyUnused() event.Problem {
	seen, needed := a.passed+a.After, a.After+max(1, a.Every)
	switch {
	case !a.heard && a.Client != nil:
		return event.Problem{
			What: "no client had the id " + strconv.Quote(*a.Client), Try: "Give --client an id from this report",
		}
	case seen == 0 && a.hindered != "":
		return event.Problem{What: a.hindered, Try: "Use drop-request or delay instead"}
	case seen == 0:
		return event.Problem{
			What: "no " + a.API + " request was made", Try: "Make the application send one, or name another with api=",
		}
	case seen >= needed:
		return event.Problem{What: "another fault took every request that was due", Try: "Inject them in separate runs"}
	}
	return event.Problem{
		What: fmt.Sprintf("it was due at %s request number %d, and the last one was number %d", a.API, needed, seen),
		Try:  "Lower every= or after=. They count requests, and one request can carry many records",
	}
}
