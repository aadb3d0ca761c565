package cli_test

import (
	"testing"

	"batchscope/kafka/kafkatest"
)

func TestConsumeReadsTheTopicsThatMatchAPattern(t *testing.T) {
	t.Parallel()
	b := kafkatest.New(t)
	s, first, second := on(t, b), b.Topic(1), b.Topic(2)
	b.Write(first, kafkatest.Values(0, "a")...)
	b.Write(second, kafkatest.Values(1, "b")...)
	pattern := func(expression string, flags ...string) result {
		return s.run(append([]string{"consume", "--topic-pattern", expression, "-f", `%t %s\n`}, flags...)...)
	}

	pattern(first+"|"+second, "--last", "9").exits(0, "in 3 partitions").prints(first + " a\n" + second + " b\n")
	pattern(first+"|"+second, "--grep", "b").exits(0).prints(second + " b\n")
	pattern(first+"|"+second, "--partition", "1").exits(0).prints(second + " b\n")
	pattern(first+".*", first).exits(0).prints(first + " a\n")
	pattern(first, "--partition", "1").exits(1, "has a partition 1")
	pattern(first[:len(first)-1]).exits(1, "no topic on", "must match the whole name")
	pattern("*.dlq").exits(2, "--topic-pattern", "such as orders.*")
	pattern("").exits(2, "--topic-pattern is empty")
	pattern(first+"[.]none", "--max", "1", "--timeout", "1s").exits(1, "within 1s")
}

func TestFollowingAPatternReadsANewTopicFromItsBeginning(t *testing.T) {
	t.Parallel()
	b := kafkatest.New(t)
	s, first := on(t, b), b.Topic(1)
	b.Write(first, kafkatest.Values(0, "skipped", "last")...)
	following := s.start("consume", "--topic-pattern", first+".*", "--follow", "--from", "1")
	following.awaitOutput("last")

	b.Remake(first+".dlq", 1)
	b.Write(first+".dlq", kafkatest.Values(0, "one", "two")...)
	following.awaitOutput("two")
	b.DeleteTopic(first + ".dlq")
	b.Remake(first+".retry", 1)
	defer b.DeleteTopic(first + ".retry")
	b.Write(first+".retry", kafkatest.Values(0, "three")...)
	following.awaitOutput("three")
	following.interrupt().
		exits(0, "reading the new topic "+first+".dlq", "the topic "+first+".dlq was deleted", "in 3 partitions").
		prints("last\none\ntwo\nthree\n")
}
