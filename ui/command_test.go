package ui_test

import (
	"encoding/base64"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/twmb/franz-go/pkg/kgo"

	"batchscope/kafka/kafkatest"
	"batchscope/views"
)

var clipboard = regexp.MustCompile("\x1b]52;c;([A-Za-z0-9+/=]+)[\a\x1b]")

// copied presses a key, and gives what it put on the clipboard.
func (s story) copied(t *testing.T, key string) string {
	t.Helper()
	before := len(clipboard.FindAllString(s.Output(), -1))
	var found [][]string
	s.Press(key).Until("a copy", func(string) bool {
		found = clipboard.FindAllStringSubmatch(s.Output(), -1)
		return len(found) > before
	})
	line, err := base64.StdEncoding.DecodeString(found[before][1])
	kafkatest.Must(t, err)
	return string(line)
}

func TestCopiedCommandsRepeatWhatIsOnScreen(t *testing.T) {
	t.Parallel()
	b := kafkatest.New(t)
	topic, program := b.Topic(1), kafkatest.Program(t)
	const hostile = "it's $(touch x) `y` \"!\"; \\"
	b.Write(topic, &kgo.Record{Value: []byte("other")}, &kgo.Record{
		Key: []byte{0, 0xff}, Value: []byte(hostile + "\n\x1b[2J"), Headers: []kgo.RecordHeader{{Key: "h", Value: []byte("-a\tb")}, {Key: "null"}},
	})
	run := func(line string) string {
		t.Helper()
		if strings.Contains(line, "hunter2") || strings.ContainsAny(line, "\n\t\x1b") {
			t.Fatalf("the command is %q", line)
		}
		command := exec.CommandContext(t.Context(), "bash", "-c", line)
		command.Env = []string{"HOME=" + t.TempDir(), "PATH=" + filepath.Dir(program) + ":" + os.Getenv("PATH")}
		out, err := command.Output()
		if err != nil {
			t.Fatalf("%s: %v", line, err)
		}
		return string(out)
	}
	s := opening{view: views.Tail, topic: topic, width: 120, height: 30, settings: []string{"sasl.password=hunter2", "compression.type=gzip"}}.on(t, b.Addresses)

	s.WaitFor("2 seen")
	record := run(s.copied(t, "Y"))
	kafkatest.Equal(t, "the record, alone", strings.Count(record, "\n") == 1 && strings.Contains(record, `"offset":1,`), true)
	s.WaitFor("without the secret sasl.password")

	s.Press("/").Type(hostile).Press("enter").WaitFor("1 hit", "done")
	kafkatest.Equal(t, "the text's hits", run(s.copied(t, "Y")), hostile+"\n\x1b[2J\n")
	s.Press("H").WaitFor("key hex 00 ff", "done")
	kafkatest.Equal(t, "the key's hits", run(s.copied(t, "Y")), hostile+"\n\x1b[2J\n")

	s.Press("e").WaitFor("Key 00ff")
	send := s.copied(t, "f5")
	run(send)
	log := b.Log(topic)
	kafkatest.Equal(t, "what the draft's command sent", fmt.Sprintf("%q %q %#v", log[2].Key, log[2].Value, log[2].Headers), fmt.Sprintf("%q %q %#v", log[1].Key, log[1].Value, log[1].Headers))
	kafkatest.Equal(t, "it has the producer's settings", strings.Contains(send, "-X compression.type=gzip"), true)
}
