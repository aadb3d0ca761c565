package keymap

// The actions.
const (
	ShowFlow     Action = "flow"
	ShowTopics   Action = "topics"
	ShowCompose  Action = "compose"
	ShowTail     Action = "tail"
	ShowBatches  Action = "batches"
	ShowGroups   Action = "groups"
	ShowLessons  Action = "lessons"
	ShowSequence Action = "sequence"
	ShowApps     Action = "apps"
	ChooseTopic  Action = "choose-topic"
	Cluster      Action = "cluster"
	Open         Action = "open"
	Back         Action = "back"
	Palette      Action = "palette"
	Help         Action = "help"
	Messages     Action = "messages"
	Theme        Action = "theme"
	Glossary     Action = "glossary"
	Code         Action = "code"
	Quit         Action = "quit"
	Suspend      Action = "suspend"
	Mouse        Action = "mouse"

	Watch       Action = "watch"
	LastProblem Action = "last-problem"
	Motion      Action = "motion"

	Up       Action = "up"
	Down     Action = "down"
	PageUp   Action = "page-up"
	PageDown Action = "page-down"
	Top      Action = "top"
	Bottom   Action = "bottom"
	Less     Action = "less"
	More     Action = "more"
	Next     Action = "next"
	Previous Action = "previous"
	Filter   Action = "filter"
	Sort     Action = "sort"
	Internal Action = "internal"
	Add      Action = "add"
	Delete   Action = "delete"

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
	Schema           Action = "schema"
	FindTrace        Action = "find-trace"
	KeyFormat        Action = "key-format"
	Columns          Action = "columns"
	Copy             Action = "copy"
	CopyCommand      Action = "copy-command"
	Export           Action = "export"
	SaveValue        Action = "save-value"
	Mark             Action = "mark"
	MarkAll          Action = "mark-all"
	Edit             Action = "edit"
	Resend           Action = "resend"

	Send       Action = "send"
	SendMany   Action = "send-many"
	Null       Action = "null"
	Editor     Action = "editor"
	LoadFile   Action = "load-file"
	Templates  Action = "templates"
	History    Action = "history"
	SaveDraft  Action = "save-draft"
	ClearField Action = "clear"
	Trace      Action = "trace"
	Undo       Action = "undo"
	Redo       Action = "redo"
	Reformat   Action = "reformat"
	InsertTab  Action = "insert-tab"

	Traffic     Action = "traffic"
	Faster      Action = "faster"
	Slower      Action = "slower"
	Settings    Action = "settings"
	Presets     Action = "presets"
	WireLog     Action = "wire-log"
	Compare     Action = "compare"
	Faults      Action = "faults"
	LoseAck     Action = "lose-ack"
	DropRequest Action = "drop-request"
	DelayReply  Action = "delay"
	AnswerError Action = "answer-error"
	Transaction Action = "transaction"
	Begin       Action = "begin"
	Commit      Action = "commit"
	Abort       Action = "abort"
	Fence       Action = "fence"
	Recover     Action = "recover"

	Brokers       Action = "brokers"
	Transactions  Action = "transactions"
	Configs       Action = "configs"
	DeleteRecords Action = "delete-records"
	MoveOffsets   Action = "move-offsets"
	Consumers     Action = "consumers"
	Crash         Action = "crash"
	Accept        Action = "accept"
	Release       Action = "release"
	Reject        Action = "reject"

	Assist   Action = "do-it-for-me"
	StepBack Action = "step-back"
	SkipStep Action = "skip-step"
	Restart  Action = "restart-lesson"

	Yes Action = "yes"
	No  Action = "no"
)

