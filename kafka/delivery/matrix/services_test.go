//go:build apache

package matrix

import (
	"slices"

	"batchscope/kafka/delivery"
)

// service is a row of the matrix. What it expects follows from the service's code and its library's behaviour.
type service struct {
	name string
	// program has the path for demo/apache/clients/run, and variant the argument after the bootstrap address.
	program, variant string
	exactlyOnce      bool
	// database means that the service works outside Kafka, so that the test needs --done.
	database bool
	// shell means that the service is a child of sh.
	shell bool
	flags []string
	// only lists the scenarios to run after the baseline. If it is empty, they all run.
	only scenarios
	// Every scenario that is not listed in one of these must pass.
	fails, inapplicable scenarios
}

type scenarios = []delivery.Scenario

func (s service) scenarios() scenarios {
	if len(s.only) == 0 {
		return delivery.Scenarios
	}
	return slices.Concat(scenarios{baseline}, s.only)
}

func (s service) expected(scenario delivery.Scenario) delivery.Verdict {
	switch {
	case slices.Contains(s.fails, scenario):
		return delivery.Fail
	case slices.Contains(s.inapplicable, scenario):
		return delivery.NotApplicable
	}
	return delivery.Pass
}

// These short names keep the rows readable.
const (
	baseline          = delivery.Baseline
	crash             = delivery.Crash
	shutdown          = delivery.Shutdown
	refusedWrite      = delivery.RefusedWrite
	leaderCrash       = delivery.LeaderCrash
	crashBeforeCommit = delivery.CrashBeforeCommit
	lostAck           = delivery.LostAck
	rebalance         = delivery.Rebalance
	zombie            = delivery.Zombie
	aborted           = delivery.Aborted
	lateStart         = delivery.LateStart
	badRecord         = delivery.BadRecord
)

const variants = "delivery/variants.py"

var (
	// needOutput are the scenarios that act on a Produce request.
	needOutput = scenarios{refusedWrite, leaderCrash, lostAck}
	// repeats are the scenarios that are made to provoke repeats. In the others, it is a matter of timing whether a
	// service without transactions repeats an input.
	repeats = scenarios{crashBeforeCommit, lostAck, rebalance, zombie}
)

var matrix = slices.Concat(libraries, flawed, awkward)

// libraries has each library's defaults, and their cures.
var libraries = []service{
	{
		name: "python-defaults", program: "delivery/defaults.py",
		fails: scenarios{crash, refusedWrite, lateStart, badRecord},
	},
	{name: "python-cured", program: "delivery/cured.py"},
	{name: "python-transactional", program: "delivery/transactional.py", exactlyOnce: true},

	{
		name: "java-defaults", program: "delivery/Defaults.java",
		fails: scenarios{crash, refusedWrite, aborted, lateStart, badRecord},
	},
	{name: "java-cured", program: "delivery/Cured.java"},
	{name: "java-transactional", program: "delivery/Transactional.java", exactlyOnce: true},

	// Spring's default error handler skips a record that keeps failing.
	{
		name: "spring-defaults", program: "delivery/spring/Defaults.java",
		fails: scenarios{crash, refusedWrite, aborted, lateStart},
	},
	{name: "spring-cured", program: "delivery/spring/Cured.java"},
	{name: "spring-transactional", program: "delivery/spring/Transactional.java", exactlyOnce: true},

	// Streams flushes before it commits. After an error it stops, and the process stays alive.
	{
		name: "streams-defaults", program: "delivery/StreamsDefaults.java",
		fails: scenarios{refusedWrite, aborted, badRecord},
	},
	{
		name: "streams-defaults-once", program: "delivery/StreamsDefaults.java", exactlyOnce: true,
		only: scenarios{crashBeforeCommit}, fails: scenarios{crashBeforeCommit},
	},
	{name: "streams-cured", program: "delivery/StreamsCured.java", exactlyOnce: true},

	// KafkaJS commits after its handler has returned. It too stays alive when its consumer has stopped.
	{name: "kafkajs-defaults", program: "delivery/defaults.js", fails: scenarios{refusedWrite, lateStart, badRecord}},
	{name: "kafkajs-cured", program: "delivery/cured.js"},
	{name: "kafkajs-transactional", program: "delivery/transactional.js", exactlyOnce: true},

	{
		name: "sarama-defaults", program: "go/delivery/defaults",
		fails: scenarios{crash, refusedWrite, leaderCrash, aborted, lateStart, badRecord},
	},
	{name: "sarama-cured", program: "go/delivery/cured"},
	{name: "sarama-transactional", program: "go/delivery/transactional", exactlyOnce: true},
}

