package findings_test

import (
	"strings"
	"testing"
	"time"

	"batchscope/kafka/kafkatest"
	"batchscope/kafka/text"
	"batchscope/kafka/traffic/event"
	"batchscope/kafka/traffic/eventtest"
	"batchscope/kafka/traffic/findings"
	"batchscope/kafka/traffic/ledger"
)

const (
	javaSoftware      = "apache-kafka-java 4.4.0"
	confluentSoftware = "confluent-kafka-python 2.16.2-rdkafka-2.16.2"
	pollInterval      = 30 * time.Second
)

// localClient is a client in a process of its own, with one connection.
type localClient struct {
	eventtest.Connection
	*story
	name       event.Client
	generation int32
}

func (s *story) start(program string, pid int32, software string) *localClient {
	name := event.Client{ID: "app", Host: "127.0.0.1", Process: event.Process{Program: program, PID: pid}}
	c := &localClient{Connection: s.Connect(name), story: s, name: name}
	c.Exchange(event.Request{API: "ApiVersions", Version: 2, Software: software}, event.Reply{})
	return c
}

func (c *localClient) seen() *ledger.Client { return c.snapshot().Client(c.name) }

// says returns the evidence and the advice of a finding, or "".
func (c *localClient) says(id findings.ID) string {
	for _, f := range findings.Of(text.English, c.snapshot(), c.seen()) {
		if f.ID == id {
			return f.Evidence + " " + f.Advice
		}
	}
	return ""
}

func (c *localClient) notes() string { return strings.Join(findings.Notes(c.seen()), " ") }

func (c *localClient) member() *event.Member {
	return &event.Member{Group: "g", ID: c.name.Program + text.Count(c.name.PID), Generation: c.generation}
}

// joining is one member's part in a rebalance.
type joining struct {
	topics, assigned, assignor string
	// members is set for the leader.
	members int
}

func (c *localClient) rebalance(j joining) {
	c.generation++
	asked, answer, assignment := c.member(), c.member(), &event.Member{Assigns: true}
	asked.Joins, asked.Subscribed, asked.RebalanceTimeout = true, strings.Fields(j.topics), pollInterval
	asked.Assignors, answer.Members = strings.Fields(j.assignor), j.members
	// A connection to the coordinator carries no Metadata request.
	other := &localClient{Connection: c.Connect(c.name), story: c.story}
	for _, topic := range asked.Subscribed {
		other.lookUp(event.Lookup{Topic: topic})
	}
	other.Close()
	for topic := range strings.FieldsSeq(j.assigned) {
		assignment.Assigned = append(assignment.Assigned, event.TopicPartition{Topic: topic})
	}
	c.Exchange(event.Request{API: "JoinGroup", Member: asked}, event.Reply{Member: answer})
	c.Exchange(event.Request{API: "SyncGroup", Member: c.member()}, event.Reply{Member: assignment})
}

// lookUp makes a Metadata request. Every topic but "missing" exists, with three partitions.
func (c *localClient) lookUp(lookup event.Lookup) {
	topic := event.Leaders{Topic: lookup.Topic, Leaders: []int32{1, 2, 3}}
	if lookup.All {
		topic.Topic = c.Topic
	}
	if lookup.Topic == "missing" {
		topic = event.Leaders{Topic: lookup.Topic, Unknown: true}
	}
	reply := event.Reply{Metadata: &event.Metadata{Topics: []event.Leaders{topic}}}
	c.Exchange(event.Request{API: "Metadata", Version: 8, Lookup: &lookup}, reply)
}

func (c *localClient) beat() {
	c.Exchange(event.Request{API: "Heartbeat", Member: c.member()}, event.Reply{})
}

func (c *localClient) leave(reason string) {
	m := c.member()
	m.Leaves, m.Reason = true, reason
	c.Exchange(event.Request{API: "LeaveGroup", Member: m}, event.Reply{})
}

// live lets time pass, with a report each second in which the application spent a share of the time in poll.
func (c *localClient) live(d time.Duration, inPoll float64, beating bool) {
	for second := range int(d.Seconds()) {
		c.Wait(time.Second)
		metrics := map[string]float64{ledger.ConsumerMetric + "poll.idle.ratio.avg": inPoll}
		c.Add(event.Event{Client: c.name, Telemetry: &event.Telemetry{Metrics: metrics}})
		if beating && second%3 == 0 {
			c.beat()
		}
	}
}

