package wire_test

import (
	"strings"
	"testing"
	"time"

	"batchscope/kafka/traffic/event"
	"batchscope/kafka/traffic/wire"
)

func TestAFaultIsReadAndWrittenBack(t *testing.T) {
	for text, want := range map[string]event.Fault{
		"lose-ack":                             {Kind: event.LoseAck},
		"drop-request, after=2":                {Kind: event.DropRequest, After: 2},
		"delay=1.5s":                           {Delay: 1500 * time.Millisecond},
		"error=not_enough_replicas":            {Kind: event.AnswerError, Error: "NOT_ENOUGH_REPLICAS"},
		"error=NOT_LEADER_OR_FOLLOWER":         {Kind: event.AnswerError, Error: "NOT_LEADER_FOR_PARTITION"},
		"delay=2ms,error=UNKNOWN_SERVER_ERROR": {Kind: event.AnswerError, Error: "UNKNOWN_SERVER_ERROR", Delay: 2 * time.Millisecond},
	} {
		fault, err := wire.ParseFault(text)
		if fault != want {
			t.Errorf("%s gives %#v (%v)", text, fault, err)
		}
		want.After = 0
		if again, err := wire.ParseFault(fault.String()); again != want {
			t.Errorf("%s is written as %s (%v)", text, fault, err)
		}
	}
}

func TestABadFaultIsRefusedWithWhatToWrite(t *testing.T) {
	for text, says := range map[string]string{
		"": wire.FaultForms, "lose": wire.FaultForms, "lose-ack=1": wire.FaultForms, "after=1": "does nothing", "delay=0s": "does nothing",
		"delay=200": "unit", "delay=-1s": "unit", "error=NONE": "error names", "error": "error names",
		"lose-ack,after=-1": "number of requests", "lose-ack,drop-request": "only one",
	} {
		if _, err := wire.ParseFault(text); err == nil || !strings.Contains(err.Error(), says) {
			t.Errorf("%q gives %v", text, err)
		}
	}
}
