package command

import (
	"os/exec"
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"

	"pgregory.net/rapid"

	"batchscope/kafka/kafkatest"
)

func TestAShellReadsEachWordAsItWas(t *testing.T) {
	t.Parallel()
	piece := rapid.OneOf(rapid.String(), rapid.SampledFrom([]string{"'", `\`, "$(id)", "`", "!", "~", "=", "*", "#", "{a,b}", " ", "\n", "\x1b", "\xff", "\u202e", "7"}))
	var words []string
	var quoted line
	for seed := range 2000 {
		word := strings.ReplaceAll(strings.Join(rapid.SliceOfN(piece, 0, 4).Example(seed), ""), "\x00", "")
		words = append(words, word)
		quoted.add(word)
	}
	script := "printf '%s\\0' " + strings.Join(quoted, " ")
	kafkatest.Equal(t, "it has control characters", strings.ContainsFunc(script, func(r rune) bool { return !unicode.IsPrint(r) || r == utf8.RuneError }), false)
	shell := exec.CommandContext(t.Context(), "bash")
	shell.Stdin = strings.NewReader(script)
	out, err := shell.Output()
	kafkatest.Must(t, err)
	kafkatest.Equal(t, "the words", strings.Split(strings.TrimSuffix(string(out), "\x00"), "\x00"), words)
}

func TestATopicThatLooksLikeAFlagComesLast(t *testing.T) {
	t.Parallel()
	kafkatest.Equal(t, "the command", line{"--json"}.with("consume", "a", "-b"), "batchscope consume --json -- a -b")
}
