package settings

import (
	"fmt"
	"math"
	"strings"
	"time"
)

// The settings of our own consumers. Commit, OutputTopic and Acknowledge are batchscope's, since an application decides them in code.
const (
	GroupID        = "group.id"
	GroupProtocol  = "group.protocol"
	Strategy       = "partition.assignment.strategy"
	RemoteAssignor = "group.remote.assignor"
	Commit         = "commit"
	OutputTopic    = "output.topic"
	Acknowledge    = "acknowledge"
	AutoCommit     = "enable.auto.commit"
	CommitInterval = "auto.commit.interval.ms"
	OffsetReset    = "auto.offset.reset"
	SessionTimeout = "session.timeout.ms"
	Heartbeat      = "heartbeat.interval.ms"
	PollInterval   = "max.poll.interval.ms"
	PollRecords    = "max.poll.records"
)

// CommitMode is when a consumer commits.
type CommitMode string

// The commit modes.
const (
	CommitAuto          CommitMode = "auto"
	CommitBefore        CommitMode = "before"
	CommitAfter         CommitMode = "after"
	CommitInTransaction CommitMode = "transaction"
)

// Acknowledgement is what a share group's member answers for a record.
type Acknowledgement string

// The answers. AskUser is the setting under which a member holds each record until it is told one.
const (
	Accept  Acknowledgement = "accept"
	Release Acknowledgement = "release"
	Reject  Acknowledgement = "reject"
	AskUser Acknowledgement = "ask"
)

// ConsumerCatalog lists the consumers' settings.
var ConsumerCatalog = []Setting{
	choice(Commit, "auto", "When offsets are committed: on a timer, before processing, after it, or in a transaction with the output.",
		"auto", "before", "after", "transaction").
		differing("Kafka has only enable.auto.commit, and false there means after. The rest is an application's own code."),
	{
		Name: Strategy, Default: "range", Steps: strategies,
		Help:  "How a classic group shares out partitions. Only cooperative-sticky lets the others be read meanwhile.",
		check: checkStrategy,
	},
	choice(GroupProtocol, "classic", "classic: a member assigns. consumer: the broker does (KIP-848, from Kafka 4.0). share: members share partitions (KIP-932).",
		"classic", "consumer", "share").differing("In Java a share group's member is a KafkaShareConsumer, and no value of this setting."),
	choice(RemoteAssignor, "uniform", "The broker's assignor, under group.protocol=consumer.", "uniform", "range"),
	{
		Name: OffsetReset, Default: "latest", Steps: []string{"earliest", "latest", "none"},
		Help: "Where to start in a partition that has no commit. none makes that an error.",
		check: oneOf([]string{"earliest", "latest", "none"}, map[string]string{
			"smallest": "earliest", "beginning": "earliest", "largest": "latest", "end": "latest", "error": "none",
		}),
	},
	choice(Isolation, "read_committed", "Whether records of aborted and open transactions are read.", "read_committed", "read_uncommitted").
		differing("Java's default is read_uncommitted."),
	{
		Name: SessionTimeout, Default: "45000", Steps: []string{"6000", "10000", "20000", "45000"},
		Help:  "How long the coordinator waits for a heartbeat before it drops a member. Under KIP-848 the broker sets it.",
		check: between(100, math.MaxInt32),
	},
	{
		Name: Heartbeat, Default: "3000", Steps: []string{"100", "500", "1000", "3000"},
		Help:  "How often a member reports in, and so how soon it hears of a rebalance. Under KIP-848 the broker sets it.",
		check: between(10, math.MaxInt32),
	},
	{
		Name: PollInterval, Default: "300000", Steps: []string{"3000", "10000", "30000", "300000"},
		Help:    "The longest time between polls. A member that takes longer leaves the group, and cannot commit what it holds.",
		Differs: "franz-go has no such limit, so batchscope keeps the time and leaves for it.",
		check:   between(500, math.MaxInt32),
	},
	{
		Name: PollRecords, Default: "10", Steps: []string{"1", "10", "100", "500"},
		Help:    "The most records that one poll hands over. A rebalance waits until they are processed.",
		Differs: "Java's default is 500.",
		check:   between(1, 100_000),
	},
	{
		Name: CommitInterval, Default: "5000", Steps: []string{"100", "1000", "5000", "30000"},
		Help:    "How often commit=auto commits what earlier polls handed over.",
		Differs: "The member waits for the answer, and commits only partitions in which it has processed a record.",
		check:   between(0, math.MaxInt32),
	},
	choice(Acknowledge, "ask", "What a share group's member answers for each record. With ask it holds the record until a key says which.", "ask", "accept", "release", "reject").
		differing("An application decides that in its code."),
	{Name: OutputTopic, Help: "Where commit=transaction writes a copy of each record that it processes.", check: anyText},
}

