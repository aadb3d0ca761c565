//go:build apache

package cli_test

import (
	"bytes"
	"encoding/json"
	"flag"
	"fmt"
	"io"
	"math/rand/v2"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"

	"batchscope/kafka/kafkatest"
)

var crashRuns = flag.Int("crash-runs", runsInACrash, "how many seeded producers are run through the crash of their leader")

// Each crash takes half a minute, so several runs share one. Each run has its own proxy and topic.
const runsInACrash = 5

// crashProducers are other people's clients, with settings as demo/apache/clients/run takes them.
var crashProducers = [][]string{
	{"java", "acks=1", "enable.idempotence=false", "batch.size=100"},
	{"confluent-kafka", "acks=1"},
	{"sarama"},
	{"kafkajs"},
	{"java", "enable.idempotence=false", "batch.size=100"},
	{"confluent-kafka", "acks=1", "batch.num.messages=2", "linger.ms=0"},
	{"confluent-kafka", "enable.idempotence=true"},
	{"confluent-kafka", "acks=0"},
	{"java", "acks=1", "enable.idempotence=false"},
	{"confluent-kafka"},
}

// crashRun is a producer behind the built program's proxy.
type crashRun struct {
	name, topic    string
	command        *exec.Cmd
	in             io.WriteCloser
	report, stderr bytes.Buffer
	// stopsAtCrash means that it is given nothing once its leader has gone, so no later ack shows a truncation.
	stopsAtCrash bool
	burst, fed   int
}

type recordCounts struct{ Lost, Duplicates, Reordered int64 }

func createOn(t *testing.T, b *kafkatest.Broker, partitions int32, replicas ...int32) string {
	topic := kmsg.NewCreateTopicsRequestTopic()
	topic.Topic, topic.NumPartitions, topic.ReplicationFactor = kafkatest.Name("crash"), -1, -1
	for p := range partitions {
		topic.ReplicaAssignment = append(topic.ReplicaAssignment, kmsg.CreateTopicsRequestTopicReplicaAssignment{Partition: p, Replicas: replicas})
	}
	request := kmsg.NewPtrCreateTopicsRequest()
	request.Topics = append(request.Topics, topic)
	reply, err := request.RequestWith(t.Context(), b.Client())
	kafkatest.Must(t, err)
	kafkatest.Must(t, kerr.ErrorForCode(reply.Topics[0].ErrorCode))
	b.AwaitPartitions(topic.Topic, partitions)
	return topic.Topic
}

func startCrashRun(t *testing.T, b *kafkatest.Broker, seed int, leader, follower int32) *crashRun {
	random, client := rand.New(rand.NewPCG(uint64(seed), 3)), crashProducers[seed%len(crashProducers)]
	kafkatest.InstallClient(t, client[0])
	faults := []string{"drop-request", "lose-ack", "error=NOT_ENOUGH_REPLICAS", "error=REQUEST_TIMED_OUT", "lose-ack,delay=30ms"}
	if len(client) > 1 && client[1] == "acks=0" {
		faults = faults[:1]
	}
	fault := fmt.Sprintf("%s,every=%d,times=4", faults[random.IntN(len(faults))], 8+random.IntN(30))
	r := &crashRun{
		topic: createOn(t, b, 1+random.Int32N(3), leader, follower), stopsAtCrash: random.IntN(3) == 0, burst: 1 + random.IntN(6),
	}
	r.name = fmt.Sprintf("seed %d, %s, %s", seed, strings.Join(client, " "), fault)
	args := []string{
		"proxy", "-b", b.Bootstrap(), "--port", "0", "--json", "--fault", fault, "--",
		filepath.Join(filepath.Dir(kafkatest.Script()), "clients", "run"), client[0], "produce", "{bootstrap}", r.topic,
	}
	r.command = exec.CommandContext(t.Context(), kafkatest.Program(t), append(args, client[1:]...)...)
	r.command.Env = append(r.command.Environ(), "XDG_CONFIG_HOME="+t.TempDir(), "XDG_STATE_HOME="+t.TempDir())
	r.command.Stdout, r.command.Stderr = &r.report, &r.stderr
	var err error
	r.in, err = r.command.StdinPipe()
	kafkatest.Must(t, err)
	kafkatest.Must(t, r.command.Start())
	return r
}

// feed writes numbered records until it is told to stop, or the client has given up.
func (r *crashRun) feed(stop <-chan struct{}) {
	defer io.Closer(r.in).Close()
	pace := time.NewTicker(50 * time.Millisecond)
	defer pace.Stop()
	for {
		select {
		case <-stop:
			return
		case <-pace.C:
		}
		for range r.burst {
			if _, err := fmt.Fprintf(r.in, "key-%d:%d\n", r.fed, r.fed); err != nil {
				return
			}
			r.fed++
		}
	}
}

