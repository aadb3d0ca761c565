package lessons

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kmsg"

	"batchscope/kafka/admin/groups"
	"batchscope/kafka/admin/nodes"
	"batchscope/kafka/config/settings"
	"batchscope/kafka/kafkatest"
	"batchscope/kafka/members"
	"batchscope/kafka/producer"
)

func check(t *testing.T, b *kafkatest.Broker, lesson *Lesson, patience time.Duration) error {
	cluster := b.Cluster("schema.registry.url=" + kafkatest.Registry(t).URL())
	control := nodes.Control(nodes.NewScript(kafkatest.Script(), cluster, nil))
	if b.Brokers != nil {
		control = b.Brokers
	}
	return Check(t.Context(), cluster, nil, control, lesson, patience, func(status Status) {
		step := lesson.Steps[status.Step]
		explained := status.Fill(step.Explain.In(English))
		t.Log(explained)
		if slices.Contains(slices.Collect(maps.Values(status.figures)), none) {
			t.Errorf("a figure is missing from: %s", explained)
		}
	})
}

// alone is a lesson of one of another's steps.
func alone(lesson *Lesson, index int) *Lesson {
	return &Lesson{Name: lesson.Name, Steps: []Step{lesson.Steps[index]}}
}

// checkUnmet wants a step to miss its point, or to wait in vain once it is under way. A time-out in its set-up shows nothing, so that is tried again.
func checkUnmet(t *testing.T, b *kafkatest.Broker, lesson *Lesson, patience time.Duration, leftOut Action) {
	for ; patience < kafkatest.Patience; patience *= 2 {
		err := check(t, b, lesson, patience)
		if errors.Is(err, errMissed) {
			return
		}
		unmet, timedOut := errors.AsType[unmetError](err)
		if !timedOut {
			t.Fatalf("without %q the check should time out, and gave %v", leftOut, err)
		}
		if unmet.last.Phase > Predicting {
			return
		}
	}
	t.Fatal("the step was never set up")
}

// Some steps stop nodes, so it runs with the outage tests.
func TestOutageEveryStepComesTrueAndNotWithoutItsAction(t *testing.T) {
	for _, lesson := range Course() {
		for i, step := range lesson.Steps {
			t.Run(fmt.Sprint(lesson.Name, " ", i+1), func(t *testing.T) {
				b := kafkatest.New(t)
				// Apache Kafka's nodes are shared by all tests.
				if b.Fake != nil || !step.TouchesNodes() {
					t.Parallel()
				}
				began := time.Now()
				kafkatest.Must(t, check(t, b, alone(lesson, i), kafkatest.Patience))
				if b.Fake == nil {
					return
				}
				idle := alone(lesson, i)
				first := slices.IndexFunc(step.Do, func(a Action) bool { return !a.Automatic })
				idle.Steps[0].Do = slices.Delete(slices.Clone(step.Do), first, first+1)
				checkUnmet(t, b, idle, min(time.Since(began), 4*time.Second)+200*time.Millisecond, step.Do[first])
			})
		}
	}
}

func TestALessonRemovesWhatItMadeAndNothingElse(t *testing.T) {
	t.Parallel()
	b := kafkatest.Embedded(t)
	topic := b.Topic(1)
	b.Commit("lesson-rebalance-theirs", topic, map[int32]int64{0: 0})
	lesson, err := Find("rebalance")
	kafkatest.Must(t, errors.Join(err, check(t, b, lesson, kafkatest.Patience)))
	kafkatest.Equal(t, "groups", groups.Names(t.Context(), b.Cluster()), []string{"lesson-rebalance-theirs"})
	metadata, err := b.Cluster().AllMetadata(t.Context())
	kafkatest.Must(t, err)
	kafkatest.Equal(t, "topics", len(metadata.Topics), 1)
}

func TestALessonThatEndsOnASilentClusterNamesWhatItMayHaveLeft(t *testing.T) {
	t.Parallel()
	b := kafkatest.Embedded(t)
	ctx, giveUp := context.WithCancel(t.Context())
	defer giveUp()
	b.Fake.ControlKey(kmsg.CreateTopics.Int16(), func(kmsg.Request) (kmsg.Response, error, bool) {
		giveUp()
		b.Fake.SleepControl(func() { <-t.Context().Done() })
		return nil, errors.New("the test is over"), true
	})
	cluster := b.Cluster()
	own := producer.New(cluster, settings.Settings{}, nil)
	run, err := NewRun(Clients{Cluster: cluster, Producer: own, SendQueue: producer.NewSendQueue(own), Group: members.New(cluster, settings.Settings{}, nil)}, Course()[0])
	kafkatest.Must(t, err)
	run.GoTo(0)
	<-ctx.Done()
	kafkatest.Says(t, run.Close(ctx), "could not remove its topic or group lesson-basics-")
}

func TestAMistakeInALessonIsNamedWithItsLine(t *testing.T) {
	sample, err := os.ReadFile("testdata/lesson-1.toml")
	kafkatest.Must(t, err)
	lesson, err := Parse("own.toml", string(sample))
	kafkatest.Must(t, errors.Join(err, check(t, kafkatest.New(t), lesson, kafkatest.Patience)))
	for _, c := range [][3]string{
		{"version = 1", "version = 2", ":1: unsupported version"}, {"partitions = 2", `partitions = "two"`, ":6: this value cannot be of type string"},
		{"partitions = 2", "partitons = 2", ":6: unknown key"}, {`"linger.ms=0"`, `"bootstrap.servers=h:1"`, ":7: a lesson can set only producer and consumer"},
		{`"linger.ms=0"`, `"transactional.id=billing"`, ":7: expected transactional.id=own"}, {`"send key`, `"sned key`, ":12: \"sned key=ann value=hi\": unknown action"},
		{`"send key`, `"fault corrupt", "send key`, `:12: "fault corrupt": a lesson cannot use the fault corrupt`},
		{`"send key`, `"fault lose-ack,topic=orders", "send key`, `:12: "fault lose-ack,topic=orders": expected topic=first`},
		{`"send key`, `"fault lose-ack,api=fetch", "send key`, `:12: "fault lose-ack,api=fetch": invalid fault`},
		{"key=ann", "kye=ann", ":12: "}, {"stored >= 1", "stord >= 1", ":14: unknown figure \"stord\": did you mean stored?"},
		{"stored >= 1", "stored = 1", ":14: invalid condition \"stored = 1\""}, {"{ratio}", "{ration}", ":16: unknown figure"},
		{`wrong = "A`, `# "A`, ":9: a step needs at least two"}, {`ask = "`, `ask = "` + strings.Repeat("long ", 200), ":8: the step's texts exceed"},
	} {
		_, err := Parse("own.toml", strings.Replace(string(sample), c[0], c[1], 1))
		kafkatest.Says(t, err, "own.toml"+c[2])
	}
}

func TestTheGuideListsTheWholeVocabulary(t *testing.T) {
	guide, err := os.ReadFile("../../docs/lesson-files.md")
	kafkatest.Must(t, err)
	for _, word := range slices.Concat(figureNames(), Views, Parts, evidenceKinds, moments["flow"], moments["sequence"], strings.Fields(strings.Trim(fmt.Sprint(verbs), "[]"))) {
		if !regexp.MustCompile("`" + word + "[` ]").Match(guide) {
			t.Errorf("docs/lesson-files.md lacks `%s`", word)
		}
	}
}