func sections() []Section {
	return []Section{
		{"Everywhere", []Entry{
			bind(ShowFlow, "1 alt+1", "flow", "Flow: the producer at work"),
			bind(ShowTopics, "2 alt+2", "topics", "Topics and their partitions"),
			bind(ShowCompose, "3 alt+3", "compose", "Compose a record"),
			bind(ShowTail, "4 alt+4", "tail", "Tail: the newest records"),
			bind(ShowBatches, "5 alt+5", "batches", "Batches as they are stored"),
			bind(ShowGroups, "6 alt+6", "groups", "Groups and their lag"),
			bind(ShowLessons, "7 alt+7", "lessons", "Lessons: guided, on a real producer"),
			yielding(bind(ShowSequence, "8 alt+8", "sequence", "Sequence: requests between clients and brokers")),
			yielding(bind(ShowApps, "9 alt+9", "apps", "Apps: the clients that are seen, and their findings")),
			bind(ChooseTopic, "t ctrl+t", "topic", "Choose the topic"),
			bind(Cluster, "~", "cluster", "Switch to another profile's cluster"),
			bind(Open, "enter", "open", "Open what is selected"),
			bind(Back, "esc", "back", "Go back, or leave the field"),
			bind(Palette, ": ctrl+p", "commands", "Find any action or topic"),
			bind(Help, "? f1", "help", "Show the keys"),
			yielding(bind(Glossary, "' f12", "glossary", "Look up a Kafka term, in English and Russian")),
			yielding(bind(Code, "{ f10", "code", "Show the settings and the draft as a program")),
			bind(Messages, "!", "messages", "Show earlier messages"),
			bind(Theme, "T", "theme", "Choose a theme"),
			bind(Mouse, "", "mouse", "Turn mouse capture off or on"),
			bind(Quit, "q ctrl+c", "quit", "Quit"),
			yielding(bind(Suspend, "ctrl+z", "suspend", "Suspend, until the shell's fg")),
			bind(Yes, "y", "yes", "Answer a question with yes"),
			bind(No, "n", "no", "Answer a question with no"),
		}},
		{"Lists", []Entry{
			bind(Up, "up k", "up", "Move up"),
			bind(Down, "down j", "down", "Move down"),
			bind(PageUp, "pgup ctrl+u", "page up", "Move up a page"),
			bind(PageDown, "pgdown ctrl+d", "page down", "Move down a page"),
			bind(Top, "g home", "first", "Go to the first"),
			bind(Bottom, "G end", "last", "Go to the last"),
			bind(Less, "left h", "less", "Take the value before"),
			bind(More, "right l", "more", "Take the value after"),
			bind(Next, "tab", "next", "Go to the next field or list"),
			bind(Previous, "shift+tab", "previous", "Go to the field before"),
			bind(Filter, "/", "filter", "Filter the list, or search the topic"),
			bind(Sort, "O", "sort", "Sort by another column"),
			bind(Internal, "I", "internal", "Show or hide internal topics"),
			bind(Add, "a", "add", "Add a topic, partitions or a consumer"),
			bind(Delete, "X", "delete", "Delete a topic, a group or a draft, or remove a consumer"),
		}},
		{"Flow and Sequence", []Entry{
			yielding(bind(Watch, "U", "whose traffic", "Choose whose traffic to watch")),
			yielding(bind(LastProblem, "<", "last problem", "Go to the last thing that went wrong")),
			bind(Motion, "", "motion", "Turn slow motion off or on"),
		}},
		{"Reading", []Entry{
			bind(Pause, "p", "pause", "Pause, or follow again"),
			bind(Seek, "o", "go to", "Go to an offset, a time or the last N"),
			bind(NextPartition, "]", "partition", "Show only the next partition"),
			bind(PrevPartition, "[", "partition", "Show only the partition before"),
			bind(ChoosePartitions, "#", "partitions", "Choose partitions by number"),
			bind(Uncommitted, "u", "uncommitted", "Switch committed and uncommitted reading"),
			bind(StoredBatch, "b ctrl+b", "batch", "Open the stored batch"),
			bind(Summary, "i", "summary", "Sum up the batches, by producer and codec"),
			bind(KeyHistory, "H", "key history", "Find all records with this key"),
			bind(Format, "v ctrl+f", "format", "Choose the value's format; in the composer, take the next"),
			bind(KeyFormat, "V", "key format", "Choose the key's format"),
			yielding(bind(Columns, "&", "columns", "Show a field of the value as a column")),
			bind(Schema, "$ f3", "schema", "Choose a schema"),
			bind(FindTrace, "^", "find trace", "Find the records with this trace id"),
			bind(Copy, "y", "copy", "Copy the value to the clipboard"),
			yielding(bind(CopyCommand, "Y f5", "copy command", "Copy the command that repeats this search, record or draft")),
			bind(Export, "S", "save", "Save records as JSON lines"),
			bind(SaveValue, ">", "save value", "Save the value's bytes to a file"),
			bind(Mark, "m", "mark", "Mark the record, or unmark it"),
			bind(MarkAll, "M", "mark all", "Mark all the hits, or clear the marks"),
			bind(Edit, "e", "edit", "Edit the record in the composer"),
			writing(bind(Resend, "r", "resend", "Resend the marked records to a topic")),
		}},
		{"Composing", []Entry{
			writing(bind(Send, "ctrl+s", "send", "Send")),
			writing(bind(SendMany, "ctrl+x", "send many", "Send N records, or at a rate; or stop that")),
			bind(Null, "ctrl+n", "null", "Switch the field to null, or back"),
			bind(Editor, "ctrl+e", "$EDITOR", "Edit the value in $EDITOR"),
			bind(LoadFile, "ctrl+o", "file", "Load the value from a file"),
			bind(Templates, "ctrl+g", "templates", "Turn {{templates}} on or off"),
			bind(History, "ctrl+r", "history", "Load a draft or an earlier send"),
			bind(SaveDraft, "S f2", "save draft", "Save as a named draft"),
			bind(ClearField, "ctrl+l", "clear", "Clear the field"),
			yielding(bind(Undo, "ctrl+z", "undo", "Undo the last edit of the field")),
			yielding(bind(Redo, "alt+z", "redo", "Redo the edit that was undone")),
			yielding(bind(Reformat, "f4", "indent", "Indent the JSON, or make it compact")),
			bind(InsertTab, "", "tab", "Insert a tab"),
			bind(Trace, "ctrl+y", "trace", "Open the last send's whole trace"),
		}},
		{"Topics and groups", []Entry{
			bind(Brokers, "@", "brokers", "Show the brokers, and leader and ISR changes"),
			yielding(bind(Transactions, "%", "transactions", "Show the cluster's open transactions")),
			bind(Configs, "*", "configs", "Show the topic's configs"),
			writing(bind(DeleteRecords, "d", "delete records", "Delete the oldest records")),
			writing(bind(MoveOffsets, "z", "move offsets", "Move the group's offsets")),
			bind(Consumers, "J", "consumers", "Join a group with consumers of our own"),
			writing(bind(Crash, "K", "crash", "Crash the consumer, without leaving")),
			yielding(writing(bind(Accept, "y", "accept", "Accept the share consumer's record"))),
			yielding(writing(bind(Release, "Z", "release", "Release the record, to be delivered again"))),
			yielding(writing(bind(Reject, "N", "reject", "Reject the record, never to be delivered again"))),
		}},
		{"In a lesson", []Entry{
			bind(StepBack, ", f6", "step back", "Begin the step again, or go to the one before"),
			bind(Assist, ". f7", "do it for me", "Have the lesson do the action that is due"),
			bind(SkipStep, "; f8", "skip", "Skip the step"),
			bind(Restart, "0 f9", "restart", "Begin the lesson again"),
		}},
		{"The producer", []Entry{
			writing(bind(Traffic, "space", "traffic", "Start or stop sample traffic")),
			writing(bind(Faster, "+ =", "faster", "Speed up the traffic, or the consumer")),
			writing(bind(Slower, "-", "slower", "Slow down the traffic, or the consumer")),
			bind(Settings, "s", "settings", "Change the producer's settings, or the consumers'"),
			bind(Presets, "P", "presets", "Apply a preset of settings"),
			bind(WireLog, "w", "wire", "Show the wire log: requests and replies"),
			writing(bind(Compare, "c", "compare", "Compare two sets of settings")),
			writing(bind(Faults, "f", "fault", "Choose a fault for the next request")),
			writing(bind(LoseAck, "L", "lose ack", "Fault: lose the next ack")),
			writing(bind(DropRequest, "D", "drop", "Fault: drop the next request")),
			writing(bind(DelayReply, "W", "delay", "Fault: delay the next reply by 2 s")),
			writing(bind(AnswerError, "E", "error", "Fault: answer with NOT_ENOUGH_REPLICAS")),
			writing(bind(Transaction, "x", "transaction", "Choose a step of a transaction")),
			writing(bind(Begin, "B", "begin", "Begin a transaction")),
			writing(bind(Commit, "C", "commit", "Commit the transaction")),
			writing(bind(Abort, "A", "abort", "Abort the transaction")),
			writing(bind(Fence, "F", "fence", "Be fenced by a second producer")),
			writing(bind(Recover, "R", "recover", "Recover from fencing, as a new producer")),
		}},
	}
}
