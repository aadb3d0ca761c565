//go:build apache

package cli_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"

	"batchscope/kafka/kafkatest"
)

func TestATransactionThatACLsHideIsNotAborted(t *testing.T) {
	s := kafkatest.NewSecured(t)
	topic := s.Topic(1)
	allow := func(acl *kadm.ACLBuilder) {
		acl.Allow("User:limited").AllowHosts().ResourcePatternType(kmsg.ACLResourcePatternTypeLiteral)
		_, err := s.Admin.CreateACLs(t.Context(), acl)
		kafkatest.Must(t, err)
	}
	allow(kadm.NewACLs().Topics(topic).Clusters().Operations(kadm.OpAll))
	file := s.Folder.Write("limited.properties", userLines(s, "SCRAM-SHA-512", "limited", password)...)
	run := func(args ...string) result { return shell{t: t}.run(append(args, "-F", file)...) }
	states := func() []string { return run("transactions", "--json").rows("", "state") }

	producer := s.Client(kgo.TransactionalID("billing"), kgo.TransactionTimeout(5*time.Minute))
	// A producer may date its records in the past, which makes its transaction look idle.
	for _, age := range []time.Duration{0, time.Hour} {
		kafkatest.Must(t, producer.BeginTransaction())
		record := &kgo.Record{Topic: topic, Value: []byte(age.String()), Timestamp: time.Now().Add(-age)}
		kafkatest.Must(t, producer.ProduceSync(t.Context(), record).FirstErr())
		awaitEqual(t, states, []string{"Unknown"})
		run("transactions").exits(1, "Describe ACL")
		run("transactions", "abort", fmt.Sprint(record.ProducerID), "--yes").exits(1, "may still be running")
		kafkatest.Must(t, producer.EndTransaction(t.Context(), kgo.TryCommit))
		awaitEqual(t, states, nil)
	}
	kafkatest.Equal(t, "committed", kafkatest.ValuesOf(s.CommittedLog(topic)), []string{"0s", "1h0m0s"})

	allow(kadm.NewACLs().TransactionalIDs("*").Operations(kadm.OpDescribe))
	kafkatest.Must(t, producer.BeginTransaction())
	kafkatest.Must(t, producer.ProduceSync(t.Context(), &kgo.Record{Topic: topic}).FirstErr())
	awaitEqual(t, states, []string{"Ongoing"})
}