var strategies = []string{"range", "roundrobin", "sticky", "cooperative-sticky"}

// checkStrategy takes the first of a list, which is the one that a group of like members uses.
func checkStrategy(value string) (string, error) {
	first, _, _ := strings.Cut(value, ",")
	first = strings.TrimSpace(first)
	return oneOf(strategies, map[string]string{
		"rangeassignor": "range", "roundrobinassignor": "roundrobin", "round-robin": "roundrobin",
		"stickyassignor": "sticky", "cooperativestickyassignor": "cooperative-sticky",
	})(strings.TrimPrefix(first, "org.apache.kafka.clients.consumer."))
}

// Consumer is the consumers' settings as they are in force.
type Consumer struct {
	// ServerSide means KIP-848, and Assignor is then the broker's.
	ServerSide         bool
	Assignor           string
	Commit             CommitMode
	OutputTopic        string
	OffsetReset        string
	Uncommitted        bool
	CommitInterval     time.Duration
	SessionTimeout     time.Duration
	Heartbeat          time.Duration
	PollInterval       time.Duration
	PollRecords        int
	TransactionTimeout time.Duration
	// Share means KIP-932, where Acknowledge is all that applies.
	Share       bool
	Acknowledge Acknowledgement
}

// Consumer resolves the consumers' settings.
func (s Settings) Consumer() Consumer {
	if s.Value(GroupProtocol) == "share" {
		// The locks on records take the place of a limit between polls.
		return Consumer{Share: true, Acknowledge: Acknowledgement(s.Value(Acknowledge)), OffsetReset: "latest", PollRecords: 1, PollInterval: math.MaxInt64}
	}
	c := Consumer{
		ServerSide: s.Value(GroupProtocol) == "consumer", Assignor: s.Value(Strategy),
		Commit: CommitMode(s.Value(Commit)), OutputTopic: s.Value(OutputTopic), OffsetReset: s.Value(OffsetReset), Uncommitted: s.Uncommitted(),
		CommitInterval: s.millis(CommitInterval), SessionTimeout: s.millis(SessionTimeout), Heartbeat: s.millis(Heartbeat),
		PollInterval: s.millis(PollInterval), PollRecords: s.number(PollRecords), TransactionTimeout: s.millis(TransactionTimeout),
	}
	if c.ServerSide {
		c.Assignor = s.Value(RemoteAssignor)
	}
	return c
}

func (s Settings) consumerConflict() error {
	switch {
	case s.Chosen(Heartbeat) && s.number(Heartbeat) >= s.number(SessionTimeout):
		return fmt.Errorf("%s must be less than %s", s.pair(Heartbeat), s.pair(SessionTimeout))
	case s.Value(Commit) == string(CommitInTransaction) && s.Value(OutputTopic) == "":
		return ErrNoOutputTopic
	}
	return nil
}

// ErrNoOutputTopic refuses commit=transaction until it has somewhere to write.
var ErrNoOutputTopic = fmt.Errorf("%s=%s needs %s, the topic that it writes to", Commit, CommitInTransaction, OutputTopic)
