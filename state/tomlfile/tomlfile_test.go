package tomlfile_test

import (
	"fmt"
	"strings"
	"testing"

	"batchscope/kafka/kafkatest"
	"batchscope/state/tomlfile"
)

func TestAMistakeInALargeFileIsNamedWithItsLine(t *testing.T) {
	type lesson struct {
		Steps []struct{ Say string } `toml:"step"`
	}
	var keys strings.Builder
	for i := range 20_000 {
		fmt.Fprintf(&keys, "k%d = 1\n", i)
	}
	steps := strings.Repeat("[[step]]\nsay = 'a'\n", 50_000)
	for text, says := range map[string]string{
		steps + "sey = 'a'": "a.toml:100001: unknown key step.sey", strings.ReplaceAll(steps, "say", "sey"): "a.toml:2: unknown key step.sey", steps + "say =": "a.toml:100001:",
		keys.String(): "limit of 10000 different keys", "a = " + strings.Repeat("{a = ", 100) + "1" + strings.Repeat("}", 100): "limit of 32 parts",
	} {
		file, err := tomlfile.Parse("a.toml", text)
		if err == nil {
			_, err = tomlfile.Decode[lesson](file)
		}
		kafkatest.Says(t, err, says)
	}
}
