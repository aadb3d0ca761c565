//go:build unix

package ui_test

import (
	"regexp"
	"strings"
	"testing"

	"batchscope/demo/lessons"
	"batchscope/kafka/kafkatest"
	"batchscope/state/storage"
	"batchscope/views"
)

var (
	instructed = regexp.MustCompile(`(?m)^ ▶ (\d+/\d+) (.*(?:\n [^ !·✓✗.f].*)?\]) *\n( [!·✓✗] .*\n(.*\n)*)? (.*do it for me|.*сделай за меня)`)
	keyOrText  = regexp.MustCompile(`\[(\S+)\]|«([^»]*)»`)
	verdict    = regexp.MustCompile(` enter (go on|дальше)`)
)

// obey presses the keys that the panel names, and no others, until the step is explained.
func (s story) obey(t *testing.T) {
	t.Helper()
	for done := ""; ; {
		var due []string
		s.Until("an instruction or the explanation", func(screen string) bool {
			due = instructed.FindStringSubmatch(screen)
			if due != nil && due[1] != done {
				return true
			}
			due = nil
			return verdict.MatchString(screen)
		})
		if due == nil {
			return
		}
		done = due[1]
		if strings.Contains(due[2], "[y]") {
			s.WaitFor("log ends")
		}
		for _, found := range keyOrText.FindAllStringSubmatch(strings.Join(strings.Fields(due[2]), " "), -1) {
			if found[1] == "y" {
				s.WaitFor("cannot be taken away")
			}
			s.Type(found[2])
			if found[1] != "" {
				s.Press(found[1])
			}
		}
	}
}

func TestEveryLessonIsPlayedByTheKeysThatItNames(t *testing.T) {
	t.Parallel()
	if kafkatest.New(t).Fake == nil {
		t.Skip("the lessons' own test plays them on Apache Kafka")
	}
	for number, lesson := range lessons.Course() {
		t.Run(lesson.Name, func(t *testing.T) {
			t.Parallel()
			b, language := kafkatest.Embedded(t), []lessons.Language{lessons.English, lessons.Russian}[number%2]
			s := opening{view: views.Lessons, sandbox: true, settings: []string{"schema.registry.url=" + kafkatest.Registry(t).URL()}, workshop: lessons.Workshop{Language: language, Nodes: b.ReplicationSimulator, First: lesson}}.on(t, b.Addresses)
			for _, step := range lesson.Steps {
				s.WaitFor(step.Say.In(language), step.Ask.In(language), step.Choices[len(step.Choices)-1].Text.In(language))
				if step.TouchesNodes() {
					s.WaitForMatch(`batchscope .* simulated`)
				}
				s.Press("down", "enter")
				s.obey(t)
				if wrong := step.Choices[1].Wrong.In(language); wrong != "" {
					s.WaitFor("✗ ", wrong)
				}
				explanation := step.Explain.In(language)
				s.WaitFor(explanation[strings.LastIndex(explanation, "}")+1:]).WaitForNo("needs a larger terminal").Press("enter")
			}
			s.WaitForMatch(`✓ +` + lesson.Name)
		})
	}
}

func TestOnARealClusterALessonAsksFirstAndIsTakenUpWhereItWasLeft(t *testing.T) {
	t.Parallel()
	b, store := kafkatest.New(t), storage.StoreIn(t.TempDir())
	s := opening{store: store, settings: []string{"linger.ms=77"}}.on(t, b.Addresses)
	s.Press("7").WaitFor("five parts").Press("enter").WaitFor("Run this lesson on", "lesson-record-…").Press("y").WaitFor("Who chooses the partition")
	s.Press("enter").WaitFor("▶ 1/1").Press("f7").WaitFor("✗ Not so. The request already names", "choosing partition 1")
	s.Press(",").WaitFor("Who chooses the partition").Press(";").WaitFor("How many bytes").Press("0").WaitFor("Begin the lesson again?").Press("y").WaitFor("Who chooses").Press(";").WaitFor("How many bytes")
	kafkatest.Must(t, s.quit())

	s = opening{store: store, view: views.Lessons, sandbox: true, settings: []string{"linger.ms=77"}}.on(t, b.Addresses)
	s.WaitFor("1/3").Press("enter").WaitFor("How many bytes").Press("7", "X").WaitForNo("How many bytes").Press("s").WaitFor("linger 77 ms")
}

func TestALessonLeadsBackAStudentWhoHasStrayed(t *testing.T) {
	t.Parallel()
	const strayed, batching = "To go back to where that is done", 4
	s := opening{view: views.Lessons, sandbox: true, workshop: lessons.Workshop{First: lessons.Course()[batching]}}.on(t, kafkatest.Embedded(t).Addresses)
	s.WaitFor("What changes?", "predict").Press("enter").WaitFor("«500»")
	s.Press("down").WaitFor(strayed).Press("enter").WaitFor("«500»").Press("enter").Type("500").Press("enter").WaitFor("[ctrl+x]")
	s.Press("4").WaitFor(strayed).Press("enter").WaitFor("[ctrl+x]")
	// One record is not the many that were asked for.
	s.Press("ctrl+s").WaitFor("✓ partition 0 · offset 40", "[ctrl+x]")
	s.Press("ctrl+x").Type("40 40/s").Press("enter").WaitFor("As you predicted")
}
