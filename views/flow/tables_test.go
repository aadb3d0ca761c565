package flow

import (
	"context"
	"testing"

	"batchscope/kafka"
	"batchscope/kafka/traffic/event"
	"batchscope/kafka/traffic/eventtest"
	"batchscope/kafka/traffic/ledger"
	"batchscope/keymap"
	"batchscope/state"
	"batchscope/views"
)

// runSource gives the run as it is now, and never delivers it, as if each delivery were still on its way.
type runSource struct {
	run    *eventtest.Run
	paused bool
}

func (s *runSource) Snapshot() ledger.Snapshot {
	return ledger.Fold(s.run.Events...).Snapshot(s.run.Now)
}

func (s *runSource) Watch(context.Context) *kafka.Feed[ledger.Snapshot] {
	return kafka.NewFeed(s.Snapshot)
}
func (s *runSource) Follow(context.Context, string) {}
func (s *runSource) Paused() bool                   { return s.paused }
func (s *runSource) SetPaused(paused bool)          { s.paused = paused }
func (s *runSource) Advance() bool                  { return false }

func TestTheCursorMovesInTheListsAsTheyAreAfterThePause(t *testing.T) {
	store := func(run *eventtest.Run) {
		for offset := range int64(5) {
			run.Stored(event.StoredBatch{BaseOffset: offset, LastOffset: offset, Records: 1})
		}
	}
	send := func(run *eventtest.Run) {
		run.Send(run.Batch(0, "a"))
		run.Send(run.Batch(0, "b"))
	}
	forget := func(run *eventtest.Run) {
		later := eventtest.NewRun(1)
		later.Now = run.Now
		later.Poll()
		*run = *later
	}
	for name, c := range map[string]struct {
		shown, meanwhile func(*eventtest.Run)
		onSent           bool
		index            int
	}{
		"the first batches are sent":   {store, send, true, 0},
		"the first batches are stored": {func(*eventtest.Run) {}, store, false, 3},
		"the sent batches go":          {send, forget, false, 0},
		"the stored batches go":        {store, forget, false, 0},
	} {
		t.Run(name, func(t *testing.T) {
			run := eventtest.NewRun(1)
			source := &runSource{run: run}
			env := &views.Env{Source: source, Own: run.Client, Session: state.NewSession(run.Topic), Keys: keymap.Default()}
			env.Session.Tables = true
			v := &view{env: env, topic: run.Topic}
			c.shown(run)
			v.take(source.Snapshot())
			c.meanwhile(run)
			v.move(keymap.Up)
			v.Bindings()
			if cursor, _ := v.selection(); v.tables.onSent != c.onSent || cursor.Index != c.index {
				t.Errorf("the cursor is at row %d, and onSent is %v", cursor.Index, v.tables.onSent)
			}
		})
	}
}
