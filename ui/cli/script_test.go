package cli_test

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/testscript"

	"batchscope/kafka/kafkatest"
)

// Each script has the lines that a user types. $T and $G are names that nothing has yet, and `exits N` runs a command that must exit with N.
func TestScripts(t *testing.T) {
	t.Parallel()
	b, program := kafkatest.New(t), kafkatest.Program(t)
	manual, err := os.ReadFile("../../docs/commands.md")
	kafkatest.Must(t, err)
	scenario := regexp.MustCompile("(?s)## In a CI job.*?```sh\n(.*?)```").FindSubmatch(manual)[1]
	testscript.Run(t, testscript.Params{
		Dir: "testdata/script", Deadline: time.Now().Add(5 * time.Minute),
		Setup: func(env *testscript.Env) error {
			env.Setenv("PATH", filepath.Dir(program)+string(os.PathListSeparator)+env.Getenv("PATH"))
			env.Setenv("HOME", env.WorkDir)
			env.Setenv("BATCHSCOPE_BROKERS", b.Bootstrap())
			env.Setenv("T", kafkatest.Name("t"))
			env.Setenv("G", kafkatest.Name("g"))
			return os.WriteFile(filepath.Join(env.WorkDir, "scenario.sh"), scenario, 0o600)
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"exits": func(script *testscript.TestScript, _ bool, args []string) {
				err := script.Exec(args[1], args[2:]...)
				if failed, ok := errors.AsType[*exec.ExitError](err); !ok || fmt.Sprint(failed.ExitCode()) != args[0] {
					script.Fatalf("want exit code %s, got %v", args[0], err)
				}
			},
		},
	})
}
