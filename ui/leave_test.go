//go:build unix

package ui

import (
	"strings"
	"testing"

	tea "github.com/charmbracelet/bubbletea"

	"batchscope/kafka"
	"batchscope/kafka/kafkatest"
	"batchscope/state/storage"
	"batchscope/views"
)

func TestTypedTextCountsAsKeptOnlyOnceItHasBeenSaved(t *testing.T) {
	t.Parallel()
	b := kafkatest.Embedded(t)
	cluster, err := kafka.Open(kafka.Config{Brokers: b.Addresses})
	kafkatest.Must(t, err)
	defer cluster.Close()
	d := drive(t.Context(), t, Options{Cluster: cluster, View: views.Compose, Topic: b.Topic(1)})
	kafkatest.Must(t, d.env.Store.SaveDraft("name", storage.BlankDraft()))

	typeText := func(text string) { d.press(tea.KeyMsg{Type: tea.KeyRunes, Runes: []rune(text)}) }
	// The save starts at the yes, and the model learns its result only in the next until.
	startSaving := func() {
		d.press(tea.KeyMsg{Type: tea.KeyF2})
		typeText("name")
		d.press(tea.KeyMsg{Type: tea.KeyEnter})
		d.until("Replace the draft name?")
		typeText("y")
	}
	wantQuestion := func(when string, want bool) {
		t.Helper()
		if steps := strings.Join(d.unfinished(), ", "); strings.Contains(steps, "unsent text") != want {
			t.Errorf("%s, quitting would first: %q", when, steps)
		}
	}

	typeText("precious")
	startSaving()
	wantQuestion("while the save may still fail", true)
	typeText("!")
	d.until("Saved the draft name")
	wantQuestion("with text typed during the save", true)
	startSaving()
	d.until("Saved the draft name")
	wantQuestion("with everything saved", false)
}
