//go:build apache && unix

package main

import (
	"testing"

	"batchscope/kafka/kafkatest"
)

func TestAKcatProducerOnTheEmbeddedClusterIsDrawnLikeOurs(t *testing.T) {
	t.Parallel()
	command := program(t, "--topic", "playground")
	terminal, _ := onTerminal(t, command)

	kafkatest.At(t, []string{embeddedAddress(terminal)}).Kcat("one\ntwo\n", "-P", "-t", "playground", "-p", "0", "-X", "client.id=kcat", "-X", "linger.ms=500")
	terminal.WaitFor("producer kcat", "not idempotent", "p0 [a b]").Press("8").WaitFor("Produce p0 [a b]", "ack p0 at 0").Press("q")
	kafkatest.Must(t, command.Wait())
}
