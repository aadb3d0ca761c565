package keymap

// The actions of the Journey screen.
const (
	SearchFrom Action = "search-from"
	OpenGroup  Action = "open-group"
)

func journeySection() Section {
	return Section{"Journeys", []Entry{
		yielding(bind(SearchFrom, "(", "how far back", "Choose how far back the journey is searched")),
		yielding(bind(OpenGroup, ")", "group", "Open a group that reads the record's topic")),
	}}
}
