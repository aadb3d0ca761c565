//go:build unix

package cli_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"batchscope/demo/cluster"
	"batchscope/demo/company"
	"batchscope/kafka/kafkatest"
)

// An example for the demo cluster runs in full. Any other names the reader's own files or hosts, so only its command and flags are checked.
func TestTheExamplesInTheDocsRun(t *testing.T) {
	t.Parallel()
	started, err := company.Start(cluster.Options{})
	kafkatest.Must(t, err)
	defer started.Close()
	kafkatest.Must(t, started.AwaitTraffic(t.Context()))
	here := strings.NewReplacer("http://localhost:19095", started.Registry(), "localhost:19092", started.Addresses[0], "--follow", "--follow | head -3")
	environment := []string{"HOME=" + t.TempDir(), "PATH=" + filepath.Dir(kafkatest.Program(t)) + ":" + os.Getenv("PATH")}
	pages, err := filepath.Glob("../../docs/*.md")
	kafkatest.Must(t, err)
	ran := 0
	for _, page := range append(pages, "../../README.md") {
		content, err := os.ReadFile(page)
		kafkatest.Must(t, err)
		for _, example := range regexp.MustCompile(`(?m)^    (?:batchscope|go run \.)( [^#\n]*)`).FindAllStringSubmatch(string(content), -1) {
			line := "batchscope" + here.Replace(example[1])
			if !strings.Contains(example[1], "localhost:19092") {
				line, _, _ = strings.Cut(line, " -- ")
				line += " --help"
			} else {
				ran++
			}
			command := exec.CommandContext(t.Context(), "bash", "-o", "pipefail", "-c", line)
			command.Env, command.Dir = environment, t.TempDir()
			if out, err := command.CombinedOutput(); err != nil || len(out) == 0 {
				t.Errorf("%s: %s: %v\n%s", page, line, err, out)
			}
		}
	}
	kafkatest.Equal(t, "some examples ran in full", ran > 0, true)
}
