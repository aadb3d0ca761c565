package views

import "batchscope/kafka/reader"

// OpenJourney follows an id through all topics. With no ID, the screen asks for one.
type OpenJourney struct {
	ID string
	// Origin, if set, is the record that the user came from. The search begins before it, and it is selected.
	Origin *reader.Row
}

// Destination implements Screen.
func (OpenJourney) Destination() (Name, string) { return Journey, "" }

func (OpenJourney) effect() {}
