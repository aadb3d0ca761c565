//go:build unix && !apache

package ui_test

import (
	"testing"

	"batchscope/kafka/kafkatest"
)

// The story starts the bare binary, and presses only digits, arrows, enter and esc.
func TestANewcomerFindsWhyAGroupIsBehind(t *testing.T) {
	t.Parallel()
	screen, _ := program(kafkatest.Program(t)).run(t)
	screen.WaitFor("6 Groups").Press("6").WaitFor("5 groups", "loyalty", "›dispatch").Press("down").WaitFor("›loyalty")
	const rates = `About [\d.]+ records arrive each second, but the group reads only about [\d.]+\.`
	screen.WaitForMatch(rates)
	screen.WaitFor("falling behind · lag", "One member, loyalty-1, has all 6 partitions. More members could share them.")
	screen.WaitForMatch(`Partition \d has \d+% of the unread records`)

	screen.Press("enter").WaitFor("Groups › Group", "loyalty-1 127.0.0.1").WaitForMatch(rates)
	screen.Escape("5 groups").Press("up", "up", "up").WaitFor("›audit", "The group has no members, and no recent commit has been seen.")
}