func consumerOf(software string) *localClient {
	c := newStory().start("billing", 1, software)
	c.rebalance(joining{topics: "a", assigned: "a", members: 1})
	return c
}

func TestAConsumerThatSaysThatItsPollTimedOutHasLeftItsGroup(t *testing.T) {
	c := consumerOf(javaSoftware)
	c.leave("consumer poll timeout has expired.")
	kafkatest.Equal(t, "the finding at once", c.says(findings.LeftGroup), "")
	c.Wait(8 * time.Second)
	contains(t, c.says(findings.LeftGroup), `left the group "g"`, "stayed connected for 8.0 s",
		`the reason "consumer poll timeout has expired".`, "lower max.poll.records")

	c.rebalance(joining{topics: "a", assigned: "a", members: 1})
	kafkatest.Equal(t, "the finding once it is back", c.says(findings.LeftGroup), "")
}

func TestAConsumerThatGoesWhenItsPollIntervalEndsHasLeftItsGroup(t *testing.T) {
	for how, announced := range map[string]bool{"left the group": true, "stopped sending heartbeats": false} {
		c := consumerOf(confluentSoftware)
		c.live(time.Minute, 0.9, true)
		c.live(pollInterval, 0, true)
		if announced {
			c.leave("")
		}
		c.live(10*time.Second, 0, false)
		// It wakes up and closes, and the finding stays as it was.
		c.live(time.Second, 0.5, false)
		c.Close()
		c.Wait(time.Hour)
		contains(t, c.says(findings.LeftGroup), how, "had not polled for about 30 s", "raise max.poll.interval.ms")
		lacks(t, c.says(findings.LeftGroup), "for 1 h")
	}
}

func TestAConsumerThatStopsOnPurposeHasNoFindingAndNoNote(t *testing.T) {
	for name, stop := range map[string]func(*localClient){
		"it closes, and its process lives on": func(c *localClient) { c.leave(""); c.Close(); c.Wait(time.Hour) },
		"it unsubscribes and polls":           func(c *localClient) { c.leave(""); c.live(time.Minute, 1, false) },
		"it unsubscribes and does not poll":   func(c *localClient) { c.leave(""); c.live(time.Minute, 0, false) },
		"it unsubscribes without a request":   func(c *localClient) { c.live(time.Minute, 0, false) },
		"it is paused and polls":              func(c *localClient) { c.live(time.Hour, 1, true) },
		"its coordinator is away":             func(c *localClient) { c.live(time.Hour, 1, false) },
		"it unsubscribes after long work": func(c *localClient) {
			c.live(pollInterval*2/3, 0, true)
			c.leave("")
			c.live(time.Minute, 0, false)
		},
		"it says that it unsubscribes": func(c *localClient) {
			c.live(pollInterval, 0, true)
			c.leave("the consumer unsubscribed from all topics")
			c.live(time.Minute, 0, false)
		},
	} {
		c := consumerOf(confluentSoftware)
		c.live(10*time.Second, 0.9, true)
		stop(c)
		kafkatest.Equal(t, "what is said if "+name, c.says(findings.LeftGroup)+c.notes(), "")
	}
}

func TestADepartureWithNoCauseInViewIsOnlyANote(t *testing.T) {
	for software, noted := range map[string]bool{"kafka-python 3.0.13": true, "kgo 1.22.4": false} {
		c := consumerOf(software)
		c.Wait(pollInterval)
		c.leave("")
		c.Wait(time.Minute)
		kafkatest.Equal(t, "the finding", c.says(findings.LeftGroup), "")
		kafkatest.Equal(t, "a note for "+software, strings.Contains(c.notes(), "Unless it unsubscribed"), noted)
	}
}

// twoMembers returns the second of two members, after both have been in the group for some time.
func twoMembers(programs [2]string, first, second joining, lasting time.Duration) (leader, follower *localClient) {
	s := newStory()
	leader, follower = s.start(programs[0], 1, ""), s.start(programs[1], 2, "")
	leader.rebalance(first)
	follower.rebalance(second)
	s.Wait(lasting)
	leader.beat()
	follower.beat()
	return leader, follower
}

var twoServices, oneService = [2]string{"billing", "mailer"}, [2]string{"billing", "billing"}

