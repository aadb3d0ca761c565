package keymap

// The actions of the Resend screen that no other screen has.
const ChangeValues Action = "change-values"

func redriveSection() Section {
	return Section{"Resending", []Entry{
		yielding(bind(ChangeValues, "|", "change values", "Change the values with a jq expression before resending")),
	}}
}
