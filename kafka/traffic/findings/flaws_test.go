//go:build apache

package findings_test

import (
	"maps"
	"slices"
	"strings"

	"batchscope/kafka/traffic/findings"
)

const (
	java        = "Java"
	librdkafka  = "librdkafka"
	kafkaPython = "kafka-python"
	aiokafka    = "aiokafka"
	kafkaJS     = "KafkaJS"
	sarama      = "Sarama"
	kafkaGo     = "kafka-go"
	franzGo     = "franz-go"
)

var commands = map[string][]string{
	java:        {"advice/Jobs.java"},
	librdkafka:  {"advice/jobs.py", "confluent-kafka"},
	kafkaPython: {"advice/jobs.py", "kafka-python"},
	aiokafka:    {"advice/jobs.py", "aiokafka"},
	kafkaJS:     {"advice/jobs.js"},
	sarama:      {"go/advice", "sarama"},
	kafkaGo:     {"go/advice", "kafka-go"},
}

// flaw is a job that has a finding. A finding whose advice is that of another, such as weak-acks, has no flaw here.
type flaw struct {
	finding          findings.ID
	library, variant string
	job              job
	fault            string
	// partitions is that of its topics, and 0 for one.
	partitions    int32
	readByKafkaJS bool
	// ignored is a setting whose advice is not followed, to show that the rest is enough.
	ignored string
}

func (f flaw) name() string {
	return strings.TrimSuffix(string(f.finding)+"/"+f.library+"/"+f.variant, "/")
}

// in returns the flaw in some libraries, each with its settings as name=value words.
func (f flaw) in(libraries map[string]string) (flaws []flaw) {
	for _, library := range slices.Sorted(maps.Keys(libraries)) {
		own := f
		own.library, own.job = library, f.job.clone()
		chosen := own.job.producer
		if f.job.role == consume {
			chosen = own.job.consumer
		}
		if f.job.role == consume || f.job.role == relay {
			own.job.consumer.add(manualCommits[library])
		}
		chosen.add(libraries[library])
		flaws = append(flaws, own)
	}
	return flaws
}

func (s settings) add(words string) {
	for word := range strings.FieldsSeq(words) {
		name, value, _ := strings.Cut(word, "=")
		s[name] = value
	}
}

var manualCommits = map[string]string{
	java:        "enable.auto.commit=false max.poll.records=20",
	librdkafka:  "enable.auto.commit=false",
	kafkaPython: "enable_auto_commit=False max_poll_records=20",
	aiokafka:    "enable_auto_commit=False max_poll_records=20",
}

func rebalanceFlaws() []flaw {
	const ms = "*time.Millisecond"
	member := job{role: consume, records: jobBatch, commit: commitBatch}
	late := flaw{
		finding: findings.RebalanceLoop, variant: "late heartbeats", job: member,
		fault: "delay=1500ms,api=heartbeat,every=2",
	}
	// These clients give up on a late reply and send another heartbeat, so the request itself must be lost.
	lost := late
	lost.fault = "drop-request,delay=1500ms,api=heartbeat,every=2"
	newProtocol := flaw{
		finding: findings.RebalanceLoop, variant: "KIP-848", job: member, fault: "delay=2500ms,api=heartbeat,every=3",
	}
	newProtocol.job.cluster = settings{"consumer.session.timeout.ms": "2000", "consumer.heartbeat.interval.ms": "500"}
	lostInNewProtocol := newProtocol
	lostInNewProtocol.fault = "drop-request,delay=1500ms,api=heartbeat,every=2"
	lostInNewProtocol.job.cluster = settings{
		"consumer.session.timeout.ms": "2000", "consumer.heartbeat.interval.ms": "1500",
	}
	slow := func(variant, ignored string) flaw {
		work := job{role: consume, records: 30, pause: 75, commit: commitBatch}
		return flaw{finding: findings.RebalanceLoop, variant: variant, job: work, ignored: ignored}
	}
	const (
		javaPolls   = "max.poll.interval.ms=1500 max.poll.records=30 session.timeout.ms=6000 heartbeat.interval.ms=200"
		pythonPolls = "max_poll_interval_ms=1500 max_poll_records=30 session_timeout_ms=1000 heartbeat_interval_ms=200"
		javaBeats   = "max.poll.interval.ms=9000 session.timeout.ms=1000 heartbeat.interval.ms=200"
		pythonBeats = "max_poll_interval_ms=9000 session_timeout_ms=1000 heartbeat_interval_ms=200"
		kafkaJSBeat = "sessionTimeout=1000 heartbeatInterval=200"
	)
	// KafkaJS sends heartbeats as long as one broker has no records for it.
	busyKafkaJS := slow("heartbeats during the work", "sessionTimeout")
	busyKafkaJS.partitions, busyKafkaJS.job.records = 3, 60
	return slices.Concat(
		newProtocol.in(map[string]string{
			java:    "group.protocol=consumer max.poll.interval.ms=9000",
			franzGo: "kgo.ServerSideBalancer=",
		}),
		lostInNewProtocol.in(map[string]string{
			librdkafka: "group.protocol=consumer max.poll.interval.ms=9000 reconnect.backoff.max.ms=100",
		}),
		lost.in(map[string]string{
			java: javaBeats, librdkafka: javaBeats + " reconnect.backoff.max.ms=100", kafkaPython: pythonBeats,
		}),
		late.in(map[string]string{
			aiokafka: pythonBeats,
			kafkaJS:  kafkaJSBeat,
			sarama:   "Consumer.Group.Session.Timeout=1000" + ms + " Consumer.Group.Heartbeat.Interval=200" + ms,
			kafkaGo:  "SessionTimeout=1000" + ms + " HeartbeatInterval=200" + ms,
			franzGo:  "kgo.SessionTimeout=1000" + ms + " kgo.HeartbeatInterval=200" + ms,
		}),
		slow("fewer records", "max.poll.interval.ms").in(map[string]string{java: javaPolls}),
		slow("fewer records", "max_poll_interval_ms").in(map[string]string{
			kafkaPython: pythonPolls, aiokafka: pythonPolls,
		}),
		slow("more time", "max.poll.records").in(map[string]string{
			java: javaPolls,
			// It checks the time since the last poll once a second.
			librdkafka: "max.poll.interval.ms=1000 session.timeout.ms=1000 heartbeat.interval.ms=200",
		}),
		slow("more time", "max_poll_records").in(map[string]string{kafkaPython: pythonPolls, aiokafka: pythonPolls}),
		busyKafkaJS.in(map[string]string{kafkaJS: kafkaJSBeat}),
	)
}