// flawed has services with one flaw each.
var flawed = []service{
	// It exits at a refused write, but has already committed the input.
	{name: "commits-first", program: variants, variant: "CommitsFirst", fails: scenarios{crash, refusedWrite}},
	{name: "pool", program: variants, variant: "Pool", fails: scenarios{crash, refusedWrite}},
	{
		name: "pool-inserts", program: variants, variant: "PoolInserts", database: true,
		fails: scenarios{crash}, inapplicable: needOutput,
	},
	{name: "no-flush", program: variants, variant: "NoFlush", fails: scenarios{shutdown}},
	{name: "ignores-errors", program: variants, variant: "IgnoresErrors", fails: scenarios{refusedWrite}},
	{name: "leader-acks", program: variants, variant: "LeaderAcks", fails: scenarios{leaderCrash}},
	{name: "drops-batch", program: variants, variant: "DropsBatch", fails: scenarios{badRecord}},
	{
		name: "no-transaction", program: "delivery/cured.py", exactlyOnce: true,
		only: repeats, fails: scenarios{crashBeforeCommit, zombie},
	},
	{
		name: "no-idempotence", program: "delivery/defaults.py", exactlyOnce: true,
		only: scenarios{lostAck}, fails: scenarios{lostAck},
	},
	{
		name: "no-commit-on-revoke", program: variants, variant: "NoCommitOnRevoke", exactlyOnce: true,
		only: scenarios{rebalance}, fails: scenarios{rebalance},
	},
	{
		name: "cooperative-no-commit", program: variants, variant: "CooperativeNoCommit", exactlyOnce: true,
		only: scenarios{rebalance}, fails: scenarios{rebalance},
	},
	{
		name: "commits-outside", program: variants, variant: "CommitsOutside", exactlyOnce: true,
		only: repeats, fails: scenarios{crashBeforeCommit, zombie},
	},
	{name: "unfenced", program: variants, variant: "Unfenced", exactlyOnce: true, fails: scenarios{zombie}},
	{
		name: "inserts-once", program: variants, variant: "Inserts", database: true, exactlyOnce: true,
		only: scenarios{crashBeforeCommit}, fails: scenarios{crashBeforeCommit},
	},
}

// awkward has correct services that a tester could mistake for flawed ones.
var awkward = []service{
	{name: "filters", program: variants, variant: "Filters"},
	{name: "fans-out", program: variants, variant: "FansOut"},
	{
		name: "avro", program: variants, variant: "Avro",
		flags: []string{"--schema", clients + "/delivery/order.avsc", "--value", `{"id":{{id}}}`},
	},
	{name: "inserts", program: variants, variant: "Inserts", database: true, inapplicable: needOutput},
	{
		name: "upserts", program: variants, variant: "Upserts", database: true, exactlyOnce: true,
		inapplicable: needOutput,
	},
	{
		name: "keeps-offsets", program: variants, variant: "KeepsOffsets", database: true, exactlyOnce: true,
		inapplicable: needOutput,
	},
	{name: "deduplicates", program: variants, variant: "Deduplicates"},
	{name: "dead-letters", program: variants, variant: "DeadLetters"},
	{name: "retry-topic", program: variants, variant: "RetryTopic"},
	{name: "assigns", program: variants, variant: "Assigns", inapplicable: scenarios{rebalance, zombie}},
	{name: "no-group", program: variants, variant: "NoGroup", inapplicable: scenarios{rebalance, zombie}},
	{name: "binds-port", program: variants, variant: "BindsPort"},
	{name: "new-protocol", program: variants, variant: "NewProtocol"},
	{name: "cooperative", program: variants, variant: "Cooperative"},
	{name: "static", program: variants, variant: "Static"},
	{name: "every-25", program: variants, variant: "Every25"},
	{name: "every-25-once", program: variants, variant: "Every25", exactlyOnce: true, only: scenarios{rebalance}},
	{name: "slow", program: variants, variant: "Slow"},
	{name: "shell", program: "delivery/cured.py", shell: true},
	{name: "random-id", program: variants, variant: "RandomId", exactlyOnce: true},
}
