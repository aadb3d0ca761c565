package wire

import (
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/twmb/franz-go/pkg/kerr"
)

// Harm is what a fault does to a request, apart from delaying it.
type Harm int

// The harms.
const (
	Unharmed Harm = iota
	// LoseAck lets the request through, then breaks the connection in place of its reply.
	LoseAck
	// DropRequest keeps the request from the broker, and breaks the connection if a reply is awaited.
	DropRequest
	// AnswerError keeps the request from the broker, and answers it with an error code.
	AnswerError
)

// Fault strikes one Produce request on our own connection. The zero Fault does nothing.
type Fault struct {
	Harm Harm
	Code int16
	// Delay holds back the reply, or the request when acks=0 asks for no reply.
	Delay time.Duration
	// After is the number of Produce requests to let pass first.
	After int
}

// FaultForms says what ParseFault reads.
const FaultForms = "lose-ack, drop-request, delay=200ms or error=NOT_ENOUGH_REPLICAS"

// ParseFault reads one of FaultForms. Commas add a delay, or after=N, to any of them.
func ParseFault(text string) (Fault, error) {
	var fault Fault
	for part := range strings.SplitSeq(text, ",") {
		name, value, _ := strings.Cut(strings.TrimSpace(part), "=")
		if err := fault.set(name, value); err != nil {
			return Fault{}, fmt.Errorf("fault %q: %w", part, err)
		}
	}
	if fault.Idle() {
		return Fault{}, fmt.Errorf("fault %q does nothing: use %s", text, FaultForms)
	}
	return fault, nil
}

func (f *Fault) set(name, value string) (err error) {
	harm := Unharmed
	switch {
	case name == "lose-ack" && value == "":
		harm = LoseAck
	case name == "drop-request" && value == "":
		harm = DropRequest
	case name == "error":
		harm = AnswerError
		if f.Code, err = errorCode(value); err != nil {
			return err
		}
	case name == "delay":
		if f.Delay, err = time.ParseDuration(value); err != nil || f.Delay < 0 {
			return fmt.Errorf("give the delay with its unit, such as 200ms or 2s")
		}
	case name == "after":
		if f.After, err = strconv.Atoi(value); err != nil || f.After < 0 {
			return fmt.Errorf("give the number of requests to let pass")
		}
	default:
		return fmt.Errorf("use %s", FaultForms)
	}
	if harm != Unharmed && f.Harm != Unharmed {
		return fmt.Errorf("a request can meet only one of lose-ack, drop-request and error")
	}
	f.Harm = max(f.Harm, harm)
	return nil
}

func errorCode(name string) (int16, error) {
	const pastLastCode = 256
	wanted := strings.ToUpper(name)
	// Kafka renamed this one, and franz-go keeps the old name.
	if wanted == "NOT_LEADER_OR_FOLLOWER" {
		return kerr.NotLeaderForPartition.Code, nil
	}
	for code := int16(-1); code < pastLastCode; code++ {
		if err := kerr.TypedErrorForCode(code); err != nil && err.Message == wanted {
			return err.Code, nil
		}
	}
	return 0, fmt.Errorf("give one of Kafka's error names, such as NOT_ENOUGH_REPLICAS or MESSAGE_TOO_LARGE")
}

// Idle reports whether the fault does nothing.
func (f Fault) Idle() bool { return f.Harm == Unharmed && f.Delay == 0 }

// String is the fault as ParseFault reads it, without After.
func (f Fault) String() string {
	var parts []string
	switch f.Harm {
	case LoseAck:
		parts = append(parts, "lose-ack")
	case DropRequest:
		parts = append(parts, "drop-request")
	case AnswerError:
		parts = append(parts, "error="+kerr.TypedErrorForCode(f.Code).Message)
	}
	if f.Delay > 0 {
		parts = append(parts, "delay="+f.Delay.String())
	}
	return strings.Join(parts, ",")
}