func TestAMemberWhoseTopicsAreNotAssignedHasMixedSubscriptions(t *testing.T) {
	leads := joining{topics: "a", assigned: "a", members: 2}
	for want, assigned := range map[string]string{
		"gave it only partitions of a, which it does not subscribe to": "a",
		"gave it no partition, and no other member read its topics":    "",
	} {
		follows := joining{topics: "b", assigned: assigned, assignor: "RoundRobinAssigner"}
		billing, mailer := twoMembers(twoServices, leads, follows, 9*time.Second)
		kafkatest.Equal(t, "the leader's finding", billing.says(findings.MixedSubscriptions), "")
		billing.leave("")
		billing.Close()
		follows.assigned, follows.members = "b", 1
		mailer.rebalance(follows)
		contains(t, mailer.says(findings.MixedSubscriptions),
			"subscribes to b, but for 9.0 s", want, `"billing app", subscribes to a.`, "its own groupId")
	}
}

func TestAMemberThatIsIdleForAnotherReasonHasNoFinding(t *testing.T) {
	leads := joining{topics: "a", assigned: "a", members: 2}
	for name, members := range map[string][2]joining{
		"each gets its own topic":           {leads, {topics: "b", assigned: "b"}},
		"there are too few partitions":      {leads, {topics: "a"}},
		"the other member reads its topic":  {{topics: "a b", assigned: "a b", members: 2}, {topics: "b"}},
		"a member is not behind the proxy":  {{topics: "a", assigned: "a", members: 3}, {topics: "b"}},
		"the leader is not behind it":       {{topics: "a", assigned: "a"}, {topics: "b"}},
		"its topic does not exist":          {leads, {topics: "missing"}},
		"its pattern matches nothing":       {leads, {}},
		"it is a standby in Kafka Streams":  {leads, {topics: "b", assignor: "stream"}},
		"it is a worker of Kafka Connect":   {{members: 2}, {assignor: "sessioned"}},
		"it also gets a topic that it left": {leads, {topics: "b", assigned: "a b"}},
	} {
		_, follower := twoMembers(twoServices, members[0], members[1], time.Minute)
		kafkatest.Equal(t, "the finding if "+name, follower.says(findings.MixedSubscriptions), "")
	}
	_, follower := twoMembers(twoServices, leads, joining{topics: "b"}, 3*time.Second)
	kafkatest.Equal(t, "the finding during a rebalance", follower.says(findings.MixedSubscriptions), "")
}

func TestADeploymentThatChangesASubscriptionLeavesNoFinding(t *testing.T) {
	leads, follows := joining{topics: "a", assigned: "a", members: 2}, joining{topics: "b", assigned: "a"}
	_, newer := twoMembers(oneService, leads, follows, 10*time.Second)
	contains(t, newer.says(findings.MixedSubscriptions), "subscribes to b")
	newer.rebalance(joining{topics: "b", assigned: "b", members: 1})
	kafkatest.Equal(t, "the new instance's finding", newer.says(findings.MixedSubscriptions), "")

	leads.topics = "a b"
	newer, older := twoMembers(oneService, leads, follows, time.Minute)
	older.leave("")
	older.Close()
	newer.live(10*time.Second, 1, true)
	kafkatest.Equal(t, "the old instance's finding", older.says(findings.MixedSubscriptions), "")
}

func TestOneScriptOnDifferentTopicsIsNoDeployment(t *testing.T) {
	leads, follows := joining{topics: "a", assigned: "a", members: 2}, joining{topics: "b", assigned: "a"}
	first, second := twoMembers(oneService, leads, follows, 20*time.Second)
	first.leave("")
	first.Close()
	second.rebalance(joining{topics: "b", assigned: "b", members: 1})
	contains(t, second.says(findings.MixedSubscriptions), "subscribes to b, but for 20 s")
}

func TestAFindingAboutMembersIsCheckedOnlyWhereItCouldBeSeen(t *testing.T) {
	why := func(id findings.ID, c *localClient) string { return findings.WhyUnchecked(id, c.snapshot().Clients) }
	alone := consumerOf(confluentSoftware)
	contains(t, why(findings.MixedSubscriptions, alone), "no consumer shared a group")
	contains(t, why(findings.LeftGroup, alone), "showed when it polls")
	alone.live(time.Second, 1, true)
	alone.rebalance(joining{topics: "a", assigned: "a", members: 2})
	kafkatest.Equal(t, "the reasons", why(findings.MixedSubscriptions, alone)+why(findings.LeftGroup, alone), "")
}
