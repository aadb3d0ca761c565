//go:build unix

package cli_test

import (
	"encoding/json"
	"fmt"
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/twmb/franz-go/pkg/kgo"

	"batchscope/kafka/kafkatest"
)

// proxied starts the proxy with no terminal, and has a client with no idempotence send two records through it.
func proxied(t *testing.T, id string, args ...string) result {
	b := kafkatest.New(t)
	topic, proxy := b.Topic(1), on(t, b).start(append([]string{"proxy", "--port", "0"}, args...)...)
	address := strings.TrimSpace(proxy.awaitOutput("\n"))
	client := kafkatest.At(t, []string{address}).Client(kgo.ClientID(id), kgo.DisableIdempotentWrite(), kgo.AlwaysRetryEOF())
	for _, value := range []string{"secret-a", "secret-b"} {
		kafkatest.Must(t, client.ProduceSync(t.Context(), &kgo.Record{Topic: topic, Value: []byte(value)}).FirstErr())
	}
	client.Close()
	ended := proxy.interrupt()
	ended.out = strings.TrimPrefix(ended.out, address+"\n")
	return ended
}

func TestTheProxyReportsWhenItIsInterruptedAndItsRecordingSaysTheSame(t *testing.T) {
	t.Parallel()
	path, sh := kafkatest.NewFolder(t).Path("run.jsonl"), shell{t: t}
	live := proxied(t, "app", "--fault", "lose-ack", "--fail-on", "lost,duplicates", "--json", "--record", path).exits(1, "app has the finding duplicates")
	client := live.objects()[0]
	client.has(t, `client_id="app"`, `software="kgo"`, "records_sent=2", "records_fetched=0", "batches=2", "retries=1", "duplicates=1", `acks="all"`, "idempotent=false", "metrics=null")
	var found []struct{ ID, Evidence, Advice string }
	kafkatest.Must(t, json.Unmarshal(client["findings"], &found))
	kafkatest.Equal(t, "the findings", fmt.Sprint(len(found), " ", found[0].ID, " ", found[1].ID), "2 duplicates no-idempotence")

	sh.run("report", path, "--json", "--fail-on", "lost").exits(0).prints(live.out)
	sh.run("report", path, "--fail-on", "duplicates").exits(1)
	recorded, err := os.ReadFile(path)
	kafkatest.Must(t, err)
	kafkatest.Equal(t, "the recording holds a value", strings.Contains(string(recorded), "secret"), false)

	lines := strings.SplitAfter(string(recorded), "\n")
	for change, says := range map[string]string{`{"at_us":1,"gap":{"events":7}}` + "\n" + lines[len(lines)-2]: "7 events were dropped", "": "cut off"} {
		changed := kafkatest.NewFolder(t).Write("changed.jsonl", strings.Join(lines[:len(lines)-2], "")+change)
		sh.run("report", changed).exits(0)
		sh.run("report", changed, "--fail-on", "lost").exits(1, "some traffic was not observed", says)
	}
}

func TestAFaultForOneClientSparesTheOthers(t *testing.T) {
	t.Parallel()
	proxied(t, "app", "--fault", "lose-ack", "--client", "other", "--fail-on", "duplicates").exits(1, `lose-ack was never injected: no client had the client id or program name "other"`)
}

func TestAClientIDStaysTextInEveryReport(t *testing.T) {
	t.Parallel()
	const id = "a\x1b[2J\n# <b>x</b> [l](http://e.test) ```;%%{init}|@me"
	path, sh := kafkatest.NewFolder(t).Path("run.jsonl"), shell{t: t}
	text := proxied(t, id, "--fault", "lose-ack", "--record", path).exits(0).out
	kafkatest.Says(t, fmt.Errorf("%s", text), `a\x1b[2J\n# <b>`, "✗ duplicates: 1 record was stored twice")

	var named string
	kafkatest.Must(t, json.Unmarshal(sh.run("report", path, "--json").exits(0).objects()[0]["client_id"], &named))
	kafkatest.Equal(t, "the id in JSON", named, id)

	markdown := sh.run("report", path, "--markdown").exits(0).out
	kafkatest.Says(t, fmt.Errorf("%s", markdown), `\<b\>x\</b\> \[l\](http\://e.test)`, "```mermaid\nsequenceDiagram\n", "b1--xclient: the acknowledgement was lost (injected)", "stored again at offset 1")
	if active := regexp.MustCompile("\x1b|\n# |<b>|%%\\{init\\}\\||[^\n]```").FindString(markdown); active != "" {
		t.Errorf("the Markdown has %q:\n%s", active, markdown)
	}
}

func TestTheProxyRunsACommandAndGivesItTheAddress(t *testing.T) {
	t.Parallel()
	program, sh := kafkatest.Program(t), shell{t: t}
	run := func(args ...string) result { return sh.run(append([]string{"proxy", "--port", "0"}, args...)...) }

	sent := run("--json", "--fault", "lose-ack", "--fail-on", "duplicates", "--", program, "produce", "playground", "--brokers={bootstrap}", "--value", "$HOME; *", "--trace")
	sent.exits(0, "24 48 4f 4d 45 3b 20 2a", "stored once").objects()[0].has(t, "records_sent=1", "retries=1", "duplicates=0", "idempotent=true")
	run("--", "sh", "-c", `[ "$0" = "$KAFKA_BOOTSTRAP_SERVERS" ] && [ "$0" = "$SPRING_KAFKA_BOOTSTRAP_SERVERS" ]`, "{bootstrap}").exits(0).prints("No client was seen.\n")
	run("--", "sh", "-c", "exit 3").exits(1, "sh failed: exit status 3").prints("No client was seen.\n")
	run("--", "no-such-program").exits(1, "failed to start the command")
	run("--read-only", "--", program, "produce", "playground", "-b", "{bootstrap}", "--value", "v").exits(1, "proxy is read-only, so it refused")
}

func TestTheProxyNamesAMistakeInItsArguments(t *testing.T) {
	t.Parallel()
	for line, cause := range map[string]string{
		"proxy python app.py": "put -- before", "proxy --fail-on dupes": `"dupes": expected one of duplicates`, "proxy --fail-on=": "--fail-on is empty",
		"proxy --fault lose-ack,every=0": "1 or more", "proxy --port 70000": "--port", "proxy --listen localhost:1": "a host without a port", "proxy --json --markdown": "cannot be used together",
		"proxy -b 127.0.0.1:1 --listen 0.0.0.0 -X security.protocol=SASL_PLAINTEXT -X sasl.mechanism=PLAIN -X sasl.username=u -X sasl.password=p": "only on loopback",
		"report": "requires the argument FILE",
	} {
		shell{t: t}.run(strings.Fields(line)...).exits(2, cause).prints("")
	}
}
