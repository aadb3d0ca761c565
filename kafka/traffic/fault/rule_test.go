package fault_test

import (
	"reflect"
	"strings"
	"testing"

	"batchscope/kafka/traffic/fault"
)

func TestARuleIsReadAndWrittenBack(t *testing.T) {
	for typed, want := range map[string]string{
		"lose-ack":                             "lose-ack",
		"drop-request, after=2":                "drop-request,after=2",
		"lose-ack, every=50":                   "lose-ack,every=50",
		"delay=1.5s,times=3,after=2":           "delay=1.5s,after=2,times=3",
		"error=not_enough_replicas":            "error=NOT_ENOUGH_REPLICAS",
		"error=NOT_LEADER_OR_FOLLOWER":         "error=NOT_LEADER_FOR_PARTITION",
		"delay=2ms,error=UNKNOWN_SERVER_ERROR": "error=UNKNOWN_SERVER_ERROR,delay=2ms",
		"drop-request,api=commit":              "drop-request,api=OffsetCommit",
		"lose-ack,for=90s,times=1":             "lose-ack,times=1,for=1m30s",
		"partition=0,topic=a.b,lose-ack":       "lose-ack,topic=a.b,partition=0",
		"delay=1s,group=a=b,api=fetch,for=5s":  "delay=1s,api=Fetch,group=a=b,for=5s",

		"hold":                    "hold=10s",
		"hold,for=1m":             "hold=1m0s,for=1m0s",
		"hold=2s,api=commit":      "hold=2s,api=OffsetCommit",
		"rebalance,group=g":       "rebalance,group=g",
		"rebalance,api=commit":    "rebalance,api=OffsetCommit",
		"redeliver,api=commit":    "redeliver",
		"corrupt,for=30s":         "corrupt,times=1,for=30s",
		"corrupt,every=2,for=30s": "corrupt,every=2,for=30s",
		"corrupt,topic=a,after=2": "corrupt,topic=a,after=2",

		"error=not_coordinator,api=HEARTBEAT,every=2,times=1": "error=NOT_COORDINATOR,api=Heartbeat,every=2,times=1",
	} {
		rule, err := fault.Parse(typed)
		if err != nil || rule.String() != want {
			t.Errorf("%s is written as %s (%v), want %s", typed, rule, err, want)
		}
		if again, err := fault.Parse(want); !reflect.DeepEqual(again, rule) {
			t.Errorf("%s came back as %#v (%v), want %#v", want, again, err, rule)
		}
	}
}

func TestABadRuleIsRefusedWithWhatToWrite(t *testing.T) {
	for typed, says := range map[string]string{
		"":                                 fault.Forms,
		"lose":                             fault.Forms,
		"lose-ack=1":                       fault.Forms,
		"after=1":                          "has no effect",
		"every=5":                          "has no effect",
		"delay=0s":                         "has no effect",
		"delay=200":                        "unit",
		"delay=-1s":                        "unit",
		"error=NONE":                       "name of a Kafka error",
		"error":                            "name of a Kafka error",
		"lose-ack,drop-request":            "cannot be combined",
		"lose-ack,after=-1":                "number of requests",
		"lose-ack,every=0":                 "1 or more",
		"lose-ack,times=x":                 "1 or more",
		"lose-ack,api=post":                "expected produce, fetch",
		"lose-ack,for=10":                  "unit",
		"lose-ack,for=0s":                  "unit",
		"lose-ack,topic=":                  "a topic name",
		"lose-ack,topic=a,topic=b":         "only once",
		"lose-ack,partition=0,partition=1": "only once",
		"lose-ack,partition=-1":            "a partition number",
		"lose-ack,partition=4294967296":    "a partition number",
		"lose-ack,group=g":                 "group= does not apply to Produce requests",
		"hold=10":                          "unit",
		"hold=0s":                          "unit",
		"hold,delay=1s":                    "cannot be combined",
		"corrupt=1":                        fault.Forms,
		"corrupt,api=produce":              "only to Fetch requests",
		"redeliver,api=fetch":              "only to OffsetCommit requests",
		"rebalance,api=produce":            "only to Fetch and OffsetCommit requests",
		"lose-ack,api=heartbeat,topic=a":   "require api=produce, fetch, commit",
	} {
		if _, err := fault.Parse(typed); err == nil || !strings.Contains(err.Error(), says) {
			t.Errorf("%q gives %v, want %q", typed, err, says)
		}
	}
}

func TestOurProducerRefusesARuleThatOnlyAConsumerCouldMatch(t *testing.T) {
	for typed, says := range map[string]string{
		"hold":                                 "only for the clients of batchscope proxy",
		"corrupt":                              "only for the clients of batchscope proxy",
		"lose-ack,api=fetch":                   "sends no Fetch requests",
		"lose-ack,api=FindCoordinator,group=g": "is not in a group",
	} {
		if _, err := fault.ParseForProducer(typed); err == nil || !strings.Contains(err.Error(), says) {
			t.Errorf("%q gives %v, want %q", typed, err, says)
		}
	}
	if _, err := fault.ParseForProducer("lose-ack,api=EndTxn"); err != nil {
		t.Error(err)
	}
}

func TestTheConsequenceOfARuleDependsOnItsOptions(t *testing.T) {
	for typed, says := range map[string]string{
		"hold":               "",
		"hold,api=heartbeat": "its group rebalances",
		"hold,api=commit":    "its group rebalances",
		"hold,api=Metadata":  "",
		"corrupt,for=30s":    "one record",
		"corrupt,times=3":    "up to 3 records",
		"corrupt,every=2":    "up to 1000 records",
		"corrupt,times=5000": "up to 1000 records",

		"error=offset_out_of_range,api=fetch": "skips all of its unread records",
		"error=OFFSET_OUT_OF_RANGE":           "",
		"error=KAFKA_STORAGE_ERROR,api=fetch": "",
		"drop-request,api=heartbeat":          "",
	} {
		rule, err := fault.Parse(typed)
		if got := rule.Consequence(); err != nil || !strings.Contains(got, says) || says == "" && got != "" {
			t.Errorf("%s has the consequence %q (%v), want %q", typed, got, err, says)
		}
	}
}
