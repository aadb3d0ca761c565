//go:build apache

package findings_test

import (
	"testing"

	"batchscope/kafka/kafkatest"
	"batchscope/kafka/traffic/findings"
)

// onShortSessions is a Java member of a kind of group in which the cluster sets the session timeout.
func onShortSessions(kind string) job {
	member := job{role: consume}.clone()
	member.consumer.add("max.poll.records=30 max.poll.interval.ms=60000")
	member.cluster.add(kind + ".session.timeout.ms=2000 " + kind + ".heartbeat.interval.ms=500")
	return member
}

func TestFollowingTheAdviceInAShareGroup(t *testing.T) {
	t.Parallel()
	b := kafkatest.New(t)
	start := func(j job) (*trial, process) {
		j.id, j.input = kafkatest.Name("job"), b.Topic(1)
		r := &trial{flaw: flaw{finding: findings.RebalanceLoop, library: java, job: j}, t: t, broker: b}
		r.proxy = kafkatest.Proxy(t, b.Cluster(), "delay=2500ms,api=heartbeat,every=3")
		r.configureCluster()
		b.ShareFromStart(j.id)
		b.Write(j.input, kafkatest.Values(0, "a", "b", "c")...)
		args := []string{"java", "share", r.proxy.Address(), j.input, j.id}
		for name, value := range j.consumer {
			args = append(args, name+"="+value)
		}
		member := startProcess(t, args...)
		r.programs = map[string]func() program{java: func() program { return member }}
		r.await("it has started", func() bool { return len(r.proxy.Journal.Snapshot().Clients) > 0 })
		return r, member
	}
	flawed := onShortSessions("share")
	r, member := start(flawed)
	r.await("there is a finding", func() bool { return r.found() != nil })
	member.Stop()
	cured, err := follow(flawed, r.found().Advice, "")
	must(t, err)

	r, member = start(cured)
	r.await("three late heartbeats are over", func() bool { return r.proxy.Rules()[0].Injected > 3 })
	r.await("it has processed every record", func() bool { return len(member.Printed()) >= 3 })
	kafkatest.Equal(t, "the finding", r.found(), nil)
}

// A Streams application can end when it is dropped from its group, so its loop is made up here.
func TestTheClusterTakesTheAdviceForAStreamsGroup(t *testing.T) {
	t.Parallel()
	advice := loopIn("StreamsGroupHeartbeat").finding("app", findings.RebalanceLoop).Advice
	cured, err := follow(onShortSessions("streams"), advice, "")
	must(t, err)
	kafkatest.Equal(t, "the session timeout", cured.cluster["streams.session.timeout.ms"], "30000")
	cured.id = kafkatest.Name("job")
	(&trial{flaw: flaw{job: cured}, t: t, broker: kafkatest.New(t)}).configureCluster()
}

func TestAJavaClientTooOldToNameItselfGetsItsAdviceInWords(t *testing.T) {
	t.Parallel()
	b := kafkatest.New(t)
	old := startProcess(t, "advice/Jobs.java@2.3.1")
	r := trial{t: t, broker: b, programs: map[string]func() program{java: func() program { return old }}}
	r.flaw = flaw{finding: findings.NoIdempotence, library: java}
	run := r.start(producing(1))
	run.await("it has finished", run.finished)
	run.stop()
	run.proxy.Finish()
	kafkatest.Equal(t, "its library", findings.ShortSoftware(run.proxy.Seen("producer-1")), "")
	advice := run.found().Advice
	contains(t, advice, "Turn on the producer's idempotence")
	kafkatest.Equal(t, "the name in "+advice, namesSomething.FindString(advice), "")
}
