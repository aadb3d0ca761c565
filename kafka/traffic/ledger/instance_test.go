package ledger_test

import (
	"fmt"
	"testing"

	"batchscope/kafka/kafkatest"
	"batchscope/kafka/traffic/event"
	"batchscope/kafka/traffic/eventtest"
	"batchscope/kafka/traffic/ledger"
)

func local(program string, pid int32) event.Client {
	return event.Client{ID: "rdkafka", Host: "127.0.0.1", Process: event.Process{Program: program, PID: pid}}
}

func instancesOf(run *eventtest.Run) (described []string) {
	for _, c := range ledger.Fold(run.Events...).Snapshot(run.Now).Clients {
		words := c.Instance.Service + ", " + c.Instance.Name
		if c.Instance.Ended != 0 {
			words += ", ended"
		}
		if c.Instance.Abrupt {
			words += " abruptly"
		}
		if c.Instance.Restarted {
			words += ", restarted"
		}
		described = append(described, words)
	}
	return described
}

func TestProcessesWithOneClientIDAreServicesAndInstances(t *testing.T) {
	t.Parallel()
	run := eventtest.NewRun(1)
	run.Connect(local("billing.py", 1)).Join("billing", "a")
	crashing := run.Connect(local("billing.py", 2))
	crashing.Join("billing", "b")
	leaving := run.Connect(local("audit.py", 3))
	leaving.Join("audit", "c")
	leaving.Leave("audit", "c")
	leaving.Close()
	crashing.Close()
	run.Connect(local("billing.py", 4))
	run.Connect(local("kcat", 5)).Join("first", "d")
	run.Connect(local("kcat", 6)).Join("second", "e")
	kafkatest.Equal(t, "the instances", instancesOf(run), []string{
		"audit.py, pid 3, ended", "billing.py, pid 1", "billing.py, pid 2, ended abruptly, restarted", "billing.py, pid 4",
		"kcat (first), pid 5", "kcat (second), pid 6",
	})
}

func TestAClientElsewhereIsANewInstanceOnlyIfItShowsThat(t *testing.T) {
	t.Parallel()
	run, remote := eventtest.NewRun(1), event.Client{ID: "rdkafka", Host: "10.0.0.7"}
	first := run.Connect(remote)
	first.Join("billing", "a")
	first.Close()
	back := run.Connect(remote)
	back.Commit("billing", "a", 0, 5)
	kafkatest.Equal(t, "after it has reconnected", instancesOf(run), []string{"billing, 10.0.0.7"})
	back.Close()
	run.Connect(remote).Join("billing", "b")
	kafkatest.Equal(t, "after it has joined anew", instancesOf(run), []string{
		"billing, 10.0.0.7, ended abruptly, restarted", "billing, 10.0.0.7 run 2",
	})
	run.Connect(remote).Join("billing", "c")
	latest := ledger.Fold(run.Events...).Snapshot(run.Now).Client(remote)
	kafkatest.Equal(t, "clients that share the name", latest.Instance.Sharing, 2)
}

func TestManyEndedInstancesAreAddedUpAndNotForgotten(t *testing.T) {
	t.Parallel()
	const runs = 400
	run := eventtest.NewRun(1)
	for i := range int64(runs) {
		connection := run.Connect(local("job.py", int32(1+i)))
		b := run.Batch(0, "a")
		run.LoseAck(run.Send(b), 2*i)
		run.Ack(run.Send(b), 2*i+1)
		connection.Close()
	}
	snapshot := ledger.Fold(run.Events...).Snapshot(run.Now)
	var instances, sent, duplicates int64
	for _, c := range snapshot.Clients {
		instances += int64(c.Instance.Count)
		sent += c.Usage.Sent.Records
		duplicates += c.Verdict.Duplicated.Least
	}
	kafkatest.Equal(t, "instances, records and duplicates", []int64{instances, sent, duplicates}, []int64{runs, runs, runs})
	kafkatest.Equal(t, "clients listed and forgotten", []int{len(snapshot.Clients), snapshot.ForgottenClients}, []int{10, 0})
}

func commitsOf(run *eventtest.Run) (commits []string) {
	for _, read := range ledger.Fold(run.Events...).Snapshot(run.Now).Reads {
		commits = append(commits, fmt.Sprint(read.Group, " ", read.Next))
	}
	return commits
}

func TestACommitIsCreditedToTheGroupThatItNames(t *testing.T) {
	t.Parallel()
	run := eventtest.NewRun(1)
	billing, audit := run.Connect(local("app", 1)), run.Connect(local("app", 1))
	billing.Join("billing", "a")
	audit.Join("audit", "b")
	billing.Commit("billing", "a", 0, 5)
	audit.Commit("audit", "b", 0, 2)
	kafkatest.Equal(t, "the commits", commitsOf(run), []string{"billing 5", "audit 2"})
}

func TestACommitInATransactionCountsWhenThatIsCommitted(t *testing.T) {
	t.Parallel()
	run := eventtest.NewRun(1)
	connection := run.Connect(local("app", 1))
	transaction := &event.Transaction{ID: "txn"}
	offer := func(offset int64) {
		connection.Exchange(event.Request{
			API: event.APITxnCommit, Transaction: transaction, Member: &event.Member{Group: "billing"},
			Offsets: []event.Offset{{TopicPartition: run.At(0), Offset: offset}},
		}, event.Reply{})
	}
	offer(3)
	connection.Exchange(event.Request{API: event.APIEndTxn, Transaction: transaction}, event.Reply{})
	offer(4)
	kafkatest.Equal(t, "after an abort, and before the commit", len(commitsOf(run)), 0)
	connection.Exchange(event.Request{API: event.APIEndTxn, Transaction: transaction, Commit: true}, event.Reply{})
	kafkatest.Equal(t, "after the commit", commitsOf(run), []string{"billing 4"})
}

func TestAConnectionThatClosedBeforeItsProcessWasFoundIsNoClient(t *testing.T) {
	t.Parallel()
	run := eventtest.NewRun(1)
	unknown := event.Client{ID: "app", Host: "127.0.0.1"}
	identified := unknown
	identified.Process = event.Process{Program: "shop", PID: 7}
	clients := func() int { return len(ledger.Fold(run.Events...).Snapshot(run.Now).Clients) }

	stray := run.Connect(unknown)
	stray.Exchange(event.Request{API: "ApiVersions"}, event.Reply{Lost: "the client closed the connection first"})
	stray.Close()
	run.Connect(identified)
	if clients() != 1 {
		t.Errorf("there are %d clients", clients())
	}

	sender := run.Connect(unknown)
	run.Ack(run.Send(run.Batch(0, "key")), 0)
	sender.Close()
	if clients() != 2 {
		t.Errorf("a connection that carried a record is not among the %d clients", clients())
	}
}
