package journey

import "batchscope/views"

func (*view) About() views.About {
	return views.About{
		Purpose: "This screen lists the records that contain one id, oldest first, and says where the id has stopped.",
		Legend: []views.Sign{
			{Shown: "●", Means: "A hop, which is a record that contains the id."},
			{Shown: "↻ ✗", Means: "A retry and a dead letter, judging by the headers or the topic's name."},
			{Shown: "◇", Means: "A record whose transaction is still open or was aborted."},
			{Shown: "+ 2 s", Means: "The time since the first hop. Timestamps usually come from the producers."},
			{Shown: "p2 at 118", Means: "The record is at offset 118 of partition 2."},
			{Shown: "found in", Means: "Where the record has the id: in its key, its value, or the header of that name."},
			{Shown: "███", Means: "The time between the previous hop and this one, as a part of the whole journey."},
			{Shown: "✓", Means: "The group has committed past the record. This does not prove that it was processed."},
			{Shown: "○ ?", Means: "The group has not committed past the record, or its position is unknown."},
			{Shown: "following", Means: "The search has finished. New records and commits are added as they happen."},
			{Shown: "stopped", Means: "The search has ended early, so the journey may be incomplete."},
			{Shown: "!", Means: "Something that the search has left out, such as a topic that could not be read."},
			{Shown: "★", Means: "A record that you sent from the composer, with its key."},
		},
	}
}
