package tail

import (
	"slices"

	"batchscope/views"
)

var listSigns = []views.Sign{
	{Shown: "p0", Means: "Partition 0 of the topic."},
	{Shown: "offset", Means: "The record's position in its partition."},
	{Shown: "headers, ≡2", Means: "How many headers the record has. Open the record to read them."},
	{Shown: "★", Means: "A record that you sent from the composer, with its key."},
	{Shown: "◆", Means: "The record that you picked, to compare it with another."},
	{Shown: "✓", Means: "A record that you marked, to compare, save or resend it."},
	{Shown: "(null)", Means: "There is no key or value. A record with a null value is a tombstone."},
	{Shown: "(empty)", Means: "The key or value has zero bytes, which is not the same as null."},
	{Shown: "hex 00 ff", Means: "Binary data. Choose a format or a schema to decode it."},
	{Shown: "raw:", Means: "Decoding failed, so the stored bytes are shown. Select the record to see why."},
	{Shown: "payload, data", Means: "Only the contents of a Kafka Connect or CloudEvents envelope are listed."},
	{Shown: "trace 4bf92f35", Means: "The start of the trace id in the record's traceparent header."},
	{Shown: "/orders.*/", Means: "A pattern. Every topic whose whole name matches it is listed, even a new one."},
	{Shown: "! dead letter", Means: "The selected record's headers say where and why it failed. You can resend it."},
	{Shown: "read_committed", Means: "Records of aborted and open transactions are hidden."},
	{Shown: "open, aborted", Means: "The state of the record's transaction, when uncommitted records are shown."},
}

func (v *tailView) About() views.About {
	return views.About{
		Purpose: "This screen lists the topic's records, with the newest at the bottom. Reading them joins no consumer group and commits no offsets.",
		Legend: slices.Concat(listSigns, []views.Sign{
			{Shown: "COMMIT marker", Means: "A control record that ends a transaction. An ABORT marker cancels one."},
			{
				Shown: "following · seen",
				Means: "New records are added as they arrive. The number counts all that were read.",
			},
			{
				Shown: "paused · loaded",
				Means: "The list is paused. It shows how many rows are loaded, and how many offsets are newer.",
			},
		}),
	}
}

func (v *searchView) About() views.About {
	return views.About{
		Purpose: "This screen lists the records that match a search by text, key or jq. " +
			"A search by key shows that key's history.",
		Legend: slices.Concat([]views.Sign{
			{Shown: "hit", Means: "A record that matches the search."},
			{Shown: "scanned", Means: "How many of the topic's offsets have been searched."},
			{Shown: "first N kept", Means: "All hits are counted, but only the first N are listed."},
		}, listSigns),
	}
}

func (v *exportView) About() views.About {
	return views.About{
		Purpose: "This screen saves records to a file as JSON lines, which batchscope produce --input can send again. " +
			"It never overwrites a file.",
		Legend: []views.Sign{
			{Shown: "records", Means: "How many records have been saved."},
			{Shown: "scanned", Means: "How many of the topic's offsets have been read."},
			{Shown: "!", Means: "Something that the file lacks, such as a partition that could not be read."},
			{Shown: "✓ ✗", Means: "The export has finished, or has failed or been stopped."},
		},
	}
}
