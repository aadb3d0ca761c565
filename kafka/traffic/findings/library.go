package findings

import (
	"regexp"

	"batchscope/kafka/traffic/event"
	"batchscope/kafka/traffic/ledger"
)

// library is a client library whose settings the advice can name.
type library string

const (
	unknownLibrary library = ""
	java                   = library(event.Java)
	librdkafka             = library(event.Librdkafka)
	kafkaPython            = library(event.KafkaPython)
	sarama                 = library(event.Sarama)
	franzGo                = library(event.FranzGo)
	aiokafka       library = "aiokafka"
	kafkaJS        library = "KafkaJS"
	kafkaGo        library = "kafka-go"
)

// defaultIDs has the libraries that send no software name, at least in their older releases. Java's default ids, such
// as producer-1, are left out because people choose the same ids for clients in any library.
var defaultIDs = []struct {
	library library
	id      *regexp.Regexp
	// apiVersions is the version of the library's ApiVersions request, or 0 if it sends none.
	apiVersions int16
}{
	{kafkaJS, regexp.MustCompile(`^kafkajs$`), 2},
	{aiokafka, regexp.MustCompile(`^aiokafka-(producer-\d+|\d+\.\d+.*)$`), 0},
	{kafkaPython, regexp.MustCompile(`^kafka-python-(producer-\d+|\d+\.\d+.*)$`), 0},
	{kafkaGo, regexp.MustCompile(` \(github\.com/segmentio/kafka-go\)$`), 0},
	{sarama, regexp.MustCompile(`^sarama$`), 0},
	{librdkafka, regexp.MustCompile(`^rdkafka$`), 0},
}

// libraryOf tells a client's library by its software name, or else by a default client id that its requests agree
// with. The version of a request is not enough: KafkaJS and Java 2.3 open a connection in the same way.
func libraryOf(c *ledger.Client) library {
	if c.Reports {
		// batchscope's own producer takes the names of Java's settings.
		return java
	}
	if c.Software != "" {
		return library(event.FamilyOf(c.Software))
	}
	for _, known := range defaultIDs {
		if c.Usage.Versions == known.apiVersions && known.id.MatchString(c.ID) {
			return known.library
		}
	}
	return unknownLibrary
}
