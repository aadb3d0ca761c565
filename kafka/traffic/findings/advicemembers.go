package findings

import "slices"

// This file has the advice for the findings in members.go and sending.go.

func leftGroupAdvice(s subject) []string {
	const findTheCall = "Find the call in which the application is blocked, such as with a thread dump, " +
		"and give it a timeout."
	const restart = "Make the service's health check fail when the consumer stops polling, so that it is restarted."
	return slices.Concat([]string{findTheCall}, slowProcessing.of(s), []string{restart})
}

var ownGroup = wording{
	Java:           {"Give each service its own group.id."},
	Librdkafka:     {"Give each service its own group.id."},
	KafkaPython:    {"Give each service its own group_id."},
	Aiokafka:       {"Give each service its own group_id."},
	KafkaJS:        {"Give each service its own groupId."},
	Sarama:         {"Give each service its own group id in NewConsumerGroup()."},
	FranzGo:        {"Give each service its own kgo.ConsumerGroup."},
	KafkaGo:        {"Give each service its own GroupID in the ReaderConfig."},
	UnknownLibrary: {"Give each service its own group id."},
}

func subscriptionAdvice(s subject) []string {
	const noOffsets = "A new group has no committed offsets, so decide where it is to start reading."
	return slices.Concat(ownGroup.of(s), []string{noOffsets})
}

func scatteringAdvice(s subject) []string {
	sentences := []string{"If the records of a key must stay in order, use a partitioner that hashes the key."}
	if LibraryOf(s.Client) == KafkaGo {
		return slices.Concat(sentences, murmur2Partitioner.of(s),
			[]string{"By default, a Writer ignores keys and takes the partitions in turn."})
	}
	return slices.Concat(sentences, murmur2Partitioner.of(s), []string{leavePartitionToClient})
}

var shorterLinger = wording{
	Java:           {"Set linger.ms=5."},
	Librdkafka:     {"Set linger.ms=5."},
	KafkaPython:    {"Set linger_ms=5."},
	Aiokafka:       {"Set linger_ms=5."},
	Sarama:         {"Set Producer.Flush.Frequency = 5*time.Millisecond."},
	FranzGo:        {"Use the option kgo.ProducerLinger(5*time.Millisecond)."},
	KafkaGo:        {"Set BatchTimeout: 5*time.Millisecond in the Writer.", "Its default is one second."},
	UnknownLibrary: {"Let the producer wait only a few milliseconds for a batch to fill."},
}

func waitingAdvice(s subject) []string {
	const several = "If the application has several records at hand, send them all before it waits."
	return slices.Concat(shorterLinger.of(s), []string{several})
}

var flushBeforeExit = wording{
	Java:           {"A producer must call flush() or close() before the program exits."},
	Librdkafka:     {"A producer must call flush() before the program exits."},
	KafkaPython:    {"A producer must call flush() before the program exits."},
	Aiokafka:       {"A producer must await stop() before the program exits."},
	KafkaJS:        {"A producer must await each send() before the program exits."},
	Sarama:         {"A producer must call Close() before the program exits."},
	FranzGo:        {"A producer must call Flush() before the program exits."},
	KafkaGo:        {"A Writer must call Close() before the program exits."},
	UnknownLibrary: {"A producer must wait for its records to be delivered before the program exits."},
}
