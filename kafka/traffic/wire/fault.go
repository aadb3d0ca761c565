package wire

import (
	"cmp"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"

	"batchscope/kafka/traffic/event"
)

// FaultForms says what ParseFault reads.
const FaultForms = "lose-ack, drop-request, delay=200ms or error=NOT_ENOUGH_REPLICAS"

// ParseFault reads one of FaultForms. Commas add a delay, or after=N, to any of them.
func ParseFault(text string) (event.Fault, error) {
	return ParseFaultWith(text, func(string, string) (bool, error) { return false, nil })
}

// ParseFaultWith is ParseFault that first offers each part to more.
func ParseFaultWith(text string, more func(name, value string) (taken bool, err error)) (event.Fault, error) {
	var fault event.Fault
	for part := range strings.SplitSeq(text, ",") {
		name, value, _ := strings.Cut(strings.TrimSpace(part), "=")
		taken, err := more(name, value)
		if !taken {
			err = setFaultPart(&fault, name, value)
		}
		if err != nil {
			return event.Fault{}, fmt.Errorf("fault %q: %w", part, err)
		}
	}
	if fault.Idle() {
		return event.Fault{}, fmt.Errorf("fault %q does nothing: use %s", text, FaultForms)
	}
	return fault, nil
}

func setFaultPart(f *event.Fault, name, value string) (err error) {
	var kind event.FaultKind
	switch named := event.FaultKind(name); {
	case (named == event.LoseAck || named == event.DropRequest) && value == "":
		kind = named
	case named == event.AnswerError:
		code := ErrorCode(value)
		if code == 0 {
			return errors.New("give one of Kafka's error names, such as NOT_ENOUGH_REPLICAS or MESSAGE_TOO_LARGE")
		}
		kind, f.Error = named, errorName(code)
	case name == "delay":
		f.Delay, err = time.ParseDuration(value)
		if err != nil || f.Delay < 0 {
			return errors.New("give the delay with its unit, such as 200ms or 2s")
		}
	case name == "after":
		f.After, err = strconv.Atoi(value)
		if err != nil || f.After < 0 {
			return errors.New("give the number of requests to let pass")
		}
	default:
		return fmt.Errorf("use %s", FaultForms)
	}
	if kind != "" && f.Kind != "" {
		return errors.New("a request can meet only one of lose-ack, drop-request and error")
	}
	f.Kind = cmp.Or(f.Kind, kind)
	return nil
}

// ErrorCode is 0 for a name that Kafka does not have.
func ErrorCode(name string) int16 {
	const pastLastCode = 256
	wanted := strings.ToUpper(name)
	// Kafka renamed this one, and franz-go keeps the old name.
	if wanted == "NOT_LEADER_OR_FOLLOWER" {
		return kerr.NotLeaderForPartition.Code
	}
	for code := int16(-1); code < pastLastCode; code++ {
		if errorName(code) == wanted {
			return code
		}
	}
	return 0
}

// ErrorNamed is the error that a reply has by this name, and nil for "".
func ErrorNamed(name string) error { return kerr.ErrorForCode(ErrorCode(name)) }

// ErrorDescription is Kafka's sentence about an error, by its name.
func ErrorDescription(name string) string {
	if known := kerr.TypedErrorForCode(ErrorCode(name)); known != nil {
		return known.Description
	}
	return ""
}

// FailAfterAppend puts a fault's error in the place of the broker's acks, if it is an error that follows an append.
// It changes both the reply and its description, which keeps the offsets, and reports whether it changed anything.
func FailAfterAppend(fault event.Fault, reply *kmsg.ProduceResponse, described *event.Reply) bool {
	if !fault.FollowsAppend() {
		return false
	}
	for _, topic := range reply.Topics {
		for i := range topic.Partitions {
			topic.Partitions[i].ErrorCode = cmp.Or(topic.Partitions[i].ErrorCode, ErrorCode(fault.Error))
		}
	}
	for i := range described.Partitions {
		described.Partitions[i].Error = cmp.Or(described.Partitions[i].Error, fault.Error)
	}
	described.Error = cmp.Or(described.Error, fault.Error)
	return true
}
