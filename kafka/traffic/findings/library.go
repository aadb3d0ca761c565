package findings

import (
	"regexp"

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

// defaultIDs has the libraries that send no software name, at least in their older releases. Java's default ids, such
// as producer-1, are left out because people choose the same ids for clients in any library.
var defaultIDs = []struct {
	library Library
	id      *regexp.Regexp
	// apiVersions is the version of the library's ApiVersions request, or 0 if it sends none.
	apiVersions int16
}{
	{KafkaJS, regexp.MustCompile(`^kafkajs$`), 2},
	{Aiokafka, regexp.MustCompile(`^aiokafka-(producer-\d+|\d+\.\d+.*)$`), 0},
	{KafkaPython, regexp.MustCompile(`^kafka-python-(producer-\d+|\d+\.\d+.*)$`), 0},
	{KafkaGo, regexp.MustCompile(` \(github\.com/segmentio/kafka-go\)$`), 0},
	{Sarama, regexp.MustCompile(`^sarama$`), 0},
	{Librdkafka, regexp.MustCompile(`^rdkafka$`), 0},
}

// LibraryOf tells a client's library by its software name, or else by a default client id that its requests agree
// with. The version of a request is not enough: KafkaJS and Java 2.3 open a connection in the same way.
func LibraryOf(c *ledger.Client) Library {
	if c.Reports {
		// batchscope's own producer takes the names of Java's settings.
		return Java
	}
	if c.Software != "" {
		return Library(event.FamilyOf(c.Software))
	}
	for _, known := range defaultIDs {
		if c.Usage.Versions == known.apiVersions && known.id.MatchString(c.ID) {
			return known.library
		}
	}
	return UnknownLibrary
}
