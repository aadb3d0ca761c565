//go:build unix

package cli_test

import (
	"encoding/json"
	"os/exec"
	"strings"
	"testing"

	"batchscope/kafka/kafkatest"
)

func TestTwoProcessesWithOneClientIDAreReportedApart(t *testing.T) {
	t.Parallel()
	b, program := kafkatest.New(t), kafkatest.Program(t)
	topic := b.Topic(1)
	const script = `"$0" produce "$2" -b "$1" --value a -X enable.idempotence=false && "$0" produce "$2" -b "$1" --value b`
	command := exec.CommandContext(t.Context(), program, "proxy", "-b", b.Bootstrap(), "--port", "0", "--json", "--fault", "lose-ack",
		"--", "sh", "-c", script, program, "{bootstrap}", topic)
	command.Env = append(command.Environ(), "XDG_CONFIG_HOME="+t.TempDir(), "XDG_STATE_HOME="+t.TempDir())
	out, err := command.Output()
	kafkatest.Must(t, err)

	type reported struct {
		Service, Instance string
		Writes            []string
		Duplicates        int
	}
	var clients []reported
	for line := range strings.Lines(string(out)) {
		var client reported
		kafkatest.Must(t, json.Unmarshal([]byte(line), &client))
		clients = append(clients, client)
	}
	if len(clients) != 2 || clients[0].Instance == clients[1].Instance {
		t.Fatalf("the report does not have two instances:\n%s", out)
	}
	kafkatest.Equal(t, "the first", clients[0], reported{"batchscope", clients[0].Instance, []string{topic}, 1})
	kafkatest.Equal(t, "the second", clients[1], reported{"batchscope", clients[1].Instance, []string{topic}, 0})
}
