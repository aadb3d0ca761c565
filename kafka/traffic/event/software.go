package event

import "strings"

// Family is a client library, with those that are built on it.
type Family string

// The families. A client that names no software, as KafkaJS does not, has none.
const (
	Java        Family = "Java"
	Librdkafka  Family = "librdkafka"
	KafkaPython Family = "kafka-python"
	Sarama      Family = "Sarama"
	FranzGo     Family = "franz-go"
)

// FamilyOf reads the software that a client has named in ApiVersions. It gives "" for any other.
func FamilyOf(software string) Family {
	name, _, _ := strings.Cut(software, " ")
	if strings.Contains(software, "rdkafka") || strings.HasPrefix(name, "confluent-kafka") {
		return Librdkafka
	}
	return map[string]Family{"apache-kafka-java": Java, "kafka-python": KafkaPython, "sarama": Sarama, "kgo": FranzGo}[name]
}

// KeepsTimestamps reports whether a retry's records are known to have the timestamps of the first try. Sarama and KafkaJS set them anew.
func (f Family) KeepsTimestamps() bool { return f != "" && f != Sarama }
