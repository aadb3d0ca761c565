package cli_test

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"io"
	"net"
	"strings"
	"sync"
	"testing"

	"batchscope/kafka/kafkatest"
	"batchscope/state/configfile"
	"batchscope/ui/cli"
)

// result is what a command line did.
type result struct {
	t        testing.TB
	code     int
	out, err string
}

func app(in io.Reader, out, err io.Writer, brokers string) cli.App {
	return cli.App{
		Version: "1.2.3", In: in, Out: out, Err: err, Screen: cli.Screen{Views: []string{"tail"}, Themes: []string{"dark"}, Check: func(configfile.Config) error { return nil }},
		Getenv: func(name string) string { return map[string]string{"BATCHSCOPE_BROKERS": brokers}[name] },
	}
}

// shell runs command lines with $BATCHSCOPE_BROKERS set.
type shell struct {
	t       testing.TB
	brokers string
}

func on(t testing.TB, b *kafkatest.Broker) shell { return shell{t, b.Bootstrap()} }

func (s shell) pipe(input string, args ...string) result {
	var out, err bytes.Buffer
	code := app(strings.NewReader(input), &out, &err, s.brokers).Run(s.t.Context(), args)
	return result{s.t, code, out.String(), err.String()}
}

func (s shell) run(args ...string) result { return s.pipe("", args...) }

// exits checks the exit code, and that stderr holds each text.
func (r result) exits(code int, says ...string) result {
	r.t.Helper()
	if r.code != code {
		r.t.Fatalf("exit code %d, want %d\nstdout: %.2000s\nstderr: %s", r.code, code, r.out, r.err)
	}
	for _, text := range says {
		if !strings.Contains(r.err, text) {
			r.t.Fatalf("stderr lacks %q:\n%s", text, r.err)
		}
	}
	return r
}

func (r result) prints(want string) {
	r.t.Helper()
	if r.out != want {
		r.t.Fatalf("stdout is\n%q, want\n%q", r.out, want)
	}
}

// object is a line of JSON, with each field as it was written.
type object map[string]json.RawMessage

func (r result) objects() (objects []object) {
	r.t.Helper()
	for line := range strings.Lines(r.out) {
		var o object
		kafkatest.Must(r.t, json.Unmarshal([]byte(line), &o))
		objects = append(objects, o)
	}
	return objects
}

// has checks fields given as name=JSON.
func (o object) has(t testing.TB, fields ...string) {
	t.Helper()
	for _, field := range fields {
		if name, want, _ := strings.Cut(field, "="); string(o[name]) != want {
			t.Errorf("%s is %s, want %s", name, o[name], want)
		}
	}
}

// running is a command that goes on until it is interrupted.
type running struct {
	t      testing.TB
	in     io.WriteCloser
	mu     sync.Mutex
	out    bytes.Buffer
	cancel context.CancelFunc
	wait   func() result
}

func (r *running) Write(data []byte) (int, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.out.Write(data)
}

func (s shell) start(args ...string) *running {
	ctx, cancel := context.WithCancel(s.t.Context())
	in, typed := io.Pipe()
	r := &running{t: s.t, in: typed, cancel: cancel}
	done := make(chan result, 1)
	go func() {
		var err bytes.Buffer
		code := app(in, r, &err, s.brokers).Run(ctx, args)
		done <- result{s.t, code, r.out.String(), err.String()}
	}()
	r.wait = sync.OnceValue(func() result { return <-done })
	s.t.Cleanup(func() {
		r.interrupt()
		r.in.Close()
	})
	return r
}

func (r *running) interrupt() result {
	r.cancel()
	return r.wait()
}

func (r *running) awaitOutput(text string) (output string) {
	r.t.Helper()
	kafkatest.Eventually(r.t, func() error {
		r.mu.Lock()
		defer r.mu.Unlock()
		output = r.out.String()
		if !strings.Contains(output, text) {
			return errors.New("stdout lacks " + text + ": " + output)
		}
		return nil
	})
	return output
}

