//go:build unix

package delivery_test

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"
)

// With this variable set, the test binary is a service. The variable lists the ways in which it differs from a correct
// one that does each input at least once.
const traitsVariable = "BATCHSCOPE_TEST_TRAITS"

func TestMain(m *testing.M) {
	traits, isService := os.LookupEnv(traitsVariable)
	if !isService {
		os.Exit(m.Run())
	}
	s := service{traits: strings.Fields(traits), in: os.Getenv("IN"), table: os.Getenv("TABLE")}
	if err := s.run(); err != nil {
		fmt.Println("the service failed:", err)
		os.Exit(1)
	}
}

type service struct {
	traits []string
	// table, if set, is a file that gets a line for each input in place of a record.
	in, table string
	client    *kgo.Client
}

func (s *service) is(trait string) bool { return slices.Contains(s.traits, trait) }

func (s *service) options() []kgo.Opt {
	options := []kgo.Opt{
		kgo.SeedBrokers(os.Getenv("KAFKA_BOOTSTRAP_SERVERS")), kgo.ConsumerGroup(s.in + "-group"), kgo.ConsumeTopics(s.in),
		kgo.DefaultProduceTopic(cmp.Or(os.Getenv("OUT"), s.in+"-out")), kgo.HeartbeatInterval(300 * time.Millisecond),
		kgo.FetchMaxWait(100 * time.Millisecond), kgo.MetadataMinAge(100 * time.Millisecond),
		kgo.Balancers(kgo.RangeBalancer()),
	}
	if s.is("commits-by-timer") {
		options = append(options, kgo.GreedyAutoCommit(), kgo.AutoCommitInterval(500*time.Millisecond))
	} else {
		options = append(options, kgo.DisableAutoCommit())
	}
	if !s.is("reads-uncommitted") {
		options = append(options, kgo.FetchIsolationLevel(kgo.ReadCommitted()))
	}
	if s.is("starts-at-end") {
		options = append(options, kgo.ConsumeStartOffset(kgo.NewOffset().AtEnd()))
	}
	if s.is("acks-1") {
		options = append(options, kgo.DisableIdempotentWrite(), kgo.RequiredAcks(kgo.LeaderAck()))
	}
	return options
}

func (s *service) run() error {
	stopping, stop := signal.NotifyContext(context.Background(), syscall.SIGTERM)
	defer stop()
	if s.is("transactional") {
		return s.runTransactions(stopping)
	}
	var err error
	if s.client, err = kgo.NewClient(s.options()...); err != nil {
		return err
	}
	for stopping.Err() == nil {
		limit := 0
		if s.is("exits-after-a-batch") {
			limit = 12
		}
		records := s.client.PollRecords(stopping, limit).Records()
		if err := s.handle(records); err != nil {
			return err
		}
		if !s.is("commits-by-timer") {
			// A commit fails in a rebalance, and the records then come again.
			_ = s.client.CommitRecords(context.Background(), records...)
		}
		if limit > 0 {
			break
		}
	}
	if s.is("commits-by-timer") {
		return s.client.CommitUncommittedOffsets(context.Background())
	}
	return nil
}

func (s *service) runTransactions(stopping context.Context) error {
	session, err := kgo.NewGroupTransactSession(append(s.options(), kgo.TransactionalID(s.in+"-transactions"))...)
	if err != nil {
		return err
	}
	s.client = session.Client()
	for stopping.Err() == nil {
		records := session.PollFetches(stopping).Records()
		if err := errors.Join(session.Begin(), s.handle(records)); err != nil {
			return err
		}
		if _, err := session.End(context.Background(), kgo.TryCommit); err != nil {
			return err
		}
	}
	return nil
}

func (s *service) handle(records []*kgo.Record) error {
	var outputs []*kgo.Record
	for _, record := range records {
		var order struct{ ID int64 }
		switch err := json.Unmarshal(record.Value, &order); {
		case err != nil && s.is("exits-on-bad-record"):
			return err
		case err != nil, s.is("filters") && order.ID%3 == 0:
		case s.is("remembers") && s.has(order.ID):
		case s.is("remembers"):
			outputs = append(outputs, &kgo.Record{Value: record.Value})
			fallthrough
		case s.table != "":
			if err := s.insert(order.ID); err != nil {
				return err
			}
		default:
			outputs = append(outputs, &kgo.Record{Value: record.Value})
		}
	}
	if s.is("commits-by-timer") {
		for _, output := range outputs {
			s.client.Produce(context.Background(), output, nil)
		}
		return nil
	}
	for _, result := range s.client.ProduceSync(context.Background(), outputs...) {
		err := result.Err
		if errors.Is(err, kerr.InvalidRecord) && s.is("dead-letters") {
			letter := &kgo.Record{Topic: s.in + ".dlq", Value: result.Record.Value}
			err = s.client.ProduceSync(context.Background(), letter).FirstErr()
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (s *service) insert(id int64) error {
	// This is the service's work, and not a wait of the test.
	time.Sleep(time.Millisecond)
	file, err := os.OpenFile(s.table, os.O_APPEND|os.O_CREATE|os.O_WRONLY, 0o600)
	if err != nil {
		return err
	}
	_, err = fmt.Fprintln(file, id)
	return errors.Join(err, file.Close())
}

func (s *service) has(id int64) bool {
	// There is no file before the first insert.
	rows, _ := os.ReadFile(s.table)
	return strings.Contains(string(rows), fmt.Sprintln(id))
}
