// Package delivery tests whether a service loses or repeats records when something fails.
//
// It runs the service behind the proxy, feeds it numbered inputs, provokes one failure at an exact request, and then
// counts in the log how often each input was done. A run with no failure, the baseline, says what to expect.
package delivery

import (
	"context"
	"io"
	"sync"
	"time"

	"batchscope/kafka"
	"batchscope/kafka/admin/nodes"
	"batchscope/kafka/traffic/journal"
)

// The default and the limits of Test.Records.
const (
	DefaultRecords = 60
	FewestRecords  = 6
	MostRecords    = 100_000
)

// DefaultStartTimeout is the default of Test.StartTimeout.
const DefaultStartTimeout = time.Minute

// Test describes a service and its inputs. Its scenarios may run at the same time, each at a site of its own.
type Test struct {
	// Topic is the topic that the service reads.
	Topic string
	// Records is the number of inputs in each scenario.
	Records int
	// Input makes the record that carries a 12-digit number. Calls do not overlap.
	Input func(id string) (Input, error)
	// Done, if set, returns text with one line for each time that the service has done an input outside Kafka.
	Done func(ctx context.Context) ([]byte, error)
	// ExactlyOnce makes it a failure to do an input more often than the baseline did.
	ExactlyOnce bool
	// Start runs an instance of the service, which writes what it prints to output.
	Start func(bootstrap string, output io.Writer) (Process, error)
	// StartTimeout is how long an instance may take to connect, and then again to fetch. Zero means the default.
	StartTimeout time.Duration
	// Progress, if set, is called when a scenario moves on. It may be called from several goroutines at once.
	Progress func(Progress)

	// mu guards the calls to Input, and reached.
	mu sync.Mutex
	// reached has the highest end that each partition of the topic has had on a fresh cluster.
	reached map[int32]int64
}

// Input is the content of one record.
type Input struct {
	Key, Value []byte
	Headers    []Header
}

// Header is a header of an input.
type Header struct {
	Name  string
	Value []byte
}

// Process is a running instance of the service, with every process that it has started. Signalling an instance that
// has ended is no error. A signal that the system lacks gives an error that wraps errors.ErrUnsupported.
type Process interface {
	// Terminate asks it to shut down, as SIGTERM does.
	Terminate() error
	// Freeze stops it from running until Thaw is called.
	Freeze() error
	Thaw() error
	// Kill ends it at once, even if it is frozen, and returns when it has ended.
	Kill()
	// Ended is closed when all of its processes have ended and their output has been written.
	Ended() <-chan struct{}
	// Exit says how it ended, such as "exit status 1". It is nil after exit code 0, and valid once Ended is closed.
	Exit() error
}

// Site is where one scenario runs.
type Site struct {
	Cluster *kafka.Cluster
	// Brokers is set if the cluster is empty and was started for this scenario alone. The test then creates the topics
	// and crashes a real broker.
	Brokers nodes.Control
	// Journal is given the service's traffic.
	Journal *journal.Journal
	// Output is given what the service prints, with a line from the test at each start and end of the service. Writes
	// do not overlap.
	Output io.Writer
}

// Progress is how far a scenario has come.
type Progress struct {
	Scenario Scenario
	// Step is a short phrase such as "waiting for the service to fetch".
	Step string
	// Done of the scenario's Inputs have all of their outputs.
	Done, Inputs int
}
