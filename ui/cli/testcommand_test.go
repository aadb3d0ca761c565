package cli_test

import (
	"encoding/xml"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"batchscope/kafka/kafkatest"
	"batchscope/kafka/traffic/recording"
)

func TestTestRefusesBadInputBeforeItRunsAnything(t *testing.T) {
	t.Parallel()
	folder := kafkatest.NewFolder(t)
	earlier := folder.Write("crash.jsonl", "an earlier recording")
	order := folder.Write("order.avsc", `{"type":"record","name":"Order","fields":[{"name":"total","type":"int"}]}`)
	folder.Write("part.proto", `syntax = "proto3"; message Part {}`)
	whole := folder.Write("whole.proto",
		`syntax = "proto3"; import "part.proto"; message Whole { string id = 1; Part p = 2; }`)
	paths := strings.NewReplacer("FOLDER", filepath.Dir(earlier), "ORDER", order, "WHOLE", whole, "SELF", os.Args[0])
	for line, cause := range map[string]string{
		"--in t":                                       "requires the command that runs your service",
		"--in t SELF":                                  "put -- before the command",
		"-- SELF":                                      "requires --in TOPIC",
		"--in a/b -- SELF":                             "--in: ",
		"--in t -- no-such-program":                    `cannot run "no-such-program"`,
		"--in t -- FOLDER":                             "cannot run",
		"--in t --records 5 -- SELF":                   "--records: must be from 6 to 100000",
		"--in t --parallel 0 -- SELF":                  "--parallel",
		"--in t --expect once -- SELF":                 "expected one of at-least-once, exactly-once",
		"--in t --scenario crash,melt -- SELF":         `invalid value "melt"`,
		"--in t --scenario crash, -- SELF":             "--scenario is empty",
		"--in t --done= -- SELF":                       "--done is empty",
		"--in t --key k --value v -H a=b -- SELF":      "put {{id}} in --key, --value or a header",
		"--in t --value {{id=uuid}} -- SELF":           "no other value can be named id",
		"--in t --value {{nope}} -- SELF":              "{{nope}}: unknown placeholder; use {{id}} or",
		"--in t --subject s -- SELF":                   "no Schema Registry is configured",
		"--in t --schema ORDER -- SELF":                "Use --value to give JSON that fits the schema",
		"--in t --schema WHOLE --registry -- SELF":     "complete in one text file",
		"--in t --schema ORDER --subject s -- SELF":    "cannot be used together",
		"--in t --start-timeout 0s -- SELF":            "--start-timeout",
		"--in t --junit FOLDER/none/junit.xml -- SELF": "--junit: ",
		"--in t --record FOLDER/crash.jsonl/x -- SELF": "--record: ",
		"--in t --record FOLDER -- SELF":               "crash.jsonl already exists",
	} {
		args := []string{"test"}
		for arg := range strings.FieldsSeq(line) {
			args = append(args, paths.Replace(arg))
		}
		t.Run(line, func(t *testing.T) { shell{t: t}.run(args...).exits(2, cause).prints("") })
	}
	kept, err := os.ReadFile(earlier)
	kafkatest.Must(t, err)
	kafkatest.Equal(t, "the earlier recording", strings.TrimSpace(string(kept)), "an earlier recording")
}

func TestTestClearsOnlyItsOwnEarlierFilesEvenIfItCannotStart(t *testing.T) {
	t.Parallel()
	folder := kafkatest.NewFolder(t)
	report := folder.Write("junit.xml", "<testsuites/>")
	dir := filepath.Dir(report)
	for name, topic := range map[string]string{"baseline": "t", "crash": "t", "rebalance": ""} {
		_, err := recording.Save(filepath.Join(dir, name+".jsonl"), recording.Header{Proxy: true, Topic: topic}, nil)
		kafkatest.Must(t, err)
		folder.Write(name+".log", "earlier")
	}
	folder.Write("lost-ack.log", "somebody else's")
	test := func(scenario, cause string, left ...string) {
		t.Helper()
		folder.Write("junit.xml", "<testsuites/>")
		shell{t: t}.run("test", "--in", "t", "--scenario", scenario, "--record", dir, "--junit", report,
			"--", "no-such-program").exits(2, cause)
		paths, err := filepath.Glob(filepath.Join(dir, "*.[jl]*"))
		kafkatest.Must(t, err)
		for i, path := range paths {
			paths[i] = filepath.Base(path)
		}
		kafkatest.Equal(t, "the files", paths, append(left, "lost-ack.log", "rebalance.jsonl", "rebalance.log"))
		content, err := os.ReadFile(report)
		kafkatest.Must(t, err)
		kafkatest.Equal(t, "the report", string(content), "")
	}
	earlier := []string{"baseline.jsonl", "baseline.log", "crash.jsonl", "crash.log"}
	test("lost-ack", "lost-ack.log already exists", earlier...)
	test("rebalance", "rebalance.log already exists", earlier...)
	test("baseline", "cannot run")
}

func TestTestWritesToANamedClusterOnlyWhenAllowed(t *testing.T) {
	t.Parallel()
	b := kafkatest.New(t)
	sh, topic := on(t, b), b.Topic(1)
	test := func(flags ...string) result {
		return sh.run(append(append([]string{"test", "--in", topic}, flags...), "--", os.Args[0], "{registry}")...)
	}
	test().exits(2, b.Bootstrap(), "write 60 records to the topic "+topic, "--yes", "use --profile embedded").prints("")
	test("--scenario", "all").
		exits(2, "720 in all", "lost or repeated", "60 aborted records", "can stop other consumers")
	test("-b", b.Bootstrap()).exits(2, "replace -b with --profile embedded")
	test("--yes", "--read-only").exits(1, "read-only").prints("")
	test("--yes", "--parallel", "2").exits(2, "cannot run at once").prints("")
	test("--yes").exits(2, "only for the embedded cluster").prints("")
	sh.run("test", "--in", topic+"x", "--yes", "--", os.Args[0]).exits(1, "does not exist", "topics create "+topic+"x")
	kafkatest.Equal(t, "stored", len(b.Log(topic)), 0)
	if strings.Contains(sh.run("topics").exits(0).out, topic+"x") {
		t.Error("the missing topic was created")
	}
}

// junitCounts reads the numbers of tests, failures, errors and skipped tests in a report.
func junitCounts(t *testing.T, path string) []int {
	t.Helper()
	data, err := os.ReadFile(path)
	kafkatest.Must(t, err)
	var report struct {
		Suite struct {
			Tests    int `xml:"tests,attr"`
			Failures int `xml:"failures,attr"`
			Errors   int `xml:"errors,attr"`
			Skipped  int `xml:"skipped,attr"`
		} `xml:"testsuite"`
	}
	kafkatest.Must(t, xml.Unmarshal(data, &report))
	return []int{report.Suite.Tests, report.Suite.Failures, report.Suite.Errors, report.Suite.Skipped}
}

func openRecording(t *testing.T, path string) *recording.Recording {
	t.Helper()
	opened, err := recording.Open(t.Context(), path)
	kafkatest.Must(t, err)
	t.Cleanup(func() { io.Closer(opened).Close() })
	kafkatest.Equal(t, "the warnings of "+path, len(opened.Warnings), 0)
	return opened
}

func TestTestCompletesItsFlags(t *testing.T) {
	t.Parallel()
	for flag, want := range map[string]string{"--scenario": "leader-crash\n", "--expect": "exactly-once\n"} {
		if out := (shell{t: t}).run("__complete", "test", flag, "").exits(0).out; !strings.Contains(out, want) {
			t.Errorf("%s is completed with %q", flag, out)
		}
	}
}