func TestWrongUsageExitsTwoAndNamesTheCause(t *testing.T) {
	t.Parallel()
	for line, cause := range map[string]string{
		"":                                 "needs a terminal",
		"--view nope":                      `invalid value "nope": expected one of tail`,
		"topcs":                            "Did you mean this? topics",
		"topics":                           "batchscope demo",
		"topics --nope":                    "unknown flag",
		"topics --broker a:1":              "unknown flag: --broker. Did you mean --brokers?",
		"topics list":                      "or run `batchscope topics` alone to list the topics",
		"topics describe":                  "topics describe requires the argument TOPIC",
		"check now":                        `check accepts no arguments, but got "now"`,
		"topics -z":                        "unknown flag: -z",
		"topics -b":                        "--brokers (-b) requires a value",
		"topics -F no-such-file":           "failed to read the connection file",
		"lesson --list --check":            "--check and --list cannot be used together",
		"groups reset g --topic t":         "--to is required",
		"lag a b":                          "lag accepts only one argument (GROUP), but got 2",
		"consume t --max many":             `--max: invalid value "many": expected a whole number`,
		"consume t --timeout 5":            "expected a duration with a unit",
		"topics create t --replicas 99999": "out of range",
		"topics -b host:port":              "expected host:port",
		"topics --brokers=":                "--brokers (-b) is empty",
		"topics -X lingr.ms=1":             "did you mean linger.ms?",
		"topics --preset fast":             "unknown preset",
		"partition k":                      "--partitions",
		"consume":                          "requires at least one TOPIC",
		"consume t --last 0":               "--last",
		"consume t --from soon":            "is not a valid time",
		"consume t --filter .a==":          "jq:",
		"produce t --value a --abort":      "requires a transaction",
		"compare t":                        "nothing to compare",
		"compare t --a acks=2":             "--a: acks=2",
		"lag --max -1":                     "--max",
		"demo --port 70000":                "--port",

		"consume t --from 9 --until 5":                   "is after --until",
		"consume t --follow --until 5":                   "cannot be used together",
		"produce t --value a --tombstone":                "cannot be used together",
		"produce t --value a --fault melt":               "lose-ack",
		"produce t --value x --value-format int32":       "invalid int32",
		"produce t --value {{nope}} --template":          "unknown placeholder",
		"produce t --value a --timestamp 1969-01-01":     "between 1970",
		"produce t -X acks=1 -X enable.idempotence=true": "acks=1 conflicts with enable.idempotence=true",
	} {
		t.Run(line, func(t *testing.T) { shell{t: t}.run(strings.Fields(line)...).exits(2, cause).prints("") })
	}
}

func TestVersionAndPartitionNeedNoCluster(t *testing.T) {
	t.Parallel()
	s := shell{t: t}
	s.run("--version").exits(0).prints("batchscope version 1.2.3\n")
	s.run("partition", "foobar", "--partitions", "12", "--json").exits(0).prints(`{"key":"foobar","partitions":12,"murmur2":6,"crc32":5,"fnv1a":0}` + "\n")
}

func TestEveryCommandNamesAnUnreachableBrokerOrUnknownTopic(t *testing.T) {
	t.Parallel()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	kafkatest.Must(t, err)
	closed := listener.Addr().String()
	listener.Close()
	b := kafkatest.New(t)
	topic := b.Topic(1)
	for _, line := range []string{"topics", "lag", "consume T", "batches T", "produce T --value a", "compare T --a acks=1"} {
		args := strings.Fields(strings.Replace(line, "T", topic+"x", 1))
		on(t, b).run(append(args, "-b", closed)...).exits(1, "cannot reach Kafka at "+closed, "Check the host and port")
		if strings.Contains(line, "T") {
			on(t, b).run(args...).exits(1, `"`+topic+`x" does not exist`, `Did you mean "`+topic+`"?`)
		}
	}
	listed := on(t, b).run("topics", "--json").exits(0).out
	if strings.Contains(listed, topic+"x") || !strings.Contains(listed, `{"topic":"`+topic+`","partitions":1,"replicas":3,"internal":false}`) {
		t.Fatalf("topics printed %s", listed)
	}
}

func TestDemoPrintsItsAddressesFirstAndServesTheCompany(t *testing.T) {
	t.Parallel()
	demo := shell{t: t}.start("demo", "--port", "0")
	s := shell{t, strings.TrimSpace(demo.awaitOutput("\n"))}
	if got := len(s.run("topics", "--json").exits(0).objects()); got != 10 {
		t.Errorf("%d topics", got)
	}
	s.run("consume", "courier-gps", "--key", "courier-15", "--last", "1", "--json").exits(0).objects()[0].has(t, "partition=1")
	// At first, all that the stopped group has yet to read may be aborted.
	kafkatest.Eventually(t, func() error {
		if lag := s.run("lag").exits(0).out; !strings.Contains(lag, "dispatch") || !strings.Contains(lag, "stopped") {
			return errors.New("lag printed " + lag)
		}
		return nil
	})
	demo.interrupt().exits(0)
}
