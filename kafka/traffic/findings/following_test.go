//go:build apache

package findings_test

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"

	"batchscope/kafka/kafkatest"
	"batchscope/kafka/text"
	"batchscope/kafka/traffic/event"
	"batchscope/kafka/traffic/findings"
	"batchscope/kafka/traffic/ledger"
)

// TestFollowingTheAdvice runs a program with a flaw behind the proxy, and then runs it again with the changes that the
// finding's advice asks for. The finding must go, and the program must still store and commit every record.
func TestFollowingTheAdvice(t *testing.T) {
	broker := kafkatest.New(t)
	own := &goroutines{run: runFranzGo}
	programs := map[string]func() program{franzGo: func() program { return own }}
	for name, command := range commands {
		programs[name] = sync.OnceValue(func() program { return startProcess(t, command...) })
	}
	// A new JVM is slow, and would be slower still beside the other programs.
	warmUp := trial{flaw: flaw{library: java}, t: t, broker: broker, programs: programs}.start(producing(1))
	warmUp.await("Java has started", warmUp.finished)
	warmUp.stop()
	try := func(t *testing.T, f flaw) {
		setting := trial{flaw: f, t: t, broker: kafkatest.At(t, broker.Addresses), programs: programs}
		advice := setting.findFlaw()
		t.Log(advice)
		cured, err := follow(f.job, advice, f.ignored)
		must(t, err)
		setting.confirmCure(cured)
	}
	// Most runs only wait, so more of them go at once than t.Parallel would allow.
	flaws := slices.Concat(rebalanceFlaws(), commitFlaws(), deliveryFlaws(), transactionFlaws(), wasteFlaws())
	runAtOnce(t, 12, flaws, try)
	runAtOnce(t, 4, paceFlaws(), try)
}

func runAtOnce(t *testing.T, most int, flaws []flaw, try func(*testing.T, flaw)) {
	turns := make(chan struct{}, most)
	var running sync.WaitGroup
	for _, f := range flaws {
		turns <- struct{}{}
		running.Go(func() {
			defer func() { <-turns }()
			t.Run(f.name(), func(t *testing.T) { try(t, f) })
		})
	}
	running.Wait()
}

// trial is one run of a job, with a proxy and topics of its own.
type trial struct {
	flaw
	t        *testing.T
	broker   *kafkatest.Broker
	programs map[string]func() program

	proxy *kafkatest.Proxied
	// reader is the id of the job that reads the output with KafkaJS, if the flaw has one.
	reader string
	stops  []func()
}

// otherProducer is the client id of the producer whose partitioner is Java's.
const otherProducer = "other"

func (r trial) start(j job) *trial {
	r.proxy = kafkatest.Proxy(r.t, r.broker.Cluster())
	j.id, j.bootstrap = kafkatest.Name("job"), r.proxy.Address()
	if j.role != consume {
		j.output = r.broker.Topic(max(1, r.partitions))
	}
	if j.role == consume || j.role == relay {
		j.input = r.broker.Topic(max(1, r.partitions))
		records := numbered(0, j.records, j.padding)
		for n, record := range records {
			record.Partition = int32(n) % max(1, r.partitions)
		}
		r.broker.Write(j.input, records...)
		// The cluster deletes a group with no commit when its only member is dropped.
		r.broker.Commit(j.id, j.input, map[int32]int64{0: 0})
	}
	r.job = j
	r.configureCluster()
	if r.finding == findings.MixedPartitioners {
		records, other := numbered(0, j.records, 0), r.proxy.Client(otherProducer)
		for _, record := range records {
			record.Topic, record.Value = j.output, nil
		}
		must(r.t, other.ProduceSync(r.t.Context(), records...).FirstErr())
		other.Close()
	}
	if r.readByKafkaJS {
		r.reader = kafkatest.Name("job")
		r.run(kafkaJS, job{id: r.reader, bootstrap: j.bootstrap, role: consume, input: j.output})
		r.await("the reader has joined", func() bool { return findings.Consumes(r.proxy.Seen("kafkajs")) })
	}
	if r.fault != "" {
		r.proxy.Inject(r.fault)
	}
	r.run(r.library, j)
	return &r
}

