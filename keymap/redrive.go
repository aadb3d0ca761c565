package keymap

func redriveSection() Section {
	return Section{"Resending", nil}
}
