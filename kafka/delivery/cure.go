package delivery

import (
	"slices"
	"strings"

	"batchscope/kafka/traffic/findings"
	"batchscope/kafka/traffic/ledger"
)

// dialect is the set of names in which a cure is worded. It is a library, or a layer over one with names of its own.
type dialect string

const (
	plainWords      = dialect(findings.UnknownLibrary)
	java            = dialect(findings.Java)
	librdkafka      = dialect(findings.Librdkafka)
	kafkaJS         = dialect(findings.KafkaJS)
	sarama          = dialect(findings.Sarama)
	kafkaGo         = dialect(findings.KafkaGo)
	franzGo         = dialect(findings.FranzGo)
	kafkaPython     = dialect(findings.KafkaPython)
	aiokafka        = dialect(findings.Aiokafka)
	streams         = dialect("Kafka Streams")
	confluentPython = dialect("confluent-kafka-python")
)

func (d dialect) library() findings.Library {
	switch d {
	case streams:
		return findings.Java
	case confluentPython:
		return findings.Librdkafka
	}
	return findings.Library(d)
}

func dialectOf(c *ledger.Client) dialect {
	library := findings.LibraryOf(c)
	switch name, _ := findings.Software(c); {
	case library == findings.Java && strings.Contains(c.ID, "-StreamThread-"):
		return streams
	case name == string(confluentPython):
		return confluentPython
	}
	return dialect(library)
}

// wording is one cure, as sentences in each dialect. The sentences in plainWords name no setting or call, and serve
// every dialect that has no entry. Spring Kafka cannot be told from the Java client that it uses, so a cure for Java
// has one more sentence where Spring differs.
//
// TestACureNamesOnlyWhatItsServiceUses holds these names to the cured services in demo/apache/clients.
type wording map[dialect][]string

func (w wording) in(d dialect) []string {
	if sentences, found := w[d]; found {
		return sentences
	}
	// Kafka Streams makes the Java client's calls itself, so the advice on them is of no use to it.
	if sentences, found := w[dialect(d.library())]; found && d != streams {
		return sentences
	}
	return w[plainWords]
}

// withSpring adds Spring's sentence to a cure for Java.
func withSpring(d dialect, sentences []string, inSpring string) []string {
	if d != java {
		return sentences
	}
	return slices.Concat(sentences, []string{inSpring})
}

// cure says how to remove a flaw, in the names of the client that the service uses.
func cure(f flaw, snapshot ledger.Snapshot) string {
	atFault := findings.Consumes
	if f == ignoresSendErrors || f == weakAcks || f == noIdempotence {
		atFault = findings.Produces
	}
	return strings.Join(cureIn(sharedDialect(snapshot.Clients, atFault), f), " ")
}

// sharedDialect returns the dialect of the selected clients, or plainWords if they have different ones.
func sharedDialect(clients []*ledger.Client, selected func(*ledger.Client) bool) dialect {
	shared := plainWords
	for _, client := range clients {
		used := dialectOf(client)
		if !selected(client) || used == plainWords {
			continue
		}
		if shared != plainWords && shared != used {
			return plainWords
		}
		shared = used
	}
	return shared
}

func cureIn(d dialect, f flaw) []string {
	switch f {
	case commitsBeforeOutput:
		return commitAfterOutput(d)
	case commitsBeforeWork:
		return slices.Concat(commitAfterWork.in(d), []string{waitForWorkers})
	case noFlush:
		return flushOnShutdown.in(d)
	case ignoresSendErrors:
		return checkSends.in(d)
	case weakAcks:
		return slices.Concat(findings.AcksAdvice(d.library()), []string{whyAllAcks})
	case noIdempotence:
		return idempotenceIn(d)
	case noTransaction:
		return slices.Concat(useTransactions.in(d), []string{orTolerateRepeats})
	case repeatsWork:
		return idempotentWork
	case unfenced:
		return fenceOldInstances.in(d)
	case noCommitOnRevoke:
		return commitOnRevoke(d)
	case readsAborted:
		return readCommitted(d)
	case startsAtEnd:
		return startAtBeginning(d)
	case stopsAtBadRecord:
		return skipBadRecord
	case dropsBatchOfBadRecord:
		return keepRestOfBatch
	case doesNotRecover:
		return recoverFromErrors.in(d)
	}
	return nil
}
