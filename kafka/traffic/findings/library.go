package findings

import (
	"regexp"
	"slices"

	"batchscope/kafka/traffic/event"
	"batchscope/kafka/traffic/ledger"
)

// Library is a client library whose settings the advice can name.
type Library string

// The libraries that can be told from their traffic. Librdkafka includes its bindings, such as confluent-kafka.
const (
	UnknownLibrary Library = ""
	Java                   = Library(event.Java)
	Librdkafka             = Library(event.Librdkafka)
	KafkaPython            = Library(event.KafkaPython)
	Sarama                 = Library(event.Sarama)
	FranzGo                = Library(event.FranzGo)
	Aiokafka       Library = "aiokafka"
	KafkaJS        Library = "KafkaJS"
	KafkaGo        Library = "kafka-go"
)

const kafkaJSApiVersions = 2

// defaultIDs has the libraries that send no software name, at least in their older releases. Java's default ids, such
// as producer-1, are left out because people choose the same ids for clients in any library.
var defaultIDs = []struct {
	library Library
	id      *regexp.Regexp
	// apiVersions is the version of the library's ApiVersions request, or 0 if it sends none.
	apiVersions int16
}{
	{KafkaJS, regexp.MustCompile(`^kafkajs$`), kafkaJSApiVersions},
	{Aiokafka, regexp.MustCompile(`^aiokafka-(producer-\d+|\d+\.\d+.*)$`), 0},
	{KafkaPython, regexp.MustCompile(`^kafka-python-(producer-\d+|\d+\.\d+.*)$`), 0},
	{KafkaGo, regexp.MustCompile(` \(github\.com/segmentio/kafka-go\)$`), 0},
	{Sarama, regexp.MustCompile(`^sarama$`), 0},
	{Librdkafka, regexp.MustCompile(`^rdkafka$`), 0},
}

// LibraryOf tells a client's library by its software name, or else by what only that library sends. Failing that, it
// goes by the other clients of its process that open their connections in the same way.
func LibraryOf(c *ledger.Client) Library {
	if c.Reports {
		// batchscope's own producer takes the names of Java's settings.
		return Java
	}
	if c.Software != "" {
		return Library(event.FamilyOf(c.Software))
	}
	own := c.Traits()
	if library := inferLibrary(own); library != UnknownLibrary {
		return library
	}
	return libraryOfSiblings(own, c.Siblings)
}

// inferLibrary is for a client that sends no software name. The version of one request is not enough: KafkaJS and
// Java 2.3 open a connection in the same way.
func inferLibrary(t ledger.Traits) Library {
	for _, known := range defaultIDs {
		if t.Versions == known.apiVersions && known.id.MatchString(t.ID) {
			return known.library
		}
	}
	switch {
	case t.Versions == kafkaJSApiVersions && slices.Contains(t.Assignors, "RoundRobinAssigner"):
		return KafkaJS
	case isKafkaGoTransport(t):
		return KafkaGo
	}
	return UnknownLibrary
}

// isKafkaGoTransport recognizes the connections of a kafka-go Writer, which has no client id unless it is given one.
// Other libraries that have version 8 of these requests also use a later version of ApiVersions, or name their topics.
func isKafkaGoTransport(t ledger.Traits) bool {
	const newest = 8
	opensSo := t.Negotiated && t.Versions == 0 && t.Metadata == newest && t.AllTopics
	return opensSo && (t.ID == "" || t.Produce == newest)
}

// libraryOfSiblings allows for a process that uses several libraries.
func libraryOfSiblings(own ledger.Traits, siblings []ledger.Traits) Library {
	found := UnknownLibrary
	for _, sibling := range siblings {
		library := inferLibrary(sibling)
		if library == UnknownLibrary || sibling.Versions != own.Versions || sibling.Handshake != own.Handshake {
			continue
		}
		if found != UnknownLibrary && found != library {
			return UnknownLibrary
		}
		found = library
	}
	return found
}
