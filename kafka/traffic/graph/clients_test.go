package graph_test

import (
	"testing"
	"time"

	"batchscope/kafka/traffic/event"
)

func TestAProgramIsOneServiceInAllItsInstancesAndClients(t *testing.T) {
	s := newScene(t)
	s.reads(local("billing.py", 1, "rdkafka"), "bill", "orders").Close()
	s.wantServices("billing.py stopped")
	s.reads(local("billing.py", 2, "consumer-bill-1"), "bill", "orders")
	s.writes(local("billing.py", 2, "producer-1"), "payments")
	s.reads(local("billing.py", 3, "rdkafka"), "bill", "orders")
	s.survey("orders payments", outline("bill", "consumer-bill-1 rdkafka rdkafka", "orders", "orders"))

	s.wantServices("billing.py 2")
	s.wantArrows("orders > billing.py seen", "billing.py > payments seen")
}

func TestTheMembersOfAGroupAreOneServiceWithoutTheirProcesses(t *testing.T) {
	s := newScene(t)
	first := event.Client{ID: "pod-1", Host: "10.0.0.1"}
	s.reads(first, "billing", "orders")
	s.send("payments", 1)
	s.wantServices("billing 1")
	s.reads(event.Client{ID: "pod-2", Host: "10.0.0.2"}, "billing", "orders")
	s.survey("orders payments", outline("billing", "pod-1 pod-2 unseen", "orders", "orders"))

	s.wantServices("billing 3")
	s.wantArrows("orders > billing seen", "billing > payments seen")
}

func TestTheClientsOfAStreamsInstanceAreOneServiceWithoutItsProcess(t *testing.T) {
	s := newScene(t)
	client := func(thread string) event.Client {
		return event.Client{ID: "app-b49db80b-748d-4a74-bb66-249832bb35a9-" + thread, Host: "10.0.0.1"}
	}
	s.reads(client("StreamThread-1-consumer"), "app", "in")
	s.reads(client("StreamThread-2-consumer"), "app", "in")
	s.reads(client("StateUpdater-1-restore-consumer"), "", "app-s-changelog")
	s.writes(client("StreamThread-1-producer"), "out")

	s.wantServices("app 1")
	s.wantArrows("in > app seen", "app-s-changelog > app seen", "app > out seen", "app > app-s-changelog polled")
}

func TestWritesAreNotGivenToAGroupThatOnlySharesADefaultClientID(t *testing.T) {
	s := newScene(t)
	forwarded := event.Client{ID: "rdkafka", Host: "127.0.0.1"}
	s.reads(forwarded, "billing", "orders")
	s.writes(forwarded, "orders")
	s.writes(event.Client{ID: "rdkafka", Host: "10.0.0.7"}, "clicks")

	s.wantArrows("orders > billing seen", "rdkafka (127.0.0.1) > orders seen", "rdkafka (10.0.0.7) > clicks seen")
}

func TestOnlyClientsThatHaveReadOrWrittenAreServices(t *testing.T) {
	s := newScene(t)
	s.Connect(local("admin", 1, "adminclient-1")).Commit("billing", "", 0, 5)
	s.reads(local("batchscope", 2, "app"), "", "orders")
	s.reads(event.Client{ID: "batchscope", Host: "10.0.0.1"}, "", "orders")
	s.Connect(local("denied", 3, "app"))
	s.Refuse(s.Send(s.Batch(0, "key")), "TOPIC_AUTHORIZATION_FAILED")
	s.Client = s.builder.Own
	s.Report(event.Settings{})
	s.Gather(0, "key")
	s.wantServices()

	s.send("orders", 1)
	s.wantArrows("batchscope > orders seen")
}

func TestACrashedMemberDoesNotKeepItsServiceRunning(t *testing.T) {
	s := newScene(t)
	s.reads(local("billing.py", 1, "rdkafka"), "bill", "orders").Close()
	s.poll("bill", "rdkafka", "orders", place("orders", 1, 1))
	s.wantServices("billing.py stopped")

	// After its session must have timed out, a member with the same client id is another one.
	s.Wait(2 * time.Minute)
	s.poll("bill", "rdkafka", "orders", place("orders", 1, 1))
	s.wantServices("billing.py 1")
}

func TestATopicIsNotGivenToEveryProgramOfAGroup(t *testing.T) {
	s := newScene(t)
	s.reads(local("one", 1, "a"), "shared", "orders")
	s.reads(local("two", 2, "b"), "shared", "payments")
	s.survey("orders payments other", outline("shared", "a b c", "orders other payments", ""))

	s.wantArrows("orders > one seen", "payments > two seen")
	s.wantTopics(isUnread)
}

func TestADeletedTopicLeavesTheMapAndANewOneJoinsItAtOnce(t *testing.T) {
	s := newScene(t)
	s.writes(local("shop", 1, "app"), "old")
	s.Wait(time.Second)
	s.survey("")
	s.send("new", 1)
	s.wantArrows("shop > new seen")
	s.wantTopics(exists, "new")
}

func TestAnArrowHasTheRateOfItsOwnTopic(t *testing.T) {
	s := newScene(t)
	c := s.Connect(local("shop", 1, "app"))
	s.send("orders", 1)
	if g := s.build(); g.Arrows[0].Rate.Known {
		t.Errorf("the first record gives a rate: %+v", g.Arrows[0])
	}
	s.during(1, 40, func(second int64) {
		s.send("orders", 30)
		if second%5 == 0 {
			s.send("refunds", 1)
		}
		s.Topic = "prices"
		c.Fetch(1, 0, 7*second, 7*second+7)
	})
	for i, want := range []float64{30, 0.2, 7} {
		if a := s.build().Arrows[i]; a.Rate.Value != want || a.InOffsets {
			t.Errorf("want %v records a second in %+v", want, a)
		}
	}
	s.Wait(7 * time.Second)
	if a := s.build().Arrows[0]; !a.Rate.Known || a.Rate.Value != 0 {
		t.Errorf("the rate outlasts the records: %+v", a)
	}
}

func TestTwoProgramsOnARemoteHostDoNotMakeAGroupAWriter(t *testing.T) {
	s := newScene(t)
	both := event.Client{ID: "rdkafka", Host: "10.0.0.7"}
	s.reads(both, "billing", "orders")
	s.reads(event.Client{ID: "worker", Host: "10.0.0.8"}, "billing", "orders")
	s.wantServices("billing 2")
	s.writes(both, "orders")
	s.wantArrows("orders > billing seen", "rdkafka (10.0.0.7) > orders seen")
}

func TestTheMembersThatOutlastAGroupsTappedServicesAreAService(t *testing.T) {
	s := newScene(t)
	s.reads(local("one", 1, "a"), "shared", "orders").Close()
	s.reads(local("two", 2, "b"), "shared", "orders").Close()
	s.poll("shared", "b", "orders", place("orders", 1, 1))
	s.wantServices("one stopped", "two stopped")

	s.poll("shared", "b c d", "orders", place("orders", 1, 1))
	s.wantServices("one stopped", "two stopped", "shared 2")
	s.wantArrows("orders > one seen", "orders > two seen", "orders > shared polled")
}