func commitFlaws() []flaw {
	each := flaw{finding: findings.CommitPerRecord}
	each.job = job{role: consume, records: 2 * jobBatch, commit: commitRecord}
	return each.in(map[string]string{
		java: "", librdkafka: "", kafkaPython: "", aiokafka: "", kafkaGo: "", franzGo: "",
		kafkaJS: "autoCommit=false autoCommitThreshold=1 autoCommitInterval=1",
		sarama:  "Consumer.Offsets.AutoCommit.Enable=false",
	})
}

// paceFlaws show only if most acknowledgements are quick, so their producers wait for no follower.
func paceFlaws() []flaw {
	waits := flaw{
		finding: findings.SyncSend, fault: "delay=300ms,times=8",
		job: job{role: relay, records: 2 * jobBatch, keyed: true, wait: waitForRecord, commit: commitBatch},
	}
	tiny := flaw{finding: findings.TinyBatches, job: producing(5)}
	tiny.job.wait, tiny.job.pause = waitAtEnd, 10
	tinyCalls := tiny
	tinyCalls.job.wait, tinyCalls.job.pause = waitForRecord, 0
	lingers := flaw{finding: findings.WaitsToSend, job: producing(1)}
	lingers.job.wait = waitForRecord
	const notIdempotent = "kgo.DisableIdempotentWrite= kgo.ProducerLinger=0*time.Millisecond "
	return slices.Concat(
		lingers.in(map[string]string{
			java: "acks=1 linger.ms=250", sarama: "Producer.Flush.Frequency=250*time.Millisecond",
		}),
		waits.in(map[string]string{
			java: "acks=1", librdkafka: "acks=1", kafkaPython: "acks=1", aiokafka: "acks=1", kafkaJS: "acks=1",
			sarama:  "",
			kafkaGo: "RequiredAcks=kafka.RequireOne",
			franzGo: notIdempotent + "kgo.RequiredAcks=kgo.LeaderAck()",
		}),
		tiny.in(map[string]string{
			java: "acks=0 linger.ms=0", librdkafka: "acks=0 linger.ms=0", kafkaPython: "acks=0", aiokafka: "acks=0",
			sarama:  "Producer.RequiredAcks=sarama.NoResponse",
			franzGo: notIdempotent + "kgo.RequiredAcks=kgo.NoAck()",
		}),
		tinyCalls.in(map[string]string{kafkaJS: "acks=0", kafkaGo: "RequiredAcks=kafka.RequireNone"}),
	)
}

func producing(batches int) job {
	return job{role: produce, records: batches * jobBatch, keyed: true, wait: waitForBatch}
}

