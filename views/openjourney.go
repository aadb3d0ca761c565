package views

// OpenJourney follows an id through all topics. With no ID, the screen asks for one.
type OpenJourney struct{ ID string }

// Destination implements Screen.
func (OpenJourney) Destination() (Name, string) { return Journey, "" }

func (OpenJourney) effect() {}
