//go:build apache

package settings_test

import (
	"cmp"
	"strings"
	"testing"

	"batchscope/kafka/config/settings"
	"batchscope/kafka/kafkatest"
)

func TestJavaJudgesTheCombinationsAlikeAndHasTheSameDefaults(t *testing.T) {
	var names []string
	for _, setting := range settings.ProducerCatalog {
		// Java names a class for the one, and raises the other outside its config.
		if setting.Name != settings.Partitioner && setting.Name != settings.DeliveryTimeout {
			names = append(names, setting.Name)
		}
	}
	var input strings.Builder
	for _, c := range combinations {
		input.WriteString(c.pairs + "\n")
	}
	broker := kafkatest.New(t)
	output := broker.Run(input.String(), append([]string{"java", "testdata/Judge.java", broker.Bootstrap()}, names...)...)
	answers := strings.Split(strings.TrimSpace(output), "\n")
	if len(answers) != len(combinations) {
		t.Fatalf("Java printed:\n%s", output)
	}
	for i, c := range combinations {
		ours := "refused"
		if chosen, err := (settings.Settings{}).With(strings.Fields(c.pairs)...); err == nil {
			values := make([]string, len(names))
			for i, name := range names {
				values[i] = cmp.Or(strings.Replace(chosen.Value(name), "all", "-1", 1), "null")
			}
			ours = strings.Join(values, " ")
		}
		if ours != answers[i] {
			t.Errorf("%s:\nours   %s\nJava's %s", c.pairs, ours, answers[i])
		}
	}
}
