package lessons

import (
	"errors"
	"os"
	"strings"
	"testing"

	"batchscope/kafka/kafkatest"
)

// sampleWith parses the sample lesson after replacing each old text by the one that follows it.
func sampleWith(t *testing.T, oldAndNew ...string) *Lesson {
	t.Helper()
	sample, err := os.ReadFile("testdata/lesson-1.toml")
	kafkatest.Must(t, err)
	lesson, err := Parse("own.toml", strings.NewReplacer(oldAndNew...).Replace(string(sample)))
	kafkatest.Must(t, err)
	return lesson
}

func TestAStepThatWouldPassWithoutItsActionsFailsTheCheck(t *testing.T) {
	t.Parallel()
	b := kafkatest.Embedded(t)
	for _, until := range []string{"stored >= 0", "lost == 0", "stored == stored", "codec != gzpi"} {
		if err := check(t, b, sampleWith(t, "stored >= 1", until), kafkatest.Patience); !errors.Is(err, errForegone) {
			t.Errorf("until %s gave %v", until, err)
		}
	}
	waiting := sampleWith(t, `value=hi",`, `value=hi", "wait logged >= 1",`, "stored >= 1", "duplicates == 0")
	kafkatest.Must(t, check(t, b, waiting, kafkatest.Patience))
}

func TestRecordsThatShareAValueAreNotCountedAsLost(t *testing.T) {
	t.Parallel()
	lesson := sampleWith(t, "send key", "burst count=3 key",
		`"stored >= 1"]`, "\"stored >= 3\"]\nproves = [\"lost == 0\"]")
	kafkatest.Must(t, check(t, kafkatest.New(t), lesson, kafkatest.Patience))
}

func TestAFaultSelectsTheStepsOwnTopic(t *testing.T) {
	t.Parallel()
	lesson := sampleWith(t, `"send key`, `"set enable.idempotence=false", "fault lose-ack,topic=first", "send key`,
		"stored >= 1", "duplicates == 1")
	kafkatest.Must(t, check(t, kafkatest.New(t), lesson, kafkatest.Patience))
}
