package browsing

import (
	"batchscope/kafka/reader"
	"batchscope/keymap"
	"batchscope/views"
)

// Resend offers to send a record again.
func Resend(_ *views.Env, row reader.Row, selected bool) views.Binding {
	resend := views.Bind(keymap.Resend, func() views.Effect { return views.OpenRedrive{Records: []reader.Row{row}} })
	return OnRecord(row, selected, resend.Means("resend", "Resend it to a topic"))[0]
}
