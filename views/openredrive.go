package views

import "batchscope/kafka/reader"

// OpenRedrive previews sending records again, to Topic.
type OpenRedrive struct {
	Records []reader.Row
	Topic   string
}

// Destination implements Screen.
func (OpenRedrive) Destination() (Name, string) { return Redrive, "" }

func (OpenRedrive) effect() {}
