package views

import (
	"batchscope/kafka"
	"batchscope/kafka/admin/groups"
	"batchscope/kafka/config/settings"
	"batchscope/kafka/format/filter"
	"batchscope/kafka/members"
	"batchscope/kafka/producer"
	"batchscope/kafka/reader"
	"batchscope/kafka/traffic/event"
)

// Name names a view.
type Name string

// The views that --view opens.
const (
	Flow         Name = "flow"
	Topics       Name = "topics"
	Partitions   Name = "partitions"
	Compose      Name = "compose"
	Tail         Name = "tail"
	Batches      Name = "batches"
	Groups       Name = "groups"
	Lessons      Name = "lessons"
	Sequence     Name = "sequence"
	Transactions Name = "transactions"
	Apps         Name = "apps"
	Room         Name = "room"
	Brokers      Name = "brokers"
	Configs      Name = "configs"
	Consumers    Name = "consumers"
	Map          Name = "map"
	Journey      Name = "journey"
)

// The views that are reached from others.
const (
	Record   Name = "record"
	Search   Name = "search"
	Export   Name = "export"
	Batch    Name = "batch"
	Summary  Name = "summary"
	Group    Name = "group"
	Trace    Name = "trace"
	Wire     Name = "wire"
	Settings Name = "settings"
	Compare  Name = "compare"
	Reset    Name = "offsets"
	Code     Name = "code"
	Redrive  Name = "resend"
	// Difference compares two records. Compare is the comparison of producer settings.
	Difference Name = "difference"
	// ConsumerSettings is Settings for our consumers.
	ConsumerSettings Name = "consumer settings"
)

var titles = map[Name]string{
	Flow: "Flow", Sequence: "Sequence", Apps: "Apps", Trace: "Trace", Wire: "Wire log", Code: "Code",
	Topics: "Topics", Partitions: "Partitions", Brokers: "Brokers", Configs: "Configs", Transactions: "Transactions",
	Compose: "Compose", Settings: "Producer settings", Compare: "Compare settings",
	Tail: "Tail", Record: "Record", Search: "Search", Export: "Export", Difference: "Compare records",
	Batches: "Batches", Batch: "Batch", Summary: "Summary",
	Groups: "Groups", Group: "Group", Reset: "Move offsets",
	Consumers: "Our consumers", ConsumerSettings: "Consumer settings",
	Map: "Map", Journey: "Journey", Redrive: "Resend",
	Lessons: "Lessons", Room: "Room",
}

// Title is what the frame calls the view.
func (n Name) Title() string { return titles[n] }

// Screen is a view with its arguments. As an effect it opens that view on top of the present one.
type Screen interface {
	Effect
	// Destination gives the view, and the topic that becomes the chosen one, or "" to keep it.
	Destination() (view Name, topic string)
}

// Open opens a view with no arguments, on the chosen topic.
type Open struct{ View Name }

// OpenLog opens Tail or Batches. With no At it shows all of the chosen topic, and with no Offset the newest.
type OpenLog struct {
	View   Name
	At     *kafka.TopicPartition
	Offset *int64
}

// OpenRecord opens one record.
type OpenRecord struct{ Row reader.Row }

// OpenDifference compares two records.
type OpenDifference struct{ Left, Right reader.Row }

// OpenBatch opens Batch, or else the batch that contains Offset.
type OpenBatch struct {
	At     kafka.TopicPartition
	Offset *int64
	Batch  *reader.Batch
}

// OpenSummary adds up the batches that Query reads.
type OpenSummary struct{ Query reader.Query }

// OpenSearch starts a search.
type OpenSearch struct {
	Query  reader.Query
	Filter filter.Spec
}

// OpenExport saves what a search finds, or Records if there are any, to Path.
type OpenExport struct {
	Search  OpenSearch
	Records []reader.Row
	Path    string
}

// OpenCompose opens the composer, on a copy of Row if that is set.
type OpenCompose struct{ Row *reader.Row }

// OpenTrace opens the trace of a receipt that has one.
type OpenTrace struct{ Receipt *producer.Receipt }

// OpenGroup opens one group.
type OpenGroup struct{ Name string }

// OpenConsumers opens our consumers, to join Group on Topic if those are set.
type OpenConsumers struct {
	Group, Topic string
	// Members, if set, are the ones to show.
	Members *members.Group
}

// OpenReset previews a move of a group's offsets.
type OpenReset struct{ Reset groups.Reset }

// OpenSettings opens the producer's settings or our consumers', with the cursor on Setting.
type OpenSettings struct {
	ForConsumers bool
	Setting      string
	// Producer and Members choose among the clients that batchscope runs. The defaults are Env's Producer and Consumers.
	Producer event.Client
	Members  *members.Group
}

// OpenCode shows a record and a producer's settings as a program.
type OpenCode struct {
	Draft    producer.Draft
	Settings settings.Settings
	Brokers  []string
}

// Show goes to a tab. Top, if set, opens on it, or is the tab itself with arguments.
type Show struct {
	Tab Name
	Top Screen
}

// Front names the view that ends up on screen.
func (s Show) Front() Name {
	if s.Top == nil {
		return s.Tab
	}
	name, _ := s.Top.Destination()
	return name
}

// Destination implements Screen.
func (o OpenLog) Destination() (Name, string) {
	if o.At == nil {
		return o.View, ""
	}
	return o.View, o.At.Topic
}

// Destination implements Screen.
func (o OpenCompose) Destination() (Name, string) {
	if o.Row == nil {
		return Compose, ""
	}
	return Compose, o.Row.Topic
}

// Destination implements Screen.
func (o OpenSettings) Destination() (Name, string) {
	if o.ForConsumers {
		return ConsumerSettings, ""
	}
	return Settings, ""
}

// Destination implements Screen.
func (o Open) Destination() (Name, string) { return o.View, "" }

// Destination implements Screen.
func (o OpenRecord) Destination() (Name, string) { return Record, o.Row.Topic }

// Destination implements Screen.
func (o OpenBatch) Destination() (Name, string) { return Batch, o.At.Topic }

// Destination implements Screen.
func (OpenDifference) Destination() (Name, string) { return Difference, "" }

// Destination implements Screen.
func (OpenSummary) Destination() (Name, string) { return Summary, "" }

// Destination implements Screen.
func (OpenSearch) Destination() (Name, string) { return Search, "" }

// Destination implements Screen.
func (OpenExport) Destination() (Name, string) { return Export, "" }

// Destination implements Screen.
func (OpenTrace) Destination() (Name, string) { return Trace, "" }

// Destination implements Screen.
func (OpenGroup) Destination() (Name, string) { return Group, "" }

// Destination implements Screen.
func (o OpenConsumers) Destination() (Name, string) { return Consumers, o.Topic }

// Destination implements Screen.
func (OpenReset) Destination() (Name, string) { return Reset, "" }

// Destination implements Screen.
func (OpenCode) Destination() (Name, string) { return Code, "" }

func (OpenCode) effect()       {}
func (Open) effect()           {}
func (OpenLog) effect()        {}
func (OpenRecord) effect()     {}
func (OpenDifference) effect() {}
func (OpenBatch) effect()      {}
func (OpenSummary) effect()    {}
func (OpenSearch) effect()     {}
func (OpenExport) effect()     {}
func (OpenCompose) effect()    {}
func (OpenTrace) effect()      {}
func (OpenGroup) effect()      {}
func (OpenConsumers) effect()  {}
func (OpenReset) effect()      {}
func (OpenSettings) effect()   {}
func (Show) effect()           {}
