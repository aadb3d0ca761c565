package keymap

func journeySection() Section {
	return Section{"Journeys", nil}
}
