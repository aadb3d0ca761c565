package keymap

// The actions on stored records and batches.
const (
	Pause            Action = "pause"
	Seek             Action = "seek"
	NextPartition    Action = "next-partition"
	PrevPartition    Action = "previous-partition"
	ChoosePartitions Action = "choose-partitions"
	Uncommitted      Action = "uncommitted"
	StoredBatch      Action = "stored-batch"
	Summary          Action = "summary"
	KeyHistory       Action = "key-history"
	Format           Action = "format"
	KeyFormat        Action = "key-format"
	Columns          Action = "columns"
	Schema           Action = "schema"
	FindTrace        Action = "find-trace"
	Copy             Action = "copy"
	CopyCommand      Action = "copy-command"
	Export           Action = "export"
	SaveValue        Action = "save-value"
	Mark             Action = "mark"
	MarkAll          Action = "mark-all"
	CompareRecords   Action = "compare-records"
	CancelCompare    Action = "cancel-compare"
	OwnRecord        Action = "own-record"
	Edit             Action = "edit"
	Resend           Action = "resend"
)

func readingSection() Section {
	return Section{"Reading", []Entry{
		bind(Pause, "p", "pause", "Pause, or follow again"),
		bind(Seek, "o", "go to", "Go to an offset, a time or the last N records"),
		yielding(bind(OwnRecord, "ctrl+k", "my record", "Go to the last record that you sent")),
		bind(NextPartition, "]", "partition", "Show only the next partition"),
		bind(PrevPartition, "[", "partition", "Show only the previous partition"),
		bind(ChoosePartitions, "#", "partitions", "Choose partitions by number"),
		bind(Uncommitted, "u", "uncommitted", "Show or hide uncommitted records"),
		bind(StoredBatch, "b ctrl+b", "batch", "Open the stored batch"),
		bind(Summary, "i", "summary", "Summarize the batches by producer and codec"),
		bind(KeyHistory, "H", "key history", "Find all records with this key"),
		bind(Format, "v ctrl+f", "format", "Choose the value's format"),
		bind(KeyFormat, "V", "key format", "Choose the key's format"),
		yielding(bind(Columns, "&", "columns", "Show a field of the value as a column")),
		bind(Schema, "$ f3", "schema", "Choose a schema"),
		bind(FindTrace, "", "find trace", "Find the records with this trace id"),
		bind(Copy, "y", "copy", "Copy the value to the clipboard"),
		yielding(bind(CopyCommand, "Y f5", "copy command", "Copy the command that repeats this search, record or draft")),
		bind(Export, "S", "save", "Save records as JSON lines"),
		bind(SaveValue, ">", "save value", "Save the value's bytes to a file"),
		bind(Mark, "m", "mark", "Mark or unmark the record"),
		bind(MarkAll, "M", "mark all", "Mark all the hits, or clear the marks"),
		yielding(bind(CompareRecords, "=", "compare", "Compare two records, field by field")),
		yielding(bind(CancelCompare, "backspace", "cancel", "Cancel the comparison")),
		bind(Edit, "e", "edit", "Edit the record in the composer"),
		writing(bind(Resend, "r", "resend", "Resend the marked records to a topic")),
	}}
}