func deliveryFlaws() []flaw {
	twice := flaw{finding: findings.Duplicates, job: producing(5), partitions: 3}
	twice.fault = "lose-ack,after=1,every=3,times=2"
	careless := twice
	careless.job.keyed, careless.job.wait = false, waitAtEnd
	nameless := twice
	nameless.variant = "with no software name"
	lost := flaw{finding: findings.Lost, job: producing(2), fault: "drop-request"}
	mixed := flaw{finding: findings.MixedPartitioners, job: producing(3), partitions: 3}
	const properties = "enable.idempotence=false acks=1 max.in.flight.requests.per.connection=10"
	return slices.Concat(
		twice.in(map[string]string{
			java: properties, librdkafka: properties,
			kafkaPython: "enable_idempotence=False acks=1 max_in_flight_requests_per_connection=10",
			aiokafka:    "acks=1",
			sarama:      "",
			franzGo: "kgo.DisableIdempotentWrite= kgo.RequiredAcks=kgo.LeaderAck() " +
				"kgo.MaxProduceRequestsInflightPerBroker=10",
		}),
		careless.in(map[string]string{kafkaJS: "acks=1"}),
		nameless.in(map[string]string{sarama: "ApiVersionsRequest=false"}),
		lost.in(map[string]string{
			java: "acks=0", librdkafka: "acks=0", kafkaPython: "acks=0", aiokafka: "acks=0", kafkaJS: "acks=0",
			sarama:  "Producer.RequiredAcks=sarama.NoResponse",
			kafkaGo: "RequiredAcks=kafka.RequireNone",
			franzGo: "kgo.DisableIdempotentWrite= kgo.RequiredAcks=kgo.NoAck()",
		}),
		mixed.in(map[string]string{
			java: "partitioner.class=org.apache.kafka.clients.producer.RoundRobinPartitioner " +
				"partitioner.ignore.keys=true",
			librdkafka: "", sarama: "", kafkaGo: "",
			kafkaPython: "partitioner=custom",
			aiokafka:    "partitioner=custom",
			kafkaJS:     "createPartitioner=Partitioners.LegacyPartitioner",
			franzGo:     "kgo.RecordPartitioner=custom",
		}),
	)
}

func transactionFlaws() (flaws []flaw) {
	for library, commit := range map[string]string{
		java: "commitTransaction", librdkafka: "commit_transaction", kafkaPython: "commit_transaction",
		aiokafka: "commit_transaction", kafkaJS: "commit", sarama: "CommitTxn", franzGo: "Flush kgo.TryCommit",
	} {
		open := job{role: transact, records: jobBatch, keyed: true, wait: waitForBatch, onSuccess: commit}
		flaws = append(flaws, flaw{finding: findings.OpenTransaction, library: library, job: open})
	}
	return flaws
}

func wasteFlaws() []flaw {
	const ms = "*time.Millisecond"
	storm := flaw{finding: findings.MetadataStorm, job: producing(1)}
	storm.job.wait, storm.job.pause = waitForRecord, 200
	plain := flaw{finding: findings.NoCompression, job: producing(3)}
	plain.job.padding = 500
	withReader := plain
	withReader.variant, withReader.readByKafkaJS = "read by KafkaJS", true
	const noCodec = "kgo.ProducerBatchCompression=kgo.NoCompression()"
	full := flaw{finding: findings.BufferFull, job: producing(5), fault: "delay=300ms,times=6"}
	full.job.padding, full.job.wait = 1000, waitAtEnd
	// A broker averages a rate over ten seconds.
	sendsMuch := flaw{finding: findings.Throttled, variant: "producer", job: producing(1)}
	sendsMuch.job.padding, sendsMuch.job.cluster = 6000, settings{"producer_byte_rate": "10000"}
	fetchesMuch := flaw{finding: findings.Throttled, variant: "consumer", job: sendsMuch.job}
	fetchesMuch.job.role, fetchesMuch.job.commit = consume, commitBatch
	fetchesMuch.job.cluster = settings{"consumer_byte_rate": "10000"}
	return slices.Concat(
		storm.in(map[string]string{
			java:        "metadata.max.age.ms=100",
			librdkafka:  "topic.metadata.refresh.interval.ms=100 metadata.max.age.ms=1000",
			kafkaPython: "metadata_max_age_ms=100",
			aiokafka:    "metadata_max_age_ms=100",
			kafkaJS:     "metadataMaxAge=100",
			sarama:      "Metadata.RefreshFrequency=100" + ms,
			kafkaGo:     "MetadataTTL=200" + ms,
			franzGo:     "kgo.MetadataMaxAge=100" + ms,
		}),
		plain.in(map[string]string{
			java: "", librdkafka: "", kafkaPython: "", aiokafka: "", kafkaJS: "", sarama: "", kafkaGo: "",
			franzGo: noCodec,
		}),
		withReader.in(map[string]string{java: "", librdkafka: "", sarama: "", franzGo: noCodec}),
		full.in(map[string]string{java: "buffer.memory=32768"}),
		sendsMuch.in(map[string]string{franzGo: noCodec}),
		fetchesMuch.in(map[string]string{franzGo: ""}),
	)
}
