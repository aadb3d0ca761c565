package apps

import (
	"context"
	"strings"
	"testing"

	"batchscope/kafka"
	"batchscope/kafka/traffic/event"
	"batchscope/kafka/traffic/eventtest"
	"batchscope/kafka/traffic/ledger"
	"batchscope/keymap"
	"batchscope/state"
	"batchscope/views"
)

// stillSource is a recording that has nothing to play.
type stillSource struct{}

func (stillSource) Snapshot() ledger.Snapshot                          { return ledger.Snapshot{} }
func (stillSource) Watch(context.Context) *kafka.Feed[ledger.Snapshot] { return nil }
func (stillSource) Follow(context.Context, string)                     {}
func (stillSource) Paused() bool                                       { return false }
func (stillSource) SetPaused(bool)                                     {}
func (stillSource) Advance() bool                                      { return false }

func shows(t *testing.T, v *view, run *eventtest.Run, wanted ...string) {
	t.Helper()
	v.take(ledger.Fold(run.Events...).Snapshot(run.Now))
	var screen string
	for _, line := range v.Render(140, 30) {
		screen += strings.Join(strings.Fields(line.String()), " ") + "\n"
	}
	for _, text := range wanted {
		if !strings.Contains(screen, text) {
			t.Errorf("%q is not in:\n%s", text, screen)
		}
	}
}

func TestARestartedServiceStartsCleanAndItsCrashStaysListed(t *testing.T) {
	v := &view{env: &views.Env{Source: stillSource{}, Session: state.NewSession(""), Keys: keymap.Default()}}
	process := func(program string, pid int32) event.Client {
		return event.Client{ID: "rdkafka", Host: "127.0.0.1", Process: event.Process{Program: program, PID: pid}}
	}
	run := eventtest.NewRun(1)
	flawed := run.Connect(process("billing.py", 7))
	flawed.Join("billing", "a")
	b := run.Batch(0, "a")
	run.LoseAck(run.Send(b), 0)
	run.Ack(run.Send(b), 1)
	run.Connect(process("audit.py", 8)).Fetch(1, 0, 0, 2)
	flawed.Close()
	shows(t, v, run, "2 services, 1 instance running", "›billing.py pid 7 rdkafka librdkafka (inferred) both → t crashed?", "✗ duplicates",
		"without leaving its group", "audit.py pid 8 rdkafka librdkafka (inferred) consumer t ", "writes t")

	run.Connect(process("billing.py", 9))
	b = run.Batch(0, "a")
	b.ProducerID = 1
	run.Ack(run.Send(b), 2)
	shows(t, v, run, "billing.py pid 7 rdkafka librdkafka (inferred) both → t crashed?", "›billing.py pid 9 rdkafka librdkafka (inferred) producer → t", "✓ No findings.")
}
