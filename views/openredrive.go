package views

import "batchscope/kafka/reader"

// OpenRedrive previews sending records again. They must not share memory with a list that is still being read.
type OpenRedrive struct {
	Records []reader.Row
	// Topic is "" if each record goes to the original topic that its headers name.
	Topic string
	// Settled, if set, hears of each record that needs no more sending, even after the screen has closed.
	Settled func(reader.Row)
}

// Destination implements Screen.
func (OpenRedrive) Destination() (Name, string) { return Redrive, "" }

func (OpenRedrive) effect() {}
