package fault_test

import (
	"fmt"
	"testing"

	"github.com/twmb/franz-go/pkg/kmsg"

	"batchscope/kafka/traffic/event"
)

func TestTopicAndPartitionSelectTheRequestsThatCarryThem(t *testing.T) {
	for rule, want := range map[string]string{
		"lose-ack,every=1,topic=a":             "xx.x",
		"lose-ack,every=1,partition=1":         ".xxx",
		"lose-ack,every=1,topic=b,partition=1": "..x.",
		"lose-ack,every=2,topic=b":             "...x",
	} {
		// Version 9 names topics, and version 13 has only their ids.
		for _, version := range []int16{9, 13} {
			r := newRig(t, rule)
			requests := []kmsg.Request{produce("a0"), produce("a1"), produce("b1"), produce("a1 b0")}
			for _, request := range requests {
				request.SetVersion(version)
			}
			r.equal(fmt.Sprint(rule, " in v", version), r.connect("app").hits(requests...), want)
		}
	}
}

func TestAnErrorMeetsOnlyTheSelectedPartitionsOfAProduce(t *testing.T) {
	for _, version := range []int16{7, 9, 13} {
		r := newRig(t, "error=INVALID_RECORD,partition=1")
		c := r.connect("app")
		request := produce("a0 a1 b1")
		request.Version = version
		call := c.pass(request)
		r.equal("what the broker gets", c.forwarded(call), "a0")
		read, traced := c.answer(call, acks("a0"))
		r.equal("the client's errors", failuresOf(read), "a1:INVALID_RECORD b1:INVALID_RECORD")
		r.equal("the trace's errors", failuresOf(traced), failuresOf(read))
		r.equal("the offset of a0", fmt.Sprint(read.Partitions[0].Offset), "7")

		described := event.Request{Fault: call.Fault, FaultPartitions: call.FaultPartitions}
		for partition, want := range []string{" false", "error=INVALID_RECORD true"} {
			tp := event.TopicPartition{Topic: "a", Partition: int32(partition)}
			r.equal(nameOf(tp), fmt.Sprint(described.FaultFor(tp), " ", described.WithheldFor(tp)), want)
		}
	}
}

func TestAnErrorAfterTheAppendReplacesOnlyTheSelectedAcks(t *testing.T) {
	r := newRig(t, "error=REQUEST_TIMED_OUT,topic=b")
	c := r.connect("app")
	call := c.pass(produce("a0 b0"))
	r.equal("what the broker gets", c.forwarded(call), "a0 b0")
	read, traced := c.answer(call, acks("a0 b0"))
	r.equal("the client's errors", failuresOf(read), "b0:REQUEST_TIMED_OUT")
	r.equal("the trace's errors", failuresOf(traced), "b0:REQUEST_TIMED_OUT")
	r.equal("where the trace has b0", fmt.Sprint(traced.Partitions[1].Offset), "7")
}

func TestADropSparesTheOtherPartitionsOnlyIfNoReplyIsAwaited(t *testing.T) {
	r := newRig(t, "drop-request,topic=b,every=1")
	c := r.connect("app")
	r.equal("with acks=0", c.forwarded(c.pass(unacked(produce("a0 b0")))), "a0")
	r.equal("with acks=all", c.forwarded(c.pass(produce("a0 b0"))), "nothing")
}

func TestAnErrorMeetsOnlyTheSelectedPartitionsOfACommit(t *testing.T) {
	r := newRig(t, "error=OFFSET_METADATA_TOO_LARGE,api=commit,topic=b,every=1")
	c := r.connect("app")
	for partitions, forwarded := range map[string]string{"a0 b0": "a0", "b0": "nothing"} {
		call := c.pass(commit("g", partitions))
		r.equal("what the broker gets", c.forwarded(call), forwarded)
		read, _ := c.answer(call, &kmsg.OffsetCommitResponse{})
		r.equal("the client's errors", failuresOf(read), "b0:OFFSET_METADATA_TOO_LARGE")
	}
}

