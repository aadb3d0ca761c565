package keymap

// Infer is the map's own action.
const Infer Action = "infer"

func mapSection() Section {
	return Section{"The map", []Entry{
		yielding(bind(Infer, "i", "infer", "Infer which topic feeds which, from a sample of records")),
	}}
}
