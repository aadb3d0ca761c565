package fault

import (
	"context"
	"fmt"
	"time"

	"github.com/twmb/franz-go/pkg/kmsg"

	"batchscope/kafka/traffic/event"
	"batchscope/kafka/traffic/wire"
)

// Armed is a rule, and how far it has come.
type Armed struct {
	Rule
	Injected int
	// Corrupted has the records that the rule keeps corrupt.
	Corrupted []event.Offset
	// Failure says why the fault could not be injected when it was last due.
	Failure event.Problem

	// passed counts the requests since its last turn, from below zero while After holds it back.
	passed int
	// ends is when For is over. It is zero until the first injection.
	ends time.Time
	// members are the clients that have been seen to consume for Group.
	members map[event.Client]bool

	// life ends when the rule is taken back.
	life context.Context
	end  context.CancelFunc
	// gate is set while the rule holds requests, and busy while it acts on a group.
	gate *wire.Gate
	busy bool
	// failed counts the turns that were used up without an injection.
	failed int

	// required means that it is a failure if the fault is never injected.
	required bool
	// reached is how close any request has come to matching, and hindered is the last obstacle that one met.
	reached  stage
	hindered event.Problem
}

// stage is a step in matching a request against a rule.
type stage int

const (
	clientMatched stage = iota + 1
	apiMatched
	groupMatched
)

// Done reports whether the fault has been injected as often, or for as long, as was asked, and is no longer at work.
func (a Armed) Done() bool {
	return a.isSpent() && !a.busy && a.gate == nil && (len(a.Corrupted) == 0 || a.isOver())
}

// isSpent reports whether the fault is not to be injected anew.
func (a *Armed) isSpent() bool {
	return a.Times > 0 && a.Injected+a.failed >= a.Times || a.isOver() || len(a.Corrupted) >= mostCorrupted
}

func (a *Armed) isOver() bool { return !a.ends.IsZero() && !time.Now().Before(a.ends) }

// concerns reports whether a request is from the rule's client, of its API and for its group.
func (a *Armed) concerns(client event.Client, call *wire.Call) bool {
	if a.Done() || !a.isFor(client) {
		return false
	}
	a.reached = max(a.reached, clientMatched)
	if a.Group != "" && a.API == event.APIFetch && showsMembership(call.Header) && isForGroup(call.Request(), a.Group) {
		a.members[client] = true
	}
	if !isAPI(call.Header, a.API) {
		return false
	}
	a.reached = max(a.reached, apiMatched)
	if !a.matchesGroup(client, call) {
		return false
	}
	a.reached = groupMatched
	return true
}

func (a *Armed) matchesGroup(client event.Client, call *wire.Call) bool {
	switch {
	case a.Group == "":
		return true
	case call.API == kmsg.Fetch:
		// A Fetch names no group, so it is known by its client.
		return a.members[client]
	}
	return isForGroup(call.Request(), a.Group)
}

var shareFetchUnselectable = event.Problem{
	What: "a share group's fetch requests cannot be selected by topic or partition",
	Try:  "Select them with group= instead",
}

// match returns the injection that a request which concerns the rule would get. parts are the request's partitions.
func (a *Armed) match(call *wire.Call, parts []wire.Part) (in injection, matches bool) {
	in = injection{fault: a.Fault, call: call}
	if a.selectsInRequest() {
		if call.API == kmsg.ShareFetch {
			a.hindered = shareFetchUnselectable
			return in, false
		}
		if in.selected = a.selectFrom(call, parts); in.selected == nil {
			return in, false
		}
		in.partial = len(in.selected) < len(parts)
	}
	if obstacle := kindNamed(a.Kind).obstacle; obstacle != nil {
		if why := obstacle(a.Fault, call); why != "" {
			a.hindered = event.Problem{What: why, Try: "Use drop-request or delay instead"}
			return in, false
		}
	}
	return in, true
}

// count counts a matching request, and reports whether the fault is due.
func (a *Armed) count() (due bool) {
	a.passed++
	return a.passed >= max(1, a.Every)
}

func (a *Armed) countInjection() {
	a.beginTurn()
	a.Injected++
}

// beginTurn starts the count for the next injection, and at the first one also the time of For.
func (a *Armed) beginTurn() {
	if a.ends.IsZero() && a.For > 0 {
		a.ends = time.Now().Add(a.For)
	}
	a.passed = 0
}

// whyUnused explains why a rule's fault was never injected.
func (a Armed) whyUnused() event.Problem {
	seen := a.passed + a.After
	needed := a.After + max(1, a.Every)
	switch {
	case a.Failure.What != "":
		return a.Failure
	case a.reached < clientMatched && a.Client != nil:
		return event.Problem{
			What: fmt.Sprintf("no client had the client id or program name %q", *a.Client),
			Try:  "Set --client to a client id or a program name from this report",
		}
	case a.reached < apiMatched && kindNamed(a.Kind).apis != nil:
		return event.Problem{
			What: "no " + a.API + " request was sent",
			Try:  "The fault " + string(a.Kind) + " needs a consumer that sends one",
		}
	case a.reached < apiMatched:
		return event.Problem{
			What: "no " + a.API + " request was sent",
			Try:  "Make the client send one, or select another request type with api=",
		}
	case a.reached < groupMatched:
		return event.Problem{
			What: fmt.Sprintf("no %s request was for group %q", a.API, a.Group),
			Try:  "Set group= to the application's group.id",
		}
	case seen == 0 && a.hindered.What != "":
		return a.hindered
	case seen == 0 && a.Kind == event.Corrupt:
		return noRecords
	case seen == 0:
		return event.Problem{
			What: "no " + a.API + " request was for " + a.place(),
			Try:  "Check the values of topic= and partition=",
		}
	case seen >= needed:
		return event.Problem{
			What: "each time that it was due, another fault was injected into the same request",
			Try:  "Inject the two faults in separate runs",
		}
	}
	what := fmt.Sprintf("it was due at %s request number %d, but the last request was number %d", a.API, needed, seen)
	if a.Kind == event.Corrupt {
		what += ", counting only those that returned records"
	}
	return event.Problem{
		What: what,
		Try:  "Use a lower value for every= or after=. They count requests, and one request can contain many records",
	}
}