func TestAFetchIsForAllThePartitionsOfItsSession(t *testing.T) {
	r := newRig(t, "delay=1s,api=fetch,topic=b,every=1")
	hits := r.connect("app").hits(
		fetch(0, "a0 b0", ""), fetch(1, "", ""), fetch(2, "a0", "b0"), fetch(3, "b1", ""), fetch(4, "a0", ""),
		fetch(0, "a0", ""), fetch(1, "", ""), fetch(-1, "b0", ""),
	)
	r.equal("the fetches", hits, "xx.xx..x")
}

func TestAnErrorInAFetchKeepsTheSessionAndTheOtherPartitions(t *testing.T) {
	r := newRig(t, "error=KAFKA_STORAGE_ERROR,api=fetch,topic=b,after=1")
	c := r.connect("app")
	c.pass(fetch(0, "a0 b0 b1", ""))
	call := c.pass(fetch(1, "a0", ""))
	r.equal("what the broker gets", c.forwarded(call), "a0")
	read, traced := c.answer(call, outOfRange("a0 b0"))
	want := "a0:OFFSET_OUT_OF_RANGE b0:KAFKA_STORAGE_ERROR b1:KAFKA_STORAGE_ERROR"
	r.equal("the client's errors", failuresOf(read), want)
	r.equal("the trace's errors", failuresOf(traced), failuresOf(read))
}

func TestARuleThatIsArmedDuringASessionHasTheClientStartANewOne(t *testing.T) {
	r := newRig(t)
	c := r.connect("app")
	r.equal("before the rule", c.hits(fetch(0, "b0", ""), fetch(1, "", "")), "..")
	r.require("delay=1s,api=fetch,topic=b")
	read, _ := c.answer(c.pass(fetch(2, "", "")), nil)
	r.equal("the answer", read.Error, "FETCH_SESSION_ID_NOT_FOUND")
	r.equal("the new session", c.pass(fetch(0, "b0", "")).Fault.String(), "delay=1s")
	r.equal("after the rule", c.hits(fetch(1, "", ""), fetch(2, "", "")), "..")
}

func TestGroupSelectsTheRequestsThatNameIt(t *testing.T) {
	for api, requests := range map[string]func(group string) []kmsg.Request{
		"commit": func(group string) []kmsg.Request {
			return []kmsg.Request{commit(group, "a0"), &kmsg.TxnOffsetCommitRequest{Group: group}}
		},
		"heartbeat": func(group string) []kmsg.Request {
			share := &kmsg.ShareGroupHeartbeatRequest{GroupID: group}
			return []kmsg.Request{&kmsg.HeartbeatRequest{Group: group}, share}
		},
		"OffsetFetch": func(group string) []kmsg.Request {
			listed := &kmsg.OffsetFetchRequest{Version: 8, Groups: []kmsg.OffsetFetchRequestGroup{{Group: group}}}
			return []kmsg.Request{&kmsg.OffsetFetchRequest{Group: group}, listed}
		},
		"FindCoordinator": func(group string) []kmsg.Request {
			listed := &kmsg.FindCoordinatorRequest{Version: 4, CoordinatorKeys: []string{group}}
			return []kmsg.Request{&kmsg.FindCoordinatorRequest{CoordinatorKey: group}, listed}
		},
	} {
		r := newRig(t, "delay=1s,every=1,group=g,api="+api)
		r.equal(api, r.connect("app").hits(append(requests("other"), requests("g")...)...), "..xx")
	}
}

func TestGroupSelectsTheFetchesOfItsMembers(t *testing.T) {
	r := newRig(t, "delay=1s,every=1,api=fetch,group=g")
	r.connect("classic").pass(&kmsg.JoinGroupRequest{Group: "g"})
	r.connect("kip-848").pass(&kmsg.ConsumerGroupHeartbeatRequest{Group: "g"})
	r.connect("assigned").pass(commit("g", "a0"))
	r.connect("outsider").pass(&kmsg.JoinGroupRequest{Group: "other"})
	r.connect("monitor").pass(&kmsg.OffsetFetchRequest{Group: "g"})
	for client, want := range map[string]string{
		"classic": "x", "kip-848": "x", "assigned": "x", "outsider": ".", "monitor": ".",
	} {
		r.equal(client, r.connect(client).hits(fetch(0, "a0", "")), want)
	}
	shared := r.connect("share").hits(&kmsg.ShareFetchRequest{GroupID: new("g")}, &kmsg.ShareFetchRequest{})
	r.equal("share fetches", shared, "x.")
}
