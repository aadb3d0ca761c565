package keymap

func mapSection() Section {
	return Section{"The map", nil}
}