func (r *trial) run(library string, j job) {
	p := r.programs[library]()
	stop := sync.OnceFunc(p.start(j))
	r.t.Cleanup(stop)
	r.stops = append(r.stops, func() {
		stop()
		r.await("it has closed", func() bool { return len(said(p, j.id, "closed")) > 0 })
	})
}

func (r *trial) stop() {
	r.proxy.Disarm()
	for _, stop := range r.stops {
		stop()
	}
	r.stops = nil
}

func (r *trial) configureCluster() {
	// A heartbeat interval comes first, since a broker checks the session timeout against it.
	for _, name := range slices.Sorted(maps.Keys(r.job.cluster)) {
		value := r.job.cluster[name]
		if !strings.HasSuffix(name, "_rate") {
			configureGroup(r.t, r.broker, r.job.id, name, value)
			continue
		}
		rate, err := strconv.ParseFloat(value, 64)
		must(r.t, err)
		altered, err := r.broker.Admin.AlterClientQuotas(r.t.Context(), []kadm.AlterClientQuotaEntry{{
			Entity: kadm.ClientQuotaEntity{{Type: "client-id", Name: &r.job.id}},
			Ops:    []kadm.AlterClientQuotaOp{{Key: name, Value: rate}},
		}})
		must(r.t, err)
		must(r.t, altered[0].Err)
	}
}

func configureGroup(t *testing.T, b *kafkatest.Broker, group, name, value string) {
	request := &kmsg.IncrementalAlterConfigsRequest{Resources: []kmsg.IncrementalAlterConfigsRequestResource{{
		ResourceType: kmsg.ConfigResourceTypeGroupConfig, ResourceName: group,
		Configs: []kmsg.IncrementalAlterConfigsRequestResourceConfig{{Name: name, Value: &value}},
	}}}
	reply, err := request.RequestWith(t.Context(), b.Client())
	must(t, err)
	must(t, kerr.ErrorForCode(reply.Resources[0].ErrorCode))
}

func (r *trial) said(word string) []string { return said(r.programs[r.library](), r.job.id, word) }

// await waits for a state, and fails at once if the program does. It asks less often than Eventually would.
func (r *trial) await(state string, holds func() bool) {
	r.t.Helper()
	seldom := time.NewTicker(100 * time.Millisecond)
	defer seldom.Stop()
	kafkatest.Eventually(r.t, func() error {
		if failures := r.said("failed"); len(failures) > 0 {
			r.t.Fatalf("the program failed: %s\n%s", failures[0], r.job.line())
		}
		if holds() {
			return nil
		}
		<-seldom.C
		return errors.New("it never came true that " + state + r.traffic())
	})
}

// found returns the job's finding of the flaw's kind, as it would be a minute from now, or nil.
func (r *trial) found() *findings.Finding {
	snapshot := r.proxy.Journal.Snapshot()
	snapshot.At = snapshot.At.Add(time.Minute)
	for _, c := range snapshot.Clients {
		for _, f := range findings.Of(text.English, snapshot, c) {
			if f.ID == r.finding && c.ID != otherProducer {
				return &f
			}
		}
	}
	return nil
}

// finished reports whether the job has sent or committed all its records, and the proxy has traced that.
func (r *trial) finished() bool {
	if r.job.input != "" {
		committed, err := r.broker.Admin.FetchOffsets(r.t.Context(), r.job.id)
		var total int64
		committed.Each(func(offset kadm.OffsetResponse) { total += offset.At })
		return err == nil && total == int64(r.job.records)
	}
	if r.finding == findings.BufferFull {
		return slices.ContainsFunc(r.proxy.Journal.Snapshot().Clients, func(c *ledger.Client) bool {
			sent, _ := c.Usage.Metric(ledger.ProducerMetric + "record.send.total")
			return int(sent) == r.job.records
		})
	}
	return len(r.said("done")) > 0
}

// findFlaw returns the advice. Some evidence needs a speed that a busy machine may not give at the first attempt.
func (r trial) findFlaw() (advice string) {
	if r.finding == findings.RebalanceLoop && r.library == aiokafka {
		// It sometimes commits although it has been out of the group, and the loop ends when the work runs out.
		r.job.records *= 4
	}
	kafkatest.Eventually(r.t, func() error {
		run := r.start(r.job)
		defer run.stop()
		switch r.finding {
		case findings.RebalanceLoop, findings.Throttled:
			// Such a program may never finish.
			run.await("there is a finding", func() bool { return run.found() != nil })
		case findings.OpenTransaction:
			run.await("it has left one open", func() bool { return run.finished() && run.found() != nil })
		default:
			run.await("it has finished", run.finished)
			run.stop()
			run.proxy.Finish()
		}
		found := run.found()
		if found == nil {
			return errors.New("the flaw gave no finding: " + run.traffic())
		}
		advice = found.Advice
		return nil
	})
	return advice
}

