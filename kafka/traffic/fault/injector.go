package fault

import (
	"context"
	"slices"
	"sync"

	"github.com/twmb/franz-go/pkg/kmsg"

	"batchscope/kafka"
	"batchscope/kafka/traffic/event"
	"batchscope/kafka/traffic/wire"
)

// Injector holds the armed rules of a proxy or a producer. Its zero value has none. It is safe on any goroutine.
type Injector struct {
	mu    sync.Mutex
	rules []*Armed
	// cluster and groups are set only in a proxy's injector.
	cluster *kafka.Cluster
	groups  groups
	// working counts the faults that are at work apart from any request.
	working sync.WaitGroup
}

// ActOn gives the injector the cluster whose groups its faults may change. Call it before the first request.
func (i *Injector) ActOn(cluster *kafka.Cluster) { i.cluster, i.groups = cluster, groups{} }

// EndFaults returns when no fault is at work any more, and no member of ours is left in a group. The rules stay listed.
func (i *Injector) EndFaults() {
	i.mu.Lock()
	for _, rule := range i.rules {
		rule.end()
	}
	i.mu.Unlock()
	i.working.Wait()
}

// Arm adds a rule.
func (i *Injector) Arm(rule Rule) { i.arm(Armed{Rule: rule}) }

// Require adds a rule that Unused reports until its fault has been injected.
func (i *Injector) Require(rule Rule) { i.arm(Armed{Rule: rule, required: true}) }

func (i *Injector) arm(rule Armed) {
	rule.passed = -rule.After
	rule.members = map[event.Client]bool{}
	rule.life, rule.end = context.WithCancel(context.Background())
	i.mu.Lock()
	defer i.mu.Unlock()
	i.rules = append(i.rules, &rule)
}

// Disarm takes back all rules, and lets the requests go that they hold.
func (i *Injector) Disarm() {
	i.mu.Lock()
	defer i.mu.Unlock()
	for _, rule := range i.rules {
		rule.end()
	}
	i.rules = nil
}

// Rules lists all that have been armed and not taken back.
func (i *Injector) Rules() []Armed {
	i.mu.Lock()
	defer i.mu.Unlock()
	var rules []Armed
	for _, rule := range i.rules {
		rules = append(rules, *rule)
	}
	return rules
}

// Pending lists the rules that are not done.
func (i *Injector) Pending() []Armed { return slices.DeleteFunc(i.Rules(), Armed.Done) }

// Next is the fault of the first rule that is not done, with the number of requests that it will still let pass.
// It is the zero Fault if there is no such rule.
func (i *Injector) Next() event.Fault {
	pending := i.Pending()
	if len(pending) == 0 {
		return event.Fault{}
	}
	next := pending[0].Fault
	next.After = max(0, -pending[0].passed)
	return next
}

// Unused lists the required faults that were never injected, each with the reason.
func (i *Injector) Unused() []event.UnusedFault {
	var unused []event.UnusedFault
	for _, rule := range i.Rules() {
		if rule.required && rule.Injected == 0 {
			unused = append(unused, event.UnusedFault{Fault: rule.String(), Problem: rule.whyUnused()})
		}
	}
	return unused
}

// Filter makes the filter for one connection of a client. It decodes a request only if a pending rule needs that.
func (i *Injector) Filter(client event.Client) wire.Filter {
	var session fetchSession
	return func(call *wire.Call) {
		due, meetings := i.take(client, call, &session)
		for _, in := range due {
			in.apply()
		}
		for _, m := range meetings {
			if call.Outgoing != nil {
				kindNamed(m.rule.Kind).meet(m)
			}
		}
	}
}

// Inject gives a fault to a whole request, for a filter that chooses its own moment.
func Inject(call *wire.Call, fault event.Fault) { injection{fault: fault, call: call}.apply() }

func (in injection) apply() {
	in.call.Fault.Delay += in.fault.Delay
	delay.inject(in)
	if in.fault.Kind != "" {
		in.call.Fault.Kind = in.fault.Kind
		in.call.Fault.Error = in.fault.Error
		kindNamed(in.fault.Kind).inject(in)
	}
}

// take counts a request, and returns the faults that are due for it, and the rules that count for themselves.
// Delays add up. Of two other faults that are due, the second waits for the next request.
func (i *Injector) take(client event.Client, call *wire.Call, session *fetchSession) ([]injection, []meeting) {
	i.mu.Lock()
	defer i.mu.Unlock()
	if i.groups != nil {
		i.watchGroups(client, call)
	}
	var concerned []*Armed
	for _, rule := range i.rules {
		if rule.concerns(client, call) {
			concerned = append(concerned, rule)
		}
	}
	var parts []wire.Part
	if slices.ContainsFunc(concerned, (*Armed).selectsInRequest) && call.API != kmsg.ShareFetch {
		var known bool
		if parts, known = session.follow(call); !known {
			return []injection{{fault: unknownSession, call: call}}, nil
		}
	}
	var due []injection
	var meetings []meeting
	taken := false
	for _, rule := range concerned {
		in, matches := rule.match(call, parts)
		if matches && rule.NeedsProxy() {
			meetings = append(meetings, meeting{i, rule, client, call})
			continue
		}
		if !matches || !rule.count() || taken && rule.Kind != "" {
			continue
		}
		rule.countInjection()
		due = append(due, in)
		taken = taken || rule.Kind != ""
	}
	return due, meetings
}
