package text_test

import (
	"testing"

	"batchscope/kafka/text"
)

func TestMentionsAndIssueNumbersBecomeCode(t *testing.T) {
	for outside, want := range map[string]string{
		"ask @on-call about #123": "ask `@on-call` about `#123`",
		"orders.dlq header:id":    "orders.dlq header:id",
		"WWW.a.test ftp://b":      `WWW\.a.test ftp\://b`,
		"to:@a@b#1_":              "to:`@a@b#1`\\_",
		"`@a` @ #x":               "\\``@a`\\` \\@ \\#x",
	} {
		if got := text.InMarkdown(outside); got != want {
			t.Errorf("%s became %s, want %s", outside, got, want)
		}
	}
}
