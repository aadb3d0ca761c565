package cli_test

import (
	"strings"
	"testing"

	"batchscope/kafka/kafkatest"
)

func TestABlankArgumentOrFlagValueIsWrongUsage(t *testing.T) {
	t.Parallel()
	b := kafkatest.Embedded(t)
	topic := b.Topic(1)
	b.Write(topic, kafkatest.Values(0, "a")...)
	b.Commit("first", topic, map[int32]int64{0: 0})
	writes := b.RecordWrites()
	for _, line := range []string{
		"groups reset _ --topic T --to end --yes", "groups reset _ --topic T --to end --create --yes",
		"groups reset first --topic _ --to end --yes", "groups reset first --topic T --to _ --yes",
		"groups delete _ --yes --if-exists", "transactions abort _ --yes", "lag _ --max 5", "lag --topic _ --max 5",
		"topics create _", "topics describe _", "topics delete _ --yes --if-exists", "topics alter _ --partitions 2",
		"topics alter T --remove-config _ --yes", "topics alter T --partitions 2 --delete-before _ --yes",
		"topics delete T --yes -b _", "topics delete T --yes -F _", "topics delete T --yes --profile _",
		"produce _ --value v", "produce T --input _", "produce T --value v --subject _", "produce T --preset _",
		"consume T _", "consume T --filter _", "consume T -X _", "batches _", "lesson _", "report _", "replay _",
		"proxy --fail-on _ -- true", "proxy -- _", "demo --dir _", "metrics --listen _",
	} {
		for _, blank := range []string{"", " \t"} {
			args := strings.Fields(strings.Replace(line, " T", " "+topic, 1))
			for i := range args {
				args[i] = strings.Replace(args[i], "_", blank, 1)
			}
			on(t, b).run(args...).exits(2, "is empty").prints("")
		}
	}
	on(t, b).run("consume", topic, "--grep", "").exits(2, "--grep is empty")
	kafkatest.Equal(t, "writes", writes(), nil)
}

func TestPartsOfARecordMayBeEmptyAndASeparatorMayBeASpace(t *testing.T) {
	t.Parallel()
	b := kafkatest.Embedded(t)
	topic, sh := b.Topic(1), on(t, b)
	sh.run("produce", topic, "--key", "", "--value", "", "-H", "name=").exits(0)
	sh.pipe("k two words\n", "produce", topic, "-K", " ").exits(0)
	sh.run("consume", topic, "--key", "", "-f", "%K %S %h").exits(0).prints("0 0 name=")
	sh.run("consume", topic, "--grep", " ").exits(0).prints("two words\n")
	sh.run("partition", "", "--partitions", "3").exits(0)
}
