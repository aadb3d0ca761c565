package compose

import "batchscope/views"

func (*view) About() views.About {
	return views.About{
		Purpose: "Type a record in the form and send it. The pane beside the form says where the record will go, and afterwards where it went.",
		Legend: []views.Sign{
			{Shown: "┃", Means: "You are typing in this field. Even the digits are text, until you press esc."},
			{Shown: "›", Means: "The selected row. Press enter to use it. If you type letters, they go into the form."},
			{Shown: "▾", Means: "Press enter on this row to choose from a list."},
			{Shown: "(null)", Means: "There is no key or no value at all. This differs from (empty), which has zero bytes."},
			{Shown: "Tombstone", Means: "A record with a null value. In a compacted topic, it deletes its key."},
			{Shown: "→", Means: "What will happen when you send the record."},
			{Shown: "✓", Means: "What has happened to the record."},
			{Shown: "○", Means: "What has not happened yet. The pane keeps checking."},
			{Shown: "✗ ! ?", Means: "An error, a warning, and an outcome that is unknown."},
			{Shown: "[★ p2]", Means: "The partition that the record will go to, here partition 2."},
			{Shown: "keys: a │ ★ b", Means: "The keys of the records next to yours in its partition. The star marks your record."},
			{Shown: "committed past it", Means: "The group's committed offset is beyond the record. This does not prove that it was processed."},
			{Shown: "● ↻ ✗", Means: "A later record with the same id: an ordinary one, a retry or a dead letter."},
			{Shown: "Recent sends", Means: "Select one to see where it went. Press enter to open it, edit it or send it again."},
		},
	}
}
