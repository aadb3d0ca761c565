package keymap

// The actions that open a tab or a view.
const (
	ShowFlow       Action = "flow"
	ShowTopics     Action = "topics"
	ShowCompose    Action = "compose"
	ShowTail       Action = "tail"
	ShowBatches    Action = "batches"
	ShowGroups     Action = "groups"
	ShowLessons    Action = "lessons"
	ShowMap        Action = "map"
	ShowJourney    Action = "journey"
	ShowSequence   Action = "sequence"
	ShowApps       Action = "apps"
	ShowPartitions Action = "partitions"
	Brokers        Action = "brokers"
	Configs        Action = "configs"
	Transactions   Action = "transactions"
	Consumers      Action = "consumers"
	ShowRoom       Action = "room"
	NextView       Action = "next-view"
	PreviousView   Action = "previous-view"
)

func viewSection() Section {
	return Section{"Tabs and views", []Entry{
		bind(ShowFlow, "1 alt+1", "flow", "Watch records flow through the topic"),
		bind(ShowTopics, "2 alt+2", "topics", "List the topics"),
		bind(ShowCompose, "3 alt+3", "compose", "Compose a record and send it"),
		bind(ShowTail, "4 alt+4", "tail", "Read the topic's records"),
		bind(ShowBatches, "5 alt+5", "batches", "Show the topic's batches as they are stored"),
		bind(ShowGroups, "6 alt+6", "groups", "List the consumer groups and their lag"),
		bind(ShowLessons, "7 alt+7", "lessons", "Learn Kafka in guided lessons"),
		yielding(bind(ShowSequence, "8 alt+8", "sequence", "Show the requests between clients and brokers")),
		yielding(bind(ShowApps, "9 alt+9", "apps", "List the applications and their problems")),
		yielding(bind(ShowMap, "` alt+m", "map", "Show the map of services and topics")),
		yielding(bind(ShowJourney, "^ alt+j", "journey", "Follow a record or an id through all topics")),
		bind(ShowPartitions, "", "partitions", "Show the topic's partitions and replicas"),
		bind(Brokers, "@", "brokers", "List the brokers, and every leader change"),
		bind(Configs, "*", "configs", "Show the topic's configs, such as retention and compaction"),
		yielding(bind(Transactions, "%", "transactions", "List the cluster's open transactions")),
		bind(Consumers, "J", "consumers", "Run consumers of your own in a group"),
		bind(ShowRoom, "", "room", "Show the students in the workshop room"),
		yielding(bind(NextView, "shift+right", "next view", "Go to the next view of this tab")),
		yielding(bind(PreviousView, "shift+left", "previous view", "Go to the previous view of this tab")),
	}}
}

// The actions that work on every screen.
const (
	Menu        Action = "actions"
	Open        Action = "open"
	Back        Action = "back"
	ChooseTopic Action = "choose-topic"
	Cluster     Action = "cluster"
	Help        Action = "help"
	Glossary    Action = "glossary"
	Palette     Action = "palette"
	Code        Action = "code"
	Messages    Action = "messages"
	Theme       Action = "theme"
	Mouse       Action = "mouse"
	Quit        Action = "quit"
	Suspend     Action = "suspend"
	Yes         Action = "yes"
	No          Action = "no"
)

func generalSection() Section {
	return Section{"Everywhere", []Entry{
		yielding(bind(Menu, "0 alt+0", "actions", "Open the menu of what you can do here")),
		bind(Open, "enter", "open", "Open what is selected"),
		bind(Back, "esc", "back", "Go back, or stop typing"),
		bind(ChooseTopic, "t ctrl+t", "topic", "Choose another topic"),
		bind(Cluster, "~", "cluster", "Switch to another profile's cluster"),
		bind(Help, "? f1", "help", "Explain this screen and list its keys"),
		yielding(bind(Glossary, "' f12", "glossary", "Look up a term in the glossary")),
		bind(Palette, ": ctrl+p", "search", "Search all actions, topics and settings"),
		yielding(bind(Code, "{ f10", "code", "Show the producer's settings and your record as code")),
		bind(Messages, "!", "messages", "Show earlier messages"),
		bind(Theme, "T", "theme", "Choose a colour theme"),
		bind(Mouse, "", "mouse", "Turn mouse capture off or on"),
		bind(Quit, "q ctrl+c", "quit", "Quit"),
		yielding(bind(Suspend, "ctrl+z", "suspend", "Suspend batchscope; the shell's fg resumes it")),
		bind(Yes, "y", "yes", "Answer a question with yes"),
		bind(No, "n", "no", "Answer a question with no"),
	}}
}

// The actions of lists.
const (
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
)

func listSection() Section {
	return Section{"Lists", []Entry{
		bind(Up, "up k", "up", "Move up"),
		bind(Down, "down j", "down", "Move down"),
		bind(PageUp, "pgup ctrl+u", "page up", "Move up a page"),
		bind(PageDown, "pgdown ctrl+d", "page down", "Move down a page"),
		bind(Top, "g home", "first", "Go to the first row"),
		bind(Bottom, "G end", "last", "Go to the last row"),
		bind(Less, "left h", "previous", "Go to the previous view, value or event"),
		bind(More, "right l", "next", "Go to the next view, value or event"),
		bind(Next, "tab", "next", "Go to the next field or list"),
		bind(Previous, "shift+tab", "previous", "Go to the previous field"),
		bind(Filter, "/", "filter", "Filter the list, or search the topic"),
		bind(Sort, "O", "sort", "Sort by another column"),
		bind(Internal, "I", "internal", "Show or hide internal topics"),
		bind(Add, "a", "add", "Add a topic, partitions, a producer or a consumer"),
		bind(Delete, "X", "delete", "Delete a topic, a group or a draft, or remove a client"),
	}}
}
