package delivery

// Scenario names one kind of failure. The names are part of the command's contract.
type Scenario string

// The scenarios.
const (
	Baseline          Scenario = "baseline"
	Crash             Scenario = "crash"
	Shutdown          Scenario = "shutdown"
	RefusedWrite      Scenario = "refused-write"
	LeaderCrash       Scenario = "leader-crash"
	CrashBeforeCommit Scenario = "crash-before-commit"
	LostAck           Scenario = "lost-ack"
	Rebalance         Scenario = "rebalance"
	Zombie            Scenario = "zombie"
	Aborted           Scenario = "aborted"
	LateStart         Scenario = "late-start"
	BadRecord         Scenario = "bad-record"
)

// Scenarios lists them all in the order in which they run. BadRecord is last because its record stays in the topic
// of a cluster that the scenarios share.
var Scenarios = []Scenario{
	Baseline, Crash, Shutdown, RefusedWrite, LeaderCrash, CrashBeforeCommit, LostAck, Rebalance, Zombie,
	Aborted, LateStart, BadRecord,
}

// Defaults lists the scenarios that run after the baseline if none is named.
func Defaults(exactlyOnce bool) []Scenario {
	losses := []Scenario{Crash, Shutdown, RefusedWrite, LeaderCrash}
	if exactlyOnce {
		return append(losses, CrashBeforeCommit, LostAck, Rebalance, Zombie)
	}
	return losses
}
