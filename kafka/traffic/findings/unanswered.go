package findings

import (
	"fmt"

	"batchscope/kafka/text"
	"batchscope/kafka/traffic/ledger"
)

// unansweredNote is for a program that ended before any late output could show that it commits too early.
func unansweredNote(c *ledger.Client) string {
	const enough = 3
	late := c.Usage.Consumption.Late
	if late.Inputs > 0 || late.Unanswered < enough {
		return ""
	}
	return fmt.Sprintf("When the program ended, it had committed %s for which no output was seen, although earlier "+
		"records had one. Unless it left them out on purpose, it commits too early and has lost them. "+
		"To find out, run it with batchscope test.", text.Plural(late.Unanswered, "record"))
}