// logged reads the topic back, given how many records were put on the wire.
func (r *crashRun) logged(t *testing.T, b *kafkatest.Broker, sent int64) recordCounts {
	var counts recordCounts
	seen, latest := map[int]bool{}, map[int32]int{}
	for _, record := range b.Log(r.topic) {
		n, err := strconv.Atoi(string(record.Value))
		kafkatest.Must(t, err)
		if seen[n] {
			counts.Duplicates++
		} else if n < latest[record.Partition] {
			counts.Reordered++
		}
		seen[n], latest[record.Partition] = true, max(latest[record.Partition], n)
	}
	counts.Lost = sent - int64(len(seen))
	return counts
}

type reportedCounts struct {
	recordCounts
	Sent               int64 `json:"records_sent"`
	PossibleLost       int64 `json:"possible_lost"`
	PossibleDuplicates int64 `json:"possible_duplicates"`
	PossibleReordered  int64 `json:"possible_reordered"`
}

// check returns what the log holds, and whether the report was exact.
func (r *crashRun) check(t *testing.T, b *kafkatest.Broker) (logged recordCounts, exact bool) {
	var reported reportedCounts
	if err := json.Unmarshal(r.report.Bytes(), &reported); err != nil {
		t.Fatalf("%s: the report is not one client: %v\n%s%s", r.name, err, &r.report, &r.stderr)
	}
	least := reported.recordCounts
	most := recordCounts{
		least.Lost + reported.PossibleLost, least.Duplicates + reported.PossibleDuplicates, least.Reordered + reported.PossibleReordered,
	}
	// A client that has given up, or that waits for no ack, may have dropped records before it sent them.
	delivered := r.command.ProcessState.Success() && !strings.Contains(r.name, "acks=0")
	if reported.Sent > int64(r.fed) || delivered && reported.Sent < int64(r.fed) {
		t.Errorf("%s: %d records were fed, and %d are reported as sent", r.name, r.fed, reported.Sent)
	}
	logged = r.logged(t, b, reported.Sent)
	within := func(a, b recordCounts) bool {
		return a.Lost <= b.Lost && a.Duplicates <= b.Duplicates && a.Reordered <= b.Reordered
	}
	t.Logf("%s: sent %d; the log has %+v; reported %v to %v", r.name, reported.Sent, logged, least, most)
	if !within(least, logged) || !within(logged, most) {
		t.Errorf("%s: the report does not hold the log's counts\n%s%s", r.name, &r.report, &r.stderr)
	}
	return logged, least == most
}

// crashUnder runs producers through the crash of a leader that is ahead of its follower.
func crashUnder(t *testing.T, b *kafkatest.Broker, runs []*crashRun, leader, follower int32) {
	crashed, recovered := make(chan struct{}), make(chan struct{})
	var running sync.WaitGroup
	for _, r := range runs {
		running.Go(func() {
			stop := recovered
			if r.stopsAtCrash {
				stop = crashed
			}
			r.feed(stop)
			// Some of the clients give up, and their exit code says so.
			_ = r.command.Wait()
		})
	}
	for _, r := range runs {
		kafkatest.Eventually(t, func() error {
			var stored int64
			for _, end := range b.Ends(r.topic) {
				stored += end
			}
			if stored < int64(20*r.burst) {
				return fmt.Errorf("%s has stored only %d records", r.name, stored)
			}
			return nil
		})
	}
	restore := b.Disable("outrun", leader, follower)
	close(crashed)
	restore()
	close(recovered)
	running.Wait()
}

func TestOutageTheReportsCountsAgreeWithTheLogAfterFaultsAndCrashes(t *testing.T) {
	b := kafkatest.New(t)
	var all recordCounts
	exactRuns := 0
	for first := 0; first < *crashRuns; first += runsInACrash {
		leader := int32(1 + first/runsInACrash%3)
		follower := leader%3 + 1
		var runs []*crashRun
		for seed := first; seed < min(first+runsInACrash, *crashRuns); seed++ {
			runs = append(runs, startCrashRun(t, b, seed, leader, follower))
		}
		crashUnder(t, b, runs, leader, follower)
		for _, r := range runs {
			logged, exact := r.check(t, b)
			all = recordCounts{all.Lost + logged.Lost, all.Duplicates + logged.Duplicates, all.Reordered + logged.Reordered}
			if exact {
				exactRuns++
			}
		}
	}
	t.Logf("%d of %d reports were exact; the logs have %+v", exactRuns, *crashRuns, all)
	if all.Lost == 0 {
		t.Error("no crash has lost a record, so nothing was checked")
	}
}