// traffic describes the clients for a failure's message.
func (r *trial) traffic() (words string) {
	snapshot := r.proxy.Journal.Snapshot()
	for _, c := range snapshot.Clients {
		words += fmt.Sprintf("\n%s: %v, %d rejoins, and last",
			c.ID, findings.Facts(c, snapshot.At), c.Usage.Membership.Rejoins)
		for _, request := range c.Requests[max(0, len(c.Requests)-20):] {
			if request.Reply == nil {
				words += " unanswered"
			}
			words += " " + strings.TrimSpace(request.API+" "+request.Error()) + ","
		}
	}
	return words
}

func (r trial) confirmCure(cured job) {
	run := r.start(cured)
	run.await("it has finished", run.finished)
	if r.fault != "" {
		// It takes three returns to make a loop, and the fourth fault shows that the third is over.
		faults := 1
		if r.finding == findings.RebalanceLoop {
			faults = 4
		}
		run.await("the fault was injected", func() bool { return run.proxy.Rules()[0].Injected >= faults })
	}
	if r.finding == findings.OpenTransaction {
		// Some clients abort when they close, which would hide the flaw.
		run.await("no transaction is open", func() bool { return run.found() == nil })
	}
	if r.readByKafkaJS {
		run.await("KafkaJS has read it all", func() bool {
			return len(said(r.programs[kafkaJS](), run.reader, "processed")) >= cured.records
		})
	}
	run.stop()
	snapshot := run.proxy.Finish()
	if found := run.found(); found != nil {
		r.t.Fatalf("the finding stays: %s\n%s", found.Evidence, run.job.line())
	}
	run.checkRecords()
	if cured.role == relay {
		run.checkCommitsFollowAcks(snapshot)
	}
}

// awaitReplication is for the jobs with acks=0 or acks=1, whose last records may not be readable yet.
func (r *trial) awaitReplication() {
	r.await("the log has as many records as were sent", func() bool {
		var stored int64
		for _, end := range r.broker.Ends(r.job.output) {
			stored += end
		}
		return stored >= int64(r.job.records)
	})
}

func (r *trial) checkRecords() {
	values := r.said("processed")
	if r.job.output != "" {
		values = nil
		r.awaitReplication()
		partitions := map[string]int32{}
		for _, record := range r.broker.CommittedLog(r.job.output) {
			first, seen := partitions[string(record.Key)]
			if seen && first != record.Partition && r.finding == findings.MixedPartitioners {
				r.t.Errorf("%s is in two partitions", record.Key)
			}
			partitions[string(record.Key)] = record.Partition
			if record.Value != nil {
				values = append(values, string(record.Value))
			}
		}
	}
	var got, want []int
	for _, value := range values {
		n, err := strconv.Atoi(strings.Fields(value)[0])
		must(r.t, err)
		got = append(got, n)
	}
	slices.Sort(got)
	if r.finding != findings.Duplicates {
		got = slices.Compact(got)
	}
	for n := range r.job.records {
		want = append(want, n)
	}
	kafkatest.Equal(r.t, "the records", got, want)
}

// checkCommitsFollowAcks shows that a crash at any moment would have lost nothing.
func (r *trial) checkCommitsFollowAcks(snapshot ledger.Snapshot) {
	var requests []*ledger.Request
	for _, c := range snapshot.Clients {
		requests = append(requests, c.Requests...)
	}
	for _, commit := range requests {
		if commit.API != event.APICommit || len(commit.Offsets) == 0 {
			continue
		}
		var acked int64
		for _, request := range requests {
			if request.Produce != nil && request.Reply != nil && request.Error() == "" && request.Ended <= commit.Sent {
				acked += int64(request.Batches()[0].Records)
			}
		}
		if offset := commit.Offsets[0].Offset; offset > acked {
			r.t.Errorf("it committed %d records when %d were acknowledged", offset, acked)
		}
	}
}
