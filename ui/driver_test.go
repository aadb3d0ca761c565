//go:build unix

package ui

import (
	"context"
	"os"
	"strings"
	"testing"
	"time"

	tea "github.com/charmbracelet/bubbletea"
	"github.com/charmbracelet/x/ansi"

	"batchscope/kafka/kafkatest"
	"batchscope/state/storage"
)

// driver runs the root model with no terminal, so that a test can go through all of a screen's bindings.
type driver struct {
	*model
	t        *testing.T
	messages chan tea.Msg
}

func drive(life context.Context, t *testing.T, options Options) driver {
	t.Helper()
	discard, err := os.OpenFile(os.DevNull, os.O_WRONLY, 0)
	kafkatest.Must(t, err)
	t.Cleanup(func() { _ = discard.Close() })
	options.Store, options.Out = storage.StoreIn(t.TempDir()), discard
	root, err := newModel(life, options)
	kafkatest.Must(t, err)
	d := driver{root, t, make(chan tea.Msg)}
	d.width, d.height = 120, 40
	d.start(d.Init())
	return d
}

func (d driver) start(command tea.Cmd) {
	if command == nil {
		return
	}
	go func() {
		select {
		case d.messages <- command():
		case <-d.env.Life.Done():
		}
	}()
}

func (d driver) until(text string) {
	d.t.Helper()
	d.start(d.started())
	for giveUp := time.After(kafkatest.Patience); !strings.Contains(ansi.Strip(d.View()), text); {
		select {
		case message := <-d.messages:
			if batch, is := message.(tea.BatchMsg); is {
				for _, command := range batch {
					d.start(command)
				}
			} else {
				_, command := d.Update(message)
				d.start(command)
			}
		case <-giveUp:
			d.t.Fatalf("never saw %q:\n%s", text, ansi.Strip(d.View()))
		}
	}
}

func (d driver) typeText(text string) { d.press(tea.KeyMsg{Type: tea.KeyRunes, Runes: []rune(text)}) }
